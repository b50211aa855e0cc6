"""Steps between the gradient and the optimizer that keep weights small, or still."""

from engine.kernels import functions as f
from engine.kernels.compiler import Kernel, Step
from engine.kernels.memory import Array, scalars
from engine.kernels.vector import LANES, Floats, load, store


@Kernel
def _penalise(gradients: Floats, weights: Floats, size: int, strengths: Floats) -> None:
    l1, l2 = strengths[0], strengths[1]
    for i in range(0, size, LANES):
        w = f.flush(load(weights, i), 1e-30)
        store(gradients, i, load(gradients, i) + l1 * f.sign(w) + l2 * w)


@Kernel
def _shrink(weights: Floats, size: int, factor: Floats) -> None:
    kept = factor[0]
    for i in range(0, size, LANES):
        store(weights, i, f.flush(kept * load(weights, i), 1e-30))


def penalise(gradients: Array, weights: Array, l1: float, l2: float) -> list[Step]:
    """Add the gradient of l1 Σ|w| + l2/2 Σw²."""
    return [_penalise(gradients, weights, weights.size, scalars(l1, l2))] if l1 or l2 else []


def decay(weights: Array, rate: float, strength: float) -> list[Step]:
    """w ← w (1 − η λ), apart from the optimizer, as in AdamW."""
    return [_shrink(weights, weights.size, scalars(1 - rate * strength))] if strength else []


def hold_still(gradients: Array) -> Step:
    """Zero these gradients, for parameters that are not to learn."""
    return _shrink(gradients, gradients.size, scalars(0))
