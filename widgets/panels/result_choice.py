"""The result's heading. For a table it has two tabs: the errors, and the plane or a slice."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.data.dataset import Dataset
from engine.training.run import Run
from engine.views.held_out import is_judged_live
from widgets.toolkit.controls import tab_bar
from widgets.toolkit.layout import row
from widgets.toolkit.text import label, tip

SLICE_HELP = (
    "With more than two inputs, the colours show one slice: the answer with every other input at "
    "its typical value. So a point on the wrong colour may still be right."
)
_HELP = {
    "Confusion": tip("Confusion matrix", "How many rows of each class are taken for each class."),
    "Predictions": tip("Predicted against actual", "A dot for each row. Perfect is on the dashes."),
    "Slice": tip("Slice", SLICE_HELP),
    "Boundary": tip("Boundary", "The predicted class at each value of the inputs."),
    "Fit": tip("Fit", "The predicted number at each value of the inputs."),
}


class ResultChoice(QWidget):
    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._title, self.tabs = label("Boundary", "heading"), tab_bar({"Boundary": "", "Fit": ""})
        self.tabs.setAccessibleName("Kind of result")
        self.tabs.hide()
        self._errors_tab = 0
        self.tabs.currentChanged.connect(self.chosen)
        self.setLayout(row(self._title, self.tabs))

    @property
    def has_tabs(self) -> bool:
        return not self.tabs.isHidden()

    @property
    def shows_errors(self) -> bool:
        return self.has_tabs and self.tabs.currentIndex() == self._errors_tab

    def show_run(self, run: Run) -> None:
        """A true plane is the first choice. The user's own holds until the tabs change."""
        dataset, had_tabs = run.dataset, self.has_tabs
        has_tabs = is_judged_live(run.experiment, dataset)
        self._title.setText(_plain_title(dataset))
        self._title.setVisible(not has_tabs)
        self.tabs.setVisible(has_tabs)
        errors = "Confusion" if dataset.has_classes else "Predictions"
        titles = (errors, "Slice") if len(dataset.input_names) > 2 else (self._title.text(), errors)
        for index, title in enumerate(titles if has_tabs else ()):
            self.tabs.setTabText(index, title)
            self.tabs.setTabToolTip(index, _HELP[title])
        if titles.index(errors) != self._errors_tab or not had_tabs:
            self._errors_tab = titles.index(errors)
            self.tabs.blockSignals(True)
            self.tabs.setCurrentIndex(0)
            self.tabs.blockSignals(False)


def _plain_title(dataset: Dataset) -> str:
    if dataset.problem.world:
        return "World"
    if dataset.task.predicts == "groups":
        return "Groups"
    if dataset.targets.samples:
        return "Samples"
    if form := dataset.problem.text:
        return "Translations" if form.has_source else "Samples"
    if dataset.is_shaped:
        return "Forecast" if dataset.problem.series else "Answers"
    return "Boundary" if dataset.has_classes else "Fit"
