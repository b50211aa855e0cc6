"""Blocks of a matrix that are small enough to be worked on entirely in registers."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from engine.kernels.primitives import (
    FLOAT_LANES,
    I64,
    INT_LANES,
    LANES,
    emit_lane_sum,
    emit_load,
    emit_multiply_add,
    emit_splat,
    emit_store,
    primitive,
)


def product_tile(height: int, vectors: int) -> Any:
    """A primitive for `out (+)= a b`, where `out` has `height` rows of `vectors` vectors."""

    @primitive(types.void)
    def multiply(
        builder: Any,
        out: Any,
        a: Any,
        b: Any,
        depth: Any,
        a_row_stride: Any,
        a_column_stride: Any,
        stride: Any,
        adding: Any,
    ) -> None:
        def cell(row: int, column: int) -> Any:
            return builder.add(builder.mul(stride, I64(row)), I64(LANES * column))

        sums = _zero_sums(builder, height, vectors)
        with builder.if_then(adding):
            for place, total in sums.items():
                builder.store(emit_load(builder, out, cell(*place)), total)
        with _rolled_loop(builder, depth) as loop:
            a_column = builder.gep(a, [builder.mul(loop.index, a_column_stride)])
            b_row = builder.gep(b, [builder.mul(loop.index, stride)])
            b_vectors = [emit_load(builder, b_row, I64(LANES * i)) for i in range(vectors)]
            places = (builder.mul(a_row_stride, I64(row)) for row in range(height))
            factors = (
                emit_splat(builder, builder.load(builder.gep(a_column, [i]))) for i in places
            )
            _add_products(builder, sums, factors, b_vectors)
        for place, total in sums.items():
            emit_store(builder, out, cell(*place), builder.load(total))

    return multiply


@primitive(types.void)
def transpose_tile(builder: Any, out: Any, out_stride: Any, source: Any, stride: Any) -> None:
    """Transpose 16 neighbouring rows of 16 values."""
    rows = [emit_load(builder, source, builder.mul(stride, I64(i))) for i in range(LANES)]
    _store_transposed(builder, out, out_stride, rows)


@primitive(types.void)
def gather_tile(builder: Any, out: Any, out_stride: Any, table: Any, rows: Any, width: Any) -> None:
    """Transpose 16 values from each of the table's rows `rows[0:16]`."""
    numbers = (builder.load(builder.gep(rows, [I64(i)])) for i in range(LANES))
    vectors = [emit_load(builder, table, builder.mul(number, width)) for number in numbers]
    _store_transposed(builder, out, out_stride, vectors)


def _store_transposed(builder: Any, out: Any, stride: Any, rows: list[Any]) -> None:
    """Four perfect shuffles of 256 values are a 16 x 16 transposition."""
    half = LANES // 2
    zips = [
        INT_LANES([start + i // 2 + LANES * (i % 2) for i in range(LANES)]) for start in (0, half)
    ]
    for _ in range(4):
        rows = [
            builder.shuffle_vector(rows[i], rows[i + half], pattern)
            for i in range(half)
            for pattern in zips
        ]
    for i, row in enumerate(rows):
        emit_store(builder, out, builder.mul(stride, I64(i)), row)


def window_tile(height: int, vectors: int) -> Any:
    """A primitive for out[r, out_at[j]] = bias[r] + Σₖ a[r, a_at[k]] b[b_at[k] + in_at[j]].

    `terms` lists the pairs (a_at, b_at), and `columns` the pairs (out_at, in_at).
    """

    @primitive(types.void)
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
            (row, j): cgutils.alloca_once_value(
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
            place = builder.add(builder.mul(out_stride, I64(row)), _entry(builder, columns, 2 * j))
            emit_store(builder, out, place, builder.load(total))

    return multiply


def dots_tile(height: int, width: int) -> Any:
    """A primitive for out[r, c] = Σⱼ a[a_at[r] + in_at[j]] · b[b_at[c] + out_at[j]], over all
    lanes."""

    @primitive(types.void)
    def multiply(
        builder: Any, out: Any, a: Any, a_at: Any, b: Any, b_at: Any, columns: Any, count: Any
    ) -> None:
        a_rows = [builder.gep(a, [_entry(builder, a_at, row)]) for row in range(height)]
        b_rows = [builder.gep(b, [_entry(builder, b_at, c)]) for c in range(width)]
        sums = _zero_sums(builder, height, width)
        with _rolled_loop(builder, count) as loop:
            column = builder.gep(columns, [builder.mul(loop.index, I64(2))])
            out_at, in_at = _entry(builder, column, 0), _entry(builder, column, 1)
            factors = (emit_load(builder, row, in_at) for row in a_rows)
            _add_products(builder, sums, factors, [emit_load(builder, r, out_at) for r in b_rows])
        for place, total in enumerate(sums.values()):
            builder.store(
                emit_lane_sum(builder, builder.load(total)), builder.gep(out, [I64(place)])
            )

    return multiply


@contextlib.contextmanager
def _rolled_loop(builder: Any, count: Any) -> Iterator[Any]:
    """A tile fills the registers. If LLVM unrolled its loop, the sums would spill to memory."""
    with cgutils.for_range(builder, count) as loop:
        yield loop
        last_block = builder.block
    rule = builder.module.add_metadata(["llvm.loop.unroll.disable"])
    hints = ir.MDValue(builder.module, [], name=str(len(builder.module.metadata)))
    hints.operands = hints, rule  # LLVM wants a loop's hints to begin with themselves.
    last_block.terminator.set_metadata("llvm.loop", hints)


def _entry(builder: Any, address: Any, index: int) -> Any:
    return builder.load(builder.gep(address, [I64(index)]))


def _zero_sums(builder: Any, height: int, width: int) -> dict[tuple[int, int], Any]:
    return {
        (row, column): cgutils.alloca_once_value(builder, FLOAT_LANES(None))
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
