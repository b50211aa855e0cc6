"""The learning curves."""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QPen, QResizeEvent

from engine.agents.diary import Diary
from engine.common.numerics import Numbers
from engine.heads.ends import Chart
from engine.heads.scores import Scores
from engine.training.run import Run
from engine.views.snapshot import Snapshot
from widgets.charts.legend import Legend, Swatch
from widgets.charts.plot_items import DotGroup, Dots, Line, Specks
from widgets.charts.plots import Plot, half_steps, round_up
from widgets.charts.rival_curves import RivalCurves, judged_curves, thinned
from widgets.toolkit.controls import button, tab_bar
from widgets.toolkit.layout import Card, grow, row
from widgets.toolkit.text import label, tip
from widgets.toolkit.theme import enlarged, faded, theme
from widgets.toolkit.wording import SHARES, number, score_text

_MOST_CURVES = 4
_AXIS_WIDTH, _WIDTH_FOR_HINT, _BIGRAM_WIDTH = 44, 520, 200
_SMALLEST_LOSS = 1e-9  # where the log scale ends


class CurvesPanel(Card):
    rewound = Signal(float)  # to this epoch

    def __init__(self) -> None:
        super().__init__()
        self._run: Run | None = None
        self._pins: tuple[Run, ...] = ()
        self._has_controls = True
        self._hovered_epoch: float | None = None
        self._shortest_span, self._shown_epoch = 10.0, math.inf
        self._ranges: object = None
        self._estimates: dict[float, Scores] = {}  # since the last whole epoch
        self._scores: dict[str, Scores | None] = {}  # of the weights on screen, while they rest
        self._bigram_scores: Scores = {}
        self._best_epoch: int | None = None  # if those are the best
        self.tabs, self._loss_tab = tab_bar({"Loss": "", "Accuracy": ""}), 0
        self.log_button = button(
            "Log scale", "Stretch small losses apart, to see slow progress.", self._draw, "small"
        )
        self.log_button.setCheckable(True)
        self.legend = Legend(Qt.AlignmentFlag.AlignRight, ("validation", "val."))
        self.legend.setToolTip(
            tip(
                "Training and validation",
                "The network learns from the training rows only. If the validation curve turns "
                "worse while the training curve improves, it is overfitting.",
                "The dot marks the best epoch, and dashed lines mark your edits. Each pinned run "
                "adds its validation curve.",
            )
        )
        self._hint = label("drag to rewind", "muted")
        self.plot = Plot()
        self.plot.setAccessibleName("Learning curves")
        self.plot.set_margin("left", _AXIS_WIDTH)
        self._grid, self._marks, self._cursor = Line(), Line(), Line()
        self._playhead, self.trail, self.bigram = Line(), Line(), Line()
        self.curves = [Line() for _ in range(_MOST_CURVES)]
        self.rivals = RivalCurves(self.plot)
        self.best, self.note, self.episodes = Dots(), pg.TextItem(), Specks()
        for item in (
            self._grid,
            self.episodes,
            self.bigram,
            self._marks,
            self._cursor,
            self._playhead,
            self.trail,
            *self.curves[::-1],
            self.best,
            self.note,
        ):
            self.plot.addItem(item)
        heading = row(self.tabs, self._hint, grow(self.legend), self.log_button, spacing=10)
        self.fill(heading, self.plot, spacing=2)
        self.tabs.currentChanged.connect(self._draw)
        self.plot.hovered.connect(self._hover)
        self.plot.viewport().setCursor(Qt.CursorShape.SplitHCursor)
        for signal in (self.plot.pressed, self.plot.dragged):
            signal.connect(lambda point: self.rewound.emit(point.x()))
        self.plot.restyled.connect(self._restyle)
        self._restyle()

    @property
    def chart(self) -> str:
        """The open tab, as a lesson names it."""
        return "loss" if self.tabs.currentIndex() == self._loss_tab else "score"

    def turn_to(self, chart: str | None) -> None:
        """With None, to the first tab."""
        self.tabs.setCurrentIndex(
            {"loss": self._loss_tab, "score": 1 - self._loss_tab}.get(chart or "", 0)
        )

    def show_run(self, run: Run, shown_epoch: float = math.inf) -> None:
        """Show a run's curves. `shown_epoch` is the moment that the other views show."""
        shown_epoch = shown_epoch if shown_epoch < run.epochs_done else math.inf
        old = self._run
        is_same = old and old.setup is run.setup and old.state.history is run.state.history
        if is_same and shown_epoch == self._shown_epoch:
            return
        is_other_kind = not old or old.setup.predicts != run.setup.predicts
        if old and old.dataset is not run.dataset:  # They may be of another metric.
            self._scores = {}
        self._run, self._shown_epoch, self._estimates = run, shown_epoch, {}
        self._loss_tab = int(run.setup.ends.charts[0].metric != "loss")
        for tab, chart in enumerate(run.setup.ends.charts):
            if chart.title != self.tabs.tabText(tab):
                self.tabs.setTabText(tab, chart.title)
            self.tabs.setTabToolTip(tab, tip(chart.title, chart.help))
        if is_other_kind:
            self._fit_hint()
        self._draw()

    def show_pins(self, pins: tuple[Run, ...]) -> None:
        self._pins = pins
        self._fit_hint()
        self._draw()

    def show_scores(self, snapshot: Snapshot) -> None:
        """Put the on-screen weights' scores in the legend. An edit can take them off the curve.

        While a slow epoch lasts, a trail carries the curve on.
        """
        shown = {"train": snapshot.training_scores} | snapshot.scores
        shown = shown if snapshot.training_scores else {}
        best = snapshot.run.best_in_use
        had_scores, self._scores, self._best_epoch = (
            self._scores,
            shown,
            best.epoch if best else None,
        )
        if snapshot.is_estimate and not best:
            epoch, scores = snapshot.run.epochs_done, next(iter(snapshot.scores.values()))
            earlier = {at: each for at, each in self._estimates.items() if at < epoch}
            self._estimates = earlier | {epoch: scores or {}}
        if is_other_text := snapshot.bigram_scores != self._bigram_scores:
            self._bigram_scores = snapshot.bigram_scores
            self._fit_hint()
        if shown or had_scores or snapshot.is_estimate or is_other_text:
            self._draw()

    def hide_controls(self) -> None:
        self._has_controls = False
        self._fit_hint()
        self.tabs.setTabVisible(1, False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def span_at_least(self, epochs: float) -> None:
        self._shortest_span = max(epochs, self._shortest_span)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_hint()

    def _fit_hint(self) -> None:
        """Show the rewind hint only if the legend leaves room for it."""
        has_losses = self._run is None or self._run.setup.predicts
        self.log_button.setVisible(has_losses and self._has_controls)
        needed = _WIDTH_FOR_HINT + _BIGRAM_WIDTH * bool(self._bigram_scores or not has_losses)
        has_room = self.width() >= enlarged(needed) and not self._pins
        self._hint.setVisible(has_room and self._has_controls)

    def _hover(self, point: QPointF | None) -> None:
        self._hovered_epoch = None if point is None else point.x()
        self._draw()

    def _restyle(self) -> None:
        style = theme()
        self._colours = style.text, style.validation, style.positive, style.negative
        for curve, colour in zip(self.curves, self._colours, strict=True):
            curve.set_style(colour, 1.6)
        self._marks.set_style(faded(style.accent, 0.8), dashed=True)
        self.bigram.set_style(style.muted, 1.4, dashed=True)
        self._grid.set_style(faded(style.line, 0.55))
        self._playhead.set_style(style.accent, 2.5)
        self._cursor.set_style(style.muted)
        self.note.setColor(style.accent)
        self.note.fill = pg.mkBrush(faded(style.card, 0.9))
        self._draw()

    def _draw(self) -> None:
        if (run := self._run) is None:
            return
        history, chart = run.state.history, run.setup.ends.charts[self.tabs.currentIndex()]
        metric, is_loss = chart.metric, chart.metric == "loss"
        self.log_button.setEnabled(is_loss and not chart.may_be_negative)
        is_log = self.log_button.isEnabled() and self.log_button.isChecked()
        values = {n: history.curves[n] for n in chart.curves if history and n in history.curves}
        if metric == "return" and values:  # Before an episode has ended, train has no curve.
            values = {n: values.get(n, np.full(len(history), np.nan)) for n in chart.curves}

        def height(values: Numbers) -> Numbers:
            return np.log10(values.clip(min=_SMALLEST_LOSS)) if is_log else values

        heights = {part: height(each) for part, each in values.items()}
        pins = self._comparable_pins(run)
        epochs_done = (each.epochs_done for each in (run, *pins.values()))
        last_epoch = round_up(max(self._shortest_span, *epochs_done))
        rivals = {
            n: (x, height(y)) for n, (x, y) in judged_curves(pins, metric, last_epoch).items()
        }
        self.rivals.show(rivals, 1.2)
        drawn = [*heights.values(), *(y for _, y in rivals.values() if len(y))]
        bigram = self._bigram_scores.get(metric)
        level = height(np.array([] if bigram is None else [bigram]))
        self.bigram.set_segments([0, last_epoch], level[:, None])
        drawn += [level] if len(level) else []
        if not run.setup.predicts and is_loss:  # An untrained decoder's loss would dwarf the rest.
            drawn = [each.clip(max=3 * np.abs(np.median(each)) + 3) for each in drawn]
        low, high = chart.span or _vertical_range(metric, drawn, is_log)
        if len(level) and is_loss and not is_log:  # A text's loss seldom comes near 0.
            trail = np.array([each.get(metric) or bigram for each in self._estimates.values()])
            low, high = half_steps([*drawn, trail])
        if self._ranges != (last_epoch, low, high, is_log, metric):
            self._ranges = last_epoch, low, high, is_log, metric
            self._show_axes(last_epoch, low, high, is_log, metric in SHARES)

        for curve, name in zip(self.curves, [*values, *[""] * _MOST_CURVES], strict=False):
            curve.setVisible(bool(name))
            epochs, points = thinned(history, name, last_epoch)
            points = points.clip(*chart.span) if chart.span else points
            curve.set_points(epochs, height(points))
        episodes = (
            Diary.of(run.state.experience).returns if metric == "return" else np.zeros((0, 2))
        )
        self.episodes.set_groups([(episodes, faded(theme().muted, 0.35))], 2.2)
        self._draw_trail(run, metric, values, is_log=is_log)
        self._marks.set_segments(
            np.c_[[mark.epoch for mark in run.state.marks[-100:]]], [low, high]
        )
        self._playhead.set_segments(
            np.c_[[self._shown_epoch] if self._shown_epoch < run.epochs_done else []], [low, high]
        )
        dots = []
        if (
            (best := run.state.best)
            and (judged := f"validation_{metric}") in heights
            and run.has_trained
        ):
            position = np.array(
                [[best.epoch, np.interp(best.epoch, history.epochs, heights[judged])]]
            )
            dots.append(
                DotGroup(
                    position,
                    4.5,
                    QPen(QColor(theme().card), 1.5),
                    QColor(self._colours[[*heights].index(judged)]),
                )
            )
        self.best.set_groups(dots)
        self._describe(run, chart, values, last_epoch, (low, high))

    def _comparable_pins(self, run: Run) -> dict[int, Run]:
        subject = run.experiment.data.subject
        pins = ((n, pin) for n, pin in enumerate(self._pins) if not pin.fit)  # A fit has no curve.
        alike = (
            (n, pin) for n, pin in pins if pin.dataset.task.predicts == run.dataset.task.predicts
        )
        steps = run.experiment.steps  # A lesson's chart has only the pins that were made in it.
        own = ((n, pin) for n, pin in alike if not steps or pin.experiment.steps == steps)
        return {n: pin for n, pin in own if pin.experiment.data.subject == subject}

    def _draw_trail(
        self, run: Run, metric: str, values: dict[str, Numbers], *, is_log: bool
    ) -> None:
        self.trail.setVisible(bool(self._estimates and values))
        if self.trail.isVisible():
            part = list(values)[-1]
            scores = np.array(
                [values[part][-1], *(s.get(metric) for s in self._estimates.values())], float
            )
            heights = np.log10(scores.clip(min=_SMALLEST_LOSS)) if is_log else scores
            self.trail.set_style(self._colours[len(values) - 1])
            self.trail.set_points([run.state.history.epochs[-1], *self._estimates], heights)

    def _show_axes(
        self, last_epoch: float, low: float, high: float, is_log: bool, is_share: bool
    ) -> None:
        step = round_up((high - low) / 4, (1, 2, 2.5, 5, 10))
        step = max(round(step), 1) if is_log else step
        ticks = step * np.arange(math.ceil(low / step - 1e-6), high / step + 1e-6)
        texts = [f"{y:.0%}" if is_share else number(10**y if is_log else y) for y in ticks]
        self.plot.axes["left"].setTicks([list(zip(ticks, texts, strict=True))])
        # pyqtgraph leaves out a label that is wider than the axis.
        self.plot.set_margin("left", max(_AXIS_WIDTH, 8 + 7 * max(map(len, texts), default=0)))
        self._grid.set_segments([0, last_epoch], ticks[:, None])
        margin = 0.04 * (high - low)
        self.plot.set_range((0, 1.03 * last_epoch), (low - margin, high + 2 * margin), padding=0)

    def _describe(
        self,
        run: Run,
        chart: Chart,
        values: dict[str, Numbers],
        width: float,
        span: tuple[float, float],
    ) -> None:
        """Fill the legend with the scores of the weights on screen, or those under the mouse."""
        epochs, hovered, index, entries = run.state.history.epochs, self._hovered_epoch, -1, []
        if hovered is None and self._shown_epoch < run.epochs_done:
            hovered = self._shown_epoch
        self._cursor.setVisible(hovered is not None and bool(values))
        self.note.setVisible(False)
        if hovered is not None and values:
            index = int(np.abs(epochs - hovered).argmin())
            entries.append((Swatch.NONE, "", f"epoch {epochs[index]:,}"))
            self._cursor.set_segments([[epochs[index]]], span)
            notes = [m.text for m in run.state.marks if abs(m.epoch - hovered) < width / 80][-3:]
            if run.state.best and abs(run.state.best.epoch - hovered) < width / 80:
                notes.append(f"Best epoch: {run.state.best.epoch:,}")
            if notes:
                self.note.setPlainText("\n".join(notes))
                self.note.setAnchor((hovered > width / 2, 0))
                self.note.setPos(hovered, span[1])
                self.note.setVisible(True)
        is_pointed_at = self._hovered_epoch is not None
        if hovered is None and self._best_epoch is not None and 0 < len(values) <= 2:
            entries.append((Swatch.NONE, "", f"epoch {self._best_epoch:,}"))
        for (name, curve), colour in zip(values.items(), self._colours, strict=False):
            part, _, metric = name.partition("_")
            scores = None if is_pointed_at else self._scores.get(part)
            score = (scores or {}).get(metric, None if np.isnan(curve[index]) else curve[index])
            is_brief = len(values) > 2 and metric in SHARES and score is not None
            value = f"{score:.0%}" if is_brief else score_text(metric, score)
            entries.append((Swatch.LINE, colour, f"{chart.curves[name]} {value}"))
        metric = chart.metric
        if (bigram := self._bigram_scores.get(metric)) is not None:
            entries.append((Swatch.LINE, theme().muted, f"bigram {score_text(metric, bigram)}"))
        if hovered is None and len(pins := self._comparable_pins(run)) < 4:
            entries += [(Swatch.LINE, theme().rival_colour(n), f"pin {n + 1}") for n in pins]
        self.legend.show_entries(entries)
        if self._hint.isVisible() and self.legend.is_cramped:
            self._hint.hide()  # until the next resize, or it would flicker with the digits


def _vertical_range(metric: str, curves: list[Numbers], is_log: bool) -> tuple[float, float]:
    if not curves:
        return 0.0, 1.0
    low, high = min(float(c.min()) for c in curves), max(float(c.max()) for c in curves)
    if is_log:
        return math.floor(low), max(math.ceil(2 * high) / 2, math.floor(low) + 1)
    if metric == "loss":
        return -round_up(-low) if low < 0 else 0.0, round_up(high) if high > 0 else 1.0 * (low >= 0)
    return min(max(math.floor(low * 5) / 5, 0.0), 0.8), 1.0
