"""Loss, accuracy and R². The curves, the window and the command line all score with these steps."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.common.numerics import Numbers
from engine.common.shapes import Shape
from engine.heads.head import Chunk, Head
from engine.heads.objective import Objective
from engine.kernels.compiler import Step
from engine.kernels.memory import Array, allocate
from engine.kernels.program import Program
from engine.kernels.rows import Feed, Rows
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


class _Forward:
    """The steps that work out a chunk's outputs and fetch its targets, and their buffers."""

    def __init__(self, network: Network, objective: Objective, feed: Feed) -> None:
        passes = network.plan(objective.dataset.x, feed)
        fetch, t, self._weights = objective.plan_targets(feed)
        self.steps = [*passes.forward, *fetch]
        self.chunk = Chunk(passes.tensors[-1].values, t, feed.cursor)
        self.scratch = allocate(*self.chunk.y.shape)  # Its first row gets each row's loss.

    def add_loss(self, head: Head, tally: Numbers) -> Step:
        y, t, cursor = self.chunk
        buffers = y, t, self._weights, self.scratch
        return head.form.total(tally, *buffers, *y.shape, head.constants, cursor)


class Scorer:
    """Scores a network's present weights, with dropout off and without penalties."""

    def __init__(self, network: Network, objective: Objective) -> None:
        self._objective, self._feed = objective, network.architecture.feed()
        self._network, self._fused = network, network.fused()
        self._planned: dict[Shape, _Forward] = {}

    def _forward(self, network: Network) -> _Forward:
        if (shape := network.architecture.input_shape) not in self._planned:
            self._planned[shape] = _Forward(network, self._objective, self._feed)
        return self._planned[shape]

    def plan(self, rows: Rows, tally: Numbers) -> Scoring:
        """The tally takes the loss, and as many of the head's scores as it has room for."""
        targets, lengths = self._objective.targets, self._objective.lengths
        head, indices = self._objective.head.over(targets, rows), {"loss": LOSS}

        def steps_for(network: Network) -> list[Step]:
            forward = self._forward(network)
            steps, own = head.plan_scores(forward.chunk, tally[METRIC:], targets, rows)
            indices.update({name: METRIC + index for name, index in own.items()})
            return [*forward.steps, forward.add_loss(head, tally), *steps]

        steps = lengths.plan(self._fused, self._feed, steps_for)
        return Scoring(self._feed.over(lengths.in_order(rows), steps), indices)

    def prepare_row_losses(self, rows: Rows) -> Callable[[], Array]:
        feed, forward = self._feed, self._forward(self._fused)
        losses = allocate(1, -(-len(rows) // feed.lanes) * feed.lanes)
        total = forward.add_loss(self._objective.head, np.zeros(1))
        collect = feed.collect(losses, forward.scratch[:1])
        program = Program([feed.over(rows, [*forward.steps, total, collect])])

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
