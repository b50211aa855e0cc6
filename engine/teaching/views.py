"""Every view in the window, with its tab, its title and the experiments that it applies to."""

from collections.abc import Callable
from enum import Enum

from engine.agents.q_learning import ValueMethod
from engine.analysis.attending import attention_layers
from engine.analysis.embeddings import embedding_layer
from engine.analysis.filters import sliding_layer
from engine.analysis.fuzzy_rules import has_fuzzy_rules
from engine.analysis.spikes import spiking_layers
from engine.common.shapes import IMAGE
from engine.experiments.tabs import Tab
from engine.heads.choosing import loss_refusal
from engine.networks.losses import LOSSES
from engine.training.setup import Setup


def _predicts(setup: Setup) -> bool:
    """Whether it predicts columns: classes or numbers, and neither its inputs nor tokens."""
    return bool(setup.head.target_columns) and not _has_text(setup)


def _has_text(setup: Setup) -> bool:
    return setup.dataset.problem.text is not None


def _acts(setup: Setup) -> bool:
    return setup.dataset.problem.environment is not None


def _has_no_text(setup: Setup) -> bool:
    return not _has_text(setup)


def _gives_one_answer(setup: Setup) -> bool:
    return _predicts(setup) and not setup.head.gives_distribution


def _steers(setup: Setup) -> bool:
    is_road = setup.experiment.data.builtin == "road"
    return is_road and setup.dataset.targets.are_alike and _predicts(setup)


def _is_recurrent(setup: Setup) -> bool:
    return any(layer.ends_sequence for layer in setup.experiment.unrolled.layers)


def _classifies_shaped_rows(setup: Setup) -> bool:
    return bool(setup.dataset.inputs.shape and setup.dataset.targets.classes)


def _has_photos(setup: Setup) -> bool:
    return bool(setup.dataset.inputs.pretrained)


def _predicts_from_table(setup: Setup) -> bool:
    return _predicts(setup) and not setup.dataset.is_shaped


def _has_categories(setup: Setup) -> bool:
    dataset = setup.dataset
    return setup.experiment.data.has_columns and not dataset.is_shaped and dataset.has_items


def _allows_variational(setup: Setup) -> bool:
    return _gives_one_answer(setup) or setup.is_variational


def _allows_mixture(s: Setup) -> bool:
    return not loss_refusal(LOSSES["mixture"], s.dataset.task, s.dataset.targets)


