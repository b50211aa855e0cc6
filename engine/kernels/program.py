"""A program is a list of steps. One compiled loop runs it, without the GIL."""

import ctypes
import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from engine.kernels.compiler import Kernel, Step, inline
from engine.kernels.primitives import I64, primitive
from engine.kernels.vector import Ints, offset

STEP_WORDS = 16  # a kernel's address, and room for its arguments


@primitive("nothing")
def call(builder: Any, step: Any) -> None:
    """Call the address in step[0]. The words after it are the arguments, one word each."""
    shape = ir.FunctionType(ir.VoidType(), [step.type])
    kernel = builder.inttoptr(builder.load(step), shape.as_pointer())
    builder.call(kernel, [builder.gep(step, [I64(1)])])


@inline
def run(program: Ints) -> None:
    while program[0] != 0:
        call(program)
        program = offset(program, STEP_WORDS)


@Kernel
def _enter(program: Ints) -> None:
    run(program)


class Program:
    """Steps in order. It keeps their arrays alive, and can itself be a kernel's `Ints` argument."""

    dtype = np.dtype(np.int64)

    def __init__(self, steps: Iterable[Step]) -> None:
        self.steps = tuple(steps)

    def kernels(self) -> set[Kernel]:
        """The kernels that must be compiled before this program can run."""
        found = {_enter}
        for step in self.steps:
            found.add(step.kernel)
            found.update(*(part.kernels() for part in step.arguments if isinstance(part, Program)))
        return found

    def run(self) -> None:
        self._start()

    @functools.cached_property
    def _start(self) -> Callable[[], None]:
        enter = ctypes.CFUNCTYPE(None, ctypes.POINTER(ctypes.c_int64))(_enter.link())
        arguments = ctypes.pointer(ctypes.c_int64(self._table.ctypes.data))
        return functools.partial(enter, arguments)

    @functools.cached_property
    def _table(self) -> NDArray[np.int64]:
        table = np.zeros((len(self.steps) + 1, STEP_WORDS), np.int64)
        for row, step in zip(table, self.steps, strict=False):
            row[: 1 + len(step.arguments)] = step.kernel.link(), *map(self._word, step.arguments)
        return table

    @staticmethod
    def _word(argument: Any) -> int:
        if isinstance(argument, Program):
            argument = argument._table
        return int(argument.ctypes.data if isinstance(argument, np.ndarray) else argument)
