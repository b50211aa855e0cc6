"""A read-only table of plain text, which asks only for the cells that are in sight."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QTableView

Index = QModelIndex | QPersistentModelIndex
Cell = Callable[[int, int], str]  # of a row and a column


class _Model(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.headings: Sequence[str] = ()
        self.rows = 0
        self.cell: Cell = lambda row, column: ""

    def rowCount(self, parent: Index | None = None) -> int:
        return self.rows

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_heading = (
            role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        )
        return self.headings[section] if is_heading else None

    def data(self, index: Index, role: int = 0) -> Any:
        return (
            self.cell(index.row(), index.column()) if role == Qt.ItemDataRole.DisplayRole else None
        )


def make_plain(table: QTableView, name: str, row_height: int) -> None:
    table.setAccessibleName(name)
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setAlternatingRowColors(True)
    table.setTabKeyNavigation(False)
    table.verticalHeader().hide()
    table.verticalHeader().setMinimumSectionSize(row_height)
    table.verticalHeader().setDefaultSectionSize(row_height)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)


class TextTable(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._model = _Model()
        self.setModel(self._model)
        make_plain(self, name, 20)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setStretchLastSection(True)

    def show_rows(self, headings: Sequence[str], rows: int, cell: Cell) -> None:
        model = self._model
        if (headings, rows) == (model.headings, model.rows):  # Keep the place in the list.
            model.cell = cell
            self.viewport().update()
            return
        model.beginResetModel()
        model.headings, model.rows, model.cell = headings, rows, cell
        model.endResetModel()
        for place, heading in enumerate(headings[:60]):
            texts = [heading, *(cell(row, place) for row in range(min(rows, 12)))]
            self.setColumnWidth(
                place, min(max(map(self.fontMetrics().horizontalAdvance, texts)) + 22, 200)
            )
