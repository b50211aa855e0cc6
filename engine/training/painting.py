"""Painting points. Each gets its part when it is painted and keeps it, so training can go on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.data.builtin import GENERATED, SHAPES
from engine.data.settings import Data
from engine.data.split import TRAIN, Parts
from engine.experiments.editing import Edit, retitled
from engine.training.setup import Setup

MAX_PAINTED = 4000
MAX_CLASSES = 8

_PLANE = "x1", "x2"

Point = tuple[float, float]


def painting_refusal(setup: Setup) -> str:
    data, dataset = setup.experiment.data, setup.dataset
    inputs = _PLANE if dataset.has_classes or dataset.task.maps_rows else _PLANE[:1]
    targets = () if dataset.task.maps_rows and not dataset.problem.targets else ("y",)
    is_drawn = data.builtin in GENERATED | SHAPES or data.x is not None
    if (
        not is_drawn
        or dataset.input_names != inputs
        or (*dataset.table.names,) != (*inputs, *targets)
    ):
        return "Choose a generated set of classes, or a curve, to paint on."
    return (
        f"Painting needs {MAX_PAINTED:,} points or fewer."
        if len(dataset.parts) > MAX_PAINTED
        else ""
    )


def painted_classes(setup: Setup) -> tuple[str, ...]:
    targets = setup.dataset.targets
    return targets.samples.classes if targets.samples else targets.classes


@dataclass(frozen=True)
class Sketch:
    """Painted points as they are seen. For a curve, up is the target and every class is 0."""

    setup: Setup
    extent: tuple[float, ...]  # left, right, bottom, top
    points: Numbers
    classes: Numbers
    parts: Parts
    labels: tuple[str, ...]

    @classmethod
    def of(cls, setup: Setup, extent: tuple[float, ...]) -> Self:
        dataset = setup.dataset
        inputs, target = dataset.inputs.raw(dataset.table), dataset.targets.raw(dataset.table)
        labels = painted_classes(setup)
        if dataset.task.maps_rows:
            return cls(
                setup, extent, inputs, dataset.sample_classes.astype(float), dataset.parts, labels
            )
        points = inputs if labels else np.hstack([inputs, target])
        return cls(setup, extent, points, target[:, 0] * bool(labels), dataset.parts, labels)

    def distances(self, point: Point) -> Numbers:
        """Each point's distance from a place, as a share of the plane's side."""
        left, right, bottom, top = self.extent
        return np.asarray(np.hypot(*((self.points - point) / (right - left, top - bottom)).T))

    def painted(self, points: Sequence[Point], number: int) -> Self:
        """The sketch with new points, each in the part that is furthest below its share."""
        if len(self.points) + len(points) > MAX_PAINTED:
            raise InputError(f"The plane holds at most {MAX_PAINTED:,} points. Erase some first.")
        shares, parts = np.array(self.setup.experiment.data.split), []
        counts = np.bincount(self.parts[self.classes == number], minlength=len(shares))
        for _ in points:
            parts.append(
                int(np.argmax(shares * (counts.sum() + 1) - counts)) if counts[TRAIN] else TRAIN
            )
            counts[parts[-1]] += 1
        labels = self.labels
        if labels and number == len(labels):
            labels += (next(str(n) for n in range(number, 99) if str(n) not in labels),)
        return replace(
            self,
            points=np.vstack([self.points, points]),
            classes=np.append(self.classes, [number] * len(points)),
            parts=np.append(self.parts, parts).astype(np.uint8),
            labels=labels,
        )

    def erased(self, points: Sequence[Point], radius: float) -> Self:
        kept = np.all([self.distances(point) > radius for point in points], axis=0)
        if not np.any(kept & (self.parts == TRAIN)):  # Training needs a row.
            kept[np.argmax(self.parts == TRAIN)] = True
        return replace(
            self, points=self.points[kept], classes=self.classes[kept], parts=self.parts[kept]
        )

    def cleared(self) -> Self:
        """The sketch with only one training point of each class left."""
        train = np.flatnonzero(self.parts == TRAIN)
        kept = train[np.unique(self.classes[train], return_index=True)[1]]
        return replace(
            self, points=self.points[kept], classes=self.classes[kept], parts=self.parts[kept]
        )

    def moved(self, row: int, point: Point) -> Self:
        points = self.points.copy()
        points[row] = point
        return replace(self, points=points)

    def edit(self, text: str) -> Edit:
        experiment, old = self.setup.experiment, self.setup.experiment.data
        points = [[float(f"{value:.5g}") for value in point] for point in self.points.tolist()]
        values: dict[str, object] = {"x": points}
        if self.labels:
            values["y"] = [self.labels[int(n)] for n in self.classes]
        if self.setup.dataset.task.maps_rows:
            values["inputs"] = _PLANE  # A single point has no column that varies.
        elif not self.labels:
            values = {"x": [point[:1] for point in points], "y": [y for _, y in points]}
        data = Data.parse(
            {key: getattr(old, key) for key in ("seed", "split", "scaling", "features")}
            | values
            | {
                "parts": self.parts.tolist(),
                "labels": self.labels or None,
                "extent": [float(f"{value:.5g}") for value in self.extent],
                "task": self.setup.dataset.task.name,
            }
        )
        experiment = retitled(experiment, "Painted points") if old.builtin else experiment
        return Edit(experiment.changed(data=data), text, gesture=text, keeps_parts=True)
