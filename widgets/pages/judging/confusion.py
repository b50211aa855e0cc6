"""The confusion matrix, with recall down its side and precision along its foot."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen

from engine.analysis.judging import Judgement
from engine.common.words import counted
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import draw_text, set_type, tip
from widgets.toolkit.theme import enlarged, faded, theme

_MOST_CLASSES = 40
_LINE, _SIDE = 16, 40
_RIGHT = Qt.AlignmentFlag.AlignRight


class ConfusionMatrix(Pictured):
    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Confusion matrix")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setMinimumSize(190, 120)
        self._judgement: Judgement | None = None
        self._classes: tuple[str, ...] = ()
        self.cell: tuple[int, int] | None = None  # actual, predicted

    def show_judgement(self, judgement: Judgement) -> None:
        classes = judgement.classes[:_MOST_CLASSES]
        self.cell = self.cell if classes == self._classes else None
        self._judgement, self._classes = judgement, classes
        self.update()

    def cell_area(self, actual: int, predicted: int) -> QRectF:
        widest = max(map(self.fontMetrics().horizontalAdvance, (*self._classes, "precision")))
        left, count, line = min(widest + 6, self.width() / 3.5), len(self._classes), enlarged(_LINE)
        width = (self.width() - left - enlarged(_SIDE)) / count
        height = min((self.height() - 3 * line) / count, 1.2 * width)
        return QRectF(left + predicted * width, 2 * line + actual * height, width, height)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._judgement is None:
            return
        with QPainter(self) as painter:
            width = self.cell_area(0, 0).width()
            set_type(painter, next((n for n in (enlarged(11), 11) if width > 3.1 * n), 9))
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
        self._choose(None if cell == self.cell else cell)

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
            self._choose(
                ((cell[0] + move[0]) % count, (cell[1] + move[1]) % count) if cell else (0, 0)
            )
        elif event.key() == key.Key_Escape:
            self._choose(None)
        else:
            super().keyPressEvent(event)

    def tooltip_at(self, point: QPointF) -> str:
        cell = self._cell_at(point.x(), point.y())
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
        sign = "%" if first.width() > 30 else ""
        _write(painter, QRectF(whole.left(), 0, whole.width(), line), "predicted", style.muted)
        _write(painter, QRectF(0, line, left, line), "actual", style.muted, _RIGHT)
        _write(painter, QRectF(whole.right(), line, side, line), "recall", style.muted)
        foot = "precision" if sign else "precision %"
        _write(painter, QRectF(0, whole.bottom(), left, line), foot, style.muted, _RIGHT)
        for number, name in enumerate(self._classes):
            cell = self.cell_area(number, number)
            x, y, width, height = cell.left(), cell.top(), cell.width(), cell.height()
            recall = _percent(judgement.recall(number), "%")
            precision = _percent(judgement.precision(number), sign)
            _write(painter, QRectF(x, line, width, line), name, style.text)
            _write(painter, QRectF(0, y, left, height), name, style.text, _RIGHT)
            _write(painter, QRectF(whole.right(), y, side, height), recall, style.muted)
            _write(painter, QRectF(x - 2, whole.bottom(), width + 4, line), precision, style.muted)

    def _draw_cells(self, painter: QPainter, judgement: Judgement) -> None:
        style, count = theme(), len(self._classes)
        for actual, predicted in np.ndindex(count, count):
            rows = int(judgement.confusion[actual, predicted])
            area = self.cell_area(actual, predicted).adjusted(0.5, 0.5, -0.5, -0.5)
            strength = 0.12 + 0.45 * rows / max(judgement.confusion[actual].sum(), 1)
            colour = faded(style.accent if predicted == actual else style.warning, strength)
            painter.fillRect(area, colour if rows else QColor(style.well))
            _write(painter, area, str(rows), style.text if rows else style.muted)

    def _cell_at(self, x: float, y: float) -> tuple[int, int] | None:
        if not self._classes:
            return None
        first = self.cell_area(0, 0)
        cell = int((y - first.top()) // first.height()), int((x - first.left()) // first.width())
        return cell if min(cell) >= 0 and max(cell) < len(self._classes) else None

    def _choose(self, cell: tuple[int, int] | None) -> None:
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
        draw_text(painter, area, text, colour, align)
