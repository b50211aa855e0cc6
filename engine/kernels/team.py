"""Threads that share out the steps of a program that do not depend on each other.

How the work is cut up never depends on the number of threads, so neither does the result.
"""

import ctypes
import sys
import threading
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir

from engine.kernels.compiler import Kernel, Step, inline
from engine.kernels.primitives import I64, primitive
from engine.kernels.program import STEP_WORDS, Program, call, run
from engine.kernels.vector import Ints, offset

MOST_PARTS = 4

# The board: the address of the parts, how many are untaken and unfinished, the signal to stop,
# and a step that gives the core to any other thread that wants it.
_PARTS, _UNTAKEN, _UNFINISHED, _DISMISSED, _GIVE_WAY = range(5)

if sys.platform == "win32":
    _give_way = ctypes.windll.kernel32.SwitchToThread
else:
    _give_way = ctypes.CDLL(None).sched_yield


@primitive("int")
def _read(builder: Any, words: Any, index: Any) -> Any:
    return builder.load_atomic(builder.gep(words, [index]), "acquire", 8)


@primitive("int")
def _add(builder: Any, words: Any, index: Any, amount: Any) -> Any:
    return builder.atomic_rmw("add", builder.gep(words, [index]), amount, "acq_rel")


@primitive("bool")
def _replace(builder: Any, words: Any, index: Any, old: Any, new: Any) -> Any:
    """Atomic compare-and-swap: whether the word was still `old`, and so became `new`."""
    outcome = builder.cmpxchg(builder.gep(words, [index]), old, new, "acq_rel", "acquire")
    return builder.extract_value(outcome, 1)


@primitive("int")
def _as_word(builder: Any, address: Any) -> Any:
    return builder.ptrtoint(address, I64)


@primitive("ints")
def _as_address(builder: Any, word: Any) -> Any:
    return builder.inttoptr(word, ir.PointerType(I64))


@inline
def _take_a_part(board: Ints) -> None:
    untaken = _read(board, _UNTAKEN)
    if untaken > 0 and _replace(board, _UNTAKEN, untaken, untaken - 1):
        call(offset(_as_address(board[_PARTS]), (untaken - 1) * STEP_WORDS))
        _add(board, _UNFINISHED, -1)
    else:
        call(offset(board, _GIVE_WAY))


@Kernel
def _in_turn(parts: Ints) -> None:
    run(parts)


@Kernel
def _share(parts: Ints, count: int, board: Ints) -> None:
    board[_PARTS], board[_UNFINISHED] = _as_word(parts), count
    _add(board, _UNTAKEN, count)
    while _read(board, _UNFINISHED) > 0:
        _take_a_part(board)


@Kernel
def _help(board: Ints) -> None:
    """Take parts until dismissed, spinning between them: they are too short to be woken for."""
    while not _read(board, _DISMISSED):
        _take_a_part(board)


def in_any_order(parts: Sequence[Step]) -> list[Step]:
    """Let threads share these steps. None may write what another reads or writes."""
    return [_in_turn(Program(parts))] if len(parts) > 1 else list(parts)


class ThreadTeam:
    def __init__(self, cores: int) -> None:
        self.cores, self._helpers = cores, 0
        self._board = np.zeros(_GIVE_WAY + STEP_WORDS, np.int64)
        self._board[_GIVE_WAY] = ctypes.cast(_give_way, ctypes.c_void_p).value or 0
        self._helping = Program([_help(self._board)])

    def program(self, steps: Iterable[Step]) -> Program:
        """A program of these steps, with those marked `in_any_order` shared among the threads."""
        return Program(
            self._shared(*step.arguments) if step.kernel is _in_turn and self.cores > 1 else step
            for step in steps
        )

    def kernels(self) -> set[Kernel]:
        return self._helping.kernels() if self._helpers else set()

    def run(self, program: Program) -> None:
        """Run a program that holds this thread team's programs. Helpers live only while it runs."""
        if not self._helpers:
            program.run()
            return
        self._board[_DISMISSED] = 0
        helpers = [
            threading.Thread(target=self._helping.run, daemon=True) for _ in range(self._helpers)
        ]
        try:
            for helper in helpers:
                helper.start()
            program.run()
        finally:
            self._board[_DISMISSED] = 1
        for helper in helpers:
            helper.join()

    def _shared(self, parts: Program) -> Step:
        self._helpers = max(self._helpers, min(self.cores, len(parts.steps)) - 1)
        return _share(parts, len(parts.steps), self._board)
