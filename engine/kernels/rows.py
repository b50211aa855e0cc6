"""Feeding rows of a table through a program, as many at a time as there are lanes."""

import numpy as np
from numpy.typing import NDArray

from engine.kernels.compiler import Kernel, Step, inline
from engine.kernels.memory import Array, allocate, padded
from engine.kernels.program import Program, run
from engine.kernels.tiles import copier, gather_tile
from engine.kernels.vector import (
    LANES,
    Floats,
    Ints,
    Vector,
    lane_numbers,
    load,
    load_column,
    mix,
    offset,
    store,
    where,
)

Rows = NDArray[np.int64]

# Longer batches pass through in chunks of this many rows, which keeps activations in the cache.
MAX_LANES = 64
# Weights too many for the cache are read afresh for each chunk, so then longer ones are better.
MAX_LANES_UNCACHED = 256

# The fields of a cursor, which tells each step where in the batch the present chunk lies.
START, COUNT, TOTAL, KEY, PICKED = range(5)

_copy_row_numbers = copier(LANES)


class Feed:
    """Lanes for up to `rows` rows at a time, and the cursor that says which rows are in them.

    cursor[START] is the chunk's index in its batch, cursor[COUNT] its number of rows, cursor[TOTAL]
    the batch's, cursor[KEY] the batch's random key, and cursor[PICKED:] the row in each lane.
    """

    def __init__(self, rows: int) -> None:
        self.rows, self.lanes = rows, padded(rows)
        self.cursor = np.zeros(PICKED + self.lanes, np.int64)
        self._scratch: dict[tuple[object, ...], Array] = {}

    def scratch(self, purpose: str, *shape: int) -> Array:
        """A buffer that layers share, so that it stays in the cache. None may leave work in it."""
        if (key := (purpose, *shape)) not in self._scratch:
            self._scratch[key] = allocate(*shape)
        return self._scratch[key]

    def gather(self, out: Array, table: Array) -> Step:
        """out[column, lane] = table[the lane's row, column]."""
        if out.shape != (table.shape[1], self.lanes) or not table.flags.c_contiguous:
            raise ValueError(f"Cannot gather {table.shape} into {out.shape}.")
        return gather(out, table, self.cursor[PICKED:])

    def collect(self, out: Array, values: Array) -> Step:
        """out[unit, the lane's index in the batch] = values[unit, lane]."""
        if len(out) != len(values) or out.shape[1] % self.lanes:
            raise ValueError(f"Cannot collect {values.shape} into {out.shape}.")
        return _collect(out, out.shape[1], values, len(values), self.lanes, self.cursor)

    def over(self, rows: Rows, steps: list[Step]) -> Step:
        """Run the steps on each chunk of the rows."""
        return _over(Program(steps), np.ascontiguousarray(rows), len(rows), self.lanes, self.cursor)

    def over_part(self, batch: "Feed", first: int, end: int, steps: list[Step]) -> Step:
        """Run the steps on each chunk of the rows in `batch`'s lanes from `first` to `end`."""
        return _over_part(Program(steps), batch.cursor, first, end, self.lanes, self.cursor)


@inline
def feed_rows(program: Ints, rows: Ints, total: int, lanes: int, cursor: Ints) -> None:
    cursor[TOTAL] = total
    _feed_between(program, rows, 0, total, lanes, cursor)


@inline
def _feed_between(
    program: Ints, rows: Ints, start: int, end: int, lanes: int, cursor: Ints
) -> None:
    while start < end:
        count = min(lanes, end - start)
        cursor[START], cursor[COUNT] = start, count
        for lane in range(0, lanes, LANES):
            if lane + LANES <= count:
                _copy_row_numbers(offset(cursor, PICKED + lane), offset(rows, start + lane))
                continue
            # Spare lanes repeat the last row, so that they hold ordinary numbers.
            for i in range(lane, lane + LANES):
                cursor[PICKED + i] = rows[start + min(i, count - 1)]
        run(program)
        start += lanes


@inline
def shuffle(order: Ints, rows: Ints, count: int, key: int) -> None:
    """Fisher and Yates's shuffle, inside out, so that the last order leaves no trace."""
    for i in range(count):
        j = ((mix(key, i) & 0x7FFFFFFF) * (i + 1)) >> 31
        order[i] = order[j]
        order[j] = rows[i]


@inline
def real_lanes(values: Vector, lane: int, cursor: Ints) -> Vector:
    """The vector that starts at `lane`, with zero in its spare lanes."""
    return where(lane_numbers(lane) < cursor[COUNT], values, 0.0)


@Kernel
def _over(program: Ints, rows: Ints, total: int, lanes: int, cursor: Ints) -> None:
    feed_rows(program, rows, total, lanes, cursor)


@Kernel
def _over_part(program: Ints, batch: Ints, first: int, end: int, lanes: int, cursor: Ints) -> None:
    cursor[TOTAL], cursor[KEY] = batch[TOTAL], batch[KEY]
    _feed_between(program, offset(batch, PICKED), first, min(end, batch[TOTAL]), lanes, cursor)


@Kernel
def _gather(out: Floats, columns: int, lanes: int, table: Floats, width: int, picked: Ints) -> None:
    tiled = columns - columns % LANES
    for lane in range(0, lanes, LANES):
        rows = offset(picked, lane)
        for column in range(0, tiled, LANES):
            corner = offset(out, column * lanes + lane)
            gather_tile(corner, lanes, offset(table, column), rows, width)
        for column in range(tiled, columns):
            store(out, column * lanes + lane, load_column(offset(table, column), rows, width))


def gather(out: Array, table: Array, picked: Rows) -> Step:
    """out[column, lane] = table[picked[lane], column], for as many columns as `out` has rows."""
    if len(out) > table.shape[1] or out.shape[1] != len(picked):
        raise ValueError(f"Cannot gather {table.shape} into {out.shape}.")
    return _gather(out, *out.shape, table, table.shape[1], picked)


@Kernel
def _collect(
    out: Floats, stride: int, values: Floats, units: int, lanes: int, cursor: Ints
) -> None:
    for unit in range(units):
        for lane in range(0, lanes, LANES):
            store(out, unit * stride + cursor[START] + lane, load(values, unit * lanes + lane))
