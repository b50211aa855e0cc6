"""A flat slice through the inputs: the stage on which boundaries and neurons are drawn."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.data.dataset import Dataset
from engine.data.encoding import Input
from engine.data.split import TEST, TRAIN
from engine.data.table import Numbers
from engine.kernels.memory import Array
from engine.kernels.rows import Rows

MAX_POINTS = 4000  # drawn; more would only hide the picture behind them

Axes = tuple[int, ...]  # the places of one input or two


@dataclass(frozen=True, eq=False)
class Plane:
    """Along the axes the inputs vary. All others stay at their typical training values."""

    dataset: Dataset
    axes: Axes

    @cached_property
    def inputs(self) -> list[Input]:
        return [self.dataset.inputs.inputs[axis] for axis in self.axes]

    @cached_property
    def shown_rows(self) -> Rows:
        count = len(self.dataset.parts)
        return np.random.default_rng(0).permutation(count)[:MAX_POINTS]

    @cached_property
    def points(self) -> Numbers:
        """Where the shown rows lie. Categories are spread out a little, to keep rows apart."""
        table, random = self.dataset.table, np.random.default_rng(0)
        columns = [each.values(table[each.name].take(self.shown_rows)) for each in self.inputs]
        for values, each in zip(columns, self.inputs, strict=True):
            if each.categories:
                values += random.uniform(-0.3, 0.3, len(values))
        return np.column_stack(columns)

    @cached_property
    def ranges(self) -> list[tuple[float, float]]:
        seen = self.points[self.dataset.parts[self.shown_rows] != TEST]
        return [
            (-0.5, len(each.categories) - 0.5) if each.categories else padded_range(values)
            for values, each in zip(seen.T, self.inputs, strict=True)
        ]

    def ticks(self, resolution: int) -> list[Numbers]:
        """The middles of the cells along each axis."""
        steps = (np.arange(resolution) + 0.5) / resolution
        return [low + (high - low) * steps for low, high in self.ranges]

    def grid(self, resolution: int) -> Array:
        """Encoded inputs for every cell, along the first axis first, from low to high."""
        encoding = self.dataset.inputs
        raw = np.tile([each.typical for each in encoding.inputs], (resolution ** len(self.axes), 1))
        for axis, each, values in zip(
            self.axes, self.inputs, np.meshgrid(*self.ticks(resolution)), strict=True
        ):
            raw[:, axis] = np.round(values.ravel()) if each.categories else values.ravel()
        return encoding.encode(raw)


def padded_range(values: Numbers, share: float = 0.07) -> tuple[float, float]:
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 0.0)
    margin = share * (high - low) or max(1.0, share * abs(high))
    return low - margin, high + margin


def telling_axes(dataset: Dataset) -> Axes:
    """Of many inputs, a pair that says much about the target and little about each other."""
    inputs = dataset.inputs.inputs
    if len(inputs) <= 2:
        return tuple(range(len(inputs)))
    rows = dataset.rows(TRAIN)[:: len(dataset.parts) // MAX_POINTS + 1]
    x = dataset.inputs.raw(dataset.table.keep(rows))
    # Inputs with many different values make the better picture.
    appeal = [1.0 if len(np.unique(values[:500])) > 10 else 0.3 for values in x.T]
    y = dataset.y[rows].astype(float)
    if classes := len(dataset.targets.classes):
        y = (y == np.arange(classes)).astype(float)
    x, y = x - x.mean(axis=0), y - y.mean(axis=0)
    chosen: list[int] = []
    for _ in range(2):  # Two rounds of forward selection for a linear fit.
        x = x / np.maximum(np.linalg.norm(x, axis=0), 1e-9)
        explained = appeal * np.square(y.T @ x).sum(axis=0)
        explained[chosen] = -1
        chosen.append(int(explained.argmax()))
        x = x - np.outer(x[:, chosen[-1]], x[:, chosen[-1]] @ x)
    return tuple(sorted(chosen))
