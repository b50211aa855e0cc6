"""One file for each kind of layer. A new kind is listed in `AnyLayer`, and nowhere else."""

from typing import get_args

from engine.networks.layers.activation import Activation
from engine.networks.layers.add import Add
from engine.networks.layers.attention import Attention
from engine.networks.layers.base import Layer
from engine.networks.layers.batch_norm import BatchNorm
from engine.networks.layers.concatenate import Concatenate
from engine.networks.layers.conv import Conv
from engine.networks.layers.dense import Dense
from engine.networks.layers.dropout import Dropout
from engine.networks.layers.embedding import Embedding
from engine.networks.layers.fourier import Fourier
from engine.networks.layers.fuzzy import Fuzzy
from engine.networks.layers.global_pool import GlobalPool
from engine.networks.layers.gru import Gru
from engine.networks.layers.layer_norm import LayerNorm
from engine.networks.layers.lstm import Lstm
from engine.networks.layers.pool import Pool
from engine.networks.layers.rbf import Rbf
from engine.networks.layers.rnn import Rnn
from engine.networks.layers.spiking import Spiking
from engine.networks.layers.transformer import Transformer
from engine.networks.layers.upsample import Upsample

__all__ = [
    "LAYERS",
    "AnyLayer",
    "Attention",
    "Conv",
    "Dense",
    "Dropout",
    "Embedding",
    "Gru",
    "Layer",
    "Pool",
    "Rbf",
    "Transformer",
    "Upsample",
]

AnyLayer = (
    Dense
    | Dropout
    | BatchNorm
    | Rbf
    | Conv
    | Pool
    | Rnn
    | Gru
    | Lstm
    | Activation
    | LayerNorm
    | GlobalPool
    | Upsample
    | Add
    | Concatenate
    | Embedding
    | Attention
    | Transformer
    | Fourier
    | Spiking
    | Fuzzy
)

LAYERS: dict[str, type[Layer]] = {kind().kind: kind for kind in get_args(AnyLayer)}
