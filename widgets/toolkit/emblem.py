"""The program's icon: a small network. It is drawn afresh at each size, so that it stays sharp."""

import io
import itertools

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPen, QPixmap

from widgets.toolkit.theme import DARK, LIGHT

_GRID = 32
_COLUMNS = (
    (DARK.negative, (QPointF(7.5, 11.5), QPointF(7.5, 20.5))),
    (LIGHT.card, (QPointF(16, 7.5), QPointF(16, 16), QPointF(16, 24.5))),
    (DARK.positive, (QPointF(24.5, 16),)),
)
_WINDOW_SIDES = (16, 24, 32, 48, 64, 256)


def emblem(side: int) -> QImage:
    image = QImage(side, side, QImage.Format.Format_RGBA8888)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(side / _GRID, side / _GRID)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(DARK.accent_soft))
        painter.drawRoundedRect(QRectF(1, 1, _GRID - 2, _GRID - 2), 7, 7)
        painter.setPen(QPen(QColor(DARK.accent), 1))
        for (_, left), (_, right) in itertools.pairwise(_COLUMNS):
            for start, end in itertools.product(left, right):
                painter.drawLine(start, end)
        painter.setPen(Qt.PenStyle.NoPen)
        for colour, units in _COLUMNS:
            painter.setBrush(QColor(colour))
            for centre in units:
                painter.drawEllipse(centre, 3, 3)
    return image


def window_icon() -> QIcon:
    icon = QIcon()
    for side in _WINDOW_SIDES:
        icon.addPixmap(QPixmap.fromImage(emblem(side)))
    return icon


def icon_file(form: str, *sides: int) -> bytes:
    """A PNG of one size, or an ICO or ICNS of several."""
    from PIL import Image

    drawn = [emblem(side) for side in sorted(sides, reverse=True)]
    largest, *others = (
        Image.frombytes("RGBA", (each.width(), each.height()), bytes(each.constBits()))
        for each in drawn
    )
    file = io.BytesIO()
    largest.save(file, form, append_images=others, sizes=[(side, side) for side in sides])
    return file.getvalue()
