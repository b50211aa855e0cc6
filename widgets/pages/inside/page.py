"""The Inside page."""

from engine.training.run import Run
from widgets.pages.chooser import Chooser
from widgets.pages.inside.backprop import BackpropView
from widgets.pages.inside.over_time import OverTimeView
from widgets.pages.inside.scenes import HiddenSpaceView, WhiteningView
from widgets.pages.inside.weight_space import WeightSpaceView


class InsidePage(Chooser):
    def __init__(self, run: Run) -> None:
        backprop = BackpropView(run)
        super().__init__(
            "Inside",
            {
                "Backpropagation": backprop,
                "Hidden space": HiddenSpaceView(),
                "Weight space": WeightSpaceView(),
                "Layers": OverTimeView(),
                "Whitening": WhiteningView(),
            },
        )
        self.backprop = backprop
