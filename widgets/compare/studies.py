"""The ready-made studies."""

import numpy as np

from engine.analysis.snapshot import Snapshot
from engine.comparing.studies import (
    WIDTH,
    Decomposition,
    Resampling,
    amount_study,
    description_lengths,
    width_study,
)
from engine.comparing.sweeps import Outcomes
from engine.data.builtin import GENERATED
from engine.data.builtin.points import RADIUS
from engine.jobs import Job, gather
from widgets.compare.sweep import SweepingView
from widgets.compare.sweep_charts import SweepCurve, part_key
from widgets.controls import Choice
from widgets.job_view import JobView
from widgets.layout import column, grow, holder, row
from widgets.legend import Legend, Swatch
from widgets.plot_items import Line
from widgets.plots import Plot
from widgets.sliders import ValueSlider
from widgets.text import tip
from widgets.theme import faded, theme
from widgets.wording import number


class StudyView(SweepingView):
    """Would more data help? How wide should the network be?"""

    def __init__(self) -> None:
        super().__init__("Your network is trained again and again, with three seeds each time.")
        self.question = Choice(
            "Study",
            options={"amount": "Error against the amount of data", "width": "Error against width"},
        )
        self.question.setMinimumWidth(230)
        self.question.chosen.connect(self.discard)
        self.lengths = SweepCurve("Description length")
        self._charts = holder(row(self.curve, self.lengths))
        heading = row(self.question, self.legend, self.start_button, spacing=12)
        self.setLayout(
            column(
                heading,
                self.progress,
                grow(self.heat),
                grow(self._charts, 2),
                self.message,
                spacing=3,
            )
        )

    def plan(self, snapshot: Snapshot) -> Job:
        setup, is_width = snapshot.run.setup, self.question.value == "width"
        study = width_study(setup, snapshot.plane.axes) if is_width else amount_study(setup)
        values = [f"{value:,}" for value in next(iter(study.values.values()))]
        for chart in (self.curve, self.lengths):
            chart.name_axis("bottom", "neurons a layer" if is_width else "training rows", values)
        self.curve.name_axis(
            "left", {"accuracy": "error (%)", "r2": "RMS error", "loss": "loss"}[study.metric]
        )
        self.lengths.name_axis("left", "bits over the shortest")
        self._charts.show()
        self.heat.setVisible(is_width)
        self.lengths.setVisible(is_width)
        return self.begin(study, snapshot)

    def clear(self) -> None:
        self.heat.show_exhibits(())
        self.heat.show()
        self.legend.show_entries(())
        self._charts.hide()

    def show_result(self, result: Outcomes) -> None:
        assert self.sweep is not None
        study, shortest = self.sweep, None
        self.legend.show_entries(part_key(study.setup.dataset))
        if study.setup.dataset.has_classes:
            self.curve.show_cells(
                study.cells(result), "accuracy", lambda values: 100 * (1 - values)
            )
        else:
            self.curve.show_cells(study.cells(result), "loss" if study.metric == "loss" else "rmse")
        text = (
            "If the validation error is still falling on the right, more data would help. If the "
            "curves have met, only a better model can."
        )
        if WIDTH in study.values:
            bits, text = description_lengths(study, result), "Training…"
            if np.isfinite(bits).any():
                shortest = int(np.nanargmin(bits))
                widths, best = study.values[WIDTH], study.best(result) or 0
                text = (
                    f"Width {widths[shortest]} has the minimum description length: the fewest bits "
                    "for its weights and its training errors together. That rule charges a lot for "
                    f"each weight. The validation rows favour width {widths[best]}."
                )
                bits -= bits[shortest]
            self.lengths.show_series([[b[np.isfinite(b)] for b in bits[:, None]]], [theme().accent])
            self.lengths.mark(shortest)
            if shortest is not None:  # The widest would flatten the dip.
                self.lengths.setYRange(0, 1.5 * np.nanmax(bits[: shortest + 3]) + 1, padding=0.05)
            self.show_trials(result, shortest)
        self.curve.mark(shortest)
        self.message.setText(text)


class BiasVarianceView(JobView):
    """Fit twenty fresh samples of a known curve, and split the error into bias and variance."""

    def __init__(self) -> None:
        super().__init__(
            "Your network is fitted to twenty fresh samples of a known curve. Bias is how far "
            "their average is from the truth, and variance is how much they disagree."
        )
        self._study: Resampling | None = None
        self.found: Decomposition | None = None
        self.points = ValueSlider(
            "Points",
            tip("Points", "In each sample."),
            (10, 15, 20, 30, 50, 100, 300),
            one_line=True,
        )
        self.noise = ValueSlider(
            "Noise", tip("Noise", "Its standard deviation."), (0, 0.1, 0.2, 0.3, 0.5), one_line=True
        )
        self.points.show_value(30)
        self.noise.show_value(0.2)
        self.plot, self._legend = Plot(), Legend()
        self.plot.setAccessibleName("Bias and variance")
        self.plot.name_axis("bottom", "x")
        self.plot.name_axis("left", "y")
        self.plot.setRange(xRange=(-RADIUS, RADIUS), yRange=(-1.7, 1.7), padding=0)
        self._fits, self._mean, self._truth = Line(), Line(), Line()
        for line in (self._fits, self._mean, self._truth):
            self.plot.addItem(line)
        controls = row(self.points, self.noise, self.start_button, spacing=16)
        self.setLayout(
            column(controls, self.progress, self._legend, grow(self.plot), self.message, spacing=3)
        )

    def plan(self, snapshot: Snapshot) -> Job:
        study = Resampling.plan(snapshot.run.setup, round(self.points.value), self.noise.value)
        self._study, places = study, study.places(400)
        self.clear()
        self._truth.set_style(theme().class_colour(2), 2.2)
        self._truth.set_points(places, study.truth(places))
        self._legend.show_entries(
            [
                (
                    Swatch.LINE,
                    theme().class_colour(2).name(),
                    f"the truth ({GENERATED[study.curve].title})",
                ),
                (Swatch.LINE, theme().accent, "each sample's fit"),
                (Swatch.LINE, theme().text, "their average"),
            ]
        )
        return gather(study.trials)

    def clear(self) -> None:
        self.found = None
        self._legend.show_entries(())
        for line in (self._fits, self._mean, self._truth):
            line.set_points([], [])

    def show_result(self, result: Outcomes) -> None:
        assert self._study is not None
        self.found = found = self._study.decompose(result)
        if found is None:
            self.message.setText(
                next((each.refusal for each in result.values()), "")
                or "No two fits have come to an end. If they diverge, lower the learning rate."
            )
            return
        places = self._study.places(found.fits.shape[1])
        self._fits.set_style(faded(theme().accent, 0.35))
        self._fits.set_segments(places[::3], found.fits[:, ::3])
        self._mean.set_style(theme().text, 2.2)
        self._mean.set_points(places, found.fits.mean(axis=0))
        parts = found.bias_squared, found.variance, found.noise
        bias, variance, noise, total = (number(each, 2) for each in (*parts, sum(parts)))
        self.message.setText(
            f"Expected squared error {total} = bias² {bias} + variance {variance} + noise {noise}, "
            f"from {len(found.fits)} samples. Change the network, and start again."
        )
