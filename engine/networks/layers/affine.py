"""The steps of z = W x + b, for every layer that has such sums.

Backward:   ∂L/∂W = δ xᵀ    ∂L/∂b = Σ δ    ∂L/∂x = Wᵀ δ

The parameters are one matrix: Wᵀ with b as its last row. Inputs end in a constant 1, so one
product gives W x + b, and one more gives both gradients.
"""

from engine.kernels.compiler import Step
from engine.kernels.matrices import transpose
from engine.kernels.memory import Array, padded
from engine.kernels.products import FEW_ROWS, dots, product
from engine.kernels.rows import START, Feed
from engine.networks.tensor import Tensor


def plan_sums(z: Array, block: Array, x: Tensor, *, rectify: bool = False) -> list[Step]:
    """`z` has a row for each unit, and as many lanes as x."""
    return product(z, block[:, : len(z)].T, x.values_and_one, rectify=rectify)


def plan_input_gradient(block: Array, x: Tensor, y: Tensor) -> list[Step]:
    return product(x.gradient, block[:-1, : y.size], y.gradient) if x.has_gradient else []


def plan_gradients(gradients: Array, block: Array, x: Tensor, y: Tensor, feed: Feed) -> list[Step]:
    """The gradients of x and of the block, from the δ in y's gradient."""
    steps = plan_input_gradient(block, x, y)
    is_later_chunk = feed.cursor[START:]  # Later chunks add to the first one's gradients.
    if y.size <= FEW_ROWS:
        return [
            *steps,
            dots(gradients, x.values_and_one, y.padded_gradient, y.size, is_later_chunk),
        ]
    delta_rows = feed.scratch("δ by rows", y.lanes, padded(y.size))
    rows = y.lanes - (feed.lanes - feed.rows)  # The last lanes are spare.
    return [
        *steps,
        transpose(delta_rows, y.padded_gradient[: padded(y.size)]),
        *product(gradients, x.values_and_one[:, :rows], delta_rows[:rows], is_later_chunk),
    ]
