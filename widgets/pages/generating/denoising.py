"""A slider over diffusion's time."""

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget

from engine.analysis.generating.denoising import NOISE_REACH, Denoising
from engine.analysis.plane import Plane
from engine.common.numerics import Numbers, evenly
from engine.experiments import editing
from engine.generative.diffusion import Diffusion
from engine.training.run import Run
from engine.views.generating import DenoisingQuery
from engine.views.snapshot import Snapshot
from widgets.charts import maps
from widgets.charts.picture_rows import PictureRows
from widgets.charts.plot_items import arrows
from widgets.charts.sample_points import placed
from widgets.pages.generating.base import GeneratorView, PlanePlot, strokes
from widgets.pages.page import captioned
from widgets.toolkit.controls import Tick, button
from widgets.toolkit.forms import SettingsForm
from widgets.toolkit.layout import column, grow, holder, row
from widgets.toolkit.sliders import JumpingSlider
from widgets.toolkit.text import label, tip
from widgets.toolkit.theme import faded, theme

_PATHS = {"diffusion": 3, "flow": 60}  # Paths that jitter soon hide everything.
_STRIP, _TICK_MILLISECONDS = 9, 30
_POSITIONS, _REST = 120, 25  # of the slider; and the ticks for which it waits at the data
_LONGEST_ARROW = 0.34  # in standard deviations


class DenoisingView(GeneratorView):
    """See the data melt into noise, and samples come back out of it step by step."""

    def __init__(self) -> None:
        super().__init__()
        self.found: Denoising | None = None
        self._plane: Plane | None = None
        self._waited = self._paths = 0
        self.melting, self.returning, self.strips = PlanePlot(), PlanePlot(), PictureRows("Strips")
        self.time, self._time_label = JumpingSlider(Qt.Orientation.Horizontal), label()
        self.time.setRange(0, _POSITIONS)
        self.time.setAccessibleName("Time")
        self.time.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.time.setToolTip(tip("Time", "From pure noise at t = 1 to the data at t = 0."))
        self._time_label.setFixedWidth(56)
        self.replay = button(
            "Replay", "Go from noise to data, over and over.", self._follow, "small"
        )
        self.replay.setCheckable(True)
        self.replay.setChecked(True)
        self.arrows = Tick("Arrows", tip("The learnt field", "Where the next step takes a point."))
        self.paths = Tick("Paths", tip("Paths", "The way that some samples have come so far."))
        self.form = SettingsForm(Diffusion, ["steps"])
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS)
        self._timer.timeout.connect(self._tick)
        self.time.valueChanged.connect(self._draw)
        self.time.sliderPressed.connect(self._stop)
        self.time.actionTriggered.connect(self._stop)
        for tick in (self.arrows, self.paths):
            tick.setChecked(True)
            tick.chosen.connect(self._draw)
        self.form.changed.connect(
            lambda key, value: self.edited.emit(
                lambda e: editing.change(e, "method", **{key: value})
            )
        )
        plots = row(
            grow(captioned(self.melting, "Real rows, with noise", "What it is trained on.")),
            grow(captioned(self.returning, "Samples, from noise", "The two should look alike.")),
            spacing=12,
        )
        self._stack = QStackedWidget()
        for widget in (holder(plots), self.strips):
            self._stack.addWidget(widget)
        self.form.widgets[0].setFixedWidth(130)
        ends = label("noise", "muted"), label("data", "muted")
        timing = row(self.replay, ends[0], grow(self.time), ends[1], self._time_label)
        options = row(self.class_choice, self.arrows, self.paths, None, spacing=12)
        controls = row(grow(column(timing, options, spacing=2)), *self.form.widgets, spacing=14)
        self.setLayout(column(grow(self._stack), controls))

    @property
    def query(self) -> DenoisingQuery:
        return DenoisingQuery(self.chosen)

    def show_run(self, run: Run) -> None:
        super().show_run(run)
        method = run.experiment.method
        assert isinstance(method, Diffusion)
        self._paths = _PATHS[method.process]
        self.form.show_settings(method)
        self._stack.setCurrentIndex(self.is_picture)
        self.paths.setVisible(not self.is_picture and run.dataset.x.shape[1] > 1)
        self.arrows.setVisible(run.dataset.x.shape[1] == 2)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if not isinstance(found := snapshot.finding, Denoising):
            return
        self.found, self._plane = found, snapshot.plane
        if snapshot.plane.dataset.is_shaped:
            self._show_strips(found, snapshot.plane)
        else:
            reach = np.eye(found.trails.shape[-1]) * NOISE_REACH
            beyond = [snapshot.plane.project(np.vstack([reach, -reach]))] * (len(reach) > 1)
            for plot in (self.melting, self.returning):
                plot.show_plane(snapshot.plane, *beyond)
                plot.real.hide()
        self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _follow(self) -> None:
        (self._timer.start if self.replay.isChecked() else self._timer.stop)()

    def _stop(self) -> None:
        self.replay.setChecked(False)
        self._follow()

    def _tick(self) -> None:
        self._waited = self._waited + 1 if self.time.value() == _POSITIONS else 0
        self.time.setValue(0 if self._waited > _REST else self.time.value() + 1)

    def _show_strips(self, found: Denoising, plane: Plane) -> None:
        shown, dataset = evenly(len(found.times), _STRIP), plane.dataset
        strips = {
            "A real picture, with less and less noise": found.melting[shown, :1],
            "Samples, step by step from noise": found.trails[shown, :2],
            "What the network expects them to become": found.guesses[shown, :2],
        }
        rows = [
            ("" if n else title, maps.row_pictures(dataset.signature, x[:, n]))
            for title, x in strips.items()
            for n in range(x.shape[1])
        ]
        self.strips.show_rows(rows, maps.aspect(dataset))

    def _draw(self) -> None:
        if (found := self.found) is None or (plane := self._plane) is None:
            return
        last = len(found.times) - 1
        step, part = divmod(self.time.value() * last / _POSITIONS, 1)
        now, then = int(step), min(int(step) + 1, last)

        def between(values: Numbers) -> Numbers:
            return np.asarray((1 - part) * values[now] + part * values[then])

        self._time_label.setText(f"t = {between(found.times):.2f}")
        if plane.dataset.is_shaped:
            shown = np.array(evenly(last + 1, _STRIP))
            self.strips.marked = int(np.abs(shown - step - part).argmin())
            self.strips.update()
            return
        style, here, plot = theme(), between(found.trails), self.returning
        self.melting.samples.set_groups(
            [(placed(plane, between(found.melting)), QColor(style.muted))]
        )
        plot.samples.set_groups([(placed(plane, here), faded(style.accent, 0.8))])
        paths = np.concatenate([found.trails[: now + 1], here[None]])[:, : self._paths]
        plot.bold.set_style(faded(style.validation, 0.7))
        plot.bold.set_segments(*strokes(plane, paths.swapaxes(0, 1)))
        plot.bold.setVisible(self.paths.isChecked() and not self.paths.isHidden())
        plot.faint.setVisible(self.arrows.isChecked() and found.field is not None)
        if found.field:
            places, targets = found.field
            moves = targets[min(now, last - 1)] - places
            plot.faint.set_style(faded(style.text, 0.5))
            plot.faint.set_segments(*strokes(plane, arrows(places, moves, _LONGEST_ARROW)))
