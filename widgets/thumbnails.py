"""Small pictures of data sets and of trained networks."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap

from engine.analysis.plane import Plane
from engine.analysis.slices import Surface
from engine.data.dataset import Dataset
from engine.data.split import TEST
from engine.shapes import IMAGE
from widgets import colours, maps
from widgets.icons import blank
from widgets.plane_points import PlanePoints
from widgets.theme import theme


def thumbnail(plane: Plane, side: int, surface: Surface | None = None) -> QPixmap:
    """The plane's points and, given a surface, what the network makes of them."""
    if plane.dataset.is_shaped:
        return _examples(
            plane.dataset, side, 1 if side < 200 or len(plane.dataset.shape) < IMAGE else 3
        )
    points, pixmap = PlanePoints(plane), blank(side)
    is_curve = len(plane.axes) == 1

    def pixels(x: np.ndarray, y: np.ndarray) -> list[QPointF]:
        across, up = (
            np.interp(x, points.x_range, (0, side)),
            np.interp(y, points.y_range, (side, 0)),
        )
        return [QPointF(*point) for point in zip(across.tolist(), up.tolist(), strict=True)]

    with QPainter(pixmap) as painter:
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        if surface and not is_curve:
            painter.drawImage(
                QRectF(0, 0, side, side),
                colours.image(colours.answer_pixels(surface, plane.dataset)),
            )
        painter.setPen(Qt.PenStyle.NoPen)
        shown = np.flatnonzero(points.parts != TEST)[:500]
        radius = side / (90 if surface else 42)
        for centre, colour in zip(
            pixels(points.x[shown], points.y[shown]), points.colours[shown], strict=True
        ):
            painter.setBrush(QColor.fromRgba(int(colour)))
            painter.drawEllipse(centre, radius, radius)
        if surface and is_curve:
            painter.setPen(QPen(QColor(theme().text), side / 90))
            values = surface.answers[0, :, -1]
            painter.drawPolyline(pixels(plane.ticks(len(values))[0], values))
    return pixmap


def _examples(dataset: Dataset, side: int, across: int) -> QPixmap:
    pixmap, cell = blank(side), side / across
    with QPainter(pixmap) as painter:
        for place in range(across * across):
            area = QRectF(place % across * cell, place // across * cell, cell, cell).adjusted(
                3, 3, -3, -3
            )
            picture = maps.example_picture(dataset, dataset.x[(place + 3) % len(dataset.x)])
            maps.draw_map(painter, maps.fitted(area, *maps.aspect(dataset)), picture)
    return pixmap
