"""Blocks of a matrix that are small enough to be worked on entirely in registers."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from llvmlite import ir

from engine.kernels.primitives import (
    FLOAT_LANES,
    I32,
    I64,
    INT_LANES,
    LANES,
    emit_lane_sum,
    emit_load,
    emit_multiply_add,
    emit_splat,
    emit_store,
    emitting,
    primitive,
)
from engine.kernels.target import HAS_WIDE_REGISTERS

# The heights of tile, largest first, for each width in vectors. A tile must fit the registers.
TILE_HEIGHTS = (
    {4: (6, 4, 3, 1), 2: (8, 4, 3, 1), 1: (9, 8, 7, 6, 5, 4, 3, 2, 1)}
    if HAS_WIDE_REGISTERS
    else {1: (6, 5, 4, 3, 2, 1)}
)
NATIVE_LANES = LANES if HAS_WIDE_REGISTERS else LANES // 2


def product_tile(height: int, vectors: int) -> Any:
    """A primitive for `out (+)= a b`, where `out` has `height` rows of `vectors` vectors.

    When `rectifying`, it stores zero in place of a negative sum.
    """

    @primitive("nothing")
    def multiply(
        builder: Any,
        out: Any,
        a: Any,
        b: Any,
        depth: Any,
        a_row_stride: Any,
        a_column_stride: Any,
        b_stride: Any,
        stride: Any,
        adding: Any,
        rectifying: Any,
    ) -> None:
        def cell(row: int, column: int) -> Any:
            return builder.add(builder.mul(stride, I64(row)), I64(LANES * column))

        sums = _zero_sums(builder, height, vectors)
        with builder.if_then(adding):
            for (row, column), total in sums.items():
                builder.store(emit_load(builder, out, cell(row, column)), total)
        with _rolled_loop(builder, depth) as loop:
            a_column = builder.gep(a, [builder.mul(loop.index, a_column_stride)])
            b_row = builder.gep(b, [builder.mul(loop.index, b_stride)])
            b_vectors = [emit_load(builder, b_row, I64(LANES * i)) for i in range(vectors)]
            indices = (builder.mul(a_row_stride, I64(row)) for row in range(height))
            factors = (
                emit_splat(builder, builder.load(builder.gep(a_column, [i]))) for i in indices
            )
            _add_products(builder, sums, factors, b_vectors)
        with builder.if_then(rectifying):
            for total in sums.values():
                value, zero = builder.load(total), FLOAT_LANES(None)
                builder.store(
                    builder.select(builder.fcmp_ordered("<", value, zero), zero, value), total
                )
        for (row, column), total in sums.items():
            emit_store(builder, out, cell(row, column), builder.load(total))

    return multiply


def copier(count: int) -> Any:
    """A primitive that copies `count` neighbouring values at once."""

    @primitive("nothing")
    def copy(builder: Any, out: Any, source: Any) -> None:
        several = ir.VectorType(source.type.pointee, count).as_pointer()
        values = builder.load(builder.bitcast(source, several), align=4)
        builder.store(values, builder.bitcast(out, several), align=4)

    return copy


@primitive("nothing")
def transpose_tile(builder: Any, out: Any, out_stride: Any, source: Any, stride: Any) -> None:
    """Transpose 16 neighbouring rows of 16 values."""
    rows = [builder.gep(source, [builder.mul(stride, I64(i))]) for i in range(LANES)]
    _transpose_rows(builder, out, out_stride, rows)


@primitive("nothing")
def gather_tile(builder: Any, out: Any, out_stride: Any, table: Any, rows: Any, width: Any) -> None:
    """Transpose 16 values from each of the table's rows `rows[0:16]`."""
    starts = (builder.mul(_entry(builder, rows, i), width) for i in range(LANES))
    _transpose_rows(builder, out, out_stride, [builder.gep(table, [start]) for start in starts])


