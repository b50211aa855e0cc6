"""The most arithmetic that this core can do, and how much of it an epoch needs."""

import math
from itertools import pairwise

from workloads import BLOCKS, FILTERS, Workload

from engine.kernels.compiler import Kernel
from engine.kernels.memory import allocate
from engine.kernels.program import Program
from engine.kernels.target import HAS_WIDE_REGISTERS
from engine.kernels.vector import LANES, Floats, load, store

# Independent chains fill the multipliers. An AVX2 vector takes two registers, so it needs fewer.
_ROUNDS, _CHAINS = 1_000_000, 8 if HAS_WIDE_REGISTERS else 6
SPIN_OPERATIONS = 2 * LANES * _CHAINS * _ROUNDS


@Kernel
def _multiply_add(values: Floats, rounds: int) -> None:
    a, b, c = load(values, 0), load(values, LANES), load(values, 2 * LANES)
    d, e, f = load(values, 3 * LANES), load(values, 4 * LANES), load(values, 5 * LANES)
    g, h, x = load(values, 6 * LANES), load(values, 7 * LANES), load(values, 8 * LANES)
    for _ in range(rounds):
        a, b, c, d, e, f = a * x + x, b * x + x, c * x + x, d * x + x, e * x + x, f * x + x
        if _CHAINS == 8:
            g, h = g * x + x, h * x + x
    store(values, 0, a + b + c + d + e + f + g + h)


def spin(times: int) -> None:
    Program([_multiply_add(allocate(9, LANES), times * _ROUNDS)]).run()


def operations(workload: Workload) -> int:
    """In the products of training alone: forward, to the weights, and to inputs but the data."""
    products = [inputs * units for inputs, units in pairwise(workload.widths)]
    if workload.front == "conv":
        side = math.isqrt(workload.widths[0] // FILTERS[-1])  # Only what pooling keeps is counted.
        for filters, channels in pairwise(reversed(FILTERS)):
            products.insert(0, (2 * side) ** 2 * 9 * channels * filters)
            side = 2 * side + 2
    elif workload.front == "resnet":
        first = math.prod(workload.shape) * 9 * workload.widths[0]
        products[:0] = first, 2 * BLOCKS * first * workload.widths[0]
    elif workload.front == "lstm":
        (steps, inputs), units = workload.shape, workload.widths[0]
        products[:0] = steps * 4 * units * inputs, steps * 4 * units * units
    return 2 * workload.rows * (3 * sum(products) - products[0])
