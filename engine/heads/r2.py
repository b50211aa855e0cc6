"""R²: one minus the squared error as a share of the variance, averaged over the targets."""

import numpy as np

from engine.common.numerics import Numbers
from engine.kernels.memory import Array
from engine.kernels.rows import Rows

_COLUMNS_AT_ONCE = 64  # A reconstruction's targets are as large as the data.


def target_variances(
    targets: Array | Numbers, rows: Rows | slice = slice(None), *, pooled: bool
) -> Numbers | None:
    """What each target's squared error is measured against, or None if R² is undefined.

    `pooled` targets, like the pixels of a picture, share their mean variance.
    """
    if not len(targets[rows, :1]):
        return None
    variances = np.zeros(targets.shape[1])
    for first in range(0, len(variances), _COLUMNS_AT_ONCE):
        piece = targets[rows, columns := slice(first, first + _COLUMNS_AT_ONCE)]
        variances[columns] = np.where(np.ptp(piece, axis=0) > 0, piece.var(axis=0, dtype=float), 0)
    if pooled:
        variances[:] = variances.mean()
    return variances if variances.all() else None


def row_r2(answers: Numbers, actual: Numbers, variances: Numbers) -> Numbers:
    """A score for each row, whose mean is R²."""
    return np.asarray(1 - np.mean(np.square(answers - actual) / variances, axis=1))


def r2(answers: Numbers, actual: Numbers, *, pooled: bool) -> float | None:
    variances = target_variances(actual, pooled=pooled)
    return None if variances is None else float(row_r2(answers, actual, variances).mean())
