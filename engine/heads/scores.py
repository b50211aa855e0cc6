"""Loss, accuracy and R². The curves, the window and the command line all score with these steps."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.common.numerics import Numbers
from engine.heads.objective import Objective
from engine.kernels.compiler import Kernel, Step
from engine.kernels.memory import Array, allocate, scalars
from engine.kernels.program import Program
from engine.kernels.rows import Rows, real_lanes
from engine.kernels.vector import LANES, Doubles, Floats, Ints, lane_sum, load, splat, where
from engine.networks.mixture import plan_modes
from engine.networks.network import Network

# A tally holds sums over rows: of the loss, of hits or of unexplained variance, of squared errors.
LOSS, METRIC, SQUARED_ERROR = range(3)
TALLY_SIZE = 3

Scores = dict[str, float | None]


@Kernel
def _count_hits(
    tally: Doubles, y: Floats, t: Floats, outputs: int, lanes: int, threshold: Floats, cursor: Ints
) -> None:
    hits = splat(0.0)
    for lane in range(0, lanes, LANES):
        largest = load(y, lane)
        hit = where(load(t, lane) > 0.5, 1.0, 0.0)
        if outputs == 1:
            hit = where(largest > threshold[0], hit, 1.0 - hit)
        for k in range(1, outputs):
            wins = load(y, k * lanes + lane) > largest
            largest = where(wins, load(y, k * lanes + lane), largest)
            hit = where(wins, where(load(t, k * lanes + lane) > 0.5, 1.0, 0.0), hit)
        hits += real_lanes(hit, lane, cursor)
    tally[0] += lane_sum(hits)


@Kernel
def _sum_squared_errors(
    tally: Doubles, y: Floats, t: Floats, outputs: int, lanes: int, weights: Doubles, cursor: Ints
) -> None:
    for k in range(outputs):
        squares = splat(0.0)
        for lane in range(0, lanes, LANES):
            error = load(y, k * lanes + lane) - load(t, k * lanes + lane)
            squares += real_lanes(error * error, lane, cursor)
        tally[0] += weights[k] * lane_sum(squares)


@dataclass(frozen=True)
class Scoring:
    """A step that adds some rows' scores to a tally, and the way to read the tally's means."""

    step: Step
    metric: str | None  # "accuracy" or "r2"; None where it is undefined

    def metric_value(self, mean: Numbers) -> Numbers:
        return 1 - mean if self.metric == "r2" else mean


class Scorer:
    """Scores a network's present weights, with dropout off and without penalties."""

    def __init__(self, network: Network, objective: Objective) -> None:
        self._objective, self._feed = objective, network.architecture.feed()
        passes = network.fused().plan(objective.dataset.x, self._feed)
        self._y = passes.tensors[-1].values
        fetch, self._t, weights = objective.plan_targets(self._feed)
        scratch = allocate(*self._y.shape)
        self._loss_arguments = (
            self._y,
            self._t,
            weights,
            scratch,
            *scratch.shape,
            objective.constants,
        )
        self._forward = [*passes.forward, *fetch]

    def plan(self, rows: Rows, tally: Numbers, *, with_rmse: bool = False) -> Scoring:
        objective, y, t, cursor = self._objective, self._y, self._t, self._feed.cursor
        steps = [
            *self._forward,
            objective.form.total(tally, *self._loss_arguments, cursor),
        ]
        metric: str | None = "accuracy"
        if objective.components:
            find_modes, y = plan_modes(y, objective.components)
            steps.append(find_modes)
        if scaler := objective.dataset.targets.scaler:
            variances = _variances(objective.targets, rows)
            if objective.dataset.targets.are_alike:
                variances[:] = variances.mean()
            metric = "r2" if variances.all() else None
            weights = {METRIC: 1 / variances} if metric else {}
            if with_rmse:
                weights[SQUARED_ERROR] = np.square(scaler.spread)
            for index, weight in weights.items():
                steps.append(
                    _sum_squared_errors(tally[index:], y, t, *y.shape, weight / len(y), cursor)
                )
        else:
            threshold = scalars(objective.threshold)
            steps.append(_count_hits(tally[METRIC:], y, t, *y.shape, threshold, cursor))
        return Scoring(self._feed.over(rows, steps), metric)

    def prepare_row_losses(self, rows: Rows) -> Callable[[], Array]:
        feed, scratch = self._feed, self._loss_arguments[3]
        losses = allocate(1, -(-len(rows) // feed.lanes) * feed.lanes)
        total = self._objective.form.total(np.zeros(1), *self._loss_arguments, feed.cursor)
        program = Program(
            [feed.over(rows, [*self._forward, total, feed.collect(losses, scratch[:1])])]
        )

        def measure() -> Array:
            program.run()
            return losses[0, : len(rows)]

        return measure

    def prepare(self, rows: Rows) -> Callable[[], Scores | None]:
        """A function that gives `loss` and `accuracy`, or `loss`, `r2` and `rmse`, for these rows.

        None stands for a score that is undefined, and for all the scores of no rows.
        """
        tally = np.zeros(TALLY_SIZE)
        scoring = self.plan(rows, tally, with_rmse=True)
        program = Program([scoring.step])

        def score() -> Scores | None:
            if not len(rows):
                return None
            tally[:] = 0
            program.run()
            mean = tally / len(rows)
            scores = {"loss": mean[LOSS], "accuracy": mean[METRIC]}
            if not self._objective.dataset.has_classes:
                r2 = scoring.metric_value(mean[METRIC]) if scoring.metric else np.nan
                scores = {"loss": mean[LOSS], "r2": r2, "rmse": np.sqrt(mean[SQUARED_ERROR])}
            return {name: float(v) if np.isfinite(v) else None for name, v in scores.items()}

        return score


def _variances(targets: Array, rows: Rows) -> Numbers:
    """A few columns at a time, as a reconstruction's targets are as large as the data."""
    if not len(rows):
        return np.zeros(targets.shape[1])
    pieces = (targets[rows, first : first + 64] for first in range(0, targets.shape[1], 64))
    return np.concatenate(
        [np.where(np.ptp(each, axis=0) > 0, each.var(axis=0, dtype=float), 0.0) for each in pieces]
    )
