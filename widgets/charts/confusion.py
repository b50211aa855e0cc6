"""The confusion matrix, with recall down its side and precision along its foot."""

import functools
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)

from engine.analysis.judging import Judgement
from engine.common.words import counted
from widgets.toolkit.fitting import fits_two_lines
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import draw_name, set_type, tip
from widgets.toolkit.theme import enlarged, faded, theme

MOST_CLASSES, _MOST_WITH_ZEROS = 40, 10
_LINE, _SIDE, _SECOND_LINE = 16, 40, 11
_RIGHT = Qt.AlignmentFlag.AlignRight


class _Arrangement(NamedTuple):
    first: QRectF  # the first cell
    type_size: int
    row_names: tuple[str, ...]
    column_names: tuple[str, ...]


@functools.lru_cache(maxsize=4)
def _arrange(
    classes: tuple[str, ...], width: int, height: int, type_size: int, digits: int
) -> _Arrangement:
    """Where the names do not fit over the columns, even on two lines, the classes are numbered."""
    count, line, font = len(classes), enlarged(_LINE), QFont()
    numbers = tuple(str(number + 1) for number in range(count))
    numbered = tuple(f"{number}. {name}" for number, name in zip(numbers, classes, strict=True))
    for rows, columns in ((classes, classes), (numbered, numbers)):
        font.setPixelSize(type_size)
        widest = max(map(QFontMetrics(font).horizontalAdvance, (*rows, "precision %")))
        left = min(widest + 6, width / (3.5 if rows is classes else 2.6))
        across = (width - left - enlarged(_SIDE)) / count
        font.setPixelSize(
            size := next((n for n in (type_size, 11) if across > 0.65 * n * digits), 9)
        )
        metrics = QFontMetrics(font)
        is_short = max(map(len, columns)) <= len(numbers[-1])
        if is_short or all(fits_two_lines(metrics, name, across) for name in columns):
            break
    wraps = not is_short and max(map(metrics.horizontalAdvance, columns)) >= across
    top = 2 * line + (enlarged(_SECOND_LINE) if wraps else 0)
    down = min((height - top - line) / count, 1.2 * across)
    return _Arrangement(QRectF(left, top, across, down), size, rows, columns)


