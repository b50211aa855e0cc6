"""Each column's Shapley contribution to a prediction, for any model.

A *coalition* is some of the columns. Its value is the mean prediction when those columns are the
explained row's, and the others are a background row's.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.analysis.explaining.background import background_rows
from engine.analysis.explaining.outcome import Outcome
from engine.common.jobs import end_if_cancelled
from engine.common.numerics import Numbers
from engine.common.shapes import Indices
from engine.data.dataset import Dataset
from engine.data.encoding import InputEncoding
from engine.data.target_encoding import TargetEncoding
from engine.kernels.memory import Array
from engine.models.model import Model

MOST_EXACT = 8  # columns

_STEPS = 4096  # Orders are added until a row takes about so many predictions.
_PIECE_ROWS, _PIECE_VALUES = 256, 2_000_000

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Contributions:
    """Of one row. The baseline and the effects add up to the prediction."""

    outcome: Outcome  # with its class settled
    baseline: float  # the mean prediction for the background
    effects: Numbers  # one for each input column
    prediction: float


@dataclass(frozen=True, eq=False)
class Shapley:
    model: Model
    inputs: InputEncoding
    targets: TargetEncoding
    background: Numbers  # cells, as [row, column]

    @classmethod
    def of(cls, model: Model, dataset: Dataset) -> Self:
        background = dataset.inputs.cells(dataset.table.keep(background_rows(dataset)))
        return cls(model, dataset.inputs, dataset.targets, background)

    @property
    def is_exact(self) -> bool:
        return len(self.inputs.names) <= MOST_EXACT

    def explain(self, cells: Numbers, outcome: Outcome) -> Contributions:
        """For one row's cells. The result does not depend on which other rows are explained."""
        return next(self.explain_rows(cells[None], [outcome]))

    def explain_rows(self, cells: Numbers, outcomes: Sequence[Outcome]) -> Iterator[Contributions]:
        """The same for [row, column], with an outcome for each row."""
        for first in range(0, len(cells), _PIECE_ROWS):
            piece = slice(first, first + _PIECE_ROWS)
            x = self.inputs.encode(cells[piece])
            yield from map(self._explain, cells[piece], x, self.model.answers(x), outcomes[piece])

    def _explain(
        self, cells: Numbers, x: Array, answer: Numbers, outcome: Outcome
    ) -> Contributions:
        outcome = outcome.settled(self.targets, answer)
        prediction = float(outcome.of(self.targets, answer))
        starts = outcome.of(self.targets, self._background_answers)
        own = cells if self._is_entangled else x

        def predict(others: Indices, is_own: Callable[[slice], Mask]) -> Numbers:
            """For mixtures of this row and background rows, some at a time."""
            found, step = np.empty(len(others)), _PIECE_VALUES // x.size + 1
            for piece in (slice(first, first + step) for first in range(0, len(others), step)):
                end_if_cancelled()
                mixed = np.where(is_own(piece), own, self._others[others[piece]])
                mixed = self.inputs.encode(mixed) if self._is_entangled else mixed
                found[piece] = outcome.of(self.targets, self.model.answers(mixed))
            return found

        # Swapping a cell for its equal changes nothing, which spares about half of the work.
        differs = (self.background != cells) & ~(np.isnan(self.background) & np.isnan(cells))
        share_out = self._over_coalitions if self.is_exact else self._over_orders
        effects = share_out(predict, differs, starts, prediction)
        return Contributions(outcome, float(starts.mean()), effects, prediction)

    def _over_coalitions(
        self, predict: Callable[..., Numbers], differs: Mask, starts: Numbers, prediction: float
    ) -> Numbers:
        """The definition, with a bit for each column."""
        count = differs.shape[1]
        coalitions, bits = np.arange(2**count), 1 << np.arange(count)
        members = coalitions[:, None] & bits > 0
        whole: Indices = (differs * bits).sum(axis=1)
        alike = coalitions & whole[:, None]  # each coalition less the columns that are equal
        others, needed = np.nonzero((alike == coalitions) & (alike > 0) & (alike < whole[:, None]))
        values, is_own = np.empty(alike.shape), members[:, self._owners]
        values[others, needed] = predict(others, lambda piece: is_own[needed[piece]])
        values[np.arange(len(whole)), whole], values[:, 0] = prediction, starts
        worth = np.take_along_axis(values, alike, axis=1).mean(axis=0)
        weights = np.array([1 / (count * math.comb(count - 1, n)) for n in range(count)] + [0])
        gains = worth[coalitions[:, None] | bits] - worth[:, None]
        return np.asarray(weights[members.sum(axis=1)] @ gains)

    def _over_orders(
        self, predict: Callable[..., Numbers], differs: Mask, starts: Numbers, prediction: float
    ) -> Numbers:
        """Walk from each background row to this one, a column at a time, and credit each step."""
        orders, ranks = self._orders, self._ranks
        others = np.arange(len(orders)) % len(differs)
        moves = differs[others[:, None], orders]
        is_last = moves & (moves.cumsum(axis=1) == moves.sum(axis=1, keepdims=True))
        walks, steps = np.nonzero(moves & ~is_last)
        values, reached = np.empty(orders.shape), steps.astype(ranks.dtype)[:, None]
        values[walks, steps] = predict(
            others[walks], lambda piece: ranks[walks[piece]] <= reached[piece]
        )
        values[is_last] = prediction
        values = np.column_stack([starts[others], values])
        latest = np.maximum.accumulate(moves * np.arange(1, moves.shape[1] + 1), axis=1)
        gains = np.diff(np.take_along_axis(values, latest, axis=1), prepend=values[:, :1])
        return np.bincount(orders.ravel(), gains.ravel()) / len(orders)

    @cached_property
    def _orders(self) -> Indices:
        """[walk, step]. Each is also walked backwards, which is exact if columns act in pairs."""
        rows, count = self.background.shape
        walks = rows * max(_STEPS // (2 * rows * count), 1)
        orders = np.random.default_rng(0).permuted(np.tile(np.arange(count), (walks, 1)), axis=1)
        return np.concatenate([orders, orders[:, ::-1]])

    @cached_property
    def _ranks(self) -> NDArray[np.unsignedinteger]:
        """For each walk, the step at which each mixed value becomes the explained row's."""
        ranks = self._orders.argsort(axis=1)
        return np.ascontiguousarray(ranks[:, self._owners], np.min_scalar_type(ranks.max()))

    @property
    def _is_entangled(self) -> bool:
        """Whether an encoded value may draw on several columns. If not, rows are mixed encoded."""
        return bool(self.inputs.features or self.inputs.scaler.rotation)

    @cached_property
    def _owners(self) -> Indices:
        """The column that each of a mixed row's values comes from."""
        columns = np.arange(len(self.inputs.names))
        if self._is_entangled:
            return columns
        extras = np.repeat(columns, [len(each.extra_labels) for each in self.inputs.inputs])
        return np.concatenate([columns[self.inputs.numeric], extras])

    @cached_property
    def _others(self) -> NDArray[np.floating]:
        return self.background if self._is_entangled else self.inputs.encode(self.background)

    @cached_property
    def _background_answers(self) -> Numbers:
        return self.model.answers(self.inputs.encode(self.background))
