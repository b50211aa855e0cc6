"""Small pictures of data sets and of trained networks."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap

from engine.analysis.plane import Plane
from engine.analysis.snapshot import Snapshot
from engine.data.split import TEST
from widgets import colours
from widgets.icons import blank
from widgets.plane_points import PlanePoints
from widgets.theme import theme


def thumbnail(plane: Plane, side: int, snapshot: Snapshot | None = None) -> QPixmap:
    """The plane's points and, given a snapshot, what the network makes of them."""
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
        if snapshot and not is_curve:
            painter.drawImage(
                QRectF(0, 0, side, side), colours.image(colours.answer_pixels(snapshot))
            )
        painter.setPen(Qt.PenStyle.NoPen)
        shown = np.flatnonzero(points.parts != TEST)[:500]
        radius = side / (90 if snapshot else 42)
        for centre, colour in zip(
            pixels(points.x[shown], points.y[shown]), points.colours[shown], strict=True
        ):
            painter.setBrush(QColor.fromRgba(int(colour)))
            painter.drawEllipse(centre, radius, radius)
        if snapshot and is_curve:
            painter.setPen(QPen(QColor(theme().text), side / 90))
            values = snapshot.answers[0, :, -1]
            painter.drawPolyline(pixels(plane.ticks(len(values))[0], values))
    return pixmap
