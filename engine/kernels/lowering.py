"""All that needs Numba. It is imported only when a kernel has to be compiled.

It teaches Numba a vector of 16 floats, which LLVM lowers to AVX-512, AVX2 or NEON.
"""

import functools
import operator
from collections.abc import Callable, Iterable
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    register_model,
    type_callable,
    typeof_impl,
)

from engine.kernels.entry import add_entry
from engine.kernels.primitives import FLOAT_LANES, LANES, Inline, Primitive, emit_splat

_OPTIONS = {"error_model": "numpy", "_nrt": False}


class LaneType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, llvm_type: Any) -> None:
        super().__init__(name)
        self.llvm_type = llvm_type


VECTOR = LaneType("vector", FLOAT_LANES)
MASK = LaneType("mask", ir.VectorType(ir.IntType(1), LANES))
register_model(LaneType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm_type))

_RESULTS = {
    "nothing": types.void,
    "vector": VECTOR,
    "mask": MASK,
    "float": types.float32,
    "int": types.int64,
    "bool": types.boolean,
    "ints": types.CPointer(types.int64),
}


def optimised(function: Callable[..., None], elements: Iterable[np.dtype[Any] | None]) -> Any:
    """A kernel's LLVM IR. Each parameter is an address of such elements, or else an int."""
    kinds = [types.int64 if e is None else types.CPointer(numba.from_dtype(e)) for e in elements]
    compiled = numba.cfunc(types.void(*kinds), **_OPTIONS)(function)
    module = llvm.parse_assembly(compiled.inspect_llvm())
    add_entry(module, compiled.native_name.removeprefix("cfunc."))
    return module


@functools.cache
def _inline_type(helper: Inline) -> Any:
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    dispatcher = numba.njit(**options, **_OPTIONS)(helper.function)
    return types.Dispatcher(dispatcher), dispatcher  # The type alone would not keep it alive.


@functools.cache
def _primitive_type(primitive: Primitive) -> Any:
    def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
        values = cgutils.unpack_tuple(builder, packed[0])
        if primitive.broadcasts:
            values = _broadcast(context, builder, values, signature.args[0])
        value = primitive.emit(builder, *values)
        return context.get_dummy_value() if primitive.result == "nothing" else value

    def typer(_: Any, *kinds: Any) -> Any:
        returns = kinds[0] if primitive.result == "first" else _RESULTS[primitive.result]
        return returns(types.StarArgTuple.from_types(kinds)), generate

    typer.__name__ = primitive.emit.__name__
    function, context = intrinsic(typer), cpu_target.typing_context
    context.refresh()
    return context.resolve_value_type(function), function


typeof_impl.register(Inline)(lambda helper, _: _inline_type(helper)[0])
typeof_impl.register(Primitive)(lambda primitive, _: _primitive_type(primitive)[0])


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
