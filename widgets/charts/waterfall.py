"""Bars that lead from a baseline to a total, each starting where the one before ended."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen

from engine.common.words import counted
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import draw_name, draw_text, set_type, tip
from widgets.toolkit.theme import enlarged, faded, theme

_ROW, _TALLEST_ROW, _GAP, _MOST_LISTED = 18, 30, 10, 25
_ALIGN = Qt.AlignmentFlag


class Step(NamedTuple):
    name: str
    value: str
    effect: float

    @property
    def title(self) -> str:
        return f"{self.name} = {self.value}" if self.value else self.name


class Waterfall(Pictured):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(200, 5 * _ROW)
        self.baseline, self._title = 0.0, ""
        self.steps: list[Step] = []  # the largest first
        self._spell: Callable[[float], str] = str

    def show_steps(
        self, baseline: float, steps: Sequence[Step], title: str, spell: Callable[[float], str]
    ) -> None:
        """`title` names the total, and `spell` writes a figure in its units."""
        self.baseline, self._title, self._spell = baseline, title, spell
        self.steps = sorted(steps, key=lambda step: -abs(step.effect))
        self.setAccessibleDescription("; ".join(self._listed(self.steps)))
        self.update()

    def clear(self) -> None:
        self.show_steps(0, [], "", str)

    def shown(self) -> list[Step]:
        """As many steps as fit, with the rest as one."""
        room = max(self.height() // enlarged(_ROW) - 2, 2)
        if len(self.steps) <= room:
            return self.steps
        rest = self.steps[room - 1 :]
        others = Step(counted(len(rest), "other column"), "", sum(step.effect for step in rest))
        return [*self.steps[: room - 1], others]

    def tooltip_at(self, point: QPointF) -> str:
        shown = self.shown()
        if not 0 <= (index := int(point.y() // self._pitch(shown)) - 1) < len(shown):
            return ""
        if index < len(shown) - 1 or len(shown) == len(self.steps):
            return tip(shown[index].title, self._signed(shown[index].effect))
        return tip(shown[index].title, *self._listed(self.steps[index:]))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (shown := self.shown()):
            return
        style, pitch = theme(), self._pitch(shown)
        ends = list(accumulate((step.effect for step in shown), initial=self.baseline))
        titles = ["Average prediction", *(step.title for step in shown), self._title]
        effects = (self._signed(step.effect) for step in shown)
        figures = [self._spell(ends[0]), *effects, self._spell(ends[-1])]
        with QPainter(self) as painter:
            set_type(painter, enlarged(12), bold=True)
            advance = painter.fontMetrics().horizontalAdvance
            names = min(max(map(advance, titles)) + 2, self.width() // 2)
            left = names + max(map(advance, figures)) + 2 * _GAP
            scale = (self.width() - left - _GAP) / (max(ends) - min(ends) or 1)
            places = [left + (end - min(ends)) * scale for end in ends]
            for line, (title, figure) in enumerate(zip(titles, figures, strict=True)):
                top, is_total = line * pitch, line in (0, len(titles) - 1)
                set_type(painter, enlarged(12), bold=is_total)
                draw_name(
                    painter, QRectF(0, top, names, pitch), title, style.text, _ALIGN.AlignLeft
                )
                beside = QRectF(names, top, left - names - _GAP, pitch)
                draw_text(painter, beside, figure, style.text, _ALIGN.AlignRight)
                start, end = places[max(line - 1, 0)], places[min(line, len(places) - 1)]
                if line < len(places):
                    painter.setPen(QPen(faded(style.muted, 0.6), 1))
                    middle = top + pitch / 2
                    painter.drawLine(QPointF(end, middle), QPointF(end, middle + pitch))
                colour = style.positive if end >= start else style.negative
                width = 3 if is_total else max(abs(end - start), 1)
                bar = QRectF((start + end - width) / 2, top + 0.15 * pitch, width, 0.7 * pitch)
                painter.fillRect(bar, QColor(style.text if is_total else colour))

    def _pitch(self, shown: Sequence[Step]) -> float:
        return min(self.height() / (len(shown) + 2), enlarged(_TALLEST_ROW))

    def _signed(self, effect: float) -> str:
        return ("−" if effect < 0 else "+") + self._spell(abs(effect))

    def _listed(self, steps: Sequence[Step]) -> list[str]:
        return [f"{step.title}: {self._signed(step.effect)}" for step in steps[:_MOST_LISTED]]
