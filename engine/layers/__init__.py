"""One file for each kind of layer. A new kind is listed in `AnyLayer`, and nowhere else."""

from typing import get_args

from engine.layers.base import Layer
from engine.layers.batch_norm import BatchNorm
from engine.layers.dense import Dense
from engine.layers.dropout import Dropout
from engine.layers.rbf import Rbf

__all__ = ["LAYERS", "AnyLayer", "Dense", "Dropout", "Layer", "Rbf"]

AnyLayer = Dense | Dropout | BatchNorm | Rbf

LAYERS: dict[str, type[Layer]] = {kind().kind: kind for kind in get_args(AnyLayer)}
