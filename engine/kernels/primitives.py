"""What kernels can call: helpers in Python, and primitives that write LLVM IR.

Both are only declared here. `lowering` hands them to Numba, if anything has to be compiled.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from llvmlite import ir

LANES = 16

I32, I64 = ir.IntType(32), ir.IntType(64)
FLOAT_LANES = ir.VectorType(ir.FloatType(), LANES)
INT_LANES = ir.VectorType(I32, LANES)


Result = Literal["nothing", "vector", "mask", "float", "int", "bool", "ints", "first"]


@dataclass(frozen=True, eq=False)
class Inline:
    function: Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Primitive:
    emit: Callable[..., Any]
    result: Result  # "first" is whatever its first argument is
    broadcasts: bool


def primitive(result: Result, *, broadcast: bool = False) -> Callable[[Callable[..., Any]], Any]:
    """Turn `emit(builder, *values)`, which writes LLVM IR, into a function that kernels can call.

    With `broadcast`, a plain number given as an argument fills every lane.
    """
    return lambda emit: Primitive(emit, result, broadcast)


def emitting() -> Any:
    """Numba's helpers for writing IR, such as loops and variables."""
    from numba.core import cgutils

    return cgutils


def emit_splat(builder: Any, scalar: Any) -> Any:
    blank = ir.Constant(ir.VectorType(scalar.type, LANES), ir.Undefined)
    first = builder.insert_element(blank, scalar, I32(0))
    return builder.shuffle_vector(first, blank, INT_LANES([0] * LANES))


def emit_load(builder: Any, floats: Any, index: Any, lanes: int = LANES) -> Any:
    kind = ir.VectorType(ir.FloatType(), lanes)
    return builder.load(builder.bitcast(builder.gep(floats, [index]), kind.as_pointer()), align=4)


def emit_store(builder: Any, floats: Any, index: Any, vector: Any) -> None:
    address = builder.bitcast(builder.gep(floats, [index]), FLOAT_LANES.as_pointer())
    builder.store(vector, address, align=4)


def emit_call(builder: Any, name: str, returns: Any, *values: Any, **options: Any) -> Any:
    shape = ir.FunctionType(returns, [value.type for value in values])
    function = emitting().get_or_insert_function(builder.module, shape, name)
    return builder.call(function, values, **options)


def emit_multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return emit_call(builder, f"llvm.fmuladd.v{a.type.count}f32", a.type, a, b, c)


def emit_lane_sum(builder: Any, x: Any) -> Any:
    zero = ir.FloatType()(0)
    name = f"llvm.vector.reduce.fadd.v{x.type.count}f32"
    return emit_call(builder, name, zero.type, zero, x, fastmath=("reassoc",))
