"""A recurrent layer's state and gates along one sequence, and its gradient on the way back."""

import math

import numpy as np

from engine.analysis.through_time import ThroughTime
from engine.training.run import Run
from engine.views.queries import Query, ThroughTimeQuery
from engine.views.showcase import TextShowcase
from engine.views.snapshot import Snapshot
from widgets.charts import colours, maps
from widgets.charts.legend import Legend, Swatch
from widgets.charts.plot_items import Line
from widgets.charts.plots import Plot
from widgets.charts.token_strip import TokenStrip
from widgets.pages.explore.frame import Frame
from widgets.pages.page import Page, captioned
from widgets.toolkit.controls import Choice
from widgets.toolkit.layout import column, grow, holder, row
from widgets.toolkit.theme import theme

_LOWEST_POWER = -12


class ThroughTimeView(Page):
    """See the hidden state and the gates step by step, and how far back the gradient reaches."""

    def __init__(self) -> None:
        super().__init__()
        self.found: ThroughTime | None = None
        self.layer = Choice("Layer", "Which recurrent layer to look at.")
        self.quantity = Choice(
            "What to show", "A gate is open where it is blue, and shut where it is blank."
        )
        self._key = Legend()
        self.quantity.setMinimumWidth(130)
        self.layer.chosen.connect(self.query_changed)
        self.quantity.chosen.connect(self._draw)
        self._input, self.states, self.plot = Frame(), Frame(), Plot()
        self.lines = [Line() for _ in range(4)]
        for line in self.lines:
            self.plot.addItem(line)
        self.plot.name_axis("bottom", "steps back from the last")
        self.tokens = TokenStrip()
        self._example = captioned(
            self._input, "The example, from first step to last", "Click another in the result."
        )
        left = column(
            row(self.layer, self.quantity, None),
            grow(self._example),
            grow(
                captioned(
                    self.states,
                    "Each neuron, step by step",
                    "Orange is negative, and blue positive.",
                ),
                3,
            ),
            self.tokens,
        )
        help = (
            "The size of ∂L/∂h, as a share of its largest. Where it has faded, nothing can be "
            "learnt. The dashes are untrained layers of the same width."
        )
        right = column(captioned(self.plot, "Gradient size (dashes: untrained)", help), self._key)
        self._gradient = holder(right)
        self.setLayout(row(grow(left), grow(self._gradient), spacing=16))

    @property
    def query(self) -> Query:
        return ThroughTimeQuery(self.layer.value)

    def show_run(self, run: Run) -> None:
        has_text = run.dataset.problem.text is not None
        self.tokens.setVisible(has_text)
        for each in (self._example, self._gradient):
            each.setVisible(not has_text)
        old = self.layer.value if self.layer.count() else None
        layers = {
            n: f"Layer {n + 1}: {layer.title}"
            for n, layer in enumerate(run.experiment.unrolled.layers)
            if layer.ends_sequence
        }
        self.layer.set_options(layers)
        self.layer.show_value(old if old in layers else min(layers))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if isinstance(found := snapshot.finding, ThroughTime) and snapshot.showcase:
            if self.found is None or found.states.keys() != self.found.states.keys():
                self.quantity.set_options({name: name.capitalize() for name in found.states})
            self.found = found
            if isinstance(showcase := snapshot.showcase, TextShowcase):
                self.tokens.show_names(showcase.form.labels(showcase.tokens))
            else:
                self._input.show_picture(maps.example_picture(snapshot.run.dataset, showcase.x))
            self._draw()

    def _draw(self) -> None:
        if (found := self.found) is None:
            return
        style, values = theme(), maps.scaled_down(found.states[self.quantity.value], least=1)
        values = values if len(found.reach) else values[:, : len(self.tokens.names)]
        self.states.show_picture(maps.upright(colours.signed_pixels(values)))
        if not len(found.reach):
            return
        curves, entries = {"This one": found.reach, **found.untrained}, []
        powers = np.log10(np.array(list(curves.values())).clip(min=10.0**_LOWEST_POWER))
        for index, (line, title) in enumerate(zip(self.lines, curves, strict=True)):
            colour = style.class_colour(index - 1).name() if index else style.text
            line.set_style(colour, 1.4 if index else 2.4, dashed=bool(index))
            line.set_points(np.arange(powers.shape[1]), powers[index])
            entries.append((Swatch.LINE, colour, title))
        low = min(math.floor(powers.min()), -1)
        self.plot.axes["left"].setTicks(
            [[(n, f"1e{n}".replace("-", "−") if n else "1") for n in range(0, low - 1, low // 4)]]
        )
        self.plot.set_range((0, max(powers.shape[1] - 1, 1)), (low, 0), padding=0.04)
        self._key.show_entries(entries)
