"""Rows that come more than once. A held-out row must not have a twin among the training rows."""

import numpy as np

from engine.common.numerics import Numbers
from engine.data.table import Table
from engine.kernels.rows import Rows


def fingerprints(table: Table) -> Numbers:
    """A number for each row: equal for equal rows, and almost never for others."""
    prints = np.zeros(len(table))
    weights = np.random.default_rng(0).uniform(1, 2, len(table.columns))
    for weight, column in zip(weights, table.columns, strict=True):
        if column.values.dtype == np.uint8:
            prints += weight * column.values
        elif not (table.shape and column.kind == "id"):  # A copy of an image has a name of its own.
            prints += np.sin(np.nan_to_num(column.values, nan=np.pi) * weight + weight)
    return prints


def find_copies(table: Table, count: int) -> tuple[Rows | slice, Rows | slice]:
    """The first of each distinct row, and each row's index among those. Copies share a part.

    Where the columns have so few values that rows agree by chance, none is a copy.
    """
    _, firsts, copies = np.unique(
        fingerprints(table)[:count], return_index=True, return_inverse=True
    )
    if len(firsts) == count:
        return slice(None), slice(None)
    variety = sum(np.log(len(np.unique(column.values[:2000]))) for column in table.columns)
    return (
        (firsts, copies)
        if len(firsts) >= 20 and variety > np.log(20 * count)
        else (slice(None), slice(None))
    )
