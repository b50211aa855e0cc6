"""A read-only table of plain text, which asks only for the cells that are in sight."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QTableView

from widgets.toolkit.text import tip
from widgets.toolkit.theme import enlarged

Index = QModelIndex | QPersistentModelIndex
Cell = Callable[[int, int], str]  # of a row and a column

_MOST_MEASURED = 100  # columns that get a width of their own
_LONG_CELL = 24  # characters
_MOST_SHOWN = 600  # characters of a cell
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

    def shown(self, row: int, column: int) -> str:
        """Qt would lay out the whole of a long text, only to show its start."""
        text = self.cell(row, column)
        return text if len(text) <= _MOST_SHOWN else f"{text[:_MOST_SHOWN]}…"

    def data(self, index: Index, role: int = 0) -> Any:
        is_wanted = role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole)
        text = self.shown(index.row(), index.column()) if is_wanted else None
        if role == Qt.ItemDataRole.ToolTipRole:  # It may have been cut short.
            return tip(text) if text and len(text) > _LONG_CELL else None
        return text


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
    sort_changed = Signal()  # Its owner does the sorting.

    def __init__(self, name: str) -> None:
        super().__init__()
        self._model = _Model()
        self._widths: tuple[Mapping[int, int], int] | None = None
        self.setModel(self._model)
        make_plain(self, name, 20)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.horizontalHeader().setHighlightSections(False)
        # With the table's own selection, painting a heading would ask about every selected row.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(self._model, self))
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setStretchLastSection(True)

    def let_sort(self, falling_by: int = -1) -> None:
        """A click on a heading then sorts, and so does Enter on a cell."""
        header = self.horizontalHeader()
        header.setSortIndicator(falling_by, Qt.SortOrder.DescendingOrder)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self.sort_changed)

    @property
    def sorting(self) -> tuple[int, bool]:
        """The index of the column to sort by, or -1, and whether downwards."""
        header = self.horizontalHeader()
        index = header.sortIndicatorSection() if header.isSortIndicatorClearable() else -1
        return index, header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder

    def share_width(self, shares: Mapping[int, int], others: int) -> None:
        """These columns share whatever the others, each of this width, leave."""
        self._widths = shares, others
        count = len(self._model.headings)
        spare = (self.viewport().width() - others * (count - len(shares))) / sum(shares.values())
        for index in range(count):
            self.setColumnWidth(index, max(int(spare * shares.get(index, 0)), others))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._widths:
            self.share_width(*self._widths)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        column, header = self.currentIndex().column(), self.horizontalHeader()
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and column >= 0 and header.isSortIndicatorClearable():
            is_rising, orders = self.sorting == (column, False), Qt.SortOrder
            header.setSortIndicator(
                column, orders.DescendingOrder if is_rising else orders.AscendingOrder
            )
        else:
            super().keyPressEvent(event)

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
        model, (index, is_falling) = self._model, self.sorting
        arrow = "▼ " if is_falling else "▲ "
        headings = [arrow * (n == index) + each for n, each in enumerate(headings)]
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
            cells = (model.shown(row, index) for row in (lines if index < _MOST_MEASURED else ()))
            widest = min(max(map(advance, cells), default=_USUAL_CELL), _WIDEST_CELL)
            widths.append(max(widest, min(advance(heading), _WIDEST_HEADING)) + 22)
        # Setting each of thousands of widths would take seconds, so the later ones share theirs.
        if shared := max(widths[_MOST_MEASURED:], default=0):
            header.setDefaultSectionSize(shared)
        header.setStretchLastSection(False)
        for index, width in enumerate(widths[:_MOST_MEASURED]):
            self.setColumnWidth(index, width)
        header.setStretchLastSection(True)
