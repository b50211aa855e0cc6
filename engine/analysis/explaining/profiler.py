"""How a prediction changes with each column by itself, and where it is highest or lowest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.analysis.explaining.factors import Factor
from engine.analysis.explaining.outcome import Outcome
from engine.common.jobs import end_if_cancelled
from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.data.split import TRAIN
from engine.models.model import Model

_SAMPLE, _SAMPLE_CELLS, _FEWEST = 256, 4_000_000, 8
_STARTS, _MOST_PASSES = 8, 8
_PIECE_VALUES = 2_000_000


@dataclass(frozen=True, eq=False)
class Profiler:
    model: Model
    dataset: Dataset
    factors: Sequence[Factor]
    outcome: Outcome  # with its class settled

    def predict(self, cells: Numbers) -> Numbers:
        end_if_cancelled()
        inputs = self.dataset.inputs
        pieces = np.array_split(cells, len(cells) * len(inputs.labels) // _PIECE_VALUES + 1)
        answers = [self.model.answers(inputs.encode(each)) for each in pieces if len(each)]
        return self.outcome.of(self.dataset.targets, np.concatenate(answers))

    def curves(self, cells: Numbers, columns: Sequence[int]) -> list[Numbers]:
        """For each of these columns, the prediction at its levels, with the rest as in `cells`."""
        varied = [self._varied(cells[None], column) for column in columns]
        ends = np.cumsum([len(each) for each in varied])
        return np.split(self.predict(np.concatenate(varied)), ends[:-1])

    @cached_property
    def importance(self) -> Numbers:
        """For each column, how far the prediction moves on average if it is another row's."""
        sample, count = self._sample, len(self.factors)
        sample = sample[: max(_SAMPLE_CELLS // count**2, _FEWEST)]
        intact, moves = self.predict(sample), []
        for columns in np.array_split(np.arange(count), sample.size * count // _PIECE_VALUES + 1):
            swapped = np.tile(sample, (len(columns), 1, 1))
            swapped[np.arange(len(columns)), :, columns] = np.roll(sample, 1, axis=0).T[columns]
            if len(columns):
                found = self.predict(swapped.reshape(-1, count)).reshape(len(columns), -1)
                moves.append(np.abs(found - intact).mean(axis=1))
        return np.concatenate(moves)

    def search(self, cells: Numbers, sign: int) -> Iterator[tuple[float, Numbers]]:
        """The share that is done and the best cells so far: the highest for 1, the lowest for -1.

        It is coordinate ascent over the levels, from `cells` and from the best training rows.
        """
        best_first = np.argsort(-sign * self.predict(self._sample), kind="stable")
        rows = np.vstack([cells, self._sample[best_first[: _STARTS - 1]]])
        for column, factor in enumerate(self.factors):  # Gaps and strays come within the range.
            given = rows[:, column]
            is_allowed = (
                np.isin(given, factor.levels)
                if factor.has_labels
                else (given >= factor.levels[0]) & (given <= factor.levels[-1])
            )
            rows[~is_allowed, column] = factor.usual
        heights, count = sign * self.predict(rows), len(self.factors)
        for done in range(_MOST_PASSES):
            before = heights.copy()
            for place, column in enumerate(np.argsort(-self.importance).tolist()):
                found = sign * self.predict(self._varied(rows, column)).reshape(len(rows), -1)
                rises = found.max(axis=1) > heights
                rows[rises, column] = self.factors[column].levels[found.argmax(axis=1)[rises]]
                heights = np.maximum(heights, found.max(axis=1))
                yield (done + place / count) / _MOST_PASSES, rows[heights.argmax()].copy()
            if np.array_equal(heights, before):
                break

    def _varied(self, rows: Numbers, column: int) -> Numbers:
        """Each row once for each of the column's levels."""
        levels = self.factors[column].levels
        varied = np.repeat(rows, len(levels), axis=0)
        varied[:, column] = np.tile(levels, len(rows))
        return varied

    @cached_property
    def _sample(self) -> Numbers:
        rows = np.random.default_rng(0).permutation(self.dataset.sample(TRAIN, _SAMPLE))
        return self.dataset.inputs.cells(self.dataset.table.keep(rows))
