"""A model that came without its data. It can only predict, so it opens beside the open work."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPushButton, QWidget

from engine.common.words import counted
from engine.models.predictor import Predictor
from playground.common.preferences import Preferences
from playground.document.jobs import Jobs
from playground.files.generating import Generating
from playground.files.predicting import Predicting
from playground.files.predicting_texts import TextPredicting
from playground.files.saving import Saver
from widgets.pages.generating.generate import GeneratePage
from widgets.pages.predict import PredictPage
from widgets.pages.text.predict import TextPredictPage
from widgets.toolkit.layout import dialog_column, grow
from widgets.toolkit.text import label


class ModelDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        model: Predictor,
        path: Path,
        preferences: Preferences,
        saver: Saver,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"{model.experiment.title} ({path.name})")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.predicting: Predicting | TextPredicting | Generating
        if model.signature.targets.samples:
            self.predicting = Generating(GeneratePage(), lambda: model, saver)
        elif model.signature.problem.text:
            self.predicting = TextPredicting(TextPredictPage(), lambda: model, preferences, saver)
        else:
            self.predicting = Predicting(PredictPage(), lambda: model, preferences, saver)
        self.page = self.predicting.page
        jobs = Jobs(self)
        jobs.serve(self.page)
        self.finished.connect(jobs.close)
        about = (
            f"A trained model of {counted(model.parameters, 'parameter')}. It was "
            "exported without its data, so it can be used, but not be trained or judged."
        )
        self.setLayout(dialog_column(label(about, "muted", wrap=True), grow(self.page)))
        for button in self.findChildren(QPushButton):
            button.setAutoDefault(False)  # Enter in a box must not open a file dialog.
        self.resize(760, 460)
        self.show()
        self.predicting.refresh()
