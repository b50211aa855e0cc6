"""A filter on a picture, the map that it fills in, and every product at one place."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy

from engine.kernels.memory import Array
from widgets.charts import colours, maps
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import draw_text, set_type
from widgets.toolkit.theme import enlarged, faded, theme

_GAP, _SIGN = 10, 18


@dataclass(frozen=True, eq=False)
class Slide:
    picture: QImage
    window: QRectF  # in the picture's pixels
    values: Array  # under the window
    weights: Array
    map: Array
    place: tuple[int, int]  # down and across the map
    is_whole: bool  # Otherwise the map is drawn only as far as the place.


class SlidingFilter(Pictured):
    pointed_at = Signal(object)  # shares of a picture's width and height, or None

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The filter on the picture")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(260, 130)
        self.setMouseTracking(True)
        self.slide: Slide | None = None

    def show_slide(self, slide: Slide) -> None:
        self.slide = slide
        self.update()

    def pictures(self) -> list[QRectF]:
        """The areas of the picture and of the map."""
        assert self.slide
        line, half = enlarged(16), (self.width() - _GAP) / 2
        height = self.height() - self._grid_height - 2 * line - _GAP / 2
        sizes = self.slide.picture.size().toTuple(), self.slide.map.shape[::-1]
        return [
            maps.fitted(QRectF(n * (half + _GAP), line, half, height), *size)
            for n, size in enumerate(sizes)
        ]

    @property
    def _grid_height(self) -> float:
        assert self.slide
        return min(enlarged(22) * len(self.slide.weights), 0.4 * self.height())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        area = next((a for a in self.pictures() if a.contains(point)), None) if self.slide else None
        away = point - area.topLeft() if area else QPointF()
        self.pointed_at.emit(area and (away.x() / area.width(), away.y() / area.height()))

    def leaveEvent(self, event: object) -> None:
        self.pointed_at.emit(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (slide := self.slide) is None:
            return
        with QPainter(self) as painter:
            set_type(painter, enlarged(12))
            self._draw_pictures(painter, slide)
            width, top = (self.width() - 2 * _SIGN - 1) / 3, self.height() - self._grid_height - 1
            grids = (
                ("Pixels x", slide.values, "×"),
                ("Weights w", slide.weights, "="),
                ("Products", slide.values * slide.weights, ""),
            )
            for n, (title, values, sign) in enumerate(grids):
                area = QRectF(n * (width + _SIGN), top, width, self._grid_height)
                _draw_grid(painter, area, values)
                _caption(painter, area, title)
                between = QRectF(area.right(), top, _SIGN, area.height())
                draw_text(painter, between, sign, theme().text)

    def _draw_pictures(self, painter: QPainter, slide: Slide) -> None:
        (left, right), (down, across) = self.pictures(), slide.place
        shown = maps.scaled_down(slide.map)
        if not slide.is_whole:
            shown.ravel()[down * shown.shape[1] + across + 1 :] = 0
        marks = []
        for area, title, picture, mark in (
            (left, "The picture", slide.picture, slide.window),
            (right, "This filter's map", maps.map_picture(shown), QRectF(across, down, 1, 1)),
        ):
            maps.draw_map(painter, area, picture)
            _caption(painter, area.adjusted(-60, 0, 60, 0), title)
            pixel = area.width() / picture.width()
            marks.append(QRectF(area.topLeft() + mark.topLeft() * pixel, mark.size() * pixel))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(faded(theme().validation, 0.5), 1))
        painter.drawLine(marks[0].topRight(), marks[1].topLeft())
        painter.drawLine(marks[0].bottomRight(), marks[1].bottomLeft())
        painter.setPen(QPen(QColor(theme().validation), 2))
        painter.drawRects(marks)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, on=False)


def _caption(painter: QPainter, area: QRectF, title: str) -> None:
    line = enlarged(16)
    draw_text(
        painter, QRectF(area.left(), area.top() - line, area.width(), line), title, theme().muted
    )


def _draw_grid(painter: QPainter, area: QRectF, values: Array) -> None:
    pixels = colours.signed_pixels(maps.scaled_down(values, least=0.5), 0.45)
    maps.draw_map(painter, area, maps.upright(pixels))
    width, height = area.width() / len(values), area.height() / len(values)
    for (down, across), value in np.ndenumerate(values):
        cell = QRectF(area.left() + across * width, area.top() + down * height, width, height)
        draw_text(painter, cell, f"{value:z.2f}".replace("-", "−"), theme().text)
