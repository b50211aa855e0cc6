"""Symbols on a plane. They glide to each new place, and those that would overlap become dots."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy

from engine.common.numerics import Numbers
from widgets.charts.passages import text_font
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import tip
from widgets.toolkit.theme import enlarged, faded, theme

_GLIDE_MILLISECONDS, _MARGIN, _REACH, _MOST_NAMED = 420, 18, 18, 90


@dataclass(frozen=True, eq=False)
class Scatter:
    symbols: list[int]  # Earlier ones have the first claim to room for their names.
    names: Sequence[str]
    colours: Sequence[str]
    points: Numbers
    tour: Sequence[int] = ()  # the indices of the points that a closed line joins


class SymbolPlane(Pictured):
    picked = Signal(int)  # a symbol

    def __init__(self, name: str, help: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tip(name, help))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 120)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.scatter: Scatter | None = None
        self.selected: int | None = None
        self._neighbours: Sequence[int] = ()
        self._from = self._to = np.zeros((0, 2))
        self._glide = QVariantAnimation(self)
        self._glide.setStartValue(0.0)
        self._glide.setEndValue(1.0)
        self._glide.setDuration(_GLIDE_MILLISECONDS)
        self._glide.valueChanged.connect(lambda _: self.update())

    def show_scatter(self, scatter: Scatter) -> None:
        points = scatter.points / np.abs(scatter.points).max(initial=1e-30)
        has_same = self.scatter is not None and self.scatter.symbols == scatter.symbols
        if not (has_same and np.allclose(points, self._to)):
            self._from, self._to = self._now() if has_same else points, points
            self._glide.stop()
            self._glide.start()
        self.scatter = scatter
        self.update()

    def select(self, symbol: int | None, neighbours: Sequence[int]) -> None:
        self.selected, self._neighbours = symbol, neighbours
        self.update()

    def _now(self) -> Numbers:
        is_moving = self._glide.state() == QVariantAnimation.State.Running
        share = float(self._glide.currentValue()) if is_moving else 1.0
        return np.asarray(self._from + share * (self._to - self._from))

    def places(self) -> Numbers:
        """Each point in pixels. Both axes have one scale."""
        points, size = self._now() * (1, -1), np.array([self.width(), self.height()])
        low, high = points.min(axis=0), points.max(axis=0)
        scale = ((size - 2 * _MARGIN) / (high - low).clip(min=1e-9)).min()
        return np.asarray(size / 2 + (points - (low + high) / 2) * scale)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (scatter := self.scatter) is None:
            return
        style, places = theme(), [QPointF(x, y) for x, y in self.places().tolist()]
        index_of = {symbol: n for n, symbol in enumerate(scatter.symbols)}
        chosen = index_of.get(-1 if self.selected is None else self.selected)
        near = [] if chosen is None else [index_of[s] for s in self._neighbours if s in index_of]
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(style.well))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(faded(style.muted, 0.4), 1))
            tour = [places[n] for n in scatter.tour]
            painter.drawLines(
                [QLineF(a, b) for a, b in zip(tour, tour[1:] + tour[:1], strict=True)]
            )
            if chosen is not None:
                painter.setPen(QPen(faded(style.accent, 0.5), 1))
                painter.drawLines([QLineF(places[chosen], places[n]) for n in near])
            first = [] if chosen is None else [chosen, *near]
            self._draw_symbols(painter, scatter, places, first)

    def _draw_symbols(
        self, painter: QPainter, scatter: Scatter, places: list[QPointF], first: list[int]
    ) -> None:
        style, taken = theme(), list[QRectF]()
        painter.setFont(text_font(enlarged(15 if max(map(len, scatter.names)) <= 2 else 12)))
        metrics = painter.fontMetrics()
        for n in dict.fromkeys([*first, *range(len(places))]):
            box = QRectF(0, 0, metrics.horizontalAdvance(scatter.names[n]) + 4, metrics.height())
            box.moveCenter(places[n])
            box.moveLeft(max(min(box.left(), self.width() - box.width()), 0))
            core = (
                box.adjusted(3, 4, -3, -4)
                if len(scatter.names[n]) == 1
                else box.adjusted(1, 2, -1, -2)
            )
            if len(taken) >= _MOST_NAMED or any(map(core.intersects, taken)):
                dot = QRectF(places[n].x() - 1.5, places[n].y() - 1.5, 3, 3)
                painter.fillRect(dot, faded(scatter.colours[n], 0.25))
                continue
            taken.append(core)
            if n in first:
                painter.setPen(QPen(QColor(style.accent), 2 if n == first[0] else 0.7))
                painter.setBrush(QColor(style.card))
                painter.drawRoundedRect(box, 4, 4)
            painter.setPen(QColor(scatter.colours[n]))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, scatter.names[n])

    def _index_at(self, point: QPointF) -> int | None:
        if self.scatter is None:
            return None
        distances = np.hypot(*(self.places() - (point.x(), point.y())).T)
        return int(distances.argmin()) if distances.min() < _REACH else None

    def tooltip_at(self, point: QPointF) -> str:
        if self.scatter and (index := self._index_at(point)) is not None:
            return tip(self.scatter.names[index], "Click to see its nearest neighbours.")
        return self.toolTip()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self._index_at(event.position())
        if self.scatter and index is not None and event.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(self.scatter.symbols[index])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if step and self.scatter:
            symbols = self.scatter.symbols
            place = symbols.index(self.selected) + step if self.selected in symbols else 0
            self.picked.emit(symbols[place % len(symbols)])
        else:
            super().keyPressEvent(event)
