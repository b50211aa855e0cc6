"""Small pictures of the data side by side: as each layer warps it, and as whitening does."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF

from engine.analysis.spaces import Scene
from engine.data.dataset import Dataset
from engine.experiments import editing
from engine.training.run import Run
from engine.views.queries import HiddenSpaceQuery, Query, WhiteningQuery
from engine.views.snapshot import Snapshot
from widgets.charts.plane_points import row_colours
from widgets.pages.page import Page
from widgets.toolkit.controls import button
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import draw_text, label
from widgets.toolkit.theme import enlarged, faded, theme
from widgets.toolkit.wording import number

_HEADING, _GAP = 32, 10


class Scenes(Pictured):
    """A grid of scatter plots. `about_zero` gives each one axes through zero, on one scale."""

    def __init__(self, name: str, *, about_zero: bool) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMinimumSize(200, 120)
        self.scenes: Sequence[Scene] = ()
        self._about_zero, self._colours = about_zero, np.zeros(0, np.uint32)

    def show_scenes(self, scenes: Sequence[Scene], dataset: Dataset) -> None:
        self.scenes = scenes
        if scenes:
            self._colours = row_colours(dataset, scenes[0].rows)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        heading = enlarged(_HEADING)

        def side_with(columns: int) -> float:
            rows = math.ceil(len(self.scenes) / columns)
            return (
                min((self.width() + _GAP) / columns, (self.height() + _GAP) / rows - heading) - _GAP
            )

        if not self.scenes:
            return
        columns = max(range(1, len(self.scenes) + 1), key=side_with)
        side, rows = side_with(columns), math.ceil(len(self.scenes) / columns)
        left = (self.width() + _GAP - columns * (side + _GAP)) / 2
        top = (self.height() + _GAP - rows * (side + heading + _GAP)) / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, scene in enumerate(self.scenes):
                down, across = divmod(index, columns)
                corner = (
                    left + across * (side + _GAP),
                    top + down * (side + heading + _GAP) + heading,
                )
                self._draw(painter, scene, QRectF(*corner, side, side))

    def _draw(self, painter: QPainter, scene: Scene, area: QRectF) -> None:
        style = theme()
        height, left = enlarged(_HEADING) / 2, Qt.AlignmentFlag.AlignLeft
        line = QRectF(area.left(), area.top() - height - 1, area.width(), height)
        draw_text(painter, line.translated(0, -height), scene.title, style.text, left)
        draw_text(painter, line, scene.caption, style.muted, left)
        painter.setPen(QColor(style.line))
        painter.setBrush(QColor(style.well))
        painter.drawRoundedRect(area, 6, 6)

        everything = np.vstack([scene.points, scene.lines])
        low, high = np.nanmin(everything, axis=0), np.nanmax(everything, axis=0)
        if self._about_zero:
            high = np.full(2, np.abs([low, high]).max())
            low = -high
            painter.drawLine(
                QLineF(area.left(), area.center().y(), area.right(), area.center().y())
            )
            painter.drawLine(
                QLineF(area.center().x(), area.top(), area.center().x(), area.bottom())
            )
            painter.setPen(QColor(style.muted))
            painter.drawText(
                area.adjusted(4, 2, -4, -2), Qt.AlignmentFlag.AlignBottom, f"±{number(high[0], 2)}"
            )
        scale = (area.width() - 14) / np.maximum(high - low, 1e-30) * (1, -1)
        centre = np.array([area.center().x(), area.center().y()])
        lines, points = (
            (each - (low + high) / 2) * scale + centre for each in (scene.lines, scene.points)
        )
        painter.setPen(QPen(faded(style.muted, 0.9 if self._about_zero else 0.45), 1))
        for stroke in np.split(lines, np.flatnonzero(np.isnan(lines[:, 0]))):
            painter.drawPolyline(QPolygonF([QPointF(x, y) for x, y in stroke.tolist() if x == x]))
        painter.setPen(Qt.PenStyle.NoPen)
        radius = 2.2 if len(points) > 20 else 5
        for (x, y), code in zip(points.tolist(), self._colours.tolist(), strict=True):
            painter.setBrush(QColor.fromRgba(code))
            painter.drawEllipse(QPointF(x, y), radius, radius)


class HiddenSpaceView(Page):
    """See the data and a grid as each layer has warped them."""

    def __init__(self) -> None:
        super().__init__()
        self.scenes = Scenes("Hidden space", about_zero=False)
        help = "Each layer bends the grid, so that rows with like answers come together."
        self.setLayout(column(grow(self.scenes), label(help, "muted", wrap=True)))

    @property
    def query(self) -> Query:
        return HiddenSpaceQuery()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if isinstance(snapshot.finding, list):
            self.scenes.show_scenes(snapshot.finding, snapshot.run.dataset)


class WhiteningView(Page):
    """See the three steps that make the inputs' cloud round, and so the loss easier to descend."""

    def __init__(self) -> None:
        super().__init__()
        self.scenes = Scenes("Whitening", about_zero=True)
        self._note = label(style="muted", wrap=True)
        self.use_button = button(
            "Whiten the inputs",
            "Set the scaling to whiten, and start again.",
            self._whiten,
            "small",
        )
        footer = row(grow(self._note), self.use_button)
        self.setLayout(column(grow(self.scenes), footer))

    @property
    def query(self) -> Query:
        return WhiteningQuery()

    def show_run(self, run: Run) -> None:
        scaling, has_two = run.experiment.data.scaling, len(run.dataset.inputs.numeric) > 1
        self.use_button.setVisible(has_two and scaling != "whiten")
        in_use = {"none": "none of these steps", "whiten": "all three steps"}.get(
            scaling, "steps 1 and 3"
        )
        self._note.setText(
            f"This run's scaling does {in_use}. Correlated inputs, as in Iris, change most."
            if has_two
            else "Whitening needs two numeric inputs."
        )

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if isinstance(snapshot.finding, list):
            self.scenes.show_scenes(snapshot.finding, snapshot.run.dataset)

    def _whiten(self) -> None:
        self.edited.emit(lambda experiment: editing.change(experiment, "data", scaling="whiten"))
