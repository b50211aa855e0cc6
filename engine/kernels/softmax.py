"""The softmax, for losses and for attention."""

from engine.kernels import functions as f
from engine.kernels.compiler import inline
from engine.kernels.vector import Floats, Vector, load, splat, store, where


@inline
def exponentials(
    out: Floats, scores: Floats, count: int, stride: int, scale: float
) -> tuple[Vector, Vector]:
    """Write exp(scale · (score − the largest)). Returns the largest, and the sum to divide by.

    Subtracting the largest changes no probability, and stops exp from overflowing.
    """
    largest, total = load(scores, 0), splat(0.0)
    for k in range(1, count):
        largest = where(largest > load(scores, k * stride), largest, load(scores, k * stride))
    for k in range(count):
        raised = f.exp((load(scores, k * stride) - largest) * scale)
        store(out, k * stride, raised)
        total += raised
    return largest, total
