"""The Uncertainty tab's chooser, which turns to Variational when such training is switched on."""

from engine.teaching.views import View
from engine.training.run import Run
from widgets.pages.chooser import Chooser


class UncertaintyPage(Chooser):
    _is_variational = False

    def show_run(self, run: Run) -> None:
        super().show_run(run)
        is_variational = run.setup.is_variational and not run.setup.head.gives_distribution
        if is_variational and not self._is_variational:
            self.buttons[View.VARIATIONAL].click()
        self._is_variational = is_variational
