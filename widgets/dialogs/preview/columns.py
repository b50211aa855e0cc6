"""The list of a table's columns, with a role to choose for each."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QRectF,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from engine.data.preview import ColumnPreview
from engine.data.settings import Data
from widgets.toolkit.forms import field_tip
from widgets.toolkit.text import tip
from widgets.toolkit.text_table import Index, make_plain
from widgets.toolkit.theme import theme

NAME, INPUT, TARGET, KIND, CODED, MISSING, BARS, VALUES, NOTE = range(9)
_HEADINGS = (
    "Column",
    "Input",
    "Target",
    "Type",
    "Codes",
    "Missing",
    "Distribution",
    "Values",
    "Note",
)
_WIDTHS = (160, 48, 54, 70, 52, 62, 96, 180)
_TICKS = {INPUT: "input", TARGET: "target", CODED: "codes"}


def _is_ticked(entry: ColumnPreview, field: int) -> bool | None:
    """Whether a cell is ticked, or None where there is nothing to tick."""
    if field == CODED:
        return entry.is_coded
    return entry.role == _TICKS[field] if field in _TICKS else None


class _Model(QAbstractTableModel):
    toggled = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.columns: Sequence[ColumnPreview] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.columns)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return (
            _HEADINGS[section]
            if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
            else None
        )

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled
        has_tick = _is_ticked(self.columns[index.row()], index.column()) is not None
        return flags | Qt.ItemFlag.ItemIsUserCheckable if has_tick else flags

    def data(self, index: Index, role: int = 0) -> Any:
        entry, field, wanted = self.columns[index.row()], index.column(), Qt.ItemDataRole
        if role == wanted.CheckStateRole and (is_ticked := _is_ticked(entry, field)) is not None:
            return Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked
        if role == wanted.DisplayRole:
            column = entry.column
            gaps = f"{column.missing:,}" if field == MISSING and column.missing else ""
            return {
                NAME: column.name,
                KIND: column.kind,
                MISSING: gaps,
                VALUES: entry.examples,
                NOTE: entry.note,
            }.get(field)
        if role == wanted.ToolTipRole and field == CODED:
            return field_tip(Data, "categories")
        if role == wanted.ToolTipRole:
            return tip(entry.column.name, entry.examples, entry.note)
        if role == wanted.ForegroundRole:
            if field == NOTE and entry.is_warning:
                return QColor(theme().warning)
            return QColor(
                theme().muted if entry.role == "unused" or field == NOTE else theme().text
            )
        if role == wanted.FontRole and field == NAME and entry.role == "target":
            font = QFont()
            font.setBold(True)
            return font
        return entry.bars if role == wanted.UserRole else None

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        self.toggled.emit(self.columns[index.row()].column.name, _TICKS[index.column()])
        return True


class _Bars(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        bars = index.data(Qt.ItemDataRole.UserRole)
        area = QRectF(option.rect).adjusted(4, 4, -8, -3)
        width = area.width() / max(len(bars), 8)
        for number, count in enumerate(bars):
            height = max(area.height() * count / max(bars), 1 if count else 0)
            bar = QRectF(area.left() + number * width, area.bottom() - height, width - 1, height)
            painter.fillRect(bar, QColor(theme().accent))


class ColumnList(QTableView):
    toggled = Signal(str, str)  # a column's name, and what was ticked or unticked

    def __init__(self) -> None:
        super().__init__()
        self._model = _Model()
        self._model.toggled.connect(self.toggled, Qt.ConnectionType.QueuedConnection)
        self.setModel(self._model)
        self.setItemDelegateForColumn(BARS, _Bars(self))
        make_plain(self, "Columns", 26)
        header = self.horizontalHeader()
        header.setSectionResizeMode(NOTE, QHeaderView.ResizeMode.Stretch)
        for field, width in enumerate(_WIDTHS):
            self.setColumnWidth(field, width)

    def show_columns(self, columns: Sequence[ColumnPreview]) -> None:
        if len(columns) == len(self._model.columns):  # Keep the scroll position.
            self._model.columns = columns
            self.viewport().update()
            return
        self._model.beginResetModel()
        self._model.columns = columns
        self._model.endResetModel()
