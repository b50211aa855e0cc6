"""The Uncertainty page."""

from engine.training.run import Run
from widgets.pages.chooser import Chooser
from widgets.pages.uncertainty.evidence import EvidenceView
from widgets.pages.uncertainty.methods import DropoutView, LaplaceView, SeedsView, VariationalView
from widgets.pages.uncertainty.mixture import MixtureView


class UncertaintyPage(Chooser):
    def __init__(self) -> None:
        super().__init__(
            "Uncertainty",
            {
                "Laplace": LaplaceView(),
                "Mixture": MixtureView(),
                "Variational": VariationalView(),
                "Dropout": DropoutView(),
                "Seeds": SeedsView(),
                "Evidence": EvidenceView(),
            },
        )
        self._is_variational = False

    def show_run(self, run: Run) -> None:
        super().show_run(run)
        is_variational = (
            run.experiment.training.variational and not run.setup.head.gives_distribution
        )
        if is_variational and not self._is_variational:
            self.buttons["Variational"].click()
        self._is_variational = is_variational
