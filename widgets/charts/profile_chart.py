"""The prediction against one input, with a line at its value that the mouse and the keys move."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen

from engine.analysis.explaining.factors import Factor
from engine.common.numerics import Numbers
from widgets.toolkit.pictured import Painted
from widgets.toolkit.text import draw_text, set_type, tip
from widgets.toolkit.theme import enlarged, faded, theme
from widgets.toolkit.wording import number

_LINE, _INSET = 13, 5
_STEPS: dict[int, int] = {
    **dict.fromkeys((Qt.Key.Key_Left, Qt.Key.Key_Down), -1),
    **dict.fromkeys((Qt.Key.Key_Right, Qt.Key.Key_Up), 1),
    Qt.Key.Key_PageDown: -10,
    Qt.Key.Key_PageUp: 10,
    Qt.Key.Key_Home: -1000,
    Qt.Key.Key_End: 1000,
}
_ALIGN = Qt.AlignmentFlag


class ProfileChart(Painted):
    """A curve for a number or a date, and bars for labels."""

    moved = Signal(float)

    def __init__(self, factor: Factor) -> None:
        super().__init__()
        self.factor, self.cell, self._prediction = factor, factor.usual, 0.0
        self.curve: Numbers = np.zeros(len(factor.levels))
        self._span = 0.0, 1.0
        self._spell: Callable[[float], str] = str
        self.setAccessibleName(factor.name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.SizeHorCursor)

    def show_curve(
        self, curve: Numbers, span: tuple[float, float], spell: Callable[[float], str]
    ) -> None:
        self.curve, self._span, self._spell = curve, span, spell
        self.update()

    def show_cell(self, cell: float, prediction: float) -> None:
        self.cell, self._prediction = cell, prediction
        self.setAccessibleDescription(self.factor.spell(cell))
        self.update()

    def places(self) -> Numbers:
        """Where each level lies across the widget."""
        area, count = self._area(), len(self.factor.levels)
        if self.factor.has_labels or count == 1:
            return np.asarray(area.left() + area.width() * (np.arange(count) + 0.5) / count)
        levels = self.factor.levels
        return np.interp(levels, levels[[0, -1]], (area.left() + _INSET, area.right() - _INSET))

    def tooltip_at(self, point: QPointF) -> str:
        level = self._nearest(point)
        value = f"{self.factor.spell(self.factor.levels[level])}: {self._spell(self.curve[level])}"
        return tip(self.factor.name, value, "Drag, or use the arrow keys.")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._move_to(self._nearest(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in _STEPS or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().keyPressEvent(event)
            return
        step, levels = _STEPS[event.key()], self.factor.levels
        cell = self.factor.usual if np.isnan(self.cell) else self.cell
        # From between two levels, one step reaches the next on that side.
        start = np.sum(levels <= cell) - 1 if step > 0 else np.sum(levels < cell)
        self._move_to(int(np.clip(start + step, 0, len(levels) - 1)))

    def paintEvent(self, event: QPaintEvent) -> None:
        style, area, line = theme(), self._area(), enlarged(_LINE)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            set_type(painter, enlarged(10))
            painter.setPen(QColor(style.text if self.hasFocus() else style.line))
            painter.setBrush(QColor(style.well))
            painter.drawRoundedRect(area, 3, 3)
            for value, top in zip(self._span, (area.bottom() - line, area.top()), strict=True):
                beside = QRectF(0, top, area.left() - 3, line)
                draw_text(painter, beside, self._spell(value), style.muted, _ALIGN.AlignRight)
            height = self._height_of(self._prediction)
            painter.setPen(QPen(faded(style.muted, 0.6), 1, Qt.PenStyle.DotLine))
            painter.drawLine(QPointF(area.left(), height), QPointF(area.right(), height))
            below = QRectF(area.left(), area.bottom() + 1, area.width(), line)
            (self._draw_bars if self.factor.has_labels else self._draw_curve)(painter, area, below)

    def _draw_bars(self, painter: QPainter, area: QRectF, below: QRectF) -> None:
        style, levels = theme(), self.factor.levels
        pitch, names = area.width() / len(levels), [self.factor.spell(each) for each in levels]
        widths = [painter.fontMetrics().horizontalAdvance(name) for name in names]
        has_room = pitch >= min(float(np.median(widths)) + 2, enlarged(36))
        for place, level, value, name in zip(self.places(), levels, self.curve, names, strict=True):
            top, width = self._height_of(value), min(0.8 * pitch, 40)
            colour = faded(style.accent, 1 if level == self.cell else 0.35)
            painter.fillRect(QRectF(place - width / 2, top, width, area.bottom() - top), colour)
            if has_room:
                under = QRectF(place - pitch / 2, below.top(), pitch, below.height())
                draw_text(painter, under, name, style.text if level == self.cell else style.muted)
        if not has_room:
            draw_text(painter, below, f"{len(levels)} values: point at a bar", style.muted)

    def _draw_curve(self, painter: QPainter, area: QRectF, below: QRectF) -> None:
        style, levels, places = theme(), self.factor.levels, self.places()
        painter.setPen(QPen(QColor(style.accent), 1.8))
        painter.drawPolyline(
            [QPointF(x, self._height_of(y)) for x, y in zip(places, self.curve, strict=True)]
        )
        if not np.isnan(self.cell):
            x = float(np.interp(self.cell, levels, places))
            painter.setPen(QPen(QColor(style.text), 1))
            painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))
            painter.setBrush(QColor(style.card))
            painter.drawEllipse(QPointF(x, self._height_of(self._prediction)), 3.5, 3.5)
        has_dates = self.factor.input.port == "times"
        for level, side in ((levels[0], _ALIGN.AlignLeft), (levels[-1], _ALIGN.AlignRight)):
            text = self.factor.spell(level)[:10] if has_dates else number(level, 5)
            draw_text(painter, below, text, style.muted, side)

    def _area(self) -> QRectF:
        font = self.font()
        font.setPixelSize(enlarged(10))
        left = max(QFontMetrics(font).horizontalAdvance(self._spell(v)) for v in self._span) + 5
        return QRectF(self.rect()).adjusted(left + 0.5, 0.5, -0.5, -enlarged(_LINE) - 1.5)

    def _height_of(self, value: float) -> float:
        low, high = self._span
        share = (value - low) / (high - low) if high > low else 0.5
        bottom = self.height() - enlarged(_LINE) - _INSET
        return float(bottom - share * (bottom - _INSET))

    def _nearest(self, point: QPointF) -> int:
        return int(np.abs(self.places() - point.x()).argmin())

    def _move_to(self, level: int) -> None:
        if (cell := float(self.factor.levels[level])) != self.cell:
            self.moved.emit(cell)
