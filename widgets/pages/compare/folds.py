"""Cross-validation: each model's score on every fold, with their mean and spread."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen

from engine.classical.algorithm import Algorithm
from engine.common.jobs import Job, gather
from engine.common.words import counted
from engine.comparing.cross_validation import (
    CrossValidation,
    Standing,
    ranked,
)
from engine.comparing.folds import BASELINE, NETWORK, Attempts
from engine.comparing.trials import has_same_rows
from engine.data.split import TEST
from engine.experiments.experiment import Experiment
from engine.training.run import Run
from engine.views.snapshot import Snapshot
from widgets.charts.plots import round_up
from widgets.pages.compare.pins import pin_name
from widgets.pages.job_view import SelfStartingView
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.sliders import ValueSlider
from widgets.toolkit.text import ElidedLabel, tip
from widgets.toolkit.theme import enlarged, faded, theme
from widgets.toolkit.wording import METRIC_TITLES, score_text

_NAMES, _FIGURES = 128, 170
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


_REMARKS_HELP = (
    "Worse means behind the best by more than chance would explain. A small gap on every fold can "
    "count for more than a large gap on a few."
)


class StandingsChart(Pictured):
    """A dot for each fold, and a bar of one standard deviation on each side of their mean."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Cross-validation")
        self.standings: Sequence[Standing] = ()
        self._titles: Mapping[str, str] = {}
        self._metric = ""

    def show_standings(
        self, standings: Sequence[Standing], titles: Mapping[str, str], metric: str
    ) -> None:
        self.standings, self._titles, self._metric = standings, titles, metric
        failures = (f"{titles[each.name]}: {each.failure}" for each in standings if each.failure)
        caveats = (caveat for each in standings for caveat in each.caveats)
        help = self.__doc__ or "", _REMARKS_HELP
        self.setToolTip(tip("Cross-validation", *help, *failures, *caveats))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.standings:
            return
        scores = np.concatenate([[0.99], *(each.scores for each in self.standings)])
        span = max(math.floor(10 * scores.min()) / 10, -1.0), 1.0
        across = enlarged(_NAMES), self.width() - enlarged(_FIGURES)
        height = min((self.height() - 16) / len(self.standings), 34)
        bottom = height * len(self.standings)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for tick in np.arange(
                1, span[0] - 1e-9, -round_up((1 - span[0]) / 4, (1, 2, 2.5, 5, 10))
            ):
                x = float(np.interp(tick, span, across))
                painter.setPen(QColor(theme().line))
                painter.drawLine(QLineF(x, 0, x, bottom))
                painter.setPen(QColor(theme().muted))
                text = f"{tick:.0%}" if self._metric == "accuracy" else f"{tick:z.2f}"
                painter.drawText(QRectF(x - 30, bottom, 60, 16), Qt.AlignmentFlag.AlignCenter, text)
            for index, standing in enumerate(self.standings):
                line = QRectF(0, index * height, self.width(), height)
                self._draw_row(painter, line, standing, lambda v: float(np.interp(v, span, across)))

    def _draw_row(
        self, painter: QPainter, line: QRectF, standing: Standing, x: Callable[[float], float]
    ) -> None:
        style, y = theme(), line.center().y()
        colour = style.accent if standing.is_best or standing.is_close else style.muted
        painter.setPen(QColor(style.text))
        painter.drawText(
            line, _LEFT, self._titles[standing.name] + (" *" if standing.caveats else "")
        )
        room = line.adjusted(self.width() - enlarged(_FIGURES) + 12, 0, 0, 0)
        if standing.mean is None:
            painter.setPen(QColor(style.warning))
            painter.drawText(
                room, _LEFT, "diverged" if "diverged" in standing.failure else "cannot fit"
            )
            return
        mean, std = standing.mean, standing.std or 0.0
        painter.drawText(
            room, _LEFT, f"{score_text(self._metric, mean)} ± {score_text(self._metric, std)}"
        )
        painter.setPen(QColor(colour))
        remark = "best" if standing.is_best else "too close" if standing.is_close else "worse"
        painter.drawText(room.adjusted(enlarged(104), 0, 0, 0), _LEFT, remark)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(colour, 0.35))
        for score in np.unique(standing.scores):
            painter.drawEllipse(QPointF(x(score), y), 3, 3)
        painter.setPen(QPen(QColor(colour), 2))
        painter.drawLine(QLineF(x(mean - std), y, x(mean + std), y))
        painter.drawLine(QLineF(x(mean), y - 7, x(mean), y + 7))


class FoldsView(SelfStartingView):
    """Score the network and the other models on several splits, and see if the gaps are real."""

    def __init__(
        self, models: Callable[[], Mapping[str, Algorithm]], pins: Callable[[], Sequence[Run]]
    ) -> None:
        super().__init__(
            "One split can be lucky. Cross-validation cuts the rows into folds, and scores each "
            "model on every fold in turn after training it afresh on the others."
        )
        self._models, self._pins = models, pins
        self._plan: CrossValidation | None = None
        self._titles: dict[str, str] = {}
        help = tip("Folds", "With all, one row is left out at a time.")
        self.folds = ValueSlider(
            "Folds", help, (2, 3, 4, 5, 10, 13, 20, math.inf), {math.inf: "all"}, one_line=True
        )
        self.folds.setFixedWidth(200)
        self.folds.show_value(5)
        self.chart, self._caption = StandingsChart(), ElidedLabel("muted")
        heading = row(self.folds, grow(self._caption), self.start_button, spacing=14)
        self.setLayout(column(heading, self.progress, grow(self.chart), self.message, spacing=3))

    def plan(self, snapshot: Snapshot) -> Job:
        run = snapshot.run
        models = {name: m for name, m in self._models().items() if m.applies_to(run.dataset)}
        pins: dict[str, Experiment] = {
            pin_name(index): pin.experiment
            for index, pin in enumerate(self._pins())
            if has_same_rows(pin.experiment.data, run.experiment.data)
        }
        count = None if self.folds.value == math.inf else max(round(self.folds.value), 1)
        self._plan = CrossValidation.plan(run.setup, {**pins, **models}, count)
        self._titles = {NETWORK: "Your network", BASELINE: "Baseline"} | {
            name: name for name in pins
        }
        self._titles |= {name: model.title for name, model in models.items()}
        self._titles[run.experiment.method.kind] = run.experiment.method.title
        self.clear()
        self.message.setText("Training…")
        return gather(self._plan.tasks)

    def clear(self) -> None:
        self.chart.show_standings((), {}, "")
        self._caption.clear()

    def show_result(self, result: Mapping[int, Attempts]) -> None:
        assert self._plan is not None
        standings, dataset = self._plan.standings(result), self._plan.setup.dataset
        if not len(standings[-1].scores):
            return
        self.chart.show_standings(ranked(standings), self._titles, dataset.metric)
        done, count = len(standings[-1].scores), len(self._plan.folding.sizes)
        folds = (f"{done:,} of " if done < count else "") + counted(count, "fold")
        without = ", without the test rows" if len(dataset.rows(TEST)) else ""
        held_out = dataset.split.rule.held_out(dataset.split.rule.by)
        self._caption.setText(f"{METRIC_TITLES[dataset.metric]} on {folds} of {held_out}{without}")
        self.message.setText(self._plan.verdict(standings, self._titles))
