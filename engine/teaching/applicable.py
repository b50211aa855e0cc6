"""Which of the window's tabs and views an experiment has."""

from collections.abc import Callable

from engine.analysis.autoencoding import encoder_depth
from engine.common.shapes import IMAGE
from engine.experiments.lesson_steps import VIEWS
from engine.heads.choosing import loss_refusal
from engine.networks.losses import LOSSES
from engine.training.setup import Setup


def _predicts(setup: Setup) -> bool:
    return setup.dataset.task != "reconstruction"


def _gives_one_answer(setup: Setup) -> bool:
    return _predicts(setup) and not setup.head.gives_distribution


# A view that is not listed is always there.
_CONDITIONS: dict[str, Callable[[Setup], bool]] = {
    "Explore/Draw": lambda s: len(s.dataset.shape) == IMAGE and s.dataset.has_classes,
    "Explore/Drive": lambda s: (
        s.experiment.data.builtin == "road"
        and s.dataset.targets.are_alike
        and s.dataset.task == "regression"
    ),
    "Explore/Code": lambda s: not _predicts(s) and encoder_depth(s.architecture) > 0,
    "Explore/Through time": lambda s: any(layer.ends_sequence for layer in s.experiment.layers),
    "Explore/Saliency and fooling": lambda s: s.dataset.is_shaped and s.dataset.has_classes,
    "Inside/Whitening": lambda s: not s.dataset.is_shaped,
    "Compare/Other models": _predicts,
    "Compare/Bias and variance": lambda s: _predicts(s) and not s.dataset.is_shaped,
    "Uncertainty/Laplace": _gives_one_answer,
    "Uncertainty/Mixture": lambda s: (
        _predicts(s) and not loss_refusal(LOSSES["mixture"], s.dataset.task, s.dataset.targets)
    ),
    "Uncertainty/Variational": lambda s: _gives_one_answer(s) or s.experiment.training.variational,
    "Uncertainty/Dropout": _gives_one_answer,
    "Uncertainty/Seeds": _gives_one_answer,
    "Uncertainty/Evidence": _gives_one_answer,
}


def has_view(setup: Setup, name: str) -> bool:
    """`name` is one of `VIEWS`, or a tab, which is there if any of its views is."""
    views = (view for view in VIEWS if name in (view, view.partition("/")[0]))
    return any(view not in _CONDITIONS or _CONDITIONS[view](setup) for view in views)
