"""Loss, accuracy and R². The curves, the window and the command line all score with these steps."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.common.numerics import Numbers
from engine.heads.head import Chunk
from engine.heads.objective import Objective
from engine.kernels.compiler import Step
from engine.kernels.memory import Array, allocate
from engine.kernels.program import Program
from engine.kernels.rows import Rows
from engine.networks.network import Network
from engine.networks.probe import Runner

# A tally holds sums over rows: of the loss, of hits or of unexplained variance, of squared errors.
LOSS, METRIC, SQUARED_ERROR = range(3)

Scores = dict[str, float | None]

_FROM_MEAN: dict[str, Callable[[Numbers], Numbers]] = {"r2": lambda mean: 1 - mean, "rmse": np.sqrt}


@dataclass(frozen=True)
class Scoring:
    """A step that adds some rows to a tally of sums, and where each score's sum is."""

    step: Step
    indices: dict[str, int]

    def scores(self, means: Numbers) -> dict[str, Numbers]:
        """The scores, from the tally's sums divided by the number of rows."""
        return {
            name: _FROM_MEAN.get(name, np.asarray)(means[index])
            for name, index in self.indices.items()
        }


class Scorer:
    """Scores a network's present weights, with dropout off and without penalties."""

    def __init__(self, network: Network, objective: Objective) -> None:
        self._objective, self._feed = objective, network.architecture.feed()
        self._network = network
        passes = network.fused().plan(objective.dataset.x, self._feed)
        self._y = passes.tensors[-1].values
        fetch, self._t, weights = objective.plan_targets(self._feed)
        scratch = allocate(*self._y.shape)
        self._loss_arguments = self._y, self._t, weights, scratch, *scratch.shape
        self._forward = [*passes.forward, *fetch]

    def plan(self, rows: Rows, tally: Numbers) -> Scoring:
        """The tally takes the loss, and as many of the head's scores as it has room for."""
        head, cursor = self._objective.head.over(self._objective.targets, rows), self._feed.cursor
        loss = head.form.total(tally, *self._loss_arguments, head.constants, cursor)
        chunk = Chunk(self._y, self._t, cursor)
        steps, indices = head.plan_scores(chunk, tally[METRIC:], self._objective.targets, rows)
        indices = {"loss": LOSS} | {name: METRIC + index for name, index in indices.items()}
        return Scoring(self._feed.over(rows, [*self._forward, loss, *steps]), indices)

    def prepare_row_losses(self, rows: Rows) -> Callable[[], Array]:
        head, feed, scratch = self._objective.head, self._feed, self._loss_arguments[3]
        losses = allocate(1, -(-len(rows) // feed.lanes) * feed.lanes)
        total = head.form.total(np.zeros(1), *self._loss_arguments, head.constants, feed.cursor)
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
        tally = np.zeros(SQUARED_ERROR + 1)
        scoring = self.plan(rows, tally)
        program, ahead = Program([scoring.step]), self._prepare_ahead(rows)

        def score() -> Scores | None:
            if not len(rows):
                return None
            tally[:] = 0
            program.run()
            found = scoring.scores(tally / len(rows)) | ahead()
            scores: Scores = dict.fromkeys(["loss", self._objective.dataset.metric])
            return scores | {
                name: float(v) if np.isfinite(v) else None for name, v in found.items()
            }

        return score

    def _prepare_ahead(self, rows: Rows) -> Callable[[], dict[str, float]]:
        """With a horizon, R² and the RMSE are of forecasts that far ahead, in the data's units."""
        dataset, head = self._objective.dataset, self._objective.head
        if not dataset.problem.horizon:
            return dict
        backtest, runner = dataset.backtest, Runner(self._network)
        rows = backtest.scored(rows)
        return lambda: backtest.scores(
            backtest.answers(lambda x: head.answers(runner.outputs(x)), rows), rows
        )
