"""A trial for each combination of some settings' values, with each of several seeds."""

import itertools
import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from engine.analysis.plane import Axes
from engine.common.errors import InputError
from engine.comparing.trials import Outcome, Trial
from engine.data.settings import MAX_SEED
from engine.experiments.keys import Changes
from engine.training.setup import Setup

MAX_TRIALS = 10_000

Outcomes = Mapping[int, Outcome]  # of the trials that have finished, by their places


@dataclass(frozen=True)
class Cell:
    """The finished trials of one combination."""

    outcomes: Outcomes

    @property
    def failure(self) -> str:
        failed = (each for each in self.outcomes.values() if each.judged is None)
        return next((each.refusal or "diverged" for each in failed), "")

    def scores(self, name: str, part: str = "judged") -> list[float]:
        found = (getattr(each, part) for each in self.outcomes.values())
        return [scores[name] for scores in found if scores and scores.get(name) is not None]

    def mean(self, name: str, part: str = "judged") -> float | None:
        scores = self.scores(name, part)
        return sum(scores) / len(scores) if scores else None

    def spread(self, name: str) -> float | None:
        """The standard deviation over the seeds."""
        return statistics.stdev(scores) if len(scores := self.scores(name)) > 1 else None

    @property
    def typical(self) -> int:
        """The index of the trial that stands for the cell: the first that came to an end."""
        return min(self.outcomes, key=lambda index: (self.outcomes[index].judged is None, index))


@dataclass(frozen=True, eq=False)
class Sweep:
    """A grid of trials, in which the last key changes fastest and the seed faster still."""

    setup: Setup
    values: Mapping[str, Sequence[Any]]
    seeds: int
    settings: Sequence[Changes]  # of each trial
    trials: Sequence[Trial]

    @classmethod
    def plan(
        cls,
        setup: Setup,
        values: Mapping[str, Sequence[Any]],
        seeds: int = 1,
        axes: Axes | None = None,
    ) -> Self:
        if empty := [key for key, each in values.items() if not each]:
            raise InputError(f"Give {empty[0]} some values, with commas between them.")
        if (count := seeds * math.prod(map(len, values.values()))) > MAX_TRIALS:
            raise InputError(f"That makes {count:,} trials, and the limit is {MAX_TRIALS:,}.")
        if seeds > 1 and "seed" in values:
            raise InputError("Either vary the seed or ask for several seeds, not both.")
        varied = dict(values)
        if seeds > 1:
            varied["seed"] = [(setup.experiment.seed + n) % (MAX_SEED + 1) for n in range(seeds)]
        settings = [
            dict(zip(varied, each, strict=True)) for each in itertools.product(*varied.values())
        ]
        trials = [Trial.of(setup, each, axes) for each in settings]
        return cls(setup, values, seeds, settings, trials)

    def cells(self, outcomes: Outcomes) -> list[Cell]:
        return [
            Cell({n: outcomes[n] for n in range(first, first + self.seeds) if n in outcomes})
            for first in range(0, len(self.trials), self.seeds)
        ]

    @property
    def metric(self) -> str:
        """The score that ranks the cells. It is never a loss if they differ in their losses."""
        return (self.setup.dataset if "training.loss" in self.values else self.setup).metric

    def merit(self, cell: Cell) -> float | None:
        """A cell's mean score, with the sign that makes higher better."""
        mean = None if cell.failure else cell.mean(self.metric)
        return -mean if mean is not None and self.metric == "loss" else mean

    def best(self, outcomes: Outcomes) -> int | None:
        """The index of the cell with the best mean score, and of those the lowest loss."""
        ranks = {
            index: (self.merit(cell) or 0.0, -(cell.mean("loss") or 0.0))
            for index, cell in enumerate(self.cells(outcomes))
            if not cell.failure and (cell.scores("loss") or cell.scores(self.metric))
        }
        return max(ranks, key=ranks.__getitem__, default=None)
