"""Blocks of a matrix that are small enough to be worked on entirely in registers."""

from typing import Any

from numba import types
from numba.core import cgutils

from engine.kernels.primitives import (
    FLOAT_LANES,
    I64,
    INT_LANES,
    LANES,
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

        sums = {
            (row, column): cgutils.alloca_once_value(builder, FLOAT_LANES(None))
            for row in range(height)
            for column in range(vectors)
        }
        with builder.if_then(adding):
            for place, total in sums.items():
                builder.store(emit_load(builder, out, cell(*place)), total)
        with cgutils.for_range(builder, depth) as loop:
            a_column = builder.gep(a, [builder.mul(loop.index, a_column_stride)])
            b_row = builder.gep(b, [builder.mul(loop.index, stride)])
            b_vectors = [emit_load(builder, b_row, I64(LANES * i)) for i in range(vectors)]
            for row in range(height):
                factor = builder.load(builder.gep(a_column, [builder.mul(a_row_stride, I64(row))]))
                factor = emit_splat(builder, factor)
                for column, vector in enumerate(b_vectors):
                    total = sums[row, column]
                    builder.store(
                        emit_multiply_add(builder, factor, vector, builder.load(total)), total
                    )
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
