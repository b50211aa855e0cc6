"""The network's answer over the input plane, with the data on top."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QResizeEvent
from PySide6.QtWidgets import QGraphicsItem

from engine.analysis.snapshot import Snapshot
from engine.data.dataset import Dataset
from engine.data.split import TEST, TRAIN, VALIDATION
from widgets import colours
from widgets.legend import Entry, Swatch
from widgets.plane_points import PlanePoints
from widgets.plots import Plot
from widgets.text import class_name, number
from widgets.theme import faded, theme

_LONGEST_BOUNDARY = 6000  # points; beyond that it is noise, and slow to draw


def colour_key(dataset: Dataset, target: int) -> list[Entry]:
    look, targets = theme(), dataset.targets
    if targets.classes:
        names = (
            targets.classes[:10] if len(targets.classes) > 4 else map(class_name, targets.classes)
        )
        return [(Swatch.SQUARE, look.class_colour(n).name(), name) for n, name in enumerate(names)]
    if len(dataset.input_names) == 1:
        return [(Swatch.LINE, look.text, "the network's prediction")]
    ends = zip((look.negative, look.positive), colours.target_range(dataset, target), strict=True)
    return [
        (Swatch.SQUARE, colour, f"{targets.names[target]} = {number(value)}")
        for colour, value in ends
    ]


class _Backdrop(pg.GraphicsObject):  # type: ignore[misc]
    """pyqtgraph's own ImageItem spends a millisecond on levels that are not needed here."""

    def __init__(self) -> None:
        super().__init__()
        self.image, self.area = QImage(), QRectF()

    def boundingRect(self) -> QRectF:
        return self.area

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.drawImage(self.area, self.image)


class PlaneView(Plot):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Result")
        self.snapshot: Snapshot | None = None
        self.is_painting = False  # Then test points show too, or some strokes would seem to vanish.
        self.extent = (0.0, 1.0, 0.0, 1.0)
        self._target = 0
        self._points_key: object = None
        self._backdrop = _Backdrop()
        self.line = pg.PlotCurveItem(antialias=True, connect="finite")
        self.line.setSegmentedLineMode("on")
        self.points = pg.ScatterPlotItem()
        self.points.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        for item in (self._backdrop, self.line, self.points):
            self.addItem(item)
        self.restyled.connect(
            lambda: self.snapshot and self.show_snapshot(self.snapshot, self._target)
        )

    def show_snapshot(self, snapshot: Snapshot, target: int = 0) -> None:
        self.snapshot, self._target, plane = snapshot, target, snapshot.plane
        is_curve = len(plane.axes) == 1 and plane.dataset.task == "regression"
        shows_test = snapshot.viewpoint.show_test or self.is_painting
        key = plane, target, shows_test, theme()
        if key != self._points_key:
            self._points_key = key
            self._show_plane(snapshot, is_curve, shows_test)
        if is_curve:
            values = snapshot.answers[0, :, target]
            low, high = self.viewRange()[1]
            self.line.setData(
                plane.ticks(len(values))[0], values.clip(2 * low - high, 2 * high - low)
            )
        else:
            # The plot's y axis points up, which turns images over.
            self._backdrop.image = colours.image(colours.answer_pixels(snapshot, target)[::-1])
            self._backdrop.update()
            boundary = snapshot.boundary[
                : 0 if len(snapshot.boundary) > _LONGEST_BOUNDARY else None
            ]
            self.line.setData(boundary[:, 0], boundary[:, 1], connect="finite")

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event is not None:
            self._keep_square()

    def _keep_square(self) -> None:
        """A circle should look like one, as it does in the neurons' pictures."""
        spare = 0
        if self.snapshot and len(self.snapshot.plane.axes) == 2:
            spare = int(
                self.width()
                - self.getAxis("left").width()
                - self.height()
                + self.getAxis("bottom").height()
            )
        across, up = max(spare, 0) // 2, max(-spare, 0) // 2
        self.getPlotItem().layout.setContentsMargins(across, up, across, up)

    def describe(self, point: QPointF) -> str:
        """The network's answer at a point of the plane, in words."""
        if self.snapshot is None:
            return ""
        plane, answers = self.snapshot.plane, self.snapshot.answers
        cell = [0, 0]
        for axis, (span, value) in enumerate(
            zip(plane.ranges, (point.x(), point.y()), strict=False)
        ):
            cell[axis] = round(float(np.interp(value, span, (0, answers.shape[1] - 1))))
        answer, targets = answers[cell[1], cell[0]], plane.dataset.targets
        if targets.classes:
            return f"Here: {class_name(targets.classes[answer.argmax()])}, {answer.max():.0%} sure"
        return f"Here: {targets.names[self._target]} = {number(answer[self._target], 4)}"

    def _show_plane(self, snapshot: Snapshot, is_curve: bool, shows_test: bool) -> None:
        plane, look = snapshot.plane, theme()
        points, targets = PlanePoints(plane, self._target), plane.dataset.targets
        names = [(axis.name, axis.categories) for axis in plane.named_axes]
        names.append((targets.names[self._target], targets.classes))
        self.name_axis("bottom", *names[0])
        self.name_axis("left", *names[1])
        self._keep_square()
        (left, right), (bottom, top) = points.x_range, points.y_range
        self.extent = left, right, bottom, top
        self._backdrop.prepareGeometryChange()
        self._backdrop.area = QRectF(left, bottom, right - left, top - bottom)
        self._backdrop.setVisible(not is_curve)
        self.setRange(xRange=points.x_range, yRange=points.y_range, padding=0)
        self.line.setPen(look.text if is_curve else look.muted, width=2.2 if is_curve else 1.3)
        self.line.setZValue(2 if is_curve else 0)

        size = 7 if len(points.x) <= 1200 else 5
        is_shaded = not is_curve and not targets.classes
        self.points.clear()
        for part in (TRAIN, VALIDATION, TEST)[: 3 if shows_test else 2]:
            for code in np.unique(points.colours):
                rows = (points.parts == part) & (points.colours == code)
                colour, rim = (
                    QColor.fromRgba(int(code)),
                    faded(look.text, 0.45) if is_shaded else look.card,
                )
                style = {
                    TRAIN: {"brush": colour, "pen": pg.mkPen(rim, width=0.8)},
                    VALIDATION: {
                        "brush": look.card,
                        "pen": pg.mkPen(colour, width=1.5),
                        "size": size - 1,
                    },
                    TEST: {
                        "brush": colour,
                        "pen": pg.mkPen(rim, width=0.5),
                        "symbol": "x",
                        "size": size + 3,
                    },
                }[part]
                if rows.any():
                    self.points.addPoints(
                        points.x[rows], points.y[rows], **({"size": size} | style)
                    )
