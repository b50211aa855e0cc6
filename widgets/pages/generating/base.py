"""What the views of a generator share: a choice of class, and plots of the data's plane."""

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from engine.analysis.plane import Plane
from engine.common.numerics import Numbers
from engine.data.split import TRAIN
from engine.heads.generating import GeneratorEnds
from engine.kernels.memory import Array
from engine.training.run import Run
from widgets.charts import maps
from widgets.charts.picture_rows import PictureRows, untitled
from widgets.charts.plot_items import Backdrop, Line, Specks
from widgets.charts.plots import Plot
from widgets.charts.sample_points import placed
from widgets.pages.page import Page
from widgets.toolkit.controls import Choice
from widgets.toolkit.theme import faded, theme
from widgets.toolkit.wording import class_name

_MOST_REAL = 600


class GeneratorView(Page):
    def __init__(self) -> None:
        super().__init__()
        self.is_picture = False
        self._classes: object = None
        self.class_choice = Choice("Class", "The networks are told which class to make.")
        self.class_choice.setMaximumWidth(130)
        self.class_choice.chosen.connect(self.query_changed)

    @property
    def chosen(self) -> int:
        return max(self.class_choice.currentIndex(), 0)

    def show_run(self, run: Run) -> None:
        assert isinstance(run.setup.ends, GeneratorEnds)
        space = run.setup.ends.space
        self.is_picture = space.is_picture
        if space.classes != self._classes:
            self._classes = space.classes
            self.class_choice.set_options(dict(enumerate(map(class_name, space.classes))))
        self.class_choice.setVisible(bool(space.classes))


class PlanePlot(Plot):
    """The data's plane: a backdrop, the real rows in grey, faint and bold lines, and samples."""

    def __init__(self) -> None:
        super().__init__()
        self.backdrop, self.real, self.samples = Backdrop(), Specks(), Specks()
        self.faint, self.bold = Line(), Line()
        for item in (self.backdrop, self.real, self.faint, self.samples, self.bold):
            self.addItem(item)
        self._plane: Plane | None = None
        self.is_square = True

    def show_plane(self, plane: Plane, *beyond: Numbers) -> None:
        """`beyond` are points that must be in sight as well as the data."""
        style, rows = theme(), plane.dataset.sample(TRAIN, _MOST_REAL)
        real = placed(plane, plane.dataset.x[rows])
        self.real.set_groups([(real, faded(style.muted, 0.3))], 3.5)
        self.faint.set_style(faded(style.accent, 0.35))
        self.bold.set_style(style.text, 1.2)
        if plane is not self._plane:
            self._plane, names = plane, [axis.name for axis in plane.named_axes]
            for side, name in zip(("bottom", "left"), [*names, "share of rows"], strict=False):
                self.name_axis(side, name)
        spans = [*plane.ranges, (0.0, 1.2 * float(real[:, 1].max()))][:2]
        corners = np.vstack([np.transpose(spans), *beyond])
        across, up = zip(corners.min(axis=0), corners.max(axis=0), strict=True)
        self.set_range(across, up, padding=0)


class BentPlane(QStackedWidget):
    """What a network makes of a plane of codes: a bent grid over the data, or a picture at each."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.plot, self.pictures = PlanePlot(), PictureRows(name)
        self.plot.setAccessibleName(name)
        for widget in (self.plot, self.pictures):
            self.addWidget(widget)

    def show_bent(self, plane: Plane, bent: Array) -> None:
        dataset = plane.dataset
        if dataset.is_shaped:
            pictures = maps.row_pictures(dataset.signature, bent.reshape(-1, bent.shape[-1]))
            self.pictures.show_rows(untitled(pictures, bent.shape[1]), maps.aspect(dataset))
        else:
            self.plot.show_plane(plane)
            self.plot.faint.set_segments(*strokes(plane, bent))
        self.setCurrentWidget(self.pictures if dataset.is_shaped else self.plot)


def strokes(plane: Plane, lines: Array | Numbers) -> Numbers:
    """From encoded [line, point, value], the lines on the plane as [across or up, line, point]."""
    points = placed(plane, lines.reshape(-1, lines.shape[-1]))
    return np.asarray(points.T.reshape(2, *lines.shape[:2]))
