"""The Compare page."""

from widgets.pages.chooser import Chooser
from widgets.pages.compare.bias_variance import BiasVarianceView
from widgets.pages.compare.classical import ClassicalView
from widgets.pages.compare.folds import FoldsView
from widgets.pages.compare.pins import PinsView
from widgets.pages.compare.race import RaceView
from widgets.pages.compare.studies import StudyView
from widgets.pages.compare.sweep import SweepView


class ComparePage(Chooser):
    def __init__(self) -> None:
        pins, classical = PinsView(), ClassicalView()
        super().__init__(
            "Compare",
            {
                "Pinned": pins,
                "Race": RaceView(),
                "Other models": classical,
                "Cross-validation": FoldsView(lambda: classical.models, lambda: pins.pins),
                "Sweep": SweepView(),
                "Studies": StudyView(),
                "Bias and variance": BiasVarianceView(),
            },
        )
        self.pins = pins
