"""The tabs in the middle of the window. `engine.teaching.views` declares what is on them."""

from enum import Enum


class Tab(Enum):
    """A tab's title and its line of help, in the window's order."""

    NETWORK = "Network", "Build the network, and watch its neurons learn."
    EXPLORE = "Explore", "Draw, drive, write, fool it, or see where it looks in a sequence."
    INSIDE = "Inside", "Follow backpropagation, and see what the layers and weights are doing."
    JUDGE = "Judge", "See where it goes wrong, how each input matters, and why it answers so."
    COMPARE = "Compare", "Pinned runs, races, other models, cross-validation and sweeps."
    UNCERTAINTY = "Uncertainty", "What the network does not know: mixtures and error bars."
    PREDICT = "Predict", "Use it on new rows."

    def __init__(self, title: str, help: str) -> None:
        self.title, self.help = title, help


# The tabs that a preset can hide or lock, by the name of their control.
TAB_CONTROLS = {f"tabs.{tab.title.lower()}": tab for tab in Tab if tab is not Tab.NETWORK}
