"""Kernels: Python functions that Numba compiles on first use, each one cached by itself.

Only machine code is cached, so a warm start does not even import Numba.
"""

from __future__ import annotations

import functools
import importlib
import inspect
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numpy as np

from engine.kernels import cache
from engine.kernels.entry import ENTRY
from engine.kernels.primitives import Inline
from engine.kernels.target import target_machine
from engine.kernels.vector import Doubles, Floats, Ints

Function = TypeVar("Function", bound=Callable[..., Any])

KERNELS: dict[str, Kernel] = {}

_ELEMENTS: dict[type, np.dtype[Any]] = {
    Floats: np.dtype(np.float32),
    Doubles: np.dtype(np.float64),
    Ints: np.dtype(np.int64),
}
_LINKING = threading.Lock()


def inline(function: Function) -> Function:
    """Mark a helper that kernels call. It cannot be called from Python."""
    return cast(Function, Inline(function))


@dataclass(frozen=True, eq=False)
class Step:
    """A kernel with its arguments, ready to be put in a program."""

    kernel: Kernel
    arguments: tuple[Any, ...]


class Kernel:
    """Wraps a function of addresses (such as `Floats`) and `int`s that returns nothing.

    Calling it runs nothing: it binds arrays and numbers to the parameters and returns a Step.
    A function that is defined several times over, in a factory, needs a `variant` to name it.
    """

    def __init__(self, function: Callable[..., None], variant: str = "") -> None:
        self.function = function
        self.name = "-".join(filter(None, (function.__module__, function.__name__, variant)))
        self.parameters = inspect.get_annotations(function, eval_str=True)
        del self.parameters["return"]
        self._linked: tuple[Any, int] | None = None
        if KERNELS.setdefault(self.name, self) is not self:
            raise ValueError(f"Two kernels are named {self.name}.")

    def __call__(self, *arguments: Any) -> Step:
        for (name, kind), value in zip(self.parameters.items(), arguments, strict=True):
            if kind is not int and value.dtype != _ELEMENTS[kind]:
                raise TypeError(f"{self.name} takes {name} as {_ELEMENTS[kind]}.")
        return Step(self, arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process has a kernel of its own by this name."""
        return named, (self.name,)

    @property
    def is_compiled(self) -> bool:
        return self._linked is not None or cache.read(self.name) is not None

    def link(self) -> int:
        """The address of its machine code, which is compiled now if need be."""
        with _LINKING:
            if self._linked is None:
                self._linked = _link(self.machine_code())
        return self._linked[1]

    def machine_code(self) -> bytes:
        code = cache.read(self.name)
        if code is None:
            code = cast(bytes, target_machine().emit_object(self.module()))
            cache.write(self.name, code)
        return code

    def module(self) -> Any:
        """The kernel's optimised LLVM IR."""
        from engine.kernels.lowering import optimised

        return optimised(self.function, map(_ELEMENTS.get, self.parameters.values()))


def kernel_variant(variant: str) -> Callable[[Callable[..., None]], Kernel]:
    return functools.partial(Kernel, variant=variant)


def named(name: str) -> Kernel:
    """The kernel of this name, whose module is imported if need be."""
    importlib.import_module(name.partition("-")[0])
    return KERNELS[name]


def _link(code: bytes) -> tuple[Any, int]:
    """Load machine code. Returns the loader, which owns its memory, and its address."""
    loader = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    loader.add_object_file(llvm.ObjectFileRef.from_data(code))
    loader.finalize_object()
    return loader, loader.get_function_address(ENTRY)
