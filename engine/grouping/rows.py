"""The rows that groups are learnt from, and how scikit-learn is run on them."""

import functools
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.data.split import TRAIN
from engine.kernels.rows import Rows

_MOST_VALUES, _FEWEST = 10_000_000, 500


def learnt_rows(dataset: Dataset, most: int) -> Rows:
    """A fixed sample. Filled gaps would form a group, so rows with them are left out if few."""
    rows, whole = dataset.rows(TRAIN), dataset.whole_rows(TRAIN)
    rows = whole if 2 * len(whole) >= len(rows) else rows
    most = min(most, max(_MOST_VALUES // dataset.x.shape[1], _FEWEST))
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])


def learnt(dataset: Dataset, most: int) -> Numbers:
    return dataset.x[learnt_rows(dataset, most)].astype(float)


@contextmanager
def quietly() -> Iterator[None]:
    """One step at a time is no failure to converge. One thread gives the same sums every time."""
    with _pools().limit(limits=1), warnings.catch_warnings(action="ignore"):
        yield


@functools.cache
def _pools() -> Any:
    import sklearn.cluster  # noqa: F401  (Only the libraries that are loaded can be limited.)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