def _transpose_rows(builder: Any, out: Any, stride: Any, rows: list[Any]) -> None:
    """Transpose 16 rows. Shuffles are cheap only within fours of lanes, so loads arrange the fours.

    Two perfect shuffles then transpose every 4 x 4 block.
    """
    zips = [
        INT_LANES([i - i % 4 + start + i % 4 // 2 + LANES * (i % 2) for i in range(LANES)])
        for start in (0, 2)
    ]
    for column in range(0, LANES, 4):
        fours = [emit_load(builder, row, I64(column), 4) for row in rows]
        block = [_joined(builder, fours[i::4]) for i in range(4)]
        for _ in range(2):
            block = [builder.shuffle_vector(*block[i::2], each) for i in (0, 1) for each in zips]
        for i, vector in enumerate(block, column):
            emit_store(builder, out, builder.mul(stride, I64(i)), vector)


def _joined(builder: Any, pieces: list[Any]) -> Any:
    if len(pieces) == 1:
        return pieces[0]
    middle, width = len(pieces) // 2, len(pieces) * pieces[0].type.count
    halves = _joined(builder, pieces[:middle]), _joined(builder, pieces[middle:])
    return builder.shuffle_vector(*halves, ir.VectorType(I32, width)(list(range(width))))


def window_tile(height: int, vectors: int) -> Any:
    """A primitive for out[r, out_at[j]] = bias[r] + Σₖ a[r, a_at[k]] b[b_at[k] + in_at[j]].

    `terms` lists the pairs (a_at, b_at), and `columns` the pairs (out_at, in_at).
    """

    @primitive("nothing")
    def multiply(
        builder: Any,
        out: Any,
        out_stride: Any,
        a: Any,
        a_stride: Any,
        b: Any,
        bias: Any,
        terms: Any,
        depth: Any,
        columns: Any,
    ) -> None:
        a_rows = [builder.gep(a, [builder.mul(a_stride, I64(row))]) for row in range(height)]
        b_columns = [builder.gep(b, [_entry(builder, columns, 2 * j + 1)]) for j in range(vectors)]
        sums = {
            (row, j): emitting().alloca_once_value(
                builder, emit_splat(builder, _entry(builder, bias, row))
            )
            for row in range(height)
            for j in range(vectors)
        }
        with _rolled_loop(builder, depth) as loop:
            term = builder.gep(terms, [builder.mul(loop.index, I64(2))])
            a_at, b_at = _entry(builder, term, 0), _entry(builder, term, 1)
            factors = (emit_splat(builder, builder.load(builder.gep(r, [a_at]))) for r in a_rows)
            _add_products(builder, sums, factors, [emit_load(builder, c, b_at) for c in b_columns])
        for (row, j), total in sums.items():
            index = builder.add(builder.mul(out_stride, I64(row)), _entry(builder, columns, 2 * j))
            emit_store(builder, out, index, builder.load(total))

    return multiply


def dots_tile(height: int, width: int, lanes: int) -> Any:
    """A primitive for out[c, r] = Σⱼ a[a_at[r] + in_at[j]] · b[b_at[c] + out_at[j]].

    Each term is `lanes` wide, and the lanes are summed too. Narrow terms allow a larger tile.
    """

    @primitive("nothing")
    def multiply(
        builder: Any, out: Any, a: Any, a_at: Any, b: Any, b_at: Any, columns: Any, count: Any
    ) -> None:
        a_rows = [builder.gep(a, [_entry(builder, a_at, row)]) for row in range(height)]
        b_rows = [builder.gep(b, [_entry(builder, b_at, c)]) for c in range(width)]
        sums = _zero_sums(builder, width, height, lanes)
        with _rolled_loop(builder, count) as loop:
            column = builder.gep(columns, [builder.mul(loop.index, I64(2))])
            out_at, in_at = _entry(builder, column, 0), _entry(builder, column, 1)
            vectors = [emit_load(builder, row, in_at, lanes) for row in a_rows]
            factors = (emit_load(builder, row, out_at, lanes) for row in b_rows)
            _add_products(builder, sums, factors, vectors)
        for index, total in enumerate(sums.values()):
            builder.store(
                emit_lane_sum(builder, builder.load(total)), builder.gep(out, [I64(index)])
            )

    return multiply


def dots_row(count: int) -> Any:
    """A primitive for out[c] (+)= a · b[c], for `count` rows of `b`. It stores a whole vector."""

    @primitive("nothing")
    def multiply(builder: Any, out: Any, a: Any, b: Any, lanes: Any, adding: Any) -> None:
        sums = _zero_sums(builder, 1, count, NATIVE_LANES)
        b_rows = [builder.gep(b, [builder.mul(lanes, I64(c))]) for c in range(count)]
        with _rolled_loop(builder, builder.udiv(lanes, I64(NATIVE_LANES))) as loop:
            lane = builder.mul(loop.index, I64(NATIVE_LANES))
            factor, *vectors = (emit_load(builder, r, lane, NATIVE_LANES) for r in (a, *b_rows))
            _add_products(builder, sums, [factor], vectors)
        totals = _lane_sums(builder, [builder.load(total) for total in sums.values()])
        whole = _joined(builder, [totals, *[totals.type(None)] * (LANES // NATIVE_LANES - 1)])
        before = builder.select(adding, emit_load(builder, out, I64(0)), FLOAT_LANES(None))
        emit_store(builder, out, I64(0), builder.fadd(before, whole))

    return multiply


def _lane_sums(builder: Any, vectors: list[Any]) -> Any:
    """One vector with the sum of `vectors[i]` in lane i, and zeros after those.

    Each round halves two vectors into one, so they share the shuffles.
    """
    lanes, zeros = vectors[0].type.count, vectors[0].type(None)
    for bit in (2**n for n in range(lanes.bit_length() - 1)):
        picks = [
            ir.VectorType(I32, lanes)([(i ^ flip) + lanes * bool(i & bit) for i in range(lanes)])
            for flip in (0, bit)
        ]
        vectors = [
            builder.fadd(*(builder.shuffle_vector(a, b, each) for each in picks))
            for a, b in itertools.zip_longest(vectors[::2], vectors[1::2], fillvalue=zeros)
        ]
    return vectors[0]


def lane_tile(height: int, width: int) -> Any:
    """A primitive for out = a b, where every entry is a vector. Each matrix has two strides."""

    @primitive("nothing")
    def multiply(builder: Any, *arguments: Any) -> None:
        out, a, b, depth = arguments[:3], arguments[3:6], arguments[6:9], arguments[9]

        def entry(matrix: Any, row: Any, column: Any) -> tuple[Any, Any]:
            start, down, along = matrix
            return start, builder.add(builder.mul(row, down), builder.mul(column, along))

        sums = _zero_sums(builder, height, width)
        with _rolled_loop(builder, depth) as loop:
            vectors = [emit_load(builder, *entry(b, loop.index, I64(c))) for c in range(width)]
            factors = (emit_load(builder, *entry(a, I64(r), loop.index)) for r in range(height))
            _add_products(builder, sums, factors, vectors)
        for (row, column), total in sums.items():
            emit_store(builder, *entry(out, I64(row), I64(column)), builder.load(total))

    return multiply


@contextlib.contextmanager
def _rolled_loop(builder: Any, count: Any) -> Iterator[Any]:
    """A loop that LLVM may not unroll: a tile fills the registers, so its sums would spill."""
    with emitting().for_range(builder, count) as loop:
        yield loop
        last_block = builder.block
    rule = builder.module.add_metadata(["llvm.loop.unroll.disable"])
    hints = ir.MDValue(builder.module, [], name=str(len(builder.module.metadata)))
    hints.operands = hints, rule  # LLVM wants a loop's hints to begin with themselves.
    last_block.terminator.set_metadata("llvm.loop", hints)


def _entry(builder: Any, address: Any, index: int) -> Any:
    return builder.load(builder.gep(address, [I64(index)]))


def _zero_sums(
    builder: Any, height: int, width: int, lanes: int = LANES
) -> dict[tuple[int, int], Any]:
    return {
        (row, column): emitting().alloca_once_value(
            builder, ir.VectorType(ir.FloatType(), lanes)(None)
        )
        for row in range(height)
        for column in range(width)
    }


def _add_products(
    builder: Any, sums: dict[tuple[int, int], Any], factors: Iterable[Any], vectors: list[Any]
) -> None:
    """sums[r, c] += factors[r] · vectors[c]. Each factor is fetched only when its turn comes."""
    for row, factor in enumerate(factors):
        for column, vector in enumerate(vectors):
            total = sums[row, column]
            builder.store(emit_multiply_add(builder, factor, vector, builder.load(total)), total)
