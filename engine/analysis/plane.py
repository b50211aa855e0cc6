"""A flat slice through the inputs: the stage on which boundaries and neurons are drawn."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.clustering import principal_axes
from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.data.formulas import subscripted
from engine.data.inputs import Input
from engine.data.split import TEST
from engine.kernels.memory import Array
from engine.kernels.rows import Rows

MAX_POINTS = 4000  # drawn; more would only hide the picture behind them

Axes = tuple[int, ...]  # the places of one input or two
COMPONENTS: Axes = (-1, -2)  # the first two principal components instead

_MANY_INPUTS = 10


@dataclass(frozen=True)
class Axis:
    name: str
    categories: tuple[str, ...] | None = None


@dataclass(frozen=True, eq=False)
class Plane:
    """A slice of the inputs: those on the axes vary, and the rest stay at typical values."""

    dataset: Dataset
    axes: Axes
    extent: tuple[float, ...] | None = None  # left, right, bottom, top, if not to follow the data

    @cached_property
    def named_axes(self) -> list[Axis]:
        return [Axis(subscripted(each.name), each.choices) for each in self._inputs]

    @cached_property
    def shown_rows(self) -> Rows:
        count = len(self.dataset.parts)
        return np.sort(np.random.default_rng(0).permutation(count)[:MAX_POINTS])

    @cached_property
    def points(self) -> Numbers:
        """Where the shown rows lie. Categories are spread out a little, to keep rows apart."""
        table, random = self.dataset.table, np.random.default_rng(0)
        columns = [each.values(table[each.name].take(self.shown_rows)) for each in self._inputs]
        for values, each in zip(columns, self._inputs, strict=True):
            if each.choices:
                values += random.uniform(-0.3, 0.3, len(values))
        return np.column_stack(columns)

    @cached_property
    def ranges(self) -> list[tuple[float, float]]:
        if self.extent:
            return list(zip(self.extent[::2], self.extent[1::2], strict=True))[: len(self.axes)]
        seen = self.points[self.dataset.parts[self.shown_rows] != TEST]
        return [
            (-0.5, len(axis.categories) - 0.5)
            if axis.categories
            else padded_range(values, 0.07 if len(values) > 4 else 0.6)
            for values, axis in zip(seen.T, self.named_axes, strict=True)
        ]

    def ticks(self, resolution: int) -> list[Numbers]:
        """The middles of the cells along each axis."""
        steps = (np.arange(resolution) + 0.5) / resolution
        return [low + (high - low) * steps for low, high in self.ranges]

    def cells(self, resolution: int) -> Numbers:
        """The middle of every cell, along the first axis first, from low to high."""
        return np.column_stack([v.ravel() for v in np.meshgrid(*self.ticks(resolution))])

    def grid(self, resolution: int) -> Array:
        return self.encode(self.cells(resolution))

    @property
    def _inputs(self) -> list[Input]:
        return [self.dataset.inputs.inputs[axis] for axis in self.axes]

    def encode(self, points: Numbers) -> Array:
        encoding = self.dataset.inputs
        raw = np.tile([each.typical for each in encoding.inputs], (len(points), 1))
        for axis, each, values in zip(self.axes, self._inputs, points.T, strict=True):
            raw[:, axis] = np.round(values) if each.choices else values
        return encoding.encode(raw)

    def project(self, x: Array | Numbers) -> Numbers:
        """Where encoded rows of plain numbers lie. Their last axis becomes the plane's."""
        return self.dataset.inputs.scaler.unscale(x)[..., list(self.axes)]


class ComponentPlane(Plane):
    """A slice through the training rows' mean, along their two principal components."""

    @cached_property
    def named_axes(self) -> list[Axis]:
        shares = self._components[2]
        return [
            Axis(f"component {n} ({share:.0%} of variance)") for n, share in enumerate(shares, 1)
        ]

    @cached_property
    def points(self) -> Numbers:
        return self.project(self.dataset.x[self.shown_rows])

    def encode(self, points: Numbers) -> Array:
        mean, directions, _ = self._components
        return np.asarray(mean + points @ directions, np.float32)

    def project(self, x: Array | Numbers) -> Numbers:
        mean, directions, _ = self._components
        return np.asarray((x - mean) @ directions.T)

    @cached_property
    def _components(self) -> tuple[Numbers, Numbers, Numbers]:
        return principal_directions(self.dataset.x[self.dataset.spread_sample].astype(float))


def principal_directions(x: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    """The rows' mean, the two directions in which they vary most, and their shares of variance."""
    mean, directions, variances = principal_axes(x, 2)
    return mean, directions, variances / max(x.var(axis=0).sum(), 1e-300)


def offers_components(dataset: Dataset) -> bool:
    inputs = dataset.inputs
    has_no_axis = not any(each.is_plottable for each in inputs.inputs)
    return len(inputs.labels) > 2 and (len(inputs.names) > 2 or has_no_axis)


def make_plane(
    dataset: Dataset, axes: Axes | None = None, extent: tuple[float, ...] | None = None
) -> Plane:
    """A plane on these axes, or on telling ones if there are none that this data has."""
    count = len(dataset.input_names)
    if world := dataset.problem.world:
        fits = axes and len(axes) == 2 < count and 0 <= min(axes) < max(axes) < count
        return Plane(dataset, axes if axes and fits else world.axes)
    needs_all = count >= _MANY_INPUTS or dataset.is_shaped or dataset.task.predicts == "groups"
    if offers_components(dataset) and (axes == COMPONENTS or (axes is None and needs_all)):
        return ComponentPlane(dataset, COMPONENTS)
    plottable = tuple(n for n, each in enumerate(dataset.inputs.inputs) if each.is_plottable)
    if len(plottable) < min(count, 2) and (plottable or offers_components(dataset)):
        return Plane(dataset, plottable) if plottable else ComponentPlane(dataset, COMPONENTS)
    if axes and len(axes) == 1 and 0 <= axes[0] < count > 1:
        return Plane(dataset, axes)
    if count <= 2:
        return Plane(dataset, tuple(range(count)), extent)
    return Plane(
        dataset, axes if axes and 0 <= min(axes) <= max(axes) < count else telling_axes(dataset)
    )


def padded_range(values: Numbers, share: float = 0.07) -> tuple[float, float]:
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 0.0)
    margin = share * (high - low) or max(1.0, share * abs(high))
    return low - margin, high + margin


def telling_axes(dataset: Dataset) -> Axes:
    """The two inputs that, each by itself, say most about the target."""
    rows = dataset.spread_sample
    x, y = dataset.raw_inputs(rows), dataset.y[rows].astype(float)
    # Inputs with many different values make the better picture.
    appeal = [1.0 if len(np.unique(values[:500])) > 10 else 0.3 for values in x.T]
    if classes := len(dataset.targets.classes):
        y = (y == np.arange(classes)).astype(float)
    x, y = x - x.mean(axis=0), y - y.mean(axis=0)
    x /= np.maximum(np.linalg.norm(x, axis=0), 1e-9)
    explained = appeal * np.square(y.T @ x).sum(axis=0)
    explained[[not each.is_plottable for each in dataset.inputs.inputs]] = -1.5
    first = int(explained.argmax())
    explained[np.abs(x[:, first] @ x) > 0.975] = -1  # With a near twin, all points lie on a line.
    explained[first] = -2
    return tuple(sorted((first, int(explained.argmax()))))
