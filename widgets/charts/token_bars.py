"""Tokens with a bar each, in as many columns as fit. A click or Enter picks one."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy

from widgets.charts.passages import text_font
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import draw_text, tip
from widgets.toolkit.theme import enlarged, faded, theme

_ROW, _COLUMN, _FIGURE, _GAP = 20, 170, 44, 12


class TokenBar(NamedTuple):
    symbol: int
    label: str
    length: float  # from 0 to 1
    figure: str
    note: str = ""
    mark: float | None = None  # another length, shown as an outline


class TokenBars(Pictured):
    picked = Signal(int)  # a symbol

    def __init__(self, name: str, help: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tip(name, help))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(110, 2 * _ROW)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setMouseTracking(True)
        self.bars: Sequence[TokenBar] = ()
        self._cursor = 0

    def show_bars(self, bars: Sequence[TokenBar]) -> None:
        self.bars = bars
        self.setAccessibleDescription(", ".join(f"{bar.label} {bar.figure}" for bar in bars[:10]))
        self.update()

    def cells(self) -> list[QRectF]:
        pitch = enlarged(_ROW)
        rows = max(self.height() // pitch, 1)
        columns = max((self.width() + _GAP) // enlarged(_COLUMN + _GAP), 1)
        width = (self.width() + _GAP) / columns
        return [
            QRectF(n // rows * width, n % rows * pitch, width - _GAP, pitch)
            for n in range(min(len(self.bars), rows * columns))
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        style, cells, right = theme(), self.cells(), Qt.AlignmentFlag.AlignRight
        with QPainter(self) as painter:
            painter.setFont(text_font(enlarged(13)))
            advance = painter.fontMetrics().horizontalAdvance
            widest = max((advance(bar.label) for bar in self.bars[: len(cells)]), default=0)
            for index, (bar, cell) in enumerate(zip(self.bars, cells, strict=False)):
                if index == self._cursor and (self.hasFocus() or self.underMouse()):
                    painter.fillRect(cell, QColor(style.accent_soft))
                name = QRectF(cell.topLeft(), cell.size())
                name.setWidth(min(max(widest, enlarged(10)) + 5, 0.45 * cell.width()))
                painter.setFont(text_font(enlarged(13)))
                draw_text(painter, name, bar.label, style.text, right)
                track = cell.adjusted(name.width() + 6, 4, -enlarged(_FIGURE), -4)
                painter.fillRect(track, faded(style.line, 0.35))
                painter.fillRect(_part(track, bar.length), QColor(style.accent))
                if bar.mark is not None:
                    painter.setPen(QPen(QColor(style.text), 1))
                    painter.drawRect(_part(track, bar.mark))
                painter.setFont(self.font())
                draw_text(painter, cell.adjusted(0, 0, -2, 0), bar.figure, style.muted, right)

    def tooltip_at(self, point: QPointF) -> str:
        index = self._index_at(point)
        return (
            self.toolTip() if index is None else tip(self.bars[index].label, self.bars[index].note)
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (index := self._index_at(event.position())) not in (None, self._cursor):
            self._cursor = index or 0
            self.update()

    def leaveEvent(self, event: object) -> None:
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self._index_at(event.position())
        if index is not None and event.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(self.bars[index].symbol)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, count = Qt.Key(event.key()), len(self.cells())
        if count and (step := {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(key)):
            self._cursor = (self._cursor + step) % count
            self.update()
        elif self._cursor < count and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.picked.emit(self.bars[self._cursor].symbol)
        else:
            super().keyPressEvent(event)

    def _index_at(self, point: QPointF) -> int | None:
        return next((n for n, cell in enumerate(self.cells()) if cell.contains(point)), None)


def _part(track: QRectF, share: float) -> QRectF:
    return QRectF(track.left(), track.top(), track.width() * max(share, 0), track.height())
