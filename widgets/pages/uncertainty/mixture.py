"""The distribution that a mixture density network predicts, component by component."""

import math
from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QObject, QPointF, Qt
from PySide6.QtGui import QColor, QPen

from engine.analysis.plane import Plane, make_plane
from engine.common.jobs import Job, gather
from engine.comparing.trials import Outcome, Trial
from engine.experiments import editing
from engine.experiments.experiment import Output
from engine.training.run import Run
from engine.training.setup import Setup
from engine.uncertainty.report import UncertaintyReport
from engine.views.snapshot import Snapshot
from widgets.charts.legend import Swatch
from widgets.charts.plot_items import DotGroup, Dots, Line
from widgets.charts.plots import Plot
from widgets.charts.rival_curves import RivalCurves
from widgets.pages.page import captioned
from widgets.pages.uncertainty.view import Refusal, UncertaintyView
from widgets.toolkit.controls import Tick
from widgets.toolkit.forms import SettingsForm
from widgets.toolkit.job_slot import JobSlot
from widgets.toolkit.text import ElidedLabel
from widgets.toolkit.theme import theme
from widgets.toolkit.wording import number

_FAINTEST = 0.03  # A component is not drawn where its weight is below this.


class _LeastSquares(QObject):
    """The curve of the same network, trained on the squared error."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.line, self._slot = Line(), JobSlot(self)
        self._fitted: object = None
        self._slot.updated.connect(self._show)

    def follow(self, setup: Setup, plane: Plane, target: int) -> None:
        trial = Trial.of(setup, {"training.loss": "mse", "output.components": 1}, plane.axes)
        if (fitted := (trial.experiment, plane, target)) != self._fitted:
            self._fitted, self._target = fitted, target
            self._plane = make_plane(setup.dataset, trial.axes, trial.experiment.data.extent)
            self.line.set_points([], [])
            self._slot.start(gather([trial]))

    def _show(self, _: float, result: Mapping[int, Outcome]) -> None:
        if surface := result[0].surface:
            values = surface.answers[0, :, self._target]
            self.line.set_points(self._plane.ticks(len(values))[0], values)


class MixtureView(UncertaintyView):
    """Predict a whole distribution, so that one input can have several likely answers."""

    reach = 0.0

    def __init__(self) -> None:
        self.form = SettingsForm(Output, ("components",))
        self.samples_tick = Tick(
            "Draw samples", "Points drawn from the mixture, in place of the data."
        )
        super().__init__(self.samples_tick, *self.form.widgets)
        self.form.changed.connect(
            lambda key, value: self.edited.emit(
                lambda e: editing.change(e, "output", **{key: value})
            )
        )
        self.samples_tick.clicked.connect(self.redraw)
        self.least_squares, self.samples, self._cursor = _LeastSquares(self), Dots(), Line()
        self._means, self._widths = RivalCurves(self.chart), RivalCurves(self.chart)
        for item in (self.least_squares.line, self.samples, self._cursor):
            item.setZValue(3)
            self.chart.addItem(item)
        self.shares, self.section, self.section_line = Plot(), Plot(), Line()
        self.shares.setAccessibleName("The components' weights")
        self.shares.setFixedHeight(52)
        self.shares.axes["bottom"].hide()
        self.shares.name_axis("left", "weight")
        self.shares.axes["left"].setTicks([[(0, "0"), (1, "1")]])
        self._shares, self._at = RivalCurves(self.shares), ElidedLabel("muted")
        self.section.addItem(self.section_line)
        self.section.axes["left"].hide()
        self.section.setMinimumHeight(50)
        self.left.addWidget(self.shares)
        help = "Move the mouse over the large picture to choose the input."
        self.right.insertWidget(0, captioned(self.section, "Density", help, self._at), 2)
        self.right.setStretch(1, 3)
        self._across = math.nan
        self.chart.hovered.connect(self._hover)

    def show_run(self, run: Run) -> None:
        super().show_run(run)
        self.form.show_settings(run.experiment.output)

    def refusal(self, run: Run) -> Refusal | None:
        if run.setup.head.gives_distribution:
            return None
        return Refusal(
            "This network gives one answer. Bishop's Inverse problem, under More…, needs three.",
            "Use the mixture loss",
            lambda e: editing.change(e, "training", loss="mixture"),
        )

    def plan(self, snapshot: Snapshot) -> Job:
        return self.question(snapshot).mixture

    def explain(self, report: UncertaintyReport) -> str:
        return "Each colour is a component: its mean, one standard deviation, and its weight."

    def draw(self, report: UncertaintyReport) -> None:
        gaussians, style, target = report.gaussians, theme(), self.target.value
        assert gaussians is not None
        self.chart.show_axes(report, target)
        self.chart.show_density(gaussians)
        x, weights = report.plane.ticks(len(gaussians.weights))[0], gaussians.weights.T
        means = np.where(weights > _FAINTEST, gaussians.means[..., target].T, np.nan)
        spreads, there_and_back = gaussians.spreads[..., target].T, np.r_[x, np.nan, x]
        self._means.show({k: (x, mean) for k, mean in enumerate(means)}, 2.2)
        edges = np.hstack([means - spreads, np.full((len(means), 1), np.nan), means + spreads])
        self._widths.show({k: (there_and_back, each) for k, each in enumerate(edges)}, 0.8)
        for line in (*self._means.lines, *self._widths.lines):
            line.setZValue(2)
        self._shares.show({k: (x, weight) for k, weight in enumerate(weights)}, 1.6)
        self.shares.set_range(self.chart.extent[:2], (-0.15, 1.15), padding=0)
        random = np.random.default_rng(0)
        drawn = np.vstack(
            [np.column_stack([x, gaussians.sample(random)[:, target]]) for _ in range(3)]
        )
        self.samples.set_groups([DotGroup(drawn, 2.2, QPen(Qt.PenStyle.NoPen), QColor(style.text))])
        self.samples.setVisible(self.samples_tick.isChecked())
        self.chart.points.setOpacity(0 if self.samples_tick.isChecked() else 0.22)
        self.least_squares.line.set_style(style.text, 2)
        if self.snapshot:
            self.least_squares.follow(self.snapshot.run.setup, report.plane, target)
        self.legend.show_entries(
            [
                (Swatch.SQUARE, style.accent, "likely"),
                (Swatch.LINE, style.text, "a least-squares fit"),
            ]
        )
        self._hover(None)

    def _hover(self, point: QPointF | None) -> None:
        if self.report is None or self.report.gaussians is None:
            return
        (left, right, bottom, top), gaussians = self.chart.extent, self.report.gaussians
        self._across = self._across if point is None else point.x()
        across = self._across if left < self._across < right else (left + right) / 2
        values, count = np.linspace(bottom, top, 200), len(gaussians.weights)
        row = min(int((across - left) / (right - left) * count), count - 1)
        density = gaussians.of_row(row).density(values, self.target.value, (top - bottom) / 300)[
            :, 0
        ]
        self.section_line.set_style(theme().accent, 1.8)
        self.section_line.set_points(values, density)
        self.section.set_range((bottom, top), (0, density.max() + 1e-30), padding=0.04)
        self._cursor.set_style(theme().muted, dashed=True)
        self._cursor.set_segments([[across]], (bottom, top))
        self._at.setText(f"Density at {self.report.plane.named_axes[0].name} = {number(across)}")
