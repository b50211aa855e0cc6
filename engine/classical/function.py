"""The contract of what a classical model has learnt."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.kernels.rows import Rows


@dataclass(frozen=True, eq=False)
class DecisionFunction(ABC):
    """Gives scores for rows of features. Every field is an array, so saving needs no pickle."""

    # Which of the examples are support vectors.
    support: Rows = field(default_factory=lambda: np.zeros(0, np.int64), kw_only=True)

    holds_rows: ClassVar[bool] = False  # whether training rows can be read back from it

    @abstractmethod
    def scores(self, x: Numbers) -> Numbers:
        """[row, output]"""

    @abstractmethod
    def to_onnx(self, graph: OnnxGraph, x: str) -> str:
        """The same as `scores`, in doubles."""

    def is_sound(self, features: int) -> bool:
        """Whether arrays from a file are safe to run. NumPy checks shapes, but kernels do not."""
        return True

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def parameters(self) -> int:
        return sum(each.size for each in self.arrays.values() if each.dtype.kind == "f")

    @property
    def work(self) -> int:
        """About how many of a network's multiplications take as long as one row does."""
        return 10 * self.parameters


def double(graph: OnnxGraph, values: Numbers | float) -> str:
    return graph.constant(values, np.float64)


def in_pieces(x: Numbers, width: int) -> list[Numbers]:
    """The rows in pieces, so that arrays of this width for each piece stay small."""
    return np.array_split(x, len(x) * width // 2_000_000 + 1)
