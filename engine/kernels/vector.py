"""What a kernel can do with a vector. Each of its 16 lanes belongs to one row of the batch.

Vectors take `+ - * /`, `<` and `>`, with each other or with plain numbers. They exist only in
compiled code: the classes here describe them to readers and to the type checker.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from llvmlite import ir

from engine.kernels.primitives import (
    FLOAT_LANES,
    I32,
    I64,
    INT_LANES,
    emit_call,
    emit_lane_sum,
    emit_load,
    emit_multiply_add,
    emit_splat,
    emit_store,
    emitting,
    primitive,
)
from engine.kernels.primitives import LANES as LANES


class Mask(Protocol):
    """True or false in each lane."""


class Vector(Protocol):
    def __add__(self, other: Vector | float) -> Vector: ...
    def __radd__(self, other: float) -> Vector: ...
    def __sub__(self, other: Vector | float) -> Vector: ...
    def __rsub__(self, other: float) -> Vector: ...
    def __mul__(self, other: Vector | float) -> Vector: ...
    def __rmul__(self, other: float) -> Vector: ...
    def __truediv__(self, other: Vector | float) -> Vector: ...
    def __rtruediv__(self, other: float) -> Vector: ...
    def __neg__(self) -> Vector: ...
    def __lt__(self, other: Vector | float) -> Mask: ...
    def __gt__(self, other: Vector | float) -> Mask: ...


class Floats(Protocol):
    """The address of float32 values. Nothing checks its bounds."""

    def __getitem__(self, index: int) -> float: ...
    def __setitem__(self, index: int, value: float) -> None: ...


class Doubles(Floats, Protocol):
    """The address of float64 values."""


class Ints(Protocol):
    """The address of int64 values."""

    def __getitem__(self, index: int) -> int: ...
    def __setitem__(self, index: int, value: int) -> None: ...


def _lanewise(emit: Callable[..., Any]) -> Callable[..., Vector]:
    function: Callable[..., Vector] = primitive("vector", broadcast=True)(emit)
    return function


def _ints(value: int) -> Any:
    return INT_LANES([value] * LANES)


load: Callable[[Floats, int], Vector] = primitive("vector")(emit_load)
store: Callable[[Floats, int, Vector], None] = primitive("nothing")(emit_store)
lane_sum: Callable[[Vector], float] = primitive("float")(emit_lane_sum)


@primitive("first")
def offset(builder: Any, address: Any, count: Any) -> Any:
    """The address `count` values further on."""
    return builder.gep(address, [count])


@primitive("nothing")
def prefetch(builder: Any, address: Any) -> None:
    """A hint that this line of memory will soon be read. Any address is safe."""
    byte = builder.bitcast(address, ir.IntType(8).as_pointer())
    reading, second_level, is_data = I32(0), I32(2), I32(1)
    emit_call(builder, "llvm.prefetch.p0", ir.VoidType(), byte, reading, second_level, is_data)


@primitive("vector")
def load_column(builder: Any, table: Any, rows: Any, width: Any) -> Any:
    """`table[rows[lane] * width]` in each lane."""
    vector = FLOAT_LANES(None)
    for lane in range(LANES):
        row = builder.load(builder.gep(rows, [I64(lane)]))
        value = builder.load(builder.gep(table, [builder.mul(row, width)]))
        vector = builder.insert_element(vector, value, I32(lane))
    return vector


@primitive("vector")
def load_each(builder: Any, values: Any, offsets: Any) -> Any:
    """`values[offsets[lane]]` in each lane, for whole numbers below 2²⁴."""
    vector, indices = FLOAT_LANES(None), builder.fptosi(offsets, INT_LANES)
    for lane in map(I32, range(LANES)):
        value = builder.load(builder.gep(values, [builder.extract_element(indices, lane)]))
        vector = builder.insert_element(vector, value, lane)
    return vector


@_lanewise
def splat(builder: Any, number: Any) -> Any:
    """The same number in every lane."""
    return number


@_lanewise
def lane_numbers(builder: Any, first: Any) -> Any:
    """first, first + 1, ..., first + 15."""
    return builder.fadd(first, FLOAT_LANES([float(lane) for lane in range(LANES)]))


@_lanewise
def where(builder: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """Select by lane. A comparison with NaN is false, so put a possible NaN last to keep it."""
    return builder.select(condition, if_true, if_false)


@_lanewise
def absolute(builder: Any, x: Any) -> Any:
    return emit_call(builder, "llvm.fabs.v16f32", FLOAT_LANES, x)


@_lanewise
def larger(builder: Any, x: Any, y: Any) -> Any:
    """The larger of x and y in each lane, or NaN if either is NaN."""
    return emit_call(builder, "llvm.maximum.v16f32", FLOAT_LANES, x, y, fastmath=("nsz",))


@_lanewise
def sqrt(builder: Any, x: Any) -> Any:
    return emit_call(builder, "llvm.sqrt.v16f32", FLOAT_LANES, x)


@_lanewise
def polynomial(builder: Any, x: Any, coefficients: Any) -> Any:
    """c[0] + c[1] x + c[2] x² + ..., by Horner's rule, for a tuple of floats c."""
    *rest, result = (
        emit_splat(builder, builder.fptrunc(coefficient, ir.FloatType()))
        for coefficient in emitting().unpack_tuple(builder, coefficients)
    )
    for coefficient in reversed(rest):
        result = emit_multiply_add(builder, result, x, coefficient)
    return result


