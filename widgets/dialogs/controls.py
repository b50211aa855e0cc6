"""Choosing which controls a preset hides or locks."""

import functools

from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from engine.experiments.controls import CONTROLS, Controls
from widgets.toolkit.controls import Choice, button
from widgets.toolkit.layout import dialog_column, holder, row, scrolled
from widgets.toolkit.text import label

_STATES = {"": "Free", "lock": "Locked", "hide": "Hidden"}


class ControlsDialog(QDialog):
    def __init__(self, parent: QWidget, controls: Controls) -> None:
        super().__init__(parent)
        self.setWindowTitle("Hide or lock controls")
        self.choices = {name: Choice(title, options=_STATES) for name, title in CONTROLS.items()}
        self._states = {name: state for state, names in reversed(list(controls)) for name in names}
        form = QFormLayout()
        for name, choice in self.choices.items():
            choice.setFixedWidth(96)
            choice.chosen.connect(functools.partial(self._choose, name))
            form.addRow(label(("      " if "." in name else "") + CONTROLS[name]), choice)
        apply = button("Apply", "", self.accept)
        apply.setDefault(True)
        note = label("Save a preset afterwards, and it will open like this.", "muted")
        buttons = row(None, button("Cancel", "", self.reject), apply)
        self.setLayout(dialog_column(note, scrolled(holder(form)), buttons))
        self.resize(440, 560)
        self._show_states()

    @property
    def controls(self) -> Controls:
        chosen = {name: self._states.get(name) for name in CONTROLS}
        return Controls.parse({s: [n for n in chosen if chosen[n] == s] for s in ("hide", "lock")})

    def _choose(self, name: str, state: str) -> None:
        self._states[name] = state
        self._show_states()

    def _show_states(self) -> None:
        """Show each control's state, which is at least as restricted as its group's."""
        controls = self.controls
        for name, choice in self.choices.items():
            group = name.partition(".")[0]
            choice.show_value(
                "hide" if controls.hides(name) else "lock" if controls.locks(name) else ""
            )
            choice.setEnabled(name == group or not controls.hides(group))
            choice.explain("", "", enabled=name == group or not controls.locks(group))
