"""The training rows that stand in for the columns which an explanation leaves out."""

import numpy as np

from engine.data.dataset import Dataset
from engine.data.split import TRAIN
from engine.kernels.rows import Rows

_ROWS, _ROWS_IF_WIDE, _WIDE = 64, 32, 32
_CANDIDATES, _PASSES = 2048, 3


def background_rows(dataset: Dataset) -> Rows:
    """A few rows that resemble all the training rows. They depend on the data, not on a model.

    There is one from each quantile of the first target, and within it the one that brings their
    mean input nearest to that of all. So few rows drawn at random would shift every effect.
    """
    count = _ROWS if len(dataset.input_names) <= _WIDE else _ROWS_IF_WIDE
    rows = dataset.sample(TRAIN, _CANDIDATES)
    if len(rows) <= count:
        return rows
    rows = np.random.default_rng(0).permutation(rows)  # A class's rows may be sorted by an input.
    rows = rows[np.argsort(dataset.y[rows, 0], kind="stable")]
    x = dataset.x[rows].astype(float)
    x -= x.mean(axis=0)
    edges = np.linspace(0, len(rows), count + 1).astype(int)
    chosen = edges[:-1].copy()
    for place in np.tile(np.arange(count), _PASSES):
        others = x[chosen].sum(axis=0) - x[chosen[place]]
        misses = np.square(x[edges[place] : edges[place + 1]] + others).sum(axis=1)
        chosen[place] = edges[place] + misses.argmin()
    return np.sort(rows[chosen])
