"""Many fits of one curve, to show bias and variance."""

from engine.common.jobs import Job, gather
from engine.comparing.bias_variance import Decomposition, Resampling
from engine.comparing.sweeps import Outcomes
from engine.data.builtin import GENERATED
from engine.data.builtin.points import RADIUS
from engine.views.snapshot import Snapshot
from widgets.charts.legend import Legend, Swatch
from widgets.charts.plot_items import Line
from widgets.charts.plots import Plot
from widgets.pages.job_view import SelfStartingView
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.sliders import ValueSlider
from widgets.toolkit.text import tip
from widgets.toolkit.theme import faded, theme
from widgets.toolkit.wording import number


class BiasVarianceView(SelfStartingView):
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
        self.plot.set_range((-RADIUS, RADIUS), (-1.7, 1.7), padding=0)
        self._fits, self._mean, self._truth = Line(), Line(), Line()
        for line in (self._fits, self._mean, self._truth):
            self.plot.addItem(line)
        controls = row(self.points, self.noise, self.start_button, spacing=16)
        self.setLayout(
            column(controls, self.progress, self._legend, grow(self.plot), self.message, spacing=3)
        )

    def plan(self, snapshot: Snapshot) -> Job:
        study = Resampling.plan(snapshot.run.setup, round(self.points.value), self.noise.value)
        self._study, positions = study, study.positions(400)
        self.clear()
        self._truth.set_style(theme().class_colour(2), 2.2)
        self._truth.set_points(positions, study.truth(positions))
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
        positions = self._study.positions(found.fits.shape[1])
        self._fits.set_style(faded(theme().accent, 0.35))
        self._fits.set_segments(positions[::3], found.fits[:, ::3])
        self._mean.set_style(theme().text, 2.2)
        self._mean.set_points(positions, found.fits.mean(axis=0))
        parts = found.bias_squared, found.variance, found.noise
        bias, variance, noise, total = (number(each, 2) for each in (*parts, sum(parts)))
        self.message.setText(
            f"Expected squared error {total} = bias² {bias} + variance {variance} + noise {noise}, "
            f"from {len(found.fits)} samples. Change the network, and start again."
        )
