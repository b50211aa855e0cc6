"""The slope of each output in each parameter, row by row."""

import numpy as np
from numpy.typing import NDArray

from engine.common.numerics import Numbers
from engine.common.shapes import Indices
from engine.kernels.compiler import Kernel, Step
from engine.kernels.memory import Array, allocate
from engine.kernels.program import Program
from engine.kernels.rows import Feed, feed_rows
from engine.kernels.vector import LANES, Doubles, Floats, Ints, offset
from engine.networks.architecture import Architecture
from engine.networks.network import Network


def free_parameters(
    architecture: Architecture, *, train_biases: bool
) -> tuple[Indices, NDArray[np.bool_]]:
    """Where the learning parameters are in memory, and whether each is penalised."""
    is_free, is_penalised = allocate(2, architecture.size)
    blocks = (
        architecture.views(is_free),
        architecture.blocks(is_free),
        architecture.blocks(is_penalised),
    )
    for layer, views, block, penalised in zip(architecture.layers, *blocks, strict=True):
        for name, values in views.items():
            values[...] = layer.pace > 0 and name not in (*layer.buffers, *layer.spreads)
        layer.bias_rows(block)[...] *= train_biases
        layer.penalised(penalised)[...] = 1
    return np.flatnonzero(is_free), is_penalised[is_free > 0] > 0


@Kernel
def _jacobian(
    out: Doubles,
    program: Ints,
    rows: Ints,
    count: int,
    cursor: Ints,
    gradients: Floats,
    free: Ints,
    width: int,
) -> None:
    """Backpropagate one row at a time, and keep each row's gradient in the free parameters."""
    for row in range(count):
        feed_rows(program, offset(rows, row), 1, LANES, cursor)
        for i in range(width):
            out[row * width + i] = gradients[free[i]]


@Kernel
def _pick_output(gradient: Floats, outputs: int, chosen: int) -> None:
    for k in range(outputs):
        gradient[k * LANES] = 1.0 if k == chosen else 0.0


def plan_jacobian(network: Network, x: Array, free: Indices) -> tuple[Program, Numbers]:
    """A program that finds the Jacobian, and its array: [output, row, parameter]."""
    outputs = network.architecture.shapes[-1][0]
    jacobian = np.zeros((outputs, len(x), len(free)))
    feed, gradients, rows = Feed(1), allocate(network.architecture.size), np.arange(len(x))
    passes = network.plan(x, feed, gradients, is_learning=False)

    def for_output(k: int) -> Step:
        pick = _pick_output(passes.tensors[-1].gradient, outputs, k)
        one_row = Program([*passes.forward, pick, *passes.backward])
        return _jacobian(
            jacobian[k], one_row, rows, len(x), feed.cursor, gradients, free, len(free)
        )

    return Program(map(for_output, range(outputs))), jacobian
