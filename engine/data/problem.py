"""What is asked of a table, and which of its rows can be learnt from."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from engine.common.errors import InputError
from engine.common.settings import Settings
from engine.common.words import listed
from engine.data.series import time_order, with_past
from engine.data.table import Table, TaskName
from engine.data.yes_no import Pair, as_classes
from engine.kernels.rows import Rows


class Problem(Settings):
    task: TaskName
    targets: tuple[str, ...]  # In an unsupervised task, the column that labels the rows, if any.
    series: tuple[str, ...] = ()  # whose past a forecast sees: the targets, then any others
    window: int = Field(0, ge=0)
    time: str = ""
    bounds: tuple[tuple[float, float], ...] = ()  # for each target: beyond them, it is wild
    pairs: tuple[Pair, ...] = ()  # for each yes/no target: its two classes

    def has_wild_target(self, table: Table) -> NDArray[np.bool_]:
        is_wild = np.zeros(len(table), bool)
        for name, (low, high) in zip(self.targets, self.bounds, strict=False):
            is_wild |= (table[name].values < low) | (table[name].values > high)
        return is_wild

    def usable(self, source: Table) -> tuple[Table, Rows]:
        """The rows that have a target, and where each is in the source."""
        table, rows = self._with_classes(source), np.arange(len(source))
        if self.series:
            rows = time_order(source, self.time)
            ordered = replace(
                source.only((*self.series, self.time)).keep(rows), test_rows=source.test_rows
            )
            table, rows = with_past(ordered, self.series, self.window), rows[self.window :]
        if self.targets and not (has_target := table.has_values(self.targets)).all():
            table, rows = table.keep(has_target), rows[has_target]
        if (is_wild := self.has_wild_target(table)).any():
            table, rows = table.keep(~is_wild), rows[~is_wild]
        if len(table) == table.test_rows:
            raise InputError(
                f"No row has a value for {listed(self.targets)}. Choose another target."
            )
        return table, rows

    def _with_classes(self, source: Table) -> Table:
        """The table with each yes/no target as its two classes, so that a tick has no gaps."""
        if not (pairs := dict(zip(self.targets, self.pairs, strict=False))):
            return source
        columns = (as_classes(c, pairs[c.name]) if c.name in pairs else c for c in source.columns)
        return replace(source, columns=tuple(columns))
