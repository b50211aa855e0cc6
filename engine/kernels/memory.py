"""Buffers for kernels. They are NumPy arrays, so planning slices them with NumPy's own checks."""

import math

import numpy as np
from numpy.typing import NDArray

from engine.kernels.vector import LANES

Array = NDArray[np.float32]

_VECTOR_BYTES = 4 * LANES


def padded(count: int) -> int:
    """`count` rounded up to whole vectors."""
    return -(-count // LANES) * LANES


def allocate(*shape: int) -> Array:
    return _aligned_zeros(math.prod(shape)).reshape(shape)


def scalars(*values: float) -> Array:
    """The numbers as an array, because kernels take fractional numbers by address."""
    return np.array(values, np.float32)


def _aligned_zeros(size: int) -> Array:
    """Zeros that start on a cache line: a vector that straddles two takes twice as long to load."""
    memory = np.zeros(size + LANES, np.float32)
    start = -memory.ctypes.data % _VECTOR_BYTES // 4
    return memory[start : start + size]
