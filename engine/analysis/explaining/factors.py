"""The values that each input column may be set to, which stay within the training rows' range."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.data.inputs.base import Input
from engine.data.labels import EMPTY
from engine.data.split import TRAIN
from engine.data.table import Column
from engine.data.wild import tamed

_MOST_POINTS, _MOST_BARS, _SAMPLE_CELLS = 61, 30, 500_000


@dataclass(frozen=True, eq=False)
class Factor:
    """An input column, with the cells at which its curve is worked out."""

    input: Input
    levels: Numbers  # rising
    usual: float  # the median, or the commonest label

    @classmethod
    def of(cls, input: Input, train: Column) -> Self:
        cells = tamed(settings_of(input, train), input.limits.numbers)
        cells = cells[~np.isnan(cells)]
        cells = cells if cells.size else np.array([input.typical])
        distinct, counts = np.unique(cells, return_counts=True)
        if input.port == "categories":
            commonest = distinct[np.argsort(-counts, kind="stable")[:_MOST_BARS]]
            return cls(input, np.sort(commonest), float(commonest[0]))
        usual = float(np.quantile(cells, 0.5, method="nearest"))
        if len(distinct) <= _MOST_POINTS:
            return cls(input, distinct, usual)
        even = np.linspace(distinct[0], distinct[-1], _MOST_POINTS)
        if input.port == "times" or np.all(distinct == distinct.round()):
            # Between two dates or two codes may lie an hour or a code that the model never saw.
            return cls(input, np.unique(distinct[np.searchsorted(distinct, even)]), usual)
        even[1:-1] = even[1:-1].round(1 - int(np.floor(np.log10(even[1] - even[0]))))
        return cls(input, np.unique(even), usual)

    @property
    def name(self) -> str:
        return self.input.name

    @property
    def has_labels(self) -> bool:
        """Whether its levels are categories or lists, which have no order."""
        return self.input.port == "categories"

    def spell(self, cell: float) -> str:
        if np.isnan(cell):
            return EMPTY
        if self.has_labels:
            return "(new)" if cell < 0 else self.input.spell(cell) or EMPTY
        return self.input.spell(cell) if self.input.port == "times" else f"{cell:.7g}"

    def parse(self, text: str) -> float:
        """The cell for a typed value. A number or a date is brought within the range."""
        text = text.strip()
        if self.input.port == "numbers":
            try:
                cell = float(text.replace("−", "-"))
            except ValueError:
                cell = np.nan
        else:
            cell = float(self.input.cells(Column.of_labels(self.name, [text]))[0])
        if not np.isfinite(cell) or (self.has_labels and cell < 0):
            raise InputError(f"“{self.name}” takes values such as {self.spell(self.usual)}.")
        return cell if self.has_labels else float(np.clip(cell, self.levels[0], self.levels[-1]))


def factors_of(dataset: Dataset) -> list[Factor]:
    """From a sample of a large table's training rows, and each column's two extremes."""
    inputs, train, factors = dataset.inputs.inputs, dataset.rows(TRAIN), []
    sample = dataset.sample(TRAIN, max(_SAMPLE_CELLS // len(inputs), 1000))
    for each in inputs:
        column, rows = dataset.table[each.name], sample
        if len(sample) < len(train) and not np.isnan(values := column.values[train]).all():
            rows = np.append(sample, train[[np.nanargmin(values), np.nanargmax(values)]])
        factors.append(Factor.of(each, column.take(rows)))
    return factors


def settings_of(input: Input, column: Column) -> Numbers:
    """The column's cells, with a gap among categories as the category that it counts as."""
    return np.asarray(input.values(column) if input.choices else input.cells(column), float)


def row_settings(dataset: Dataset, row: int) -> Numbers:
    one = dataset.table.keep(np.array([row]))
    return np.array([settings_of(each, one[each.name])[0] for each in dataset.inputs.inputs])
