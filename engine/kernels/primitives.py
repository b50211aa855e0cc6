"""Teaches Numba a vector of 16 floats, which LLVM lowers to AVX-512, AVX2 or NEON."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16

I32, I64 = ir.IntType(32), ir.IntType(64)
FLOAT_LANES = ir.VectorType(ir.FloatType(), LANES)
INT_LANES = ir.VectorType(I32, LANES)


class LaneType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, llvm_type: Any) -> None:
        super().__init__(name)
        self.llvm_type = llvm_type


VECTOR = LaneType("vector", FLOAT_LANES)
MASK = LaneType("mask", ir.VectorType(ir.IntType(1), LANES))
register_model(LaneType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm_type))


def primitive(result: Any, *, broadcast: bool = False) -> Callable[[Callable[..., Any]], Any]:
    """Turn `emit(builder, *values)`, which writes LLVM IR, into a function that kernels can call.

    With `broadcast`, a plain number given as an argument fills every lane.
    """

    def declare(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            values = cgutils.unpack_tuple(builder, packed[0])
            if broadcast:
                values = _broadcast(context, builder, values, signature.args[0])
            value = emit(builder, *values)
            return context.get_dummy_value() if result is types.void else value

        def typer(_: Any, *kinds: Any) -> Any:
            returns = kinds[0] if result is None else result
            return returns(types.StarArgTuple.from_types(kinds)), generate

        typer.__name__, typer.__doc__ = emit.__name__, emit.__doc__
        return intrinsic(typer)

    return declare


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
    function = cgutils.get_or_insert_function(builder.module, shape, name)
    return builder.call(function, values, **options)


def emit_multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return emit_call(builder, f"llvm.fmuladd.v{a.type.count}f32", a.type, a, b, c)


def emit_lane_sum(builder: Any, x: Any) -> Any:
    zero = ir.FloatType()(0)
    name = f"llvm.vector.reduce.fadd.v{x.type.count}f32"
    return emit_call(builder, name, zero.type, zero, x, fastmath=("reassoc",))


def _broadcast(context: Any, builder: Any, values: Any, kinds: Any) -> list[Any]:
    return [
        emit_splat(builder, context.cast(builder, value, kind, types.float32))
        if isinstance(kind, types.Number)
        else value
        for value, kind in zip(values, kinds, strict=True)
    ]


def _define_operator(symbol: Any, result: LaneType, emit: Callable[..., Any]) -> None:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *_broadcast(context, builder, values, signature.args))

    type_callable(symbol)(lambda _: lambda a, b: result if VECTOR in (a, b) else None)
    for operands in ((LaneType, LaneType), (LaneType, types.Number), (types.Number, LaneType)):
        lower_builtin(symbol, *operands)(generate)


def _define_arithmetic(instruction: str, *symbols: Any) -> None:
    # "contract" allows fused multiply-adds. Fast-math would also remove NaN, hiding divergence.
    def emit(builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(a, b, flags=("contract",))

    for symbol in symbols:
        _define_operator(symbol, VECTOR, emit)


def _define_comparison(sign: str, symbol: Any) -> None:
    _define_operator(symbol, MASK, lambda builder, a, b: builder.fcmp_ordered(sign, a, b))


_define_arithmetic("fadd", operator.add, operator.iadd)
_define_arithmetic("fsub", operator.sub, operator.isub)
_define_arithmetic("fmul", operator.mul, operator.imul)
_define_arithmetic("fdiv", operator.truediv)
_define_comparison("<", operator.lt)
_define_comparison(">", operator.gt)
type_callable(operator.neg)(lambda _: lambda a: VECTOR if a == VECTOR else None)
lower_builtin(operator.neg, LaneType)(lambda _, builder, __, values: builder.fneg(values[0]))
