"""The contract of a method that sorts rows into groups."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field

from engine.classical.method import LayerlessMethod, Usual
from engine.common.clustering import squared_distances
from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.common.settings import stops
from engine.common.shapes import Indices, Shape
from engine.data.dataset import Dataset
from engine.grouping.survey import MAX_GROUPS, Survey, by_silhouette

Parameters = dict[str, Numbers]  # Each method has `centres`, as [centre, input].


class GroupingMethod(LayerlessMethod):
    """Each row goes with the centre that it fits best, and each centre belongs to a group."""

    groups: int = Field(
        3,
        ge=1,
        le=MAX_GROUPS,
        title="Groups",
        description="How many to look for. By default, the number that the data suggests.",
        json_schema_extra=stops(*range(1, 13), 16, 20, 25, 32, 48, 64),
    )

    trainer, task = "grouping", "clustering"
    rounds: ClassVar[int] = 100  # the usual epochs. Most runs converge sooner.
    loss_title: ClassVar[str] = "distance²"
    loss_help: ClassVar[str] = "The mean squared distance from a scaled row to its nearest centre."

    def refusal(self, dataset: Dataset) -> str:
        return "" if dataset.task.name == self.task else 'needs data.task = "clustering"'

    def usual_for(self, dataset: Dataset, epochs: int | None) -> Usual:
        groups = self.groups if self.has("groups") else self.survey(dataset).best
        return Usual([], {"epochs": self.rounds}, {"groups": groups})

    def survey(self, dataset: Dataset) -> Survey:
        return by_silhouette(dataset)

    @abstractmethod
    def shapes(self, inputs: int) -> dict[str, Shape]: ...

    @abstractmethod
    def starting(self, x: Numbers, random: Generator) -> Parameters: ...

    @abstractmethod
    def improved(self, parameters: Parameters, x: Numbers, done: int) -> Parameters | None:
        """After one more round than the `done`, or None if it has converged."""

    def misfits(self, parameters: Parameters, x: Numbers) -> Numbers:
        """[row, centre]: the less, the better the row fits."""
        return squared_distances(x, parameters["centres"])

    def misfits_in_onnx(self, graph: OnnxGraph, away: str, parameters: Parameters) -> str:
        """From each row less each centre, as [centre, row, input], to [centre, row]."""
        return graph.add("ReduceSumSquare", away, graph.constant([2], np.int64), keepdims=0)

    def owners(self, parameters: Parameters) -> Indices:
        """The group of each centre."""
        return np.arange(self.groups)

    def members(self, parameters: Parameters, x: Numbers) -> Indices:
        """The group of each row."""
        return np.asarray(self.owners(parameters)[self.misfits(parameters, x).argmin(axis=1)])

    def loss(self, parameters: Parameters, x: Numbers) -> float:
        return float(self.misfits(parameters, x).min(axis=1).mean())

    def outlines(self, parameters: Parameters, onto: Numbers) -> list[Numbers]:
        """Lines that show the model, for rows that are drawn at x @ onto."""
        return []

    def places(self, parameters: Parameters, x: Numbers) -> Numbers | None:
        """The rows' coordinates on the method's own map, if it has one."""
        return None


def has_moved(old: Parameters, new: Parameters, least: float) -> bool:
    """By more than this share of the centres' size."""
    size = max(float(np.abs(old["centres"]).max()), 1e-30)
    return bool(np.abs(new["centres"] - old["centres"]).max() > least * size)


def enough_rows(x: Numbers, count: int) -> Numbers:
    """scikit-learn needs a row for each group, and two at least."""
    return np.resize(x, (max(len(x), count, 2), x.shape[1]))
