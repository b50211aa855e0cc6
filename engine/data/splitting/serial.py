"""Whether rows in some order follow one another as a series does, or have merely been sorted."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from engine.common.numerics import Numbers
from engine.data.column_names import names_code, names_time
from engine.data.table import Column
from engine.kernels.rows import Rows

T = TypeVar("T")

_FEWEST_ROWS, _SAMPLE, _MOST_EXAMINED = 30, 5000, 60


def spread_out(items: Sequence[T], most: int) -> Sequence[T]:
    return items[:: len(items) // (most + 1) + 1]


def ranks(values: Numbers) -> Numbers:
    """Ties share a rank, and gaps get the middle one."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranked = (np.cumsum(counts) - counts / 2)[places]
    return np.where(np.isnan(values), np.count_nonzero(~np.isnan(values)) / 2, ranked)


def correlation(one: Numbers, other: Numbers) -> float:
    one, other = one - one.mean(), other - other.mean()
    scale = np.sqrt((one @ one) * (other @ other))
    return float(one @ other / scale) if scale else 0.0


def persistence(column: Column, *, is_class: bool = False) -> float:
    """How like each row is to the one before: 0 by chance, and 1 at most."""
    values = column.present
    if len(values) < 3:
        return 0.0
    if is_class or column.labels is not None:
        chance = np.square(np.unique(values, return_counts=True)[1] / len(values)).sum()
        return float((np.mean(np.diff(values) == 0) - chance) / (1 - chance)) if chance < 1 else 0.0
    values = ranks(values)
    return correlation(values[1:], values[:-1])


def is_series(inputs: Sequence[Column], target: Column, order: Rows, *, is_class: bool) -> bool:
    """Whether the target and an input both drift, so that a row's neighbours give it away."""
    sample = order[:_SAMPLE] if not is_class else order[: 10 * _SAMPLE]
    if len(order) < _FEWEST_ROWS or persistence(target.take(sample), is_class=is_class) < 0.5:
        return False
    if _is_sorted(target.take(order), in_any_order=is_class):
        return False
    # Sorting by any column makes all that depend on it drift too.
    keys = [c for c in inputs if _is_sorted(c.take(sample[:50])) and _is_sorted(c.take(order))]
    others = spread_out([c for c in inputs if c not in keys], _MOST_EXAMINED)
    columns, target = [c.take(sample) for c in others], target.take(sample)
    drifting = [c for c in columns if _drifts(c, target if is_class else None)]
    if not (keys := [c.take(sample) for c in keys]):
        return bool(drifting)
    if any(_cycles(c) and not _is_calendar(c) for c in columns):  # a grid of settings
        return False
    lag = min(len(sample) // 40 + 1, 8)  # Short runs of like rows do not make a series.
    drifting = [c for c in drifting if _drifts(c, target if is_class else None, lag)]
    return (is_class or wanders(target, keys)) and any(wanders(c, keys) for c in drifting)


def wanders(column: Column, keys: Sequence[Column] = ()) -> bool:
    """Whether it moves like a random walk, and not like a smooth function of the keys with noise.

    Take a value's distance from the line between the rows k before and k after. As k doubles, that
    stays the same for noise, grows √2 times in a walk, and four times on a smooth curve.
    """
    values, count = column.values.astype(float), len(column.values)
    blocks, along = np.zeros(count), np.arange(count, dtype=float)
    for key in keys:
        changes = np.append(0, np.diff(np.nan_to_num(key.values)) != 0)
        if changes.sum() <= count / 10:
            blocks += np.cumsum(changes)
        elif key.labels is None:
            along = key.values.astype(float)
    rows = np.arange(4, count - 4)
    rows = rows[blocks[rows - 4] == blocks[rows + 4]]
    misses = []
    for k in (1, 2, 4):
        span = along[rows + k] - along[rows - k]
        share = np.where(span, (along[rows] - along[rows - k]) / np.where(span, span, 1), 0.5)
        miss = np.abs(values[rows] - (1 - share) * values[rows - k] - share * values[rows + k])
        if len(miss := miss[~np.isnan(miss)]) < _FEWEST_ROWS / 2:
            return False
        misses.append(miss.mean())
    near, middle, far = misses
    return bool(1.12 * near < middle and 1.12 * middle < far < 2 * middle and far > 1.45 * near)


def _is_sorted(column: Column, *, in_any_order: bool = False) -> bool:
    """Labels are sorted if each has one stretch of rows."""
    steps = np.diff(values := column.present)
    if in_any_order or column.labels is not None:
        return bool(np.count_nonzero(steps) < len(np.unique(values)))
    return bool(np.all(steps >= 0) or np.all(steps <= 0))


def _drifts(column: Column, classes: Column | None, lag: int = 1) -> bool:
    if column.labels is not None or len(np.unique(column.present)) < 8 or _cycles(column):
        return False
    values = ranks(column.values)
    if classes:  # Rows of one class are alike in any order.
        members = np.unique(classes.values, return_inverse=True)[1]
        values -= (np.bincount(members, values) / np.bincount(members))[members]
    return correlation(values[lag:], values[:-lag]) > 0.6


def _is_calendar(column: Column) -> bool:
    """Whether it counts a unit of time or names a place, by its name or as twelve months do."""
    is_month = np.array_equal(np.unique(column.present), np.arange(1, 13))
    return is_month or names_time(column.name) or names_code(column.name)


def _cycles(column: Column) -> bool:
    """Whether it goes round the same values again and again, as a loop's counter does."""
    values = column.present
    turns = values[np.append(True, np.diff(values) != 0)[: len(values)]]
    period = len(np.unique(turns))
    runs = np.diff(np.flatnonzero(np.diff(values)))
    is_even = len(runs) > 0 and np.mean(runs == np.median(runs)) > 0.9
    return is_even and len(turns) >= 3 * period and np.array_equal(turns[period:], turns[:-period])
