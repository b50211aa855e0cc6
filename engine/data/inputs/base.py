"""What every kind of input column provides."""

from collections.abc import Iterator
from typing import ClassVar, Literal

import numpy as np

from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.common.settings import Settings
from engine.data.table import Column
from engine.data.wild import Limits

Port = Literal["numbers", "categories", "times"]

_NO_LIMITS = Limits()


class Input(Settings):
    """A column as fitted on the training rows. Each row's *cell* is one number, or NaN for a gap.

    A number's cell is scaled along with the others'. Whatever else a cell becomes is its *extras*.
    """

    port: ClassVar[Port]  # the input of the ONNX graph that takes it

    name: str
    typical: float  # the cell that a picture holds it at

    @property
    def choices(self) -> tuple[str, ...] | None:
        """The labels that its cells count, if they do."""
        return None

    @property
    def is_plottable(self) -> bool:
        """Whether its cells make a readable axis."""
        return True

    @property
    def limits(self) -> Limits:
        return _NO_LIMITS

    @property
    def marks_gaps(self) -> bool:
        """Whether the network can tell a gap from the typical value."""
        return False

    @property
    def extra_labels(self) -> list[str]:
        return []

    def cells(self, column: Column) -> Numbers:
        return column.values

    def values(self, column: Column) -> Numbers:
        """The cells, with the typical one for every gap."""
        cells = self.cells(column)
        return np.where(np.isnan(cells), np.float64(self.typical), cells)

    def spell(self, cell: float) -> str:
        """A cell as it could be typed."""
        return f"{cell:.5g}"

    def describe(self) -> str:
        """What the network is given, in a few words."""
        raise NotImplementedError

    def extras(self, cells: Numbers) -> Iterator[Numbers]:
        """Pieces of [row, extra], in the order of `extra_labels`."""
        yield from ()

    def extras_in_onnx(self, graph: OnnxGraph, x: str, gaps: tuple[str, ...]) -> Iterator[str]:
        """The same from a column of its port. `gaps` are the user's own spellings of a gap."""
        yield from ()
