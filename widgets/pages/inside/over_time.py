"""Each layer through the run: its gradient, its stuck units, its weights and its outputs."""

import math

import numpy as np

from engine.analysis.over_time import Histograms, LayersOverTime
from engine.common.numerics import Numbers, evenly
from engine.views.queries import LayersQuery, Query
from engine.views.snapshot import Snapshot
from widgets.charts import colours
from widgets.charts.legend import Legend, Swatch
from widgets.charts.plot_items import Backdrop, Line
from widgets.charts.plots import Plot
from widgets.pages.page import Page, captioned
from widgets.toolkit.controls import Choice
from widgets.toolkit.layout import column, grid, grow, row
from widgets.toolkit.theme import theme
from widgets.toolkit.wording import number

_MOST_LINES = 8


class _Chart(Plot):
    """A plot over the recorded epochs, evenly spaced so that the early ones get the most room."""

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumHeight(50)
        self.set_margin("left", 42)
        self.backdrop, self.lines = Backdrop(), [Line() for _ in range(_MOST_LINES)]
        for item in (self.backdrop, *self.lines):
            self.addItem(item)

    def show_lines(self, epochs: list[int], curves: Numbers, ticks: dict[float, str]) -> None:
        for index, line in enumerate(self.lines):
            line.setVisible(index < len(curves))
            if index < len(curves):
                values = curves[index]
                line.set_points(
                    [-0.5, *range(len(values)), len(values) - 0.5], [values[0], *values, values[-1]]
                )
                line.set_style(theme().class_colour(index + 2), 1.8)
        margin = 0.1 * (max(ticks) - min(ticks))
        self._frame(epochs, (min(ticks) - margin, max(ticks) + margin), ticks)

    def show_histograms(self, epochs: list[int], histograms: Histograms) -> None:
        shares = np.sqrt(histograms.shares / histograms.shares.max(axis=0))
        self.backdrop.set_image(colours.image(colours.shade_pixels(shares.repeat(6, axis=1))))
        reach = float(f"{0.65 * histograms.span[1]:.1g}")
        self._frame(epochs, histograms.span, {value: number(value) for value in (-reach, 0, reach)})

    def _frame(self, epochs: list[int], span: tuple[float, float], ticks: dict[float, str]) -> None:
        indices = np.unique(
            np.linspace(0, 0.93 * (len(epochs) - 1), 5).round().astype(int)
        ).tolist()
        self.axes["bottom"].setTicks([[(index, number(epochs[index])) for index in indices]])
        self.axes["left"].setTicks([list(ticks.items())])
        self.set_range((-0.5, len(epochs) - 0.5), span, padding=0)


class OverTimeView(Page):
    """See each layer's gradient, stuck neurons, weights and outputs, epoch by epoch."""

    def __init__(self) -> None:
        super().__init__()
        self.found: LayersOverTime | None = None
        self.layer = Choice("Layer", "Whose weights and outputs the two lower charts show.")
        self._key = Legend()
        self.layer.chosen.connect(self._draw)
        self.gradients, self.stuck, self.weights, self.outputs = (_Chart() for _ in range(4))
        charts = (
            captioned(
                self.gradients,
                "Gradient size, by epoch",
                "The root mean square over a layer's weights. Early layers far below late ones "
                "mean that it is vanishing.",
            ),
            captioned(
                self.stuck,
                "Dead or saturated neurons",
                "Those whose activation is flat for nearly all rows, so that they cannot learn.",
            ),
            captioned(
                self.weights,
                "Weights of the chosen layer",
                "A histogram for each epoch: stronger means commoner.",
            ),
            captioned(
                self.outputs,
                "Outputs of the chosen layer",
                "A histogram for each epoch, over some training rows.",
            ),
        )
        self.setLayout(
            column(row(self._key, self.layer), grow(grid(charts, 2, (14, 2))), spacing=2)
        )

    @property
    def query(self) -> Query:
        return LayersQuery()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if isinstance(found := snapshot.finding, LayersOverTime):
            if self.found is None or found.titles != self.found.titles:
                self.layer.set_options(dict(enumerate(found.titles)))
            self.found = found
            self._draw()

    def _draw(self) -> None:
        if (found := self.found) is None:
            return
        shown, titles = evenly(len(found.titles), _MOST_LINES), found.titles
        if len(shown) > 5:  # There is room for only their numbers.
            titles = [title.removeprefix("Layer ") for title in titles]
        self._key.show_entries(
            [
                (Swatch.LINE, theme().class_colour(n + 2).name(), titles[layer])
                for n, layer in enumerate(shown)
            ]
        )
        sizes = np.log10(found.gradients[shown].clip(min=1e-12))
        low, high = math.floor(sizes.min()), math.floor(sizes.max()) + 1
        powers = {*range(high, low, -((high - low) // 4 + 1)), low}
        self.gradients.show_lines(
            found.epochs,
            sizes,
            {power: number(10.0**power) if power > -5 else f"1e{power}" for power in powers},
        )
        self.stuck.show_lines(
            found.epochs, found.stuck[shown], {share: f"{share:.0%}" for share in (0, 0.5, 1)}
        )
        self.weights.show_histograms(found.epochs, found.weights[self.layer.value])
        self.outputs.show_histograms(found.epochs, found.outputs[self.layer.value])
