"""The ways to train a network. `[method]` names one, or leaves that to the optimizer."""

from engine.experiments.experiment import Experiment
from engine.networks.optimizers import OPTIMIZERS
from engine.training.methods.acting import Acting
from engine.training.methods.base import Method
from engine.training.methods.baum_welch import BaumWelch
from engine.training.methods.descent import GradientDescent
from engine.training.methods.generative import Generative
from engine.training.methods.grouping import Grouping
from engine.training.methods.levenberg_marquardt import LevenbergMarquardt

_METHODS: dict[str, type[Method]] = {
    "descent": GradientDescent,
    "levenberg_marquardt": LevenbergMarquardt,
    "generative": Generative,
    "acting": Acting,
    "grouping": Grouping,
    "baum_welch": BaumWelch,
}


def method_of(experiment: Experiment) -> type[Method]:
    return _METHODS[experiment.method.trainer or OPTIMIZERS[experiment.training.optimizer].method]


def unused_keys(experiment: Experiment) -> tuple[str, ...]:
    """The keys of `training` that mean nothing to its method."""
    return *method_of(experiment).unused, *experiment.method.unused
