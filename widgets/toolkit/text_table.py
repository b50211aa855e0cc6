"""A read-only table of plain text, which asks only for the cells that are in sight."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QTableView

from widgets.toolkit.theme import enlarged

Index = QModelIndex | QPersistentModelIndex
Cell = Callable[[int, int], str]  # of a row and a column

_MOST_MEASURED = 100  # columns that get a width of their own
_USUAL_CELL, _WIDEST_CELL, _WIDEST_HEADING = 60, 178, 360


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
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.horizontalHeader().setHighlightSections(False)
        # With the table's own selection, painting a heading would ask about every selected row.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(self._model, self))
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setStretchLastSection(True)

    def event(self, event: QEvent) -> bool:
        """Make Copy take the selected rows, if there are any, rather than the experiment."""
        is_copy = isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Copy)
        if not (is_copy and self.selectionModel().hasSelection()):
            return super().event(event)
        if event.type() == QEvent.Type.KeyPress:
            self._copy()
        event.accept()
        return True

    def _copy(self) -> None:
        model, chosen = self._model, self.selectionModel().selection().first()
        columns = range(len(model.headings))
        rows = (
            [model.cell(row, column) for column in columns]
            for row in range(chosen.top(), chosen.bottom() + 1)
        )
        from engine.files.spreadsheet import csv_text  # It loads Polars.

        text = csv_text([model.headings, *rows], "\t")
        QGuiApplication.clipboard().setText(re.sub(r"(?m)(^|(?<=\t))−(?=\d)", "-", text))

    def show_rows(self, headings: Sequence[str], rows: int, cell: Cell) -> None:
        model = self._model
        if (headings, rows) == (model.headings, model.rows):  # Keep the scroll position.
            model.cell = cell
            self.viewport().update()
            return
        model.beginResetModel()
        model.headings, model.rows, model.cell = headings, rows, cell
        model.endResetModel()
        self._fit_columns()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and self.model():
            self._fit_columns()

    def _fit_columns(self) -> None:
        model = self._model
        self.verticalHeader().setDefaultSectionSize(enlarged(20))
        advance, lines = self.fontMetrics().horizontalAdvance, range(min(model.rows, 12))
        header, widths = self.horizontalHeader(), []
        for index, heading in enumerate(model.headings):
            cells = (model.cell(row, index) for row in (lines if index < _MOST_MEASURED else ()))
            widest = min(max(map(advance, cells), default=_USUAL_CELL), _WIDEST_CELL)
            widths.append(max(widest, min(advance(heading), _WIDEST_HEADING)) + 22)
        # Setting each of thousands of widths would take seconds, so the later ones share theirs.
        if shared := max(widths[_MOST_MEASURED:], default=0):
            header.setDefaultSectionSize(shared)
        header.setStretchLastSection(False)
        for index, width in enumerate(widths[:_MOST_MEASURED]):
            self.setColumnWidth(index, width)
        header.setStretchLastSection(True)
