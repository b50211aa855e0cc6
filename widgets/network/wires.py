"""Drawing the wires that pass under the cards, with pictures of what flows along them."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from widgets.network.diagram import WIRE_PITCH, Diagram, Wire
from widgets.network.pictures import Pictures
from widgets.toolkit.theme import theme

_BEND, _ASIDE, _SIDE, _MOST_PICTURES = 8, 14, WIRE_PITCH - 6, 3


def draw_wires(painter: QPainter, diagram: Diagram, pictures: Pictures, seen: QRectF) -> None:
    for wire in diagram.wires:
        if wire.source.card.left() < seen.right() and wire.target.card.right() > seen.left():
            _draw_wire(painter, wire, pictures)


def _draw_wire(painter: QPainter, wire: Wire, pictures: Pictures) -> None:
    colour, top = QColor(theme().accent), wire.source.card.bottom()
    left, right = wire.source.card.center().x() + _ASIDE, wire.target.card.center().x() - _ASIDE
    y = top + WIRE_PITCH * (wire.level + 1) - _SIDE / 2
    path = QPainterPath(QPointF(left, top))
    path.lineTo(left, y - _BEND)
    path.quadTo(left, y, left + _BEND, y)
    path.lineTo(right - _BEND, y)
    path.quadTo(right, y, right, y - _BEND)
    path.lineTo(right, top + 6)
    painter.strokePath(path, QPen(colour, 1.6))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    tip = QPointF(right, top)
    painter.drawPolygon(QPolygonF([tip, tip + QPointF(-4.5, 8), tip + QPointF(4.5, 8)]))

    flowing = (pictures.get((wire.source.depth, unit)) for unit in wire.source.units)
    shown = [picture for picture in flowing if picture][:_MOST_PICTURES]
    painter.setPen(QPen(colour, 0))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for number, picture in enumerate(shown):
        x = left + _ASIDE + number * (_SIDE + 3)  # near the start, where no other wire crosses
        painter.drawImage(area := QRectF(round(x), y - _SIDE / 2, _SIDE, _SIDE), picture)
        painter.drawRect(area)
