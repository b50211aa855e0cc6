"""Small pieces of NumPy that several parts need."""

import numpy as np
from numpy.typing import NDArray

from engine.common.shapes import Indices

Numbers = NDArray[np.float64]


def softmax(logits: Numbers) -> Numbers:
    """The softmax of each row. SciPy has one, but importing it would slow the window's start."""
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def evenly(count: int, most: int) -> Indices:
    """At most `most` evenly spaced indices below `count`, including the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)
