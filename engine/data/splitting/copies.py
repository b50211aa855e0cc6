"""Rows that come more than once. A held-out row must not have a twin among the training rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engine.data.column_names import names_code, names_time, names_timestamp
from engine.data.sums import rounding
from engine.data.table import Column, Table
from engine.kernels.rows import Rows

_FEWEST_DISTINCT, _SAMPLE = 20, 2000
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def fingerprints(columns: Sequence[Column]) -> NDArray[np.uint64]:
    """A number for each row: equal for equal rows, and almost never for others."""
    prints = np.zeros(len(columns[0].values), np.uint64)
    for column in columns:
        values = np.where(np.isnan(column.values), np.inf, column.values).astype(float) + 0.0
        prints ^= values.view(np.uint64)
        prints ^= prints >> np.uint64(32)
        prints *= _MIXER
        prints ^= prints >> np.uint64(29)
    return prints


def find_copies(inputs: Sequence[Column], targets: Sequence[Column]) -> Rows | None:
    """The first row that each row agrees with, which may be itself. None if there are no copies.

    Where the columns have so few values that rows agree by chance, none is a copy.
    """
    if not (inputs := [column for column in inputs if not _only_tells_apart(column)]):
        return None
    columns = [*inputs, *targets]
    _, firsts, copies = np.unique(fingerprints(columns), return_index=True, return_inverse=True)
    if not _FEWEST_DISTINCT <= len(firsts) < len(copies):
        return None
    sample = firsts[:_SAMPLE]  # In the order of their fingerprints, they are a random sample.
    if sum(np.log(_possible_values(c.take(sample))) for c in inputs) < np.log(2 * len(copies)):
        return None
    chances = {column: _chance_to_agree(column.values[sample]) for column in columns}
    if 1 - len(firsts) / len(copies) <= 10 * len(firsts) * np.prod(list(chances.values())):
        return None
    near_misses = _near_misses([c.take(firsts) for c in sorted(columns, key=chances.__getitem__)])
    return firsts[copies] if len(copies) - len(firsts) > 3 * near_misses else None


def _possible_values(column: Column) -> float:
    values = column.present.astype(float)
    distinct = max(len(np.unique(values)), 1)
    if column.labels is not None or names_code(column.name) or distinct < _FEWEST_DISTINCT:
        return distinct
    step = max(rounding(values), np.diff(np.unique(values)).min())  # as in weights to 25 grams
    return float(np.ptp(values) / step + 1)


def _near_misses(columns: Sequence[Column]) -> int:
    """How many rows agree with another but for one in the last digit of their first number.

    Where rows agree by chance, they miss by that little about as often.
    """
    if not (finest := next((c for c in columns if c.labels is None and c.present.size), None)):
        return 0
    others = [column for column in columns if column is not finest]
    digits = np.round(finest.values / rounding(finest.present))
    here, above = (fingerprints([*others, replace(finest, values=digits + n)]) for n in (0, 1))
    return int(np.sum(np.isin(above, here) & ~np.isnan(digits)))


def _only_tells_apart(column: Column) -> bool:
    """Whether it is an id, an index or a timestamp."""
    if column.kind in ("id", "date") or names_timestamp(column.name):
        return True
    first = column.values[:_SAMPLE]
    is_whole = column.labels is None and np.array_equal(first, np.floor(first))
    may_count = is_whole or names_time(column.name)
    return may_count and all(len(np.unique(v)) == len(v) for v in (first[:100], column.values))


def _chance_to_agree(values: NDArray[np.float64]) -> float:
    counts = np.unique(values, return_counts=True)[1]
    return float(counts @ (counts - 1) / (len(values) * (len(values) - 1)))


def find_identical(table: Table) -> Rows | None:
    """Like `find_copies`, but every column must agree. Gives each row's rank among the distinct.

    Presets of format 1 depend on this very order, as it decides which row goes to which part.
    """
    prints, count = np.zeros(len(table)), table.open_rows
    weights = np.random.default_rng(0).uniform(1, 2, len(table.columns))
    for weight, column in zip(weights, table.columns, strict=True):
        if column.values.dtype == np.uint8:
            prints += weight * column.values
        elif not (table.shape and column.kind == "id"):  # A copy of an image has a name of its own.
            prints += np.sin(np.nan_to_num(column.values, nan=np.pi) * weight + weight)
    distinct, copies = np.unique(prints[:count], return_inverse=True)
    if not _FEWEST_DISTINCT <= len(distinct) < count:
        return None
    variety = sum(np.log(len(np.unique(column.values[:_SAMPLE]))) for column in table.columns)
    given = len(distinct) + np.arange(len(table) - count)
    return np.concatenate([copies, given]) if variety > np.log(20 * count) else None
