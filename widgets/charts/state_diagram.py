"""A Markov chain's states in a ring, with its moves as arrows and what each state gives out."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy

from engine.classical.hidden_markov import Chain
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import draw_text, set_type, tip
from widgets.toolkit.theme import enlarged, faded, theme

_MOST_LABELLED, _MOST_BARS, _MOST_ARROWS = 4, 8, 48


class StateDiagram(Pictured):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("States")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # Or a box on its page would take Space.
        self.setMinimumSize(200, 130)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.chain: Chain | None = None
        self._symbols: Sequence[str] = ()

    def show_chain(self, chain: Chain, symbols: Sequence[str]) -> None:
        self.chain, self._symbols = chain, symbols
        self.update()

    def _places(self, count: int) -> tuple[list[QPointF], float]:
        """Each state's centre, and their radius."""
        width, height = self.width(), self.height()
        is_few = count <= _MOST_LABELLED
        ring = min(width, height) * 1.2 / max(count, 1)
        radius = min(width / 6, height / (3.4 if count < 3 else 5.2)) if is_few else ring
        radius = max(min(radius, enlarged(60 if is_few else 22)), 4)
        room = radius + (enlarged(20) if is_few else 4)
        across, up = (width / 2 - radius - 4) * (count > 1), height / 2 - room
        turns = (math.pi + 2 * math.pi * state / count for state in range(count))
        middle = QPointF(width / 2, height / 2 + (enlarged(8) if is_few else 0))
        return [middle + QPointF(across * math.cos(t), up * math.sin(t)) for t in turns], radius

    def tooltip_at(self, point: QPointF) -> str:
        if (chain := self.chain) is None:
            return ""
        centres, radius = self._places(len(chain.start))
        state = next((n for n, c in enumerate(centres) if QLineF(c, point).length() < radius), None)
        if state is None:
            return tip("States", "A thicker arrow is a likelier move. Point at a state for more.")
        gives, moves = chain.emission[state], chain.transition[state]
        given = (f"{self._symbols[n]} {gives[n]:.0%}" for n in np.argsort(-gives)[:_MOST_BARS])
        reached = (f"{n + 1} ({moves[n]:.0%})" for n in np.argsort(-moves)[:4])
        return tip(
            f"State {state + 1}", f"Gives {', '.join(given)}.", f"Moves to {', '.join(reached)}."
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        if (chain := self.chain) is None:
            return
        count = len(chain.start)
        centres, radius = self._places(count)
        least = 0.0 if count <= _MOST_LABELLED else 0.1
        moves = chain.transition * (1 - np.eye(count))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            set_type(painter, enlarged(11))
            for index in np.argsort(-moves, axis=None)[:_MOST_ARROWS]:
                start, end = divmod(int(index), count)
                if moves[start, end] > max(least, 0.005):
                    line = QLineF(centres[start], centres[end])
                    _draw_move(painter, line, radius, moves[start, end], start, not least)
            for state, centre in enumerate(centres):
                self._draw_state(painter, chain, state, centre, radius)

    def _draw_state(
        self, painter: QPainter, chain: Chain, state: int, centre: QPointF, radius: float
    ) -> None:
        style, gives = theme(), chain.emission[state]
        box = QRectF(centre, centre).adjusted(-radius, -radius, radius, radius)
        colour = style.class_colour(state)
        for fill in (QColor(style.card), faded(colour.name(), 0.25)):
            painter.setPen(QPen(colour, 2))
            painter.setBrush(fill)
            painter.drawEllipse(box)
        set_type(painter, enlarged(11))
        if len(chain.start) <= _MOST_LABELLED:
            above = QRectF(box.left() - 40, box.top() - enlarged(16), 2 * radius + 80, enlarged(15))
            stays = f"stays {chain.transition[state, state]:.0%}"
            draw_text(painter, above.intersected(QRectF(self.rect())), stays, style.text)
        if radius < 36:
            likeliest = [n for n in np.argsort(-gives)[:3] if gives[n] > gives.max() / 3]
            names = [self._symbols[n] for n in likeliest]
            text = "".join(names) if all(len(name) == 1 for name in names) else names[0]
            draw_text(painter, box, text if radius > 9 else "", style.text)
            return
        shown = np.sort(np.argsort(-gives, kind="stable")[:_MOST_BARS])
        shown = shown[chain.emission[:, shown].max(axis=0) > 0.002]
        pitch, floor = 1.5 * radius / len(shown), centre.y() + 0.3 * radius
        for place, symbol in enumerate(shown):
            left = centre.x() - 0.75 * radius + place * pitch
            height = 0.9 * radius * gives[symbol] / chain.emission.max()
            painter.fillRect(QRectF(left + 1, floor - height, pitch - 2, height), colour)
            below = QRectF(left - 2, floor, pitch + 4, enlarged(14))
            draw_text(painter, below, self._symbols[symbol], style.text)


def _draw_move(
    painter: QPainter, line: QLineF, radius: float, chance: float, state: int, is_labelled: bool
) -> None:
    """It bends to its left, clear of the move back."""
    along = (line.p2() - line.p1()) / max(line.length(), 1e-9)
    aside = QPointF(along.y(), -along.x())
    start = line.p1() + (along * 0.93 + aside * 0.37) * radius
    end = line.p2() - (along * 0.93 - aside * 0.37) * (radius + 2)
    bend = (start + end) / 2 + aside * min(0.12 * line.length(), 18)
    path, back = QPainterPath(start), QLineF(end, bend)
    path.quadTo(bend, end)
    back.setLength(7)
    for turn in (25, -50):
        back.setAngle(back.angle() + turn)
        path.moveTo(end)
        path.lineTo(back.p2())
    ink = faded(theme().class_colour(state).name(), 1 if is_labelled else 0.35 + 0.65 * chance)
    painter.strokePath(path, QPen(ink, 1 + 3 * chance, c=Qt.PenCapStyle.RoundCap))
    if is_labelled:
        place = QRectF(bend, bend).translated(aside * 2).adjusted(-22, -8, 22, 8)
        draw_text(painter, place, f"{chance:.0%}", theme().text)
