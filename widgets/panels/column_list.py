"""The data panel's list of a table's columns, each with its kind, its role and any reason."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QEvent, QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from engine.data.column_uses import ColumnUse
from widgets.toolkit.controls import draw_chevron
from widgets.toolkit.text import draw_name, draw_text, set_type, tip
from widgets.toolkit.text_table import Index, make_plain
from widgets.toolkit.theme import enlarged, theme

_ROW, _NOTE, _WRAP = 21, 13, 9  # heights: a row, and what a note or a long name adds
_MARGIN, _CHEVRON, _ROLE, _LINE = 5, 15, 49, 192  # widths
_LEFT, _RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight


def role_text(use: ColumnUse) -> str:
    return ", ".join(use.roles) or "left out"


def _role_width(use: ColumnUse) -> int:
    return enlarged(_ROLE if len(use.roles) < 2 else 1.7 * _ROLE)


class _Model(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.uses: Sequence[ColumnUse] = ()
        self.notes: Mapping[str, str] = {}

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.uses)

    def data(self, index: Index, role: int = 0) -> Any:
        use, wanted = self.uses[index.row()], Qt.ItemDataRole
        facts = ", ".join(filter(None, (use.kind, role_text(use))))
        facts += f": {note}" if (note := self.notes.get(use.name)) else ""
        if role == wanted.ToolTipRole:
            return tip(use.name, f"{facts[0].upper()}{facts[1:]}", "Click to change its role.")
        if role == wanted.AccessibleTextRole:
            return f"{use.name}, {facts}"
        return use.name if role == wanted.DisplayRole else None


class _Delegate(QStyledItemDelegate):
    def __init__(self, model: _Model) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        """The kind is between the name and the role, or under the role in a tall row."""
        use, style = self._model.uses[index.row()], theme()
        note, area = self._model.notes.get(use.name, ""), QRectF(option.rect)
        painter.save()
        if option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus):
            painter.fillRect(area, QColor(style.accent_soft))
        line = area.adjusted(_MARGIN, 0, -_CHEVRON, -enlarged(_NOTE) if note else 0)
        is_tall = line.height() > enlarged(_ROW + 1)
        role_line = line.adjusted(0, 0, 0, -enlarged(_WRAP + 3) if is_tall else 0)
        is_special = use.roles not in ((), ("input",))
        set_type(painter, enlarged(11), bold=is_special)
        ink = style.accent if is_special else style.text if use.roles else style.muted
        draw_text(painter, role_line, role_text(use), ink, _RIGHT)
        names = line.adjusted(0, 0, -_role_width(use), 0)
        set_type(painter, enlarged(12))
        draw_name(painter, names, use.name, style.text if use.roles else style.muted, _LEFT)
        set_type(painter, enlarged(11))
        under_role = line.adjusted(0, enlarged(_WRAP + 1), _CHEVRON - 3, 0)
        draw_text(painter, under_role if is_tall else names, use.kind, style.muted, _RIGHT)
        below = QRectF(line.left(), line.bottom() - 3, area.width() - _MARGIN, enlarged(_NOTE))
        ink = style.warning if use.roles else style.muted
        draw_text(painter, below, note.removeprefix("it is ").removeprefix("it "), ink, _LEFT)
        draw_chevron(painter, QPointF(area.right() - _CHEVRON / 2, role_line.center().y()))
        painter.restore()


class ColumnList(QTableView):
    picked = Signal(object, QPoint)  # a ColumnUse, and where on the screen its menu belongs

    def __init__(self) -> None:
        super().__init__()
        self._model = _Model()
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self._model))
        make_plain(self, "Columns and their roles", _ROW)
        self.horizontalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMouseTracking(True)
        self.setMinimumHeight(4 * _ROW)
        self.clicked.connect(self._pick)

    def sizeHint(self) -> QSize:
        return QSize(100, 6 * enlarged(_ROW))

    def show_columns(self, uses: Sequence[ColumnUse], notes: Mapping[str, str]) -> None:
        model = self._model
        if [each.name for each in uses] == [each.name for each in model.uses]:
            model.uses, model.notes = uses, notes  # Keep the scroll position.
        else:
            model.beginResetModel()
            model.uses, model.notes = uses, notes
            model.endResetModel()
            self.scrollToTop()
        self._fit_rows()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._pick(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        is_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        self._pick(self.indexAt(event.pos()) if is_mouse else self.currentIndex())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and self.model():
            self._fit_rows()

    def _fit_rows(self) -> None:
        header, advance = self.verticalHeader(), self.fontMetrics().horizontalAdvance
        for row, use in enumerate(self._model.uses):
            wraps = advance(use.name[:60] + use.kind) + _role_width(use) > enlarged(_LINE)
            has_note = use.name in self._model.notes
            header.resizeSection(row, enlarged(_ROW + _NOTE * has_note + _WRAP * wraps))
        self.viewport().update()

    def _pick(self, index: Index) -> None:
        if index.isValid():
            area = self.visualRect(index)
            corner = QPoint(area.center().x(), area.bottom())
            self.picked.emit(self._model.uses[index.row()], self.viewport().mapToGlobal(corner))
