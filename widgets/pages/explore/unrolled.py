"""The first recurrent layer, unrolled along the example."""

import numpy as np
from PySide6.QtWidgets import QSpinBox

from engine.analysis.through_time import ThroughTime
from engine.kernels.memory import Array
from engine.training.run import Run
from engine.views.queries import Query, ThroughTimeQuery
from engine.views.showcase import TextShowcase
from engine.views.snapshot import Snapshot
from widgets.charts.unrolled import UnrolledLayer
from widgets.pages.page import Page
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.text import label
from widgets.toolkit.wording import number

_MOST_CHANNELS = 5
_GATES = " A purple bar is a gate: shut at 0, and open at 1."


class UnrolledView(Page):
    """See a recurrent layer drawn once for each step, with a neuron's gates and its state."""

    def __init__(self) -> None:
        super().__init__()
        self._index, self._inputs = 0, list[str]()
        self.found: ThroughTime | None = None
        self.neuron, self.first = QSpinBox(), QSpinBox()
        self.chart, self.note = UnrolledLayer(), label(style="muted", wrap=True)
        top = row(spacing=6)
        for box, name in ((self.neuron, "Neuron"), (self.first, "From step")):
            box.setAccessibleName(name)
            box.setMinimum(1)
            box.valueChanged.connect(self._draw)
            top.addWidget(label(name, "muted"))
            top.addWidget(box)
        top.addStretch(1)
        self.setLayout(column(top, grow(self.chart), self.note, spacing=2))

    @property
    def query(self) -> Query:
        return ThroughTimeQuery(self._index)

    def show_run(self, run: Run) -> None:
        layers = run.experiment.unrolled.layers
        self._index, layer = next((n, e) for n, e in enumerate(layers) if e.ends_sequence)
        gates = "" if layer.kind == "rnn" else _GATES
        self.note.setText(f"{layer.formula}, with the same weights in every box.{gates}")

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if isinstance(found := snapshot.finding, ThroughTime) and (showcase := snapshot.showcase):
            if isinstance(showcase, TextShowcase):
                self._inputs = showcase.form.labels(showcase.tokens)
            else:
                self._inputs = _described(showcase.values[0])
            self.found, (units, steps) = found, found.states["hidden state"].shape
            if len(self._inputs) > steps and not isinstance(showcase, TextShowcase):  # pooled
                self._inputs = ["…"] * steps
            self.neuron.setMaximum(units)
            self.first.setMaximum(len(self._inputs))
            self._draw()

    def _draw(self) -> None:
        if self.found:
            neuron, states = self.neuron.value() - 1, self.found.states.items()
            values = {name: each[min(neuron, len(each) - 1)].astype(float) for name, each in states}
            self.chart.show_steps(values, self._inputs, self.first.value() - 1)


def _described(x: Array) -> list[str]:
    """Each step's input. Where one channel is on at a time, it is named by a letter."""
    x = x.reshape(-1, x.shape[-1])
    is_on = x > x.mean(axis=1, keepdims=True)
    if 1 < len(x) <= _MOST_CHANNELS and np.all(is_on.sum(axis=0) == 1):
        return ["ABCDE"[channel] for channel in is_on.argmax(axis=0)]
    return [number(float(value), 2) + (", …" if len(x) > 1 else "") for value in x[0]]
