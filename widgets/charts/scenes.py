"""Pictures of the worlds that move: each draws a state in an area, with the action just taken."""

import math
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.common.numerics import Numbers
from engine.worlds import acrobot, cart_pole, mountain_car
from engine.worlds.world import World
from widgets.toolkit.theme import faded, theme

_Draw = Callable[[QPainter, Numbers, float], None]  # the state, and the push from -1 to 1


def draw_scene(
    painter: QPainter, area: QRectF, world: World, state: Numbers, action: int | None = None
) -> None:
    draw, view = _SCENES[world.name]
    scale = min(area.width() / view.width(), area.height() / view.height())
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setClipRect(area)
    painter.translate(area.center())
    painter.scale(scale, -scale)
    painter.translate(-view.center())
    draw(painter, state, 0 if action is None else 2 * action / (len(world.actions) - 1) - 1)
    painter.restore()


def _pen(painter: QPainter, colour: str | QColor, width: float, *, dashed: bool = False) -> None:
    pen = QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
    pen.setStyle(Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
    painter.setPen(pen)


def _fill(painter: QPainter, colour: str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))


def _push(painter: QPainter, start: QPointF, length: float) -> None:
    """A level arrow: orange to the left, and blue to the right."""
    if length:
        _pen(painter, theme().positive if length > 0 else theme().negative, abs(length) / 8)
        tip = start + QPointF(length, 0)
        barbs = (QPointF(-length / 3, side * length / 3) for side in (-1, 1))
        painter.drawLines([QLineF(start, tip), *(QLineF(tip, tip + barb) for barb in barbs)])


def _cart_pole(painter: QPainter, state: Numbers, push: float) -> None:
    style, x, angle, track = theme(), state[0], state[2], cart_pole.TRACK
    pivot, length = QPointF(x, 0.42), 2.0  # It is drawn at twice its length, to show the lean.
    _pen(painter, style.muted, 0.03)
    ends = (QLineF(end, -0.12, end, 0.12) for end in (-track, track))
    painter.drawLines([QLineF(-track, 0, track, 0), *ends])
    _pen(painter, faded(style.muted, 0.5), 0.02, dashed=True)
    for lean in (-cart_pole.FALLEN, cart_pole.FALLEN):
        painter.drawLine(pivot, pivot + QPointF(math.sin(lean), math.cos(lean)) * length)
    _fill(painter, style.text)
    painter.drawRoundedRect(QRectF(x - 0.42, 0.12, 0.84, 0.34), 0.08, 0.08)
    for side in (-0.24, 0.24):
        painter.drawEllipse(QPointF(x + side, 0.11), 0.1, 0.1)
    _pen(painter, style.warning if abs(angle) > cart_pole.FALLEN else style.accent, 0.12)
    painter.drawLine(pivot, pivot + QPointF(math.sin(angle), math.cos(angle)) * length)
    _push(painter, QPointF(x, -0.3), 0.45 * push)


def _hill(x: float) -> QPointF:
    return QPointF(x, 0.35 * math.sin(3 * x))


def _mountain_car(painter: QPainter, state: Numbers, push: float) -> None:
    style, x = theme(), state[0]
    ground = [_hill(each) for each in np.linspace(mountain_car.LEFT, mountain_car.RIGHT, 60)]
    corners = (QPointF(end, -0.45) for end in (mountain_car.RIGHT, mountain_car.LEFT))
    _fill(painter, style.line)
    painter.drawPolygon([*ground, *corners])
    foot = _hill(mountain_car.FLAG)
    _pen(painter, style.text, 0.01)
    painter.drawLine(foot, top := foot + QPointF(0, 0.2))
    _fill(painter, style.class_colour(2).name())
    painter.drawPolygon([top, top + QPointF(0.11, -0.04), top + QPointF(0, -0.08)])
    painter.translate(_hill(x))
    painter.rotate(math.degrees(math.atan(1.05 * math.cos(3 * x))))
    _fill(painter, style.accent)
    painter.drawRoundedRect(QRectF(-0.08, 0.025, 0.16, 0.06), 0.02, 0.02)
    _fill(painter, style.text)
    for side in (-0.045, 0.045):
        painter.drawEllipse(QPointF(side, 0.022), 0.022, 0.022)
    _push(painter, QPointF(0, 0.15), 0.12 * push)


def _acrobot(painter: QPainter, state: Numbers, push: float) -> None:
    style, (upper, lower) = theme(), (state[0], state[0] + state[1])
    knee = QPointF(math.sin(upper), -math.cos(upper))
    tip = knee + QPointF(math.sin(lower), -math.cos(lower))
    _pen(painter, style.class_colour(2), 0.035, dashed=True)
    painter.drawLine(QLineF(-2, acrobot.GOAL_HEIGHT, 2, acrobot.GOAL_HEIGHT))
    _pen(painter, style.accent, 0.17)
    painter.drawPolyline([QPointF(), knee, tip])
    _fill(painter, style.text)
    for joint in (QPointF(), knee):
        painter.drawEllipse(joint, 0.11, 0.11)
    _push(painter, knee + QPointF(0.2 * push, 0), 0.45 * push)


_SCENES: dict[str, tuple[_Draw, QRectF]] = {
    "cart_pole": (_cart_pole, QRectF(-2.9, -0.6, 5.8, 3.2)),
    "mountain_car": (_mountain_car, QRectF(-1.3, -0.47, 2.0, 1.1)),
    "acrobot": (_acrobot, QRectF(-2.15, -2.15, 4.3, 4.3)),
}
