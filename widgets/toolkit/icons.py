"""Small pictures for buttons, drawn in the theme's colours."""

import functools

import numpy as np
from PySide6.QtCore import QByteArray, QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap
from PySide6.QtSvg import QSvgRenderer

from engine.networks.activations import ACTIVATIONS, Activation
from widgets.toolkit.theme import Theme, theme

_SIDE = 96
_SHAPES = {
    "play": '<path d="M8.5 5.5v13l10.5-6.5z" fill="INK"/>',
    "pause": '<path d="M7.5 6h2v12h-2zM14.5 6h2v12h-2z" fill="INK"/>',
    "step": '<path d="M6 6.5v11l8-5.5z" fill="INK"/><path d="M18 6v12"/>',
    "reset": '<path d="M5.2 9.5A7.5 7.5 0 1 1 4.7 13.5M4.5 4.5v5h5"/>',
    "dice": '<rect x="4.5" y="4.5" width="15" height="15" rx="3"/>'
    '<path d="M9 9v.1M15 9v.1M12 12v.1M9 15v.1M15 15v.1" stroke-width="2.4"/>',
    "download": '<path d="M12 6v8M8.5 11l3.5 3.5 3.5-3.5M6.5 17.5h11" stroke-width="1.3"/>',
    "network": '<path d="M4 8h16L12 16H4l8-8 8 8h-8L4 8" stroke-width="0.35"/>'
    '<path d="M4 8v.01M12 8v.01M20 8v.01M4 16v.01M12 16v.01M20 16v.01" stroke-width="3.6"/>',
}


def blank(side: int = _SIDE) -> QPixmap:
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    return pixmap


def icon(name: str, colour: str = "") -> QIcon:
    return QIcon(symbol(name, _SIDE, colour))


def symbol(name: str, side: int, colour: str = "") -> QPixmap:
    drawing = (
        '<svg viewBox="0 0 24 24"><g fill="none" stroke="INK" stroke-width="1.8" '
        f'stroke-linecap="round" stroke-linejoin="round">{_SHAPES[name]}</g></svg>'
    ).replace("INK", colour or theme().muted)
    pixmap = blank(side)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(drawing.encode())).render(painter)
    return pixmap


def activation_icon(activation: Activation) -> QIcon:
    """An icon of the activation's graph. It is empty while its kernel is being compiled."""
    return QIcon(_graph(activation.name, theme())) if activation.forward.is_compiled else QIcon()


@functools.cache
def _graph(name: str, style: Theme) -> QPixmap:
    z = np.linspace(-3.4, 3.4, 49, dtype=np.float32)
    y = ACTIVATIONS[name](z)
    low, high = min(float(y.min()), -0.2), max(float(y.max()), 1.2)
    xs = np.interp([*z, 0], (z[0], z[-1]), (6, _SIDE - 6))
    ys = np.interp([*y, 0], (low, high), (_SIDE - 14, 14))
    *curve, origin = (QPointF(*point) for point in zip(xs, ys, strict=True))
    pixmap = blank()
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(style.line), 4))
        painter.drawLine(QPointF(0, origin.y()), QPointF(_SIDE, origin.y()))
        painter.drawLine(QPointF(origin.x(), 4), QPointF(origin.x(), _SIDE - 4))
        painter.setPen(QPen(QColor(style.text), 6.5, c=Qt.PenCapStyle.RoundCap))
        painter.drawPolyline(curve)
    return pixmap
