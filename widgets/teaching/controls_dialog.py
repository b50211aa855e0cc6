"""Choosing which controls a preset hides or locks."""

from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from engine.teaching.controls import CONTROLS, Controls
from widgets.controls import Choice, button
from widgets.layout import dialog_column, holder, row, scrolled
from widgets.text import label

_STATES = {"": "Free", "lock": "Locked", "hide": "Hidden"}


class ControlsDialog(QDialog):
    def __init__(self, parent: QWidget, controls: Controls) -> None:
        super().__init__(parent)
        self.setWindowTitle("Hide or lock controls")
        self.choices = {name: Choice(title, options=_STATES) for name, title in CONTROLS.items()}
        form = QFormLayout()
        for name, choice in self.choices.items():
            choice.setFixedWidth(96)
            choice.show_value(next((state for state, names in controls if name in names), ""))
            form.addRow(label("      " * ("." in name) + CONTROLS[name]), choice)
        apply = button("Apply", "", self.accept)
        apply.setDefault(True)
        note = label("Save a preset afterwards, and it will open like this.", "muted")
        buttons = row(None, button("Cancel", "", self.reject), apply)
        self.setLayout(dialog_column(note, scrolled(holder(form)), buttons))
        self.resize(440, 560)

    @property
    def controls(self) -> Controls:
        chosen = {name: choice.value for name, choice in self.choices.items()}
        return Controls.parse({s: [n for n in chosen if chosen[n] == s] for s in ("hide", "lock")})
