"""Models side by side, each as a small picture with its name and score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
)
from PySide6.QtWidgets import QSizePolicy

from engine.analysis.plane import Plane
from engine.comparing.summaries import Summary
from widgets.charts.thumbnails import draw_answers, draw_lines, draw_summary, draw_trace
from widgets.toolkit.icons import blank
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import draw_text, set_type
from widgets.toolkit.theme import enlarged, faded, theme

_GAP = 6


@dataclass(frozen=True)
class GridItem:
    title: str = ""
    figure: str = ""
    plane: Plane | None = None
    summary: Summary | None = None
    note: str = ""  # shown instead of the picture
    tooltip: str = ""
    colour: str = ""  # of its curve
    shade: float | None = None  # from 0 for the worst to 1 for the best
    is_best: bool = False


class SummaryGrid(Pictured):
    """A grid of model summaries, as large as fit. Arrow keys move among them, and Enter picks."""

    picked = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(200, 70)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.items: Sequence[GridItem] = ()
        self.selected: int | None = None
        self._cursor = 0
        self._pictures: dict[object, QPixmap] = {}

    def show_items(self, items: Sequence[GridItem]) -> None:
        self.items, self._cursor = items, min(self._cursor, max(len(items) - 1, 0))
        self.update()

    def select(self, index: int | None) -> None:
        self.selected = index
        self.update()

    def cells(self) -> list[QRectF]:
        count = len(self.items)
        columns = self._columns()
        side = self._side(columns)
        width = min(self.width() / columns, max(side + _GAP, 128, 400 * self._has_texts))
        return [
            QRectF(
                n % columns * width,
                n // columns * (side + 2 * _line() + _GAP),
                width - _GAP,
                side + 2 * _line(),
            )
            for n in range(count)
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        known, self._pictures = self._pictures, {}
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            set_type(painter, enlarged(11))
            for index, cell in enumerate(self.cells()):
                area = self.draw_cell(painter, cell, self.items[index])
                self._draw_picture(painter, area, self.items[index], known)
                is_current = self.hasFocus() and index == self._cursor
                colour = theme().text if is_current else theme().accent
                is_marked = is_current or index == self.selected
                painter.setPen(QPen(QColor(colour), 2) if is_marked else QPen(QColor(theme().line)))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(area.adjusted(1, 1, -1, -1) if is_marked else area)
            self.draw_headings(painter)

    def draw_cell(self, painter: QPainter, cell: QRectF, item: GridItem) -> QRectF:
        """Draw all of a cell but its picture, and return the picture's area."""
        side = cell.height() - 2 * _line()
        width = cell.width() if self._has_texts else side
        area = QRectF(cell.center().x() - width / 2, cell.top(), width, side)
        if item.colour:
            painter.fillRect(QRectF(area.left(), area.bottom() - 2, width, 5), QColor(item.colour))
        line = QRectF(cell.left() - 2, area.bottom() + 2, cell.width() + 4, _line())
        draw_text(painter, line, item.title, theme().text)
        figure = f"★ {item.figure}" if item.is_best else item.figure
        draw_text(
            painter,
            line.translated(0, _line() - 2),
            figure,
            theme().accent if item.is_best else theme().muted,
        )
        return area

    def draw_headings(self, painter: QPainter) -> None:
        """Draw the row and column headings: none here, as each item has its own caption."""

    @property
    def shows_points(self) -> bool:
        return True

    def tooltip_at(self, point: QPointF) -> str:
        index = self._index_at(point)
        return "" if index is None else self.items[index].tooltip

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self._index_at(event.position())
        if index is not None and event.button() == Qt.MouseButton.LeftButton:
            self._cursor = index
            self.picked.emit(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, columns = Qt.Key, self._columns()
        moves = {key.Key_Left: -1, key.Key_Right: 1, key.Key_Up: -columns, key.Key_Down: columns}
        if self.items and (move := moves.get(key(event.key()))):
            self._cursor = min(max(self._cursor + move, 0), len(self.items) - 1)
            self.update()
        elif self.items and event.key() in (key.Key_Return, key.Key_Enter):
            self.picked.emit(self._cursor)
        else:
            super().keyPressEvent(event)

    @property
    def _has_texts(self) -> bool:
        """Whether the pictures are samples of text, which take all the width that there is."""
        return any(item.summary and item.summary.samples for item in self.items)

    def _columns(self) -> int:
        return max(range(len(self.items), 0, -1), key=self._side, default=1)

    def _side(self, columns: int) -> int:
        rows = max(math.ceil(len(self.items) / columns), 1)
        tallest = (self.height() + _GAP) / rows - 2 * _line() - _GAP
        return max(int(min(self.width() / columns - _GAP, tallest)), 8)

    def _index_at(self, point: QPointF) -> int | None:
        return next((n for n, cell in enumerate(self.cells()) if cell.contains(point)), None)

    def _draw_picture(
        self, painter: QPainter, area: QRectF, item: GridItem, known: dict[object, QPixmap]
    ) -> None:
        plane, summary = item.plane, item.summary
        if summary and summary.samples and not item.note:
            painter.fillRect(area, QColor(theme().card))
            draw_lines(painter, area.adjusted(4, 2, -2, -3), summary.samples, enlarged(14))
            return
        if summary and summary.trace is not None and not item.note:
            draw_trace(painter, area, summary.trace)
            return
        if summary and not item.note and draw_answers(painter, area, summary):
            return
        is_drawn = summary is not None and summary.drawn is not None
        if (
            plane is None
            or summary is None
            or item.note
            or (plane.dataset.is_shaped and not is_drawn)
        ):
            painter.fillRect(area, faded(theme().line, 0.25))
            if summary and summary.score and not item.note:  # With no picture, it is a gauge.
                share = min(max(summary.score, 0), 1)
                painter.fillRect(
                    area.adjusted(0, (1 - share) * area.height(), 0, 0), faded(theme().accent, 0.3)
                )
            draw_text(painter, area, item.note, theme().warning)
            return
        side = round(area.width() * self.devicePixelRatioF())
        key = plane, summary.surface, is_drawn and hash(summary), side, theme()
        if key not in known:
            known[key] = blank(side)
            known[key].fill(theme().card)
            with QPainter(known[key]) as inner:
                draw_summary(inner, side, plane, summary, with_points=self.shows_points)
        self._pictures[key] = known[key]
        painter.drawPixmap(area, known[key], QRectF(known[key].rect()))


class HeatMap(SummaryGrid):
    """Summaries in headed rows and columns, on a ground that is darker for a better score."""

    _MARGIN = 62

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._across: Sequence[str] = ()
        self._down: Sequence[str] = ()

    def set_headings(self, across: Sequence[str], down: Sequence[str]) -> None:
        self._across, self._down = across, down

    @property
    def shows_points(self) -> bool:
        return False

    def cells(self) -> list[QRectF]:
        columns, left = self._columns(), self._MARGIN if self._down else 0
        width = (self.width() - left) / columns
        height = min((self.height() - _line()) / max(len(self._down), 1), width + _line())
        return [
            QRectF(left + n % columns * width, _line() + n // columns * height, width, height)
            for n in range(len(self.items))
        ]

    def draw_cell(self, painter: QPainter, cell: QRectF, item: GridItem) -> QRectF:
        style, inner = theme(), cell.adjusted(1, 1, -1, -1)
        shade = 0.06 + 0.84 * item.shade**2 if item.shade is not None else 0.0
        painter.fillRect(inner, faded(style.accent, shade))
        inner.adjust(2, 2, -2, -2)
        if self._has_texts and inner.height() > 44:
            area = inner.adjusted(0, 0, 0, -_line())
            room = inner.adjusted(-2, area.height(), 2, 2)
        elif inner.width() - inner.height() > 36:
            area = QRectF(inner.left(), inner.top(), inner.height(), inner.height())
            room = inner.adjusted(inner.height(), 0, 0, 0)
        else:
            side = min(inner.width(), inner.height() - _line() * (inner.height() > 44))
            area = QRectF(inner.center().x() - side / 2, inner.top(), side, side)
            room = inner.adjusted(-2, side, 2, 2)
        if room.height() >= _line() - 2:
            figure = f"★ {item.figure}" if item.is_best else item.figure
            draw_text(painter, room, figure, style.on_accent if shade > 0.55 else style.text)
        return area

    def draw_headings(self, painter: QPainter) -> None:
        cells = self.cells()
        for cell, text in zip(cells, self._across, strict=False):
            draw_text(painter, QRectF(cell.left(), 0, cell.width(), _line()), text, theme().muted)
        for cell, text in zip(cells[:: self._columns()], self._down, strict=False):
            draw_text(
                painter, QRectF(0, cell.top(), self._MARGIN - 2, cell.height()), text, theme().muted
            )

    def _columns(self) -> int:
        return max(len(self._across), 1)


def _line() -> int:
    return enlarged(15)
