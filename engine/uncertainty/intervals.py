"""Intervals round a model's own predictions, calibrated on held-out rows (split conformal).

Each held-out row gets a score: how wide an interval must be to hold it. An interval that is to hold
a share p of new rows takes the p-th quantile of those scores. Errors grow with the time since
training, so under a split by time, rows after the validation rows are calibrated on the latest.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.words import counted
from engine.data.dataset import Dataset
from engine.data.split import TEST, TRAIN, VALIDATION
from engine.data.table import Column, Table
from engine.data.times import times_of
from engine.kernels.memory import Array
from engine.models.network import NetworkModel
from engine.models.predictor import Predictor
from engine.networks.probe import outputs
from engine.training.run import Run
from engine.uncertainty.error_sizes import ErrorSizes

_MOST_ROWS, _FEWEST_ROWS, _MULTIPLICATIONS = 3000, 300, 5e8
_NORMAL = NormalDist()
_NORMAL_QUANTILE = np.vectorize(_NORMAL.inv_cdf, otypes=[float])


class _Shape(Protocol):
    def bounds(self, x: Array, answers: Numbers, scores: Numbers) -> tuple[Numbers, Numbers]:
        """The lower and upper ends, each [row, target], for one score a target."""


@dataclass(frozen=True, eq=False)
class _Mixture:
    """A mixture's central intervals. A score counts standard deviations of a normal curve."""

    model: NetworkModel

    def scores(self, x: Array, actual: Numbers) -> Numbers:
        below = self.model.head.distribution(outputs(self.model.network, x)).share_below(actual)
        return np.asarray(np.abs(_NORMAL_QUANTILE(below.clip(1e-9, 1 - 1e-9))))

    def bounds(self, x: Array, answers: Numbers, scores: Numbers) -> tuple[Numbers, Numbers]:
        gaussians = self.model.head.distribution(outputs(self.model.network, x))
        ends = [gaussians.interval(2 * _NORMAL.cdf(min(score, 6)) - 1) for score in scores]
        lower, upper = np.diagonal(np.array(ends), axis1=0, axis2=3)
        return np.minimum(lower, answers), np.maximum(upper, answers)


def _mixture_of(model: Predictor) -> _Mixture | None:
    return _Mixture(model) if isinstance(model, NetworkModel) and model.gives_distribution else None


@dataclass(frozen=True, eq=False)
class Uncertainty:
    model: Predictor
    shape: _Shape
    scores: Numbers  # [row, target], sorted. None at all means that a mixture is taken on trust.
    is_held_out: bool = True
    future: "_Future | None" = None

    @classmethod
    def of_run(cls, run: Run) -> Self:
        dataset, model = run.dataset, run.model()
        _check_numbers(model)
        part = next(part for part in (VALIDATION, TEST, TRAIN) if len(dataset.rows(part)))
        usual, rule = cls._on_part(model, dataset, part), dataset.split.rule
        if rule.by != "time" or part != VALIDATION or rule.given or len(dataset.rows(TEST)) == 0:
            return usual
        column = dataset.table[rule.time[0]].take(dataset.rows(TEST)) if rule.time else None
        return replace(usual, future=_Future(cls._on_part(model, dataset, TEST), column))

    @classmethod
    def _on_part(cls, model: Predictor, dataset: Dataset, part: int) -> Self:
        affordable = int(_MULTIPLICATIONS / model.work)
        rows = dataset.sample(part, most := min(max(affordable, _FEWEST_ROWS), _MOST_ROWS))
        if mixture := _mixture_of(model):
            scores = mixture.scores(dataset.x[rows], dataset.raw_targets(rows))
            return cls(model, mixture, np.sort(scores, axis=0), part != TRAIN)
        known = rows if part == TRAIN else np.concatenate([rows, dataset.sample(TRAIN, most)])
        sizes, scores = ErrorSizes.fit(
            model, dataset.x[known], dataset.raw_targets(known), len(rows)
        )
        return cls(model, sizes, np.sort(scores, axis=0), part != TRAIN)

    @classmethod
    def of_model(cls, model: Predictor) -> Self:
        _check_numbers(model)
        if not (mixture := _mixture_of(model)):
            raise InputError(
                "An interval is worked out from the held-out rows, and this model was exported "
                "without them. Use the saved run."
            )
        return cls(model, mixture, np.zeros((0, len(model.signature.targets.names))))


@dataclass(frozen=True, eq=False)
class _Future:
    uncertainty: Uncertainty
    times: Column | None  # of the latest held-out rows

    def holds(self, table: Table) -> NDArray[np.bool_]:
        """Which rows are that late. A row that does not say when it is is taken to be new."""
        if (known := self.times) is None or known.name not in table:
            return np.ones(len(table), bool)
        start, times = known.values, table[known.name].values
        if known.kind == "date":
            read = times_of(known)
            start, times = read.days, times_of(table[known.name], read.order).days
        return np.asarray(~(times < np.nanmin(start)))


def _check_numbers(model: Predictor) -> None:
    if model.signature.targets.class_lists:
        raise InputError("An interval is for numbers, and this run predicts classes.")


@dataclass(frozen=True)
class Interval:
    uncertainty: Uncertainty
    share: float

    def bounds(self, x: Array, answers: Numbers, table: Table) -> Numbers:
        """[row, lower or upper, target] for the table's rows, which x is the encoding of."""
        bounds = self._bounds(x, answers)
        if (future := self.uncertainty.future) and (is_late := future.holds(table)).any():
            late = Interval(future.uncertainty, self.share)
            bounds[is_late] = late._bounds(x[is_late], answers[is_late])
        return bounds

    def _bounds(self, x: Array, answers: Numbers) -> Numbers:
        ends = self.uncertainty.shape.bounds(x, answers, self._scores())
        return np.maximum(np.stack(ends, axis=1), self.uncertainty.model.signature.targets.lowest)

    def notices(self) -> Iterator[str]:
        if not self.uncertainty.is_held_out:
            yield "No rows were held out, so the intervals are from training's errors: too narrow."
        elif 0 < (rows := len(self.uncertainty.scores)) < self._rank:
            yield f"The intervals are rough: {counted(rows, 'held-out row')} cannot vouch for them."

    @property
    def _rank(self) -> int:
        return math.ceil((len(self.uncertainty.scores) + 1) * self.share)

    def _scores(self) -> Numbers:
        """For each target, the score that holds the share. Past the largest, tails are normal."""
        scores, wanted = self.uncertainty.scores, _NORMAL.inv_cdf((1 + self.share) / 2)
        if not (rows := len(scores)):
            return np.full(scores.shape[1], wanted)
        if self._rank <= rows:
            return np.asarray(scores[self._rank - 1])
        return np.asarray(scores[-1] * wanted / _NORMAL.inv_cdf((1 + rows / (rows + 1)) / 2))
