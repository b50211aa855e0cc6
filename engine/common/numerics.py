"""Small pieces of NumPy that several parts need."""

import numpy as np
from numpy.typing import NDArray

from engine.common.shapes import Indices

Numbers = NDArray[np.float64]


def softmax(logits: Numbers) -> Numbers:
    """Of each row. SciPy has one, but importing it would slow the window's start."""
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def evenly(count: int, most: int) -> Indices:
    """At most so many of the places below `count`, the first and the last among them."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)