class View(Enum):
    """The views, in the window's order. A tab's main view needs no title."""

    NETWORK = Tab.NETWORK

    FUZZY_RULES = Tab.EXPLORE, "Fuzzy rules", has_fuzzy_rules
    SPIKES = Tab.EXPLORE, "Spikes", lambda s: bool(spiking_layers(s.architecture))
    WRITE = Tab.EXPLORE, "Write", _has_text
    DRAW = (
        Tab.EXPLORE,
        "Draw",
        lambda s: len(s.dataset.shape) == IMAGE and _classifies_shaped_rows(s),
    )
    DRIVE = Tab.EXPLORE, "Drive", _steers
    CODE = Tab.EXPLORE, "Code", lambda s: s.head.encoder_depth(s.architecture) > 0
    ATTENTION = Tab.EXPLORE, "Attention", lambda s: bool(attention_layers(s.architecture))
    EMBEDDINGS = Tab.EXPLORE, "Embeddings", lambda s: embedding_layer(s.architecture) is not None
    THROUGH_TIME = Tab.EXPLORE, "Through time", _is_recurrent
    UNROLLED = Tab.EXPLORE, "Unrolled", _is_recurrent
    SLIDING = Tab.EXPLORE, "Sliding filter", lambda s: sliding_layer(s.architecture) is not None
    FOOLING = Tab.EXPLORE, "Saliency and fooling", _classifies_shaped_rows
    HEAT_MAP = Tab.EXPLORE, "Heat map", _has_photos
    FILTERS = Tab.EXPLORE, "Pretrained filters", _has_photos

    DENOISING = Tab.EXPLORE, "Denoising", lambda s: s.experiment.method.kind == "diffusion"
    CODES = Tab.EXPLORE, "Codes", lambda s: s.experiment.method.kind == "vae"
    DUEL = Tab.EXPLORE, "Duel", lambda s: s.experiment.method.kind == "gan"

    VALUES = Tab.EXPLORE, "Values and policy", _acts
    UPDATE = Tab.EXPLORE, "One update", lambda s: isinstance(s.experiment.method, ValueMethod)

    BACKPROP = Tab.INSIDE, "Backpropagation"
    HIDDEN_SPACE = Tab.INSIDE, "Hidden space", _has_no_text
    WEIGHT_SPACE = Tab.INSIDE, "Weight space"
    LAYERS = Tab.INSIDE, "Layers"
    WHITENING = Tab.INSIDE, "Whitening", lambda s: not s.dataset.is_shaped

    JUDGE = Tab.JUDGE, "", _has_no_text
    SURPRISE = Tab.JUDGE, "Surprise", _has_text
    SAMPLES = Tab.JUDGE, "Samples", lambda s: bool(s.dataset.targets.samples)
    EPISODES = Tab.JUDGE, "Episodes", _acts
    UNUSUAL = Tab.JUDGE, "Unusual rows", lambda s: s.dataset.task.predicts == "groups"
    PROFILER = Tab.JUDGE, "Profiler", _predicts_from_table
    WHY = Tab.JUDGE, "Why", _predicts_from_table
    RULES = Tab.JUDGE, "Association rules", _has_categories

    PINS = Tab.COMPARE, "Pinned"
    RACE = Tab.COMPARE, "Race"
    CLASSICAL = Tab.COMPARE, "Other models", lambda s: bool(s.head.target_columns)
    FOLDS = Tab.COMPARE, "Cross-validation", _has_no_text
    SWEEP = Tab.COMPARE, "Sweep"
    STUDIES = Tab.COMPARE, "Studies", _has_no_text
    BIAS_VARIANCE = Tab.COMPARE, "Bias and variance", _predicts_from_table

    LAPLACE = Tab.UNCERTAINTY, "Laplace", _gives_one_answer
    MIXTURE = Tab.UNCERTAINTY, "Mixture", _allows_mixture
    VARIATIONAL = Tab.UNCERTAINTY, "Variational", _allows_variational
    DROPOUT = Tab.UNCERTAINTY, "Dropout", _gives_one_answer
    SEEDS = Tab.UNCERTAINTY, "Seeds", _gives_one_answer
    EVIDENCE = Tab.UNCERTAINTY, "Evidence", _gives_one_answer

    PREDICT = Tab.PREDICT, "", lambda s: not _acts(s)

    def __init__(
        self, tab: Tab, title: str = "", suits: Callable[[Setup], bool] = lambda _: True
    ) -> None:
        self.tab, self.title, self._suits = tab, title, suits
        self.id = f"{tab.title}/{title}" if title else tab.title  # Presets hold it: keep it as is.

    def applies_to(self, setup: Setup) -> bool:
        if not (setup.predicts or self in _NEEDING_NO_ANSWERS):
            return False
        method, is_live = setup.experiment.method, setup.is_live
        has_means = self in _OF_ANY_MODEL or (is_live and self in _OF_ANY_TRAINING)
        return (method.is_network or has_means) and self._suits(setup)


# The others look inside a network, or train one. The first shows whichever model is in use.
_OF_ANY_MODEL = {
    *(View.NETWORK, View.JUDGE, View.PROFILER, View.WHY),
    *(View.HEAT_MAP, View.FILTERS, View.WRITE, View.SURPRISE, View.RULES, View.UNUSUAL),
    *(View.PINS, View.CLASSICAL, View.FOLDS, View.PREDICT),
}
_OF_ANY_TRAINING = {View.RACE, View.SWEEP}
_NEEDING_NO_ANSWERS = {
    *(View.NETWORK, View.PINS, View.RACE, View.SWEEP, View.PREDICT, View.RULES, View.UNUSUAL),
    *(View.DENOISING, View.CODES, View.DUEL, View.SAMPLES),
    *(View.VALUES, View.UPDATE, View.EPISODES),
}
VIEWS = {view.id: view for view in View}


def has_tab(setup: Setup, tab: Tab) -> bool:
    """Whether any view on the tab applies to the setup."""
    return any(view.applies_to(setup) for view in View if view.tab is tab)