class ConfusionMatrix(Pictured):
    chosen = Signal()
    opened = Signal()  # The chosen cell was clicked, or Enter was pressed on it.

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Confusion matrix")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setMinimumSize(190, 120)
        self._judgement: Judgement | None = None
        self._classes: tuple[str, ...] = ()
        self._digits = 3  # of the longest figure that a column may hold
        self.cell: tuple[int, int] | None = None  # actual, predicted

    def show_judgement(self, judgement: Judgement) -> None:
        classes = judgement.classes[:MOST_CLASSES]
        self.cell = self.cell if classes == self._classes else None
        old, is_renamed = self._judgement, classes != self._classes
        self._judgement, self._classes = judgement, classes
        self._digits = max(len(str(judgement.confusion.sum(axis=1).max())), 3)
        if old is None or is_renamed or not np.array_equal(old.confusion, judgement.confusion):
            self.update()

    def cell_area(self, actual: int, predicted: int) -> QRectF:
        first = self._arrangement().first
        return first.translated(predicted * first.width(), actual * first.height())

    def _arrangement(self) -> _Arrangement:
        return _arrange(self._classes, self.width(), self.height(), enlarged(11), self._digits)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._judgement is None:
            return
        with QPainter(self) as painter:
            set_type(painter, self._arrangement().type_size)
            self._draw_margins(painter, self._judgement)
            self._draw_cells(painter, self._judgement)
            if self.hasFocus() and not self.cell:
                painter.setPen(QPen(QColor(theme().text), 1, Qt.PenStyle.DashLine))
                painter.drawRect(self.cell_area(0, 0))
            if self.cell:
                painter.setPen(QPen(QColor(theme().text), 2))
                painter.drawRect(self.cell_area(*self.cell).adjusted(1, 1, -1, -1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        cell = self._cell_at(event.position().x(), event.position().y())
        self.choose(None if cell == self.cell else cell)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.cell and event.button() == Qt.MouseButton.LeftButton:
            self.opened.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key
        moves = {
            key.Key_Left: (0, -1),
            key.Key_Right: (0, 1),
            key.Key_Up: (-1, 0),
            key.Key_Down: (1, 0),
        }
        if (move := moves.get(key(event.key()))) and (count := len(self._classes)):
            cell = self.cell
            self.choose(
                ((cell[0] + move[0]) % count, (cell[1] + move[1]) % count) if cell else (0, 0)
            )
        elif self.cell and event.key() in (key.Key_Return, key.Key_Enter):
            self.opened.emit()
        elif event.key() == key.Key_Escape:
            self.choose(None)
        else:
            super().keyPressEvent(event)

    def tooltip_at(self, point: QPointF) -> str:
        cell = self._cell_at(point.x(), point.y())
        if name := self._name_at(point):
            return tip(name)
        if cell is None or self._judgement is None:
            return tip(
                "Confusion matrix",
                "Recall: of the rows that are in a class, the share that was found.",
                "Precision: of the rows put in a class, the share that belongs there.",
            )
        actual, predicted = (self._classes[number] for number in cell)
        rows = counted(int(self._judgement.confusion[cell]), "row")
        return tip(f"{rows} of {actual}, taken for {predicted}", "Click to list them.")

    def _draw_margins(self, painter: QPainter, judgement: Judgement) -> None:
        style, last, first = theme(), len(self._classes) - 1, self.cell_area(0, 0)
        whole = first.united(self.cell_area(last, last))
        line, side, left = enlarged(_LINE), enlarged(_SIDE), whole.left() - 4
        sign = "%" if first.width() > 3 * painter.font().pixelSize() else ""
        _write(painter, QRectF(whole.left(), 0, whole.width(), line), "predicted", style.muted)
        _write(painter, QRectF(0, line, left, line), "actual", style.muted, _RIGHT)
        _write(painter, QRectF(whole.right(), line, side, line), "recall", style.muted)
        foot = "precision" if sign else "precision %"
        _write(painter, QRectF(0, whole.bottom(), left, line), foot, style.muted, _RIGHT)
        _, _, row_names, column_names = self._arrangement()
        for number, (name, heading) in enumerate(zip(row_names, column_names, strict=True)):
            cell = self.cell_area(number, number)
            x, y, width, height = cell.left(), cell.top(), cell.width(), cell.height()
            recall = _percent(judgement.recall(number), "%")
            precision = _percent(judgement.precision(number), sign)
            _write(painter, QRectF(x, line, width, whole.top() - line), heading, style.text)
            _write(painter, QRectF(0, y, left, height), name, style.text, _RIGHT)
            _write(painter, QRectF(whole.right(), y, side, height), recall, style.muted)
            _write(painter, QRectF(x - 2, whole.bottom(), width + 4, line), precision, style.muted)

    def _draw_cells(self, painter: QPainter, judgement: Judgement) -> None:
        style, count = theme(), len(self._classes)
        counts, totals = judgement.confusion[:count, :count], judgement.confusion.sum(axis=1)
        whole = self.cell_area(0, 0).united(self.cell_area(count - 1, count - 1))
        if count > _MOST_WITH_ZEROS:  # Empty cells are left blank: each would cost time.
            painter.fillRect(whole, QColor(style.well))
        for actual, predicted in np.argwhere((counts > 0) | (count <= _MOST_WITH_ZEROS)).tolist():
            rows = int(judgement.confusion[actual, predicted])
            area = self.cell_area(actual, predicted).adjusted(0.5, 0.5, -0.5, -0.5)
            strength = 0.12 + 0.45 * rows / max(totals[actual], 1)
            colour = faded(style.accent if predicted == actual else style.warning, strength)
            painter.fillRect(area, colour if rows else QColor(style.well))
            _write(painter, area, str(rows), style.text if rows else style.muted)

    def _name_at(self, point: QPointF) -> str:
        """The class that is named at this point of the margins, if any."""
        if not self._classes or self._cell_at(point.x(), point.y()):
            return ""
        first = self.cell_area(0, 0)
        cell = self._cell_at(max(point.x(), first.left()), max(point.y(), first.top()))
        is_corner = point.x() < first.left() and point.y() < first.top()
        return self._classes[max(cell)] if cell and not is_corner else ""

    def _cell_at(self, x: float, y: float) -> tuple[int, int] | None:
        if not self._classes:
            return None
        first = self.cell_area(0, 0)
        cell = int((y - first.top()) // first.height()), int((x - first.left()) // first.width())
        return cell if min(cell) >= 0 and max(cell) < len(self._classes) else None

    def choose(self, cell: tuple[int, int] | None) -> None:
        self.cell = cell
        self.update()
        self.chosen.emit()


def _percent(share: float | None, sign: str) -> str:
    return "–" if share is None else f"{100 * share:.0f}{sign}"


def _write(
    painter: QPainter,
    area: QRectF,
    text: str,
    colour: str,
    align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignHCenter,
) -> None:
    if area.height() >= 9:
        draw_name(painter, area, text, colour, align)
