"""A spiking layer's raster of spikes for one row, and one neuron's membrane."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QSpinBox

from engine.analysis.spikes import Spikes, spiking_layers
from engine.networks.layers.spiking import THRESHOLD
from engine.training.run import Run
from engine.views.queries import SpikesQuery
from engine.views.snapshot import Snapshot
from widgets.charts.plot_items import Band, Line
from widgets.charts.plots import Plot, half_steps
from widgets.pages.page import Page, captioned
from widgets.toolkit.controls import Choice
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.text import ElidedLabel, label
from widgets.toolkit.theme import faded, theme

_RASTER_HELP = "A stroke for each spike. The next layer gets only how often each neuron fired."
_MEMBRANE_HELP = "It charges at each step and leaks. Above the dashes it fires, and drops by 1."


class SpikesView(Page):
    """See which neurons fire for one row, and how one of them charges up."""

    def __init__(self) -> None:
        super().__init__()
        self.found: Spikes | None = None
        self.neuron: int | None = None  # until one is clicked, one that fires at a middling rate
        self.layer, self.row = Choice("Layer", "Which spiking layer to look at."), QSpinBox()
        self.row.setAccessibleName("Row")
        self.layer.chosen.connect(self.query_changed)
        self.row.valueChanged.connect(self.query_changed)
        self._row_choice, self.summary = label("Row", "muted"), ElidedLabel("muted")
        self.raster, self.membrane, self._title = Plot(), Plot(), ElidedLabel("muted")
        self._chosen, self.strokes = Band(), Line()
        self.trace, self._threshold, self._fired = Line(), Line(), Line()
        for plot, name, items in (
            (self.raster, "neuron", (self._chosen, self.strokes)),
            (self.membrane, "membrane u", (self._threshold, self._fired, self.trace)),
        ):
            plot.name_axis("left", name)
            plot.name_axis("bottom", "step")
            for item in items:
                plot.addItem(item)
        self.raster.pressed.connect(self._choose)
        self.raster.dragged.connect(self._choose)
        raster = captioned(self.raster, "Spikes. Click a neuron", _RASTER_HELP, is_live=True)
        membrane = captioned(self.membrane, "Membrane", _MEMBRANE_HELP, self._title)
        top = row(self.layer, self._row_choice, self.row, grow(self.summary))
        self.setLayout(column(top, grow(row(grow(raster), grow(membrane), spacing=12))))

    @property
    def query(self) -> SpikesQuery:
        return SpikesQuery(self.layer.value, self.row.value() - 1)

    def show_run(self, run: Run) -> None:
        layers = spiking_layers(run.setup.architecture)
        old = self.layer.value if self.layer.count() else None
        self.layer.set_options({n: f"Layer {n + 1}" for n in layers})
        self.layer.show_value(old if old in layers else layers[0])
        self.layer.setVisible(len(layers) > 1)
        self.row.setRange(1, len(run.dataset.source))
        for each in (self._row_choice, self.row):
            each.setVisible(not run.dataset.is_shaped)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if isinstance(found := snapshot.finding, Spikes):
            self.found, fired = found, found.fired
            hint = " Click another example in the result." if snapshot.run.dataset.is_shaped else ""
            self.summary.setText(
                f"{fired.sum():,} spikes, from {fired.any(axis=1).sum():,} of "
                f"{len(fired):,} neurons.{hint}"
            )
            self._draw()

    def _choose(self, point: QPointF) -> None:
        self.neuron = round(point.y()) - 1
        self._draw()

    def _draw(self) -> None:
        if (found := self.found) is None:
            return
        style, (units, steps) = theme(), found.fired.shape
        middling = int(np.abs(found.fired.mean(axis=1) - 0.25).argmin())
        chosen = middling if self.neuron is None else min(max(self.neuron, 0), units - 1)
        neurons, times = (each[:, None] + 1.0 for each in np.nonzero(found.fired))
        span, level = np.array([0.0, steps + 0.5]), np.full(2, chosen + 1.0)
        self._chosen.set_curves(span, level - 0.5, level + 0.5, faded(style.accent, 0.35))
        self.strokes.set_style(style.text, 2.5)
        self.strokes.set_segments(times, neurons + np.array([-0.3, 0.3]))
        self.raster.set_range(span, (0.5, units + 0.5), padding=0)

        # At a spike the line drops straight down, before the next step charges it again.
        u, fired = found.membranes[chosen].astype(float), found.fired[chosen]
        heights = np.append(0, np.column_stack([u, u - fired]))
        low, high = half_steps([heights, np.array([1.5 * THRESHOLD])])
        self.trace.set_style(style.accent, 2)
        self.trace.set_points(np.append(0, np.repeat(np.arange(1, steps + 1), 2)), heights)
        self._threshold.set_style(style.muted, 1, dashed=True)
        self._threshold.set_points(span, [THRESHOLD] * 2)
        self._fired.set_style(style.text, 2.5)
        self._fired.set_segments(np.flatnonzero(fired)[:, None] + 1, [high, high + 0.1])
        self.membrane.set_range(span, (low, high + 0.15), padding=0.01)
        self._title.setText(f"Neuron {chosen + 1} fires at {fired.sum()} of {steps} steps")