@_lanewise
def power_of_two(builder: Any, n: Any) -> Any:
    """2ⁿ for whole n from -126 to 127, written straight into the exponent bits."""
    biased = builder.fadd(n, FLOAT_LANES([2.0**23 + 127] * LANES))
    return builder.bitcast(builder.shl(builder.bitcast(biased, INT_LANES), _ints(23)), FLOAT_LANES)


@_lanewise
def exponent(builder: Any, x: Any) -> Any:
    """floor(log₂ x) for positive x, read straight from the exponent bits."""
    biased = builder.lshr(builder.bitcast(x, INT_LANES), _ints(23))
    return builder.sitofp(builder.sub(biased, _ints(127)), FLOAT_LANES)


def _emit_hash(builder: Any, key: Any, index: Any) -> Any:
    """24 bits of Wellons's lowbias32 hash of `key ^ (index + lane)`.

    `index` is a multiple of 16, so the first shift is the same in all lanes and is done once.
    """
    first = builder.trunc(builder.xor(key, index), I32)
    first = emit_splat(builder, builder.xor(first, builder.lshr(first, I32(16))))
    bits = builder.mul(builder.xor(first, INT_LANES(list(range(LANES)))), _ints(0x7FEB352D))
    bits = builder.mul(builder.xor(bits, builder.lshr(bits, _ints(15))), _ints(0x846CA68B - 2**32))
    return builder.lshr(bits, _ints(8))


@primitive("vector")
def uniform(builder: Any, key: Any, index: Any) -> Any:
    """Numbers in [0, 1) that depend only on `key`, the lane and `index`, a multiple of 16."""
    whole = builder.sitofp(_emit_hash(builder, key, index), FLOAT_LANES)
    return builder.fmul(whole, FLOAT_LANES([2.0**-24] * LANES))


@primitive("mask")
def by_chance(builder: Any, key: Any, index: Any, chance: Any) -> Any:
    """`uniform(key, index) < chance`, in fewer steps. `chance` is a float32."""
    scaled = builder.fmul(chance, chance.type(2.0**24))
    limit = builder.fptosi(emit_call(builder, "llvm.ceil.f32", chance.type, scaled), I32)
    return builder.icmp_signed("<", _emit_hash(builder, key, index), emit_splat(builder, limit))


@primitive("int")
def mix(builder: Any, key: Any, counter: Any) -> Any:
    """64 random-looking bits from a key and a counter (Steele, Lea and Flood's SplitMix64)."""
    bits = builder.add(key, builder.mul(builder.add(counter, I64(1)), I64(0x9E3779B97F4A7C15)))
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = builder.mul(builder.xor(bits, builder.lshr(bits, I64(shift))), I64(factor))
    return builder.xor(bits, builder.lshr(bits, I64(31)))
