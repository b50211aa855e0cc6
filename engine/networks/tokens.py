"""Text as a network's input: rows of symbol numbers, which stand for one-hot steps.

A translation's row is its source, the mark, and then its target. So a step belongs to the source
if no mark lies at or before it.
"""

from dataclasses import dataclass

import numpy as np

from engine.common.onnx_builder import INT64, OnnxGraph
from engine.kernels.compiler import Kernel, Step
from engine.kernels.matrices import clear
from engine.kernels.memory import Array, allocate
from engine.kernels.rows import PICKED, Feed
from engine.kernels.vector import Floats, Ints

MARK = 0
ONNX_INPUT = "tokens"


@dataclass(frozen=True)
class TokenForm:
    symbols: int
    steps: int  # of the longest row
    has_source: bool

    @property
    def positions(self) -> int:
        """How many positions there are. A target's follow all those that a source could have."""
        return self.steps * (2 if self.has_source else 1)

    def to_pytorch(self) -> list[str]:
        """The lines that make x one-hot, and define `steps`, `positions` and `is_source`."""
        lines = [
            "tokens, steps = x[:, 0].long(), torch.arange(x.shape[2])",
            f"x = F.one_hot(tokens, {self.symbols}).float().mT",
        ]
        if not self.has_source:
            return [*lines, "positions = steps[None]"]
        return [
            *lines,
            f"is_source = (tokens == {MARK}).cumsum(1) == 0",
            f"positions = steps + ~is_source * ({self.steps} - is_source.sum(1, keepdim=True))",
        ]

    def one_hot_in_onnx(self, graph: OnnxGraph) -> str:
        return graph.add(
            "OneHot", ONNX_INPUT, graph.constant(self.symbols, np.int64), [0, 1], axis=1
        )

    def positions_in_onnx(self, graph: OnnxGraph) -> str:
        """Each step's position: [rows or 1, steps]."""
        steps = graph.add("Unsqueeze", steps_in_onnx(graph), graph.constant([0], np.int64))
        if not self.has_source:
            return steps
        is_source = is_source_in_onnx(graph)
        counted = graph.add("Cast", is_source, to=INT64)
        return graph.expression(
            "Where(is_source, steps, Add(steps, Sub(most, length)))",
            is_source=is_source,
            steps=steps,
            most=graph.constant(self.steps, np.int64),
            length=graph.add("ReduceSum", counted, graph.constant([1], np.int64)),
        )


def steps_in_onnx(graph: OnnxGraph) -> str:
    """0, 1, 2 and so on, for each step that the model is given."""
    zero, one = (graph.constant(n, np.int64) for n in (0, 1))
    return graph.add("Range", zero, graph.add("Gather", graph.add("Shape", ONNX_INPUT), one), one)


def is_source_in_onnx(graph: OnnxGraph) -> str:
    """[rows, steps]."""
    mark, zero, one = (graph.constant(n, np.int64) for n in (MARK, 0, 1))
    marks = graph.add("Cast", graph.add("Equal", ONNX_INPUT, mark), to=INT64)
    return graph.add("Equal", graph.add("CumSum", marks, one), zero)


@Kernel
def _read(
    symbols: Ints,
    positions: Ints,
    is_source: Floats,
    table: Floats,
    width: int,
    steps: int,
    lanes: int,
    count: int,
    target_start: int,
    picked: Ints,
) -> None:
    for lane in range(lanes):
        position, in_source = 0, target_start > 0
        for step in range(steps):
            at, given = step * lanes + lane, table[picked[lane] * width + step]
            symbol = int(given) if 0 <= given < count else MARK  # It will index a table.
            if in_source and symbol == MARK:
                position, in_source = target_start, False
            symbols[at], positions[at], is_source[at] = symbol, position, in_source
            position += 1


@Kernel
def _set_ones(one_hot: Floats, symbols: Ints, size: int) -> None:
    for at in range(size):
        one_hot[symbols[at] * size + at] = 1.0


class Tokens:
    """The tokens of one chunk. `symbols`, `positions` and `is_source` are each [step, lane]."""

    def __init__(self, form: TokenForm, one_hot: Array, feed: Feed) -> None:
        self._form, self._feed, self.one_hot = form, feed, one_hot
        shape = len(one_hot) // form.symbols, feed.lanes
        self.symbols, self.positions = np.zeros((2, *shape), np.int64)
        self.is_source = allocate(*shape)

    def read(self, table: Array) -> Step:
        """Fetch the first steps of the feed's rows."""
        form, (steps, lanes), width = self._form, self.symbols.shape, table.shape[1]
        if not steps <= min(width, form.steps) or not table.flags.c_contiguous:
            raise ValueError(f"Cannot read {steps} steps from {table.shape}.")
        sizes = width, steps, lanes, form.symbols, form.positions - form.steps
        picked = self._feed.cursor[PICKED:]
        return _read(self.symbols, self.positions, self.is_source, table, *sizes, picked)

    def expand(self) -> list[Step]:
        return [clear(self.one_hot), _set_ones(self.one_hot, self.symbols, self.symbols.size)]
