"""The ways to train a network. An optimizer names the method that runs it."""

from engine.networks.optimizers import OPTIMIZERS
from engine.training.methods.base import Method
from engine.training.methods.descent import GradientDescent
from engine.training.methods.levenberg_marquardt import LevenbergMarquardt

_METHODS: dict[str, type[Method]] = {
    "descent": GradientDescent,
    "levenberg_marquardt": LevenbergMarquardt,
}


def method_of(optimizer: str) -> type[Method]:
    return _METHODS[OPTIMIZERS[optimizer].method]
