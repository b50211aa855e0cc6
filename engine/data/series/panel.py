"""A table's rows as series on their calendar. Absent steps take no room."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.words import counted, listed
from engine.data.series.calendar import FURTHEST_STEP
from engine.data.series.framing import Framing, are_strays
from engine.data.series.plain import time_order
from engine.data.table import Table
from engine.data.wild import Limits
from engine.kernels.rows import Rows


@dataclass(frozen=True, eq=False)
class Panel:
    """An *entry* is a row that has a place in a series. They are sorted by series, then step."""

    framing: Framing
    rows: Rows  # of the table
    series: Rows
    steps: Rows
    moments: Numbers
    values: Numbers  # [entry, column], the targets first
    targets: int
    strays: Rows  # rows left out, as their times are far from all others
    wild: Rows  # [cell, its row and its column]: values taken as gaps, as they must be mistakes

    @classmethod
    def of(cls, table: Table, framing: Framing, columns: tuple[str, ...], targets: int) -> Self:
        if absent := [f"“{n}”" for n in (*framing.columns, *columns) if n not in table]:
            raise InputError(
                f"the forecast needs {listed(absent)}, but the columns here are only "
                f"{listed(table.names)}."
            )
        table.check_usable(columns)
        moments, series = framing.time.read(table), _series_of(table, framing)
        values = np.column_stack([table[name].values for name in columns]).astype(float)
        is_placed = ~np.isnan(moments) & (series >= 0)
        known = np.flatnonzero(is_placed & ~np.isnan(values[:, 0]))
        is_placed[strays := known[are_strays(moments[known])]] = False
        rows = np.flatnonzero(is_placed)
        rows = rows[np.lexsort((moments[rows], series[rows]))]
        moments, series = moments[rows], series[rows]
        if framing.calendar.unit == "rows":
            steps = np.arange(len(rows)) - np.searchsorted(series, series)
            moments = moments if framing.time.main else steps + 1.0
        else:
            steps = framing.calendar.steps(moments)
        values = values[rows]
        entries, places = np.nonzero(_are_wild(values, series))
        values[entries, places] = np.nan
        wild = np.column_stack([rows[entries], places])
        return cls(framing, rows, series, steps, moments, values, targets, strays, wild)

    @classmethod
    def plain(cls, table: Table, time: str, columns: tuple[str, ...], targets: int) -> Self:
        """One series, in which each row is the next step."""
        table.check_usable(columns)
        rows, steps = time_order(table, time), np.arange(len(table))
        values = np.column_stack([table[name].values[rows] for name in columns]).astype(float)
        framing, moments = Framing.of_rows(table.keep(rows), time)
        return cls(framing, rows, 0 * steps, steps, moments, values, targets, steps[:0], steps[:0])

    @cached_property
    def is_known(self) -> np.ndarray:
        """Which entries have every target. Of two on one step, the later counts."""
        known = np.flatnonzero(~np.isnan(self.values[:, : self.targets]).any(axis=1))
        is_known = np.zeros(len(self.rows), bool)
        is_known[known[np.diff(self._keys[known], append=-1) != 0]] = True
        return is_known

    @cached_property
    def ends(self) -> Rows:
        """The last known entry of each series that has one."""
        known = np.flatnonzero(self.is_known)
        return np.asarray(known[np.diff(self.series[known], append=-1) != 0])

    @cached_property
    def first_steps(self) -> Rows:
        """For each entry, the step on which its series begins."""
        return self.steps[np.searchsorted(self.series, self.series)]

    def after(self, earlier: Self) -> Self:
        """With the earlier entries of each series that this one takes up. Those have no row.

        It must begin on the next step, or with a value that both have: else it may be other data.
        """
        known = np.flatnonzero(self.is_known)
        firsts = known[np.diff(self.series[known], prepend=-1) != 0]
        series, steps = self.series[firsts], self.steps[firsts]
        met = earlier.latest(series, steps, 0)
        is_next = np.isin(met, earlier.ends) & (earlier.steps[met] == steps - 1)
        is_same = np.isclose(earlier.values[met, 0], self.values[firsts, 0], atol=0)
        is_joined = (met >= 0) & (is_next | (is_same & (earlier.steps[met] == steps)))
        starts = np.full(len(self.framing.names), -FURTHEST_STEP)
        starts[series[is_joined]] = steps[is_joined]
        taken = np.flatnonzero(earlier.steps < starts[earlier.series])
        order = np.argsort(np.append(earlier._keys[taken], self._keys), kind="stable")
        joined: dict[str, Any] = {
            key: np.concatenate([getattr(earlier, key)[taken], getattr(self, key)])[order]
            for key in ("series", "steps", "moments", "values")
        }
        return replace(self, rows=np.append(np.full(len(taken), -1), self.rows)[order], **joined)

    def entries_of(self, series: int) -> Rows:
        """Its known entries."""
        entries = np.arange(*np.searchsorted(self.series, [series, series + 1]))
        return np.asarray(entries[self.is_known[entries]])

    def entries_at(self, rows: Rows) -> Rows:
        order = np.argsort(self.rows)
        return order[np.searchsorted(self.rows, rows, sorter=order)]

    def latest(self, series: Rows, steps: Rows, column: int) -> Rows:
        """The last entry with a value on or before each step, or -1. A later one would leak."""
        entries, keys = self._with_values[column]
        found = entries[np.searchsorted(keys, _key(series, steps), "right") - 1]
        return np.where((found >= 0) & (self.series[found] == series), found, -1)

    def learnable(self, window: int) -> Rows:
        """The known entries that have a whole window before them, with something in it."""
        before = self.latest(self.series, self.steps - 1, 0)
        has_past = (before >= 0) & (self.steps - self.steps[before] <= window)
        return np.flatnonzero(self.is_known & has_past & (self.steps - self.first_steps >= window))

    def notices(self, table: Table, columns: tuple[str, ...]) -> Iterator[str]:
        framing, calendar, time = self.framing, self.framing.calendar, self.framing.time
        if len(self.strays):
            when, row = table[time.main], self.strays[0]
            yield (
                f"Left out {counted(len(self.strays), 'row')} far in time from all the others, "
                f"such as “{when.text(when.values[row])}” in row {row + 1:,}."
            )
        if len(self.wild):
            row, column = self.wild[0, 0], table[columns[self.wild[0, 1]]]
            more = f", and {len(self.wild) - 1:,} more like it" if len(self.wild) > 1 else ""
            yield (
                f"“{column.name}” is {column.text(column.values[row])} in row {row + 1:,}, far "
                f"beyond all the others. Took it as a gap{more}."
            )
        has_value = ~np.isnan(self.values[:, : self.targets]).any(axis=1)
        if unplaced := len(table) - len(self.rows) - len(self.strays):
            lack = f"time or no “{framing.group}”" if framing.group else "time"
            yield f"Left out {counted(unplaced, 'row')} with no {lack}."
        if twice := int(has_value.sum() - self.is_known.sum()):
            yield f"Found {counted(twice, 'step')} with a second row, and took the later."
        if framing.group:
            yield f"Took each “{framing.group}” as a series: {len(framing.names):,} in all."
        if calendar.unit == "rows" and time.main:
            yield f"The times in “{time.main}” are uneven, so each row counts as one step."
        apart = np.diff(self.steps)[np.diff(self.series) == 0]
        if absent := int(np.sum(apart[apart > 1] - 1)):
            yield f"“{time.main}” skips {calendar.counted(absent)} in all. Those count as gaps."

    @cached_property
    def _keys(self) -> Rows:
        return _key(self.series, self.steps)

    @cached_property
    def _with_values(self) -> list[tuple[Rows, Rows]]:
        """For each column, the entries that have a value and their keys, after one for none."""
        found = (np.flatnonzero(~np.isnan(column)) for column in self.values.T)
        return [(np.append(-1, each), np.append(-1, self._keys[each])) for each in found]


def _key(series: Rows, steps: Rows) -> Rows:
    return (4 * series + 2) * FURTHEST_STEP + steps


def _are_wild(values: Numbers, series: Rows) -> np.ndarray:
    """Each series is judged by its own values. One that lasts two steps is a real change."""
    is_far = np.zeros(values.shape, bool)
    starts = np.flatnonzero(np.diff(series)) + 1
    for own, flags in zip(np.split(values, starts), np.split(is_far, starts), strict=True):
        for index, column in enumerate(own.T):
            low, high = Limits.fit(column[~np.isnan(column)]).tame
            flags[:, index] = (column < low) | (column > high)
    beside = np.pad(is_far, ((1, 1), (0, 0)))
    return np.asarray(is_far & ~beside[:-2] & ~beside[2:])


def _series_of(table: Table, framing: Framing) -> Rows:
    if not framing.group:
        return np.zeros(len(table), np.int64)
    return np.nan_to_num(table[framing.group].indices_in(framing.names), nan=-1).astype(np.int64)
