"""The loss surface, with the optimizer's path on it."""

import contourpy
import numpy as np
from PySide6.QtGui import QColor, QPen

from engine.analysis.loss_surface import LossSurface
from engine.training.run import Run
from engine.views.queries import Query, WeightSpaceQuery
from engine.views.snapshot import Snapshot
from widgets.charts import colours
from widgets.charts.plot_items import Backdrop, DotGroup, Dots, Line
from widgets.charts.plots import Plot
from widgets.network.weight_names import weight_names
from widgets.pages.page import Page
from widgets.toolkit.controls import Choice
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.text import label
from widgets.toolkit.theme import faded, theme
from widgets.toolkit.wording import number

_FEW_PARAMETERS = 3


class WeightSpaceView(Page):
    """See the loss as a landscape over the weights, with the path that training has taken."""

    def __init__(self) -> None:
        super().__init__()
        self._shapes: object = None
        self._run: Run | None = None
        self._aspect = 2.0
        help = "One weight, or a direction in which the path spreads most."
        self.across, self.up = Choice("Across", help), Choice("Up", help)
        self.note = label(style="muted", wrap=True)
        for choice in (self.across, self.up):
            choice.chosen.connect(self._choose)
        self.plot = Plot()
        self.plot.setAccessibleName("Weight space")
        self._backdrop, self._contours, self.path, self._ends = Backdrop(), Line(), Line(), Dots()
        for item in (self._backdrop, self._contours, self.path, self._ends):
            self.plot.addItem(item)
        self.plot.view_box.sigResized.connect(self._fit_aspect)
        choices = row(
            label("Across", "muted"), grow(self.across), label(" Up", "muted"), grow(self.up)
        )
        self.setLayout(column(choices, grow(self.plot), self.note, spacing=4))

    @property
    def query(self) -> Query:
        self._list_weights()
        pair = (self.across.value, self.up.value) if self.across.value else None
        return WeightSpaceQuery(pair, self._aspect)

    def show_run(self, run: Run) -> None:
        self._run = run

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if not isinstance(surface := snapshot.finding, LossSurface):
            return
        style, (left, right, bottom, top) = theme(), surface.extent
        lowest = surface.losses.min()
        lift = 0.1 - lowest if lowest < 0 else 0.0  # A mixture's loss can be negative.
        heights = np.log((surface.losses + lift).clip(min=1e-9))
        heights = (heights - heights.min()) / (np.ptp(heights) or 1)
        self._backdrop.set_image(colours.image(colours.shade_pixels(heights, 0.7)))
        side = len(heights)
        tracer = contourpy.contour_generator(
            np.linspace(left, right, side),
            np.linspace(bottom, top, side),
            heights,
            line_type="ChunkCombinedNan",
        )
        rings = [tracer.lines(level)[0][0] for level in np.linspace(0.04, 0.94, 10)]
        lines = [np.vstack([ring, [np.nan] * 2]) for ring in rings if ring is not None]
        self._contours.set_points(*np.vstack([np.zeros((0, 2)), *lines]).T)
        self._contours.set_style(faded(style.text, 0.25))
        self.path.set_points(*surface.path.T)
        self.path.set_style(style.text, 1.3)
        rim = QPen(QColor(style.text), 1.5)
        self._ends.set_groups(
            [
                DotGroup(surface.path[1:-1], 2.2, rim, QColor(style.text)),
                DotGroup(surface.path[:1], 4, rim, QColor(style.card)),
                DotGroup(surface.path[-1:], 5, rim, QColor(style.validation)),
            ]
        )
        self.plot.set_range((left, right), (bottom, top), padding=0)
        how = "Exact, with every other weight held where it is."
        if surface.explained is not None:
            how = (
                f"A slice that holds {surface.explained:.0%} of the path's spread."
                if snapshot.run.has_trained
                else "Train to see a path."
            )
        span = f"{number(lowest)} (plain) to {number(surface.losses.max())} (purple)"
        self.note.setText(
            f"Training {snapshot.run.setup.head.loss_name} from {span}. The path runs "
            f"from the ring to the large dot, and its first 16 marks are an epoch apart. {how}"
        )

    def _fit_aspect(self) -> None:
        """Ask for a plane of the plot's proportions, so that both axes have one scale."""
        box = self.plot.view_box
        if abs((aspect := box.width() / max(box.height(), 1)) - self._aspect) > 0.02 * aspect > 0:
            self._aspect = aspect
            self.query_changed.emit()

    def _list_weights(self) -> None:
        """Fill both lists with the weights' names. That is slow, so it waits for a query."""
        if self._run is None:
            return
        setup = self._run.setup
        if (
            shapes := (setup.architecture.parameter_shapes, setup.dataset.inputs.labels)
        ) == self._shapes:
            return
        self._shapes, names = shapes, weight_names(setup)
        for index, choice in enumerate((self.across, self.up)):
            choice.set_options({None: f"The path's {('first', 'second')[index]} direction"} | names)
            choice.setCurrentIndex(index + 1 if len(names) <= _FEW_PARAMETERS else 0)

    def _choose(self) -> None:
        """Adjust the other axis, so that both are directions or they are two different weights."""
        chosen, other = (
            (self.across, self.up) if self.sender() is self.across else (self.up, self.across)
        )
        if chosen.value is None:
            other.setCurrentIndex(0)
        elif other.value in (None, chosen.value):
            other.setCurrentIndex(chosen.currentIndex() % (other.count() - 1) + 1)
        self.query_changed.emit()
