"""The network's answer over the input plane, with the data on top."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPen
from PySide6.QtWidgets import QGraphicsItem

from engine.analysis.grouping.scene import GroupScene
from engine.analysis.plane import Plane
from engine.data.dataset import Dataset
from engine.data.split import TEST, TRAIN, VALIDATION
from engine.heads.gaussians import Gaussians
from engine.views.queries import BackpropQuery
from engine.views.snapshot import Snapshot
from widgets.charts import colours
from widgets.charts.legend import Entry, Swatch
from widgets.charts.naming import Naming
from widgets.charts.plane_points import PlanePoints
from widgets.charts.plot_items import Backdrop, DotGroup, Dots, Line, Specks
from widgets.charts.plots import Plot
from widgets.charts.sample_points import coloured, opinion_pixels, placed
from widgets.toolkit.theme import faded, theme
from widgets.toolkit.wording import class_names, number

_LONGEST_BOUNDARY = 6000  # points; beyond that it is noise, and slow to draw


def colour_key(dataset: Dataset, target: int) -> list[Entry]:
    style, targets = theme(), dataset.targets
    if classes := targets.classes_of(target):
        names = classes[:10] if len(classes) > 4 else class_names(targets, target)
        return [(Swatch.SQUARE, style.class_colour(n).name(), name) for n, name in enumerate(names)]
    if len(dataset.input_names) == 1:
        return [(Swatch.LINE, style.text, "the network's prediction")]
    ends = zip((style.negative, style.positive), colours.target_range(dataset, target), strict=True)
    return [
        (Swatch.SQUARE, colour, f"{targets.names[target]} = {number(value)}")
        for colour, value in ends
    ]


def _is_curve(plane: Plane) -> bool:
    return len(plane.axes) == 1 and not plane.dataset.has_classes


class PlaneView(Plot):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Result")
        self.snapshot: Snapshot | None = None
        self.is_painting = False  # Then test points show too, or some strokes would seem to vanish.
        self.extent: tuple[float, ...] = (0.0, 1.0, 0.0, 1.0)
        self.target = 0
        self._points_key: object = None
        self.backdrop, self.line, self.points = Backdrop(), Line(), Dots()
        self.points.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.landmarks, self.ringed, self.samples = Line(), Dots(), Specks()
        self.centres, self.naming = Dots(), Naming(self)
        self._points: PlanePoints | None = None
        for item in (
            self.backdrop,
            self.line,
            self.points,
            self.samples,
            self.landmarks,
            self.centres,
            self.ringed,
        ):
            self.addItem(item)
        self.restyled.connect(
            lambda: self.snapshot and self.show_snapshot(self.snapshot, self.target)
        )

    def show_snapshot(self, snapshot: Snapshot, target: int = 0) -> None:
        self.snapshot, self.target, plane = snapshot, target, snapshot.plane
        shows_test = snapshot.viewpoint.show_test or self.is_painting
        key = plane, target, shows_test, self.is_painting, theme()
        if key != self._points_key:
            self._points_key = key
            self.show_plane(plane, shows_test)
        self.landmarks.set_points(*snapshot.landmarks.T)
        query = snapshot.viewpoint.query
        row = query.row if isinstance(query, BackpropQuery) else snapshot.run.state.last_row
        example = snapshot.viewpoint.example
        self._ring(plane, example if snapshot.groups and isinstance(example, int) else row)
        self.samples.setVisible(snapshot.surface is None)
        self.points.setVisible(snapshot.groups is None)
        self.centres.setVisible(snapshot.groups is not None)
        if snapshot.groups:
            self._show_groups(snapshot.groups)
        elif (surface := snapshot.surface) is None:
            self._show_samples(snapshot)
        elif _is_curve(plane):
            values = surface.answers[0, :, target]
            self.backdrop.setVisible(surface.gaussians is not None)
            self.points.setOpacity(0.3 if surface.gaussians else 1)  # They would hide the density.
            if surface.gaussians:
                self.show_density(surface.gaussians)
                jumps = np.abs(np.diff(values, prepend=values[0])) > np.ptp(self.extent[2:]) / 15
                values = np.where(jumps, np.nan, values)
            self.line.set_points(plane.ticks(len(values))[0], values)
        else:
            self.points.setOpacity(1)
            self.backdrop.set_image(
                colours.image(colours.answer_pixels(surface, plane.dataset, target))
            )
            boundary = surface.of_target(plane, target).boundary
            self.line.set_points(*boundary[: 0 if len(boundary) > _LONGEST_BOUNDARY else None].T)

    def _show_groups(self, scene: GroupScene) -> None:
        assert self._points
        style, points = theme(), np.column_stack([self._points.x, self._points.y])
        self.samples.set_groups(coloured(points, scene.members), 6 if len(points) < 1200 else 4)
        self.line.set_points([], [])
        self.landmarks.set_style(faded(style.text, 0.7), 1.2)
        self.landmarks.set_points(*scene.outlines.T)
        centres = np.column_stack([scene.centres, np.full(len(scene.centres), self.extent[3] / 2)])
        pens = QPen(QColor(style.card), 5.5), QPen(QColor(style.text), 2.5)
        self.centres.set_groups([DotGroup(centres[:, :2], 5, pen, None) for pen in pens])
        self.backdrop.setVisible(scene.regions is not None)
        if (regions := scene.regions) is not None:
            pixels = colours.class_pixels(regions, np.ones(regions.shape), 0.2)
            self.backdrop.set_image(colours.image(pixels))

    def _show_samples(self, snapshot: Snapshot) -> None:
        scene = snapshot.samples
        assert scene is not None
        self.line.set_points([], [])
        self.points.setOpacity(0.7 if self.is_painting else 0.3)
        self.samples.set_groups(coloured(placed(snapshot.plane, scene.x), scene.classes))
        self.backdrop.setVisible(scene.opinion is not None)
        if scene.opinion is not None:
            self.backdrop.set_image(colours.image(opinion_pixels(scene.opinion)))

    def show_density(self, gaussians: Gaussians) -> None:
        pixels = colours.density_pixels(gaussians, self.target, (self.extent[2], self.extent[3]))
        self.backdrop.set_image(colours.image(pixels))
        self.backdrop.show()

    def training_row_near(self, point: QPointF) -> int:
        if self._points is None or self.snapshot is None:
            return 0
        (left, right, bottom, top), points = self.extent, self._points
        away = np.hypot(
            (points.x - point.x()) / (right - left), (points.y - point.y()) / (top - bottom)
        )
        return int(
            self.snapshot.plane.shown_rows[np.where(points.parts == TRAIN, away, np.inf).argmin()]
        )

    def _ring(self, plane: Plane, row: int | None) -> None:
        """Mark the one row that is being learnt from."""
        if self._points is not None:
            positions = np.column_stack([self._points.x, self._points.y])[plane.shown_rows == row]
            self.ringed.set_groups(
                [DotGroup(positions, 11, QPen(QColor(theme().text), 2), faded(theme().card, 0))]
            )

    def describe(self, point: QPointF) -> str:
        """The network's answer at a point of the plane, in words."""
        if self.snapshot is None or self.snapshot.surface is None:
            return ""
        plane, answers = self.snapshot.plane, self.snapshot.surface.answers
        cell = [0, 0]
        for axis, (span, value) in enumerate(
            zip(plane.ranges, (point.x(), point.y()), strict=False)
        ):
            cell[axis] = round(float(np.interp(value, span, (0, answers.shape[1] - 1))))
        answer, targets = answers[cell[1], cell[0]], plane.dataset.targets
        if names := class_names(targets, self.target):
            chances = targets.chances(answer, self.target)
            return f"Here: {names[chances.argmax()]}, {chances.max():.0%} sure"
        return f"Here: {targets.names[self.target]} = {number(answer[self.target], 4)}"

    def show_plane(self, plane: Plane, shows_test: bool = False) -> None:
        """Show the axes and the points, which need no trained network."""
        style, is_curve, self.is_square = theme(), _is_curve(plane), len(plane.axes) == 2
        points, targets = PlanePoints(plane, self.target), plane.dataset.targets
        names = [(axis.name, axis.categories) for axis in plane.named_axes]
        target = targets.names[self.target], targets.classes_of(self.target)
        names.append(("share of rows", None) if plane.dataset.task.maps_rows else target)
        self.name_axis("bottom", *names[0])
        self.name_axis("left", *names[1])
        self.keep_square()
        self._points = points
        self.landmarks.set_style(style.accent, 1.8)
        self.extent = (*points.x_range, *points.y_range)
        self.backdrop.setVisible(not is_curve)
        self.set_range(points.x_range, points.y_range, padding=0)
        self.line.set_style(*((style.text, 2.2) if is_curve else (style.muted, 1.3)))
        self.line.setZValue(2 if is_curve else 0)

        radius = 7 if len(points.x) <= 12 else 3.4 if len(points.x) <= 1200 else 2.4
        is_shaded = not (
            is_curve or targets.class_lists or targets.samples
        )  # Its palest points need a dark rim.
        rim = QPen(faded(style.text, 0.6) if is_shaded else QColor(style.card), 0.8)
        positions, groups = np.column_stack([points.x, points.y]), []
        is_named = (shows_test | (points.parts != TEST)) & (not self.is_painting)
        self.naming.show_points(plane.dataset, plane.shown_rows[is_named], positions[is_named])
        for part in (TRAIN, VALIDATION, TEST)[: 3 if shows_test else 2]:
            for code in np.unique(points.colours[points.parts == part]):
                colour = QColor.fromRgba(int(code))
                marker = {
                    TRAIN: (radius, rim, colour),
                    VALIDATION: (radius - 0.6, QPen(colour, 1.4), QColor(style.card)),
                    TEST: (radius - 0.6, QPen(colour, 1.5), None),
                }[part]
                groups.append(
                    DotGroup(positions[(points.parts == part) & (points.colours == code)], *marker)
                )
        self.points.set_groups(groups)
