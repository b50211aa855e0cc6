"""The Compare page."""

from widgets.chooser import Chooser
from widgets.compare.bias_variance import BiasVarianceView
from widgets.compare.classical import ClassicalView
from widgets.compare.folds import FoldsView
from widgets.compare.pins import PinsView
from widgets.compare.race import RaceView
from widgets.compare.studies import StudyView
from widgets.compare.sweep import SweepView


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
