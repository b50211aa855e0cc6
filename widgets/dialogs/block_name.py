"""Naming a block that is to be saved."""

from collections.abc import Container

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from engine.networks.blocks import MAX_LABEL
from widgets.toolkit.controls import button
from widgets.toolkit.layout import dialog_column, row, titled


class BlockNameDialog(QDialog):
    def __init__(self, parent: QWidget, name: str, taken: Container[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Save to the Palette")
        self.name, self._taken = QLineEdit(name or "My block"), taken
        self.name.setAccessibleName("Name")
        self.name.setMaxLength(MAX_LABEL)
        self.name.selectAll()
        self._accept = button("", "", self.accept)
        self._accept.setDefault(True)
        self.name.textChanged.connect(self._show_outcome)
        buttons = row(None, button("Cancel", "", self.reject), self._accept)
        self.setLayout(dialog_column(titled(self.name), buttons))
        self.setMinimumWidth(360)
        self._show_outcome()

    @property
    def text(self) -> str:
        return self.name.text().strip()

    def _show_outcome(self) -> None:
        self._accept.setEnabled(bool(self.text))
        self._accept.setText("Replace" if self.text in self._taken else "Save")
