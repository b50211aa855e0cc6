"""A table's rows, to sort and filter."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from engine.common.jobs import Each, Updates
from engine.common.words import counted
from engine.data.column_uses import column_uses
from engine.data.dataset import Dataset
from engine.data.split import PART_NAMES
from engine.data.table import Column, Table
from engine.kernels.rows import Rows
from widgets.toolkit.controls import Choice, button
from widgets.toolkit.job_slot import JobSlot
from widgets.toolkit.layout import dialog_column, grow, row
from widgets.toolkit.text import ElidedLabel, label, set_style, tip
from widgets.toolkit.text_table import TextTable

_TYPING_MILLISECONDS = 150
_HINT = "Click a heading to sort."
_FILTER_HELP = (
    "Type text or a number to find it in any column. Or name a column, and compare it with "
    "=, !=, <, >, <= or >=. With ~ it must contain the text, and = alone finds its gaps.",
    "Join conditions with “and”. The filter changes nothing about training.",
)


class RowsDialog(QDialog):
    def __init__(self, parent: QWidget, dataset: Dataset, title: str, rows: Rows | None) -> None:
        """Show some of the dataset's `rows`, or with None every row of its source."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self._table = table = _table_of(dataset)
        self._all = np.arange(len(table)) if rows is None else dataset.source_rows[rows]
        self._slot = JobSlot(self)
        self._slot.updated.connect(lambda _, found: self._show_rows(found))
        self._slot.ended.connect(self._show_refusal)
        self.finished.connect(self._slot.cancel)
        self.filter = QLineEdit(placeholderText=_placeholder(dataset), clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter")
        self.filter.setToolTip(tip("Filter", *_FILTER_HELP))
        self._typing = QTimer(self, interval=_TYPING_MILLISECONDS, singleShot=True)
        self._typing.timeout.connect(self._search)
        self.filter.textChanged.connect(lambda: self._typing.start())
        self.count, self.message = label(style="heading"), ElidedLabel("muted")
        self.rows = TextTable("Rows")
        self.rows.let_sort()
        self.rows.sort_changed.connect(self._search)
        self.go_to = Choice("Go to column", "Scroll sideways to it.")
        self.go_to.set_options(dict(enumerate(table.names)))
        self.go_to.setFixedWidth(170)
        self.go_to.chosen.connect(self._scroll_to)
        top = row(label("Filter"), grow(self.filter), label("Go to column"), self.go_to, spacing=10)
        close = button("Close", "", self.reject)
        foot = row(self.count, grow(self.message), close, spacing=12)
        self.setLayout(dialog_column(top, grow(self.rows), foot))
        self.resize(parent.window().size() * 0.88)
        self._show_rows(self._all)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter must not close it."""
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def _search(self) -> None:
        table, rows, text = self._table, self._all, self.filter.text()
        index, descending = self.rows.sorting

        def job(_: Each) -> Updates:
            from engine.data.row_search import filter_rows, sort_rows  # It loads Polars.

            found = filter_rows(table, rows, text)
            if index >= 0:
                yield 1, sort_rows(table.columns[index], found, descending=descending)
            else:
                yield 1, found

        self._slot.start(job)

    def _show_rows(self, rows: Rows) -> None:
        columns, headings = self._table.columns, self._table.names
        current, scrolled = self.rows.currentIndex().column(), self.rows.horizontalScrollBar()
        across = scrolled.value()
        self.rows.show_rows(
            headings, len(rows), lambda row, n: columns[n].text(columns[n].values[rows[row]])
        )
        if current >= 0:
            self.rows.setCurrentIndex(self.rows.model().index(0, current))
        self.rows.clearSelection()
        self.rows.scrollToTop()
        scrolled.setValue(across)
        whole = counted(len(self._all), "row")
        self.count.setText(whole if len(rows) == len(self._all) else f"{len(rows):,} of {whole}")
        self.message.setText(_HINT if len(rows) else "No row passes this filter.")
        set_style(self.message, "muted")

    def _show_refusal(self, error: str) -> None:
        if error:
            self.message.setText(error)
            set_style(self.message, "warning")

    def _scroll_to(self, column: int) -> None:
        position = self.rows.horizontalHeader().sectionPosition(column)
        self.rows.horizontalScrollBar().setValue(position)


def _table_of(dataset: Dataset) -> Table:
    """The source with its target first, after each row's number and part."""
    source, parts = dataset.source, np.full(len(dataset.source), float(len(PART_NAMES)))
    parts[dataset.source_rows] = dataset.parts
    number, part = (f"({name})" if name in source else name for name in ("row", "part"))
    columns = (
        Column(number, "id", np.arange(len(source)) + 1.0),
        Column(part, "category", parts, (*PART_NAMES, "left out")),
        *(source[use.name] for use in column_uses(dataset) if use.kind),
    )
    return replace(source, columns=columns)


def _placeholder(dataset: Dataset) -> str:
    """An example that suits this table."""
    for column in dataset.used_source.columns:
        if column.labels is None and (values := column.take(slice(100)).present).size:
            example = f"{column.name} > {column.text(np.sort(values)[len(values) // 2])}"
            return f"Any text, or conditions such as: {example} and part = validation"
    return "Any text, or a condition such as: part = validation"
