"""One file for each kind of layer. A new kind is listed in `AnyLayer`, and nowhere else."""

from typing import get_args

from engine.layers.base import Layer
from engine.layers.batch_norm import BatchNorm
from engine.layers.conv import Conv
from engine.layers.dense import Dense
from engine.layers.dropout import Dropout
from engine.layers.gru import Gru
from engine.layers.lstm import Lstm
from engine.layers.pool import Pool
from engine.layers.rbf import Rbf
from engine.layers.rnn import Rnn

__all__ = ["LAYERS", "AnyLayer", "Conv", "Dense", "Dropout", "Gru", "Layer", "Pool", "Rbf"]

AnyLayer = Dense | Dropout | BatchNorm | Rbf | Conv | Pool | Rnn | Gru | Lstm

LAYERS: dict[str, type[Layer]] = {kind().kind: kind for kind in get_args(AnyLayer)}
