"""Lines, points and images for plots.

They draw in pixels. pyqtgraph's own items use hairline pens in data units, which come out half as
wide at double scale, and enormous in many SVG viewers.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QTransform

from engine.common.numerics import Numbers


class _Item(pg.GraphicsObject):  # type: ignore[misc]
    """A plot item that may draw anywhere in the plot."""

    def boundingRect(self) -> QRectF:
        return QRectF(self.viewRect() or QRectF())

    def _held_inside(self, points: Numbers) -> Numbers:
        """The points clamped to the plot's area, as an SVG file does not clip."""
        area = self.boundingRect().normalized()
        return np.asarray(points.clip((area.left(), area.top()), (area.right(), area.bottom())))

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()


def _enter_pixels(painter: QPainter, points: Numbers) -> Numbers:
    """Put the painter in pixels, and return the points in pixels."""
    view = painter.worldTransform()
    painter.setWorldTransform(QTransform())
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    return np.asarray(points * (view.m11(), view.m22()) + (view.dx(), view.dy()))


class Line(_Item):
    def __init__(self) -> None:
        super().__init__()
        self.points, self._pen = np.zeros((0, 2)), QPen()
        self._segments = pg.Qt.internals.PrimitiveArray(QLineF, 4)

    def set_points(self, x: ArrayLike, y: ArrayLike) -> None:
        """Set the points to join. NaN breaks the line."""
        self.points = np.column_stack([x, y]).astype(float)
        self.update()

    def set_segments(self, x: ArrayLike, y: ArrayLike) -> None:
        """Set separate strokes: each row of x and y, broadcast together, has one's points."""
        ends = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
        self.set_points(
            *(np.pad(each, ((0, 0), (0, 1)), constant_values=np.nan).ravel() for each in ends)
        )

    def set_style(self, colour: QColor | str, width: float = 1.0, *, dashed: bool = False) -> None:
        self._pen = QPen(
            QColor(colour), width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        )
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        # Separate segments are drawn many times faster than one wide, wiggly path.
        held = self._held_inside(self.points)
        pixels, is_inside = _enter_pixels(painter, held), (held == self.points).all(axis=1)
        segments = np.hstack([pixels[:-1], pixels[1:]])
        segments = segments[~np.isnan(segments).any(axis=1) & (is_inside[:-1] | is_inside[1:])]
        if len(segments):
            self._segments.resize(len(segments))
            self._segments.ndarray()[...] = segments
            painter.setPen(self._pen)
            painter.drawLines(*self._segments.drawargs())


class Band(_Item):
    """The area between two curves."""

    def __init__(self) -> None:
        super().__init__()
        self.outline, self._colour = np.zeros((0, 2)), QColor()

    def set_curves(self, x: Numbers, low: Numbers, high: Numbers, colour: QColor) -> None:
        self.outline = np.column_stack([np.append(x, x[::-1]), np.append(low, high[::-1])])
        self._colour = colour
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        if not len(self.outline):  # pyqtgraph's empty polygon crashes Qt.
            return
        pixels = _enter_pixels(painter, self._held_inside(self.outline))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self._colour)
        painter.drawPolygon(pg.functions.arrayToQPolygonF(*pixels.T))


@dataclass(frozen=True)
class DotGroup:
    points: Numbers
    radius: float
    rim: QPen
    fill: QColor | None  # None draws a cross


class Dots(_Item):
    def __init__(self) -> None:
        super().__init__()
        self.groups: Sequence[DotGroup] = ()

    def set_groups(self, groups: Sequence[DotGroup]) -> None:
        self.groups = groups
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        for group in self.groups:
            painter.save()
            points = group.points[(self._held_inside(group.points) == group.points).all(axis=1)]
            centres, radius = _enter_pixels(painter, points).tolist(), group.radius
            painter.setPen(group.rim)
            if group.fill is None:
                arms = (-radius, radius)
                painter.drawLines(
                    [QLineF(x - radius, y - d, x + radius, y + d) for x, y in centres for d in arms]
                )
            else:
                painter.setBrush(group.fill)
                for x, y in centres:
                    painter.drawEllipse(QPointF(x, y), radius, radius)
            painter.restore()


class Specks(_Item):
    """Dots with no rim, which are many times quicker to draw."""

    def __init__(self) -> None:
        super().__init__()
        self.groups: Sequence[tuple[Numbers, QColor]] = ()
        self._width = 1.0

    def set_groups(self, groups: Sequence[tuple[Numbers, QColor]], width: float = 3.5) -> None:
        self.groups, self._width = groups, width
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        for points, colour in self.groups:
            painter.save()
            draw_specks(
                painter,
                _enter_pixels(painter, points[(self._held_inside(points) == points).all(axis=1)]),
                colour,
                self._width,
            )
            painter.restore()


def draw_specks(painter: QPainter, pixels: Numbers, colour: QColor, width: float) -> None:
    if len(pixels):  # pyqtgraph's empty polygon crashes Qt.
        painter.setPen(QPen(colour, width, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoints(pg.functions.arrayToQPolygonF(*pixels.T))


def arrows(starts: Numbers, moves: Numbers, longest: float) -> Numbers:
    """[arrow, point, value]. Lengths go by the root, so that small moves show beside large ones."""
    sizes = np.linalg.norm(moves, axis=1, keepdims=True) + 1e-30
    shafts = moves / sizes * longest * np.sqrt(sizes / np.quantile(sizes, 0.9)).clip(max=1)
    tips = starts + shafts
    if starts.shape[1] != 2:  # Only in a plane is there a side for the barbs.
        return np.stack([starts, tips], axis=1)
    base, side = tips - 0.35 * shafts, 0.2 * shafts[:, ::-1] * (1, -1)
    return np.stack([starts, tips, base + side, tips, base - side], axis=1)


class Backdrop(_Item):
    """An image that fills the plot."""

    def __init__(self) -> None:
        super().__init__()
        self._image = QImage()

    def set_image(self, image: QImage) -> None:
        self._image = image
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        area = painter.worldTransform().mapRect(self.boundingRect())
        painter.setWorldTransform(QTransform())
        painter.drawImage(area, self._image)
