"""Typing a formula of the inputs."""

from collections.abc import Sequence

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from engine.common.errors import InputError
from engine.data.formulas import FUNCTIONS, Formula
from widgets.toolkit.controls import button
from widgets.toolkit.layout import dialog_column, row
from widgets.toolkit.text import label


def name_inputs(names: Sequence[str]) -> str:
    numbered = enumerate(names[:16], 1)
    return ", ".join(f"x{i}" if name == f"x{i}" else f"x{i} is {name}" for i, name in numbered)


class FormulaDialog(QDialog):
    def __init__(self, parent: QWidget, inputs: Sequence[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("A new feature")
        self._inputs = inputs
        self.box = QLineEdit(placeholderText="sqrt(x1^2 + x2^2)" if len(inputs) > 1 else "abs(x1)")
        self.box.setAccessibleName("Formula")
        self.message = label(style="warning", wrap=True)
        self.message.setMinimumHeight(48)
        self._add = button(
            "Add", "Give the network this formula's value as a further input.", self.accept
        )
        self._add.setDefault(True)
        self._add.setEnabled(False)
        help = f"Inputs: {name_inputs(inputs)}.\nUse + − * / ^, pi and {', '.join(FUNCTIONS)}."
        buttons = row(None, button("Cancel", "Add nothing.", self.reject), self._add)
        self.setLayout(
            dialog_column(self.box, label(help, "muted", wrap=True), self.message, buttons)
        )
        self.setMinimumWidth(460)
        self.box.textChanged.connect(self._check)

    def _check(self, text: str) -> None:
        refusal = ""
        try:
            Formula(text.strip(), self._inputs)
        except InputError as error:
            refusal = str(error)
        self.message.setText(refusal if text else "")
        self._add.setEnabled(not refusal)
