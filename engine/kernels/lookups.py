"""Steps that add up rows picked from a table, and take the gradient back to those rows."""

from engine.common.shapes import Indices
from engine.kernels.compiler import Kernel, Step
from engine.kernels.memory import Array
from engine.kernels.vector import LANES, Floats, Ints, load, splat, store


@Kernel
def _add_picked(out: Floats, table: Floats, picks: Ints, count: int, width: int) -> None:
    for n in range(count):
        own, picked = n * width, picks[n] * width
        for i in range(0, width, LANES):
            store(out, own + i, load(out, own + i) + load(table, picked + i))


def add_picked(out: Array, table: Array, picks: Indices) -> Step:
    """out += table[picks]."""
    if out.shape != (picks.size, table.shape[1]):
        raise ValueError(f"Cannot add rows of {table.shape} to {out.shape}.")
    return _add_picked(out, table, picks, *out.shape)


@Kernel
def _scatter(
    table: Floats, size: int, rows: Floats, picks: Ints, count: int, width: int, accumulate: Ints
) -> None:
    for i in range(0, 0 if accumulate[0] > 0 else size, LANES):
        store(table, i, splat(0.0))
    for n in range(count):
        own, picked = n * width, picks[n] * width
        for i in range(0, width, LANES):
            store(table, picked + i, load(table, picked + i) + load(rows, own + i))


def scatter(table: Array, rows: Array, picks: Indices, accumulate: Indices) -> Step:
    """table[picks] += rows, starting from zero unless `accumulate[0]` is positive."""
    if rows.shape != (picks.size, table.shape[1]):
        raise ValueError(f"Cannot add {rows.shape} to rows of {table.shape}.")
    return _scatter(table, table.size, rows, picks, *rows.shape, accumulate)
