"""Naming and describing an experiment."""

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from engine.experiments.editing import Edit
from engine.experiments.experiment import Experiment
from widgets.toolkit.controls import button
from widgets.toolkit.layout import dialog_column, row, titled


class TitleDialog(QDialog):
    def __init__(self, parent: QWidget, experiment: Experiment) -> None:
        super().__init__(parent)
        self.setWindowTitle("Rename")
        self.title, self.description = (
            QLineEdit(experiment.title),
            QLineEdit(experiment.description),
        )
        self.title.setAccessibleName("Title")
        self.title.selectAll()
        self.description.setAccessibleName("Description, for the gallery")
        self.description.setCursorPosition(0)
        accept = button("OK", "", self.accept)
        accept.setDefault(True)
        self.title.textChanged.connect(lambda text: accept.setEnabled(bool(text.strip())))
        accept.setEnabled(bool(experiment.title.strip()))
        buttons = row(None, button("Cancel", "", self.reject), accept)
        self.setLayout(dialog_column(titled(self.title), titled(self.description), buttons))
        self.setMinimumWidth(520)

    def edit(self, experiment: Experiment) -> Edit:
        title, description = (box.text().strip() for box in (self.title, self.description))
        return Edit(experiment.changed(title=title, description=description), "Rename")
