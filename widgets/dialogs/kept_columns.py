"""Choosing which of a file's own columns are saved with its predictions."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from widgets.toolkit.controls import button
from widgets.toolkit.layout import dialog_column, row
from widgets.toolkit.text import label

_ON, _OFF = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class KeptColumnsDialog(QDialog):
    def __init__(self, parent: QWidget, names: Sequence[str], kept: Sequence[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Columns to keep")
        self.columns = QListWidget()
        self.columns.setAccessibleName("Columns to keep")
        self.columns.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self._items = [QListWidgetItem(name, self.columns) for name in names]
        self._apply = button("Apply", "", self.accept)
        self._apply.setDefault(True)
        self.all_button = button("All", "Tick every column.", lambda: self._tick(names))
        self.none_button = button("None", "Clear every tick.", lambda: self._tick(()))
        self._tick(kept)
        self.columns.itemChanged.connect(self._offer_apply)
        note = label("The ticked columns go before the predictions.", "muted")
        buttons = row(
            self.all_button, self.none_button, None, button("Cancel", "", self.reject), self._apply
        )
        self.setLayout(dialog_column(note, self.columns, buttons))
        self.resize(380, 440)

    @property
    def kept(self) -> list[str]:
        return [item.text() for item in self._items if item.checkState() == _ON]

    def _tick(self, names: Sequence[str]) -> None:
        wanted = set(names)
        self.columns.blockSignals(True)  # A table may have thousands of columns.
        for item in self._items:
            item.setCheckState(_ON if item.text() in wanted else _OFF)
        self.columns.blockSignals(False)
        self._offer_apply()

    def _offer_apply(self) -> None:
        self._apply.setEnabled(bool(self.kept))
