"""The row that the profiler and the waterfall both show."""

import numpy as np

from engine.analysis.explaining.factors import Factor, row_settings
from engine.common.numerics import Numbers
from engine.data.dataset import Dataset


class Scenario:
    """A value for each input: typical ones, those of one of the data's rows, or the user's own."""

    def __init__(self) -> None:
        self.dataset: Dataset | None = None
        self.factors: list[Factor] = []
        self.cells: Numbers = np.zeros(0)  # replaced and never changed, as jobs hold on to it
        self.row: int | None = None  # that the values are from
        self.is_edited = False

    def use(self, dataset: Dataset, factors: list[Factor]) -> None:
        if dataset is not self.dataset:
            self.dataset, self.factors = dataset, factors
            self.pick(None)

    def pick(self, row: int | None) -> None:
        """Take a row's values, or for None the typical ones."""
        assert self.dataset
        typical = np.array([each.usual for each in self.factors])
        self.cells = typical if row is None else row_settings(self.dataset, row)
        self.row, self.is_edited = row, False

    def edit(self, cells: Numbers) -> None:
        self.cells, self.is_edited = cells, True
