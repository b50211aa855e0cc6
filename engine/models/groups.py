"""A model that gives each row a group, a place on a map, and a score for how unusual it is."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from engine.common.clustering import principal_axes
from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import Indices
from engine.data.dataset import Dataset
from engine.data.encoding import InputEncoding
from engine.data.table import Table
from engine.grouping.method import GroupingMethod, Parameters
from engine.grouping.norm import Norm, norm_of
from engine.heads.grouping import parameters_of
from engine.heads.head import OnnxOutput
from engine.kernels.memory import Array
from engine.models.network import NetworkModel

RESULTS = "group", "unusual", "map_x", "map_y"


def with_gaps(inputs: InputEncoding, table: Table) -> Iterator[tuple[slice, Array]]:
    """Encoded pieces in which a gap is NaN. A typical value might not suit the rest of its row."""
    gapped = [n for n, name in enumerate(inputs.names) if table[name].missing]
    places = np.argsort(np.arange(len(inputs.names))[inputs.order])
    for rows, x in inputs.encode_pieces(table):
        for n in gapped:
            x[np.isnan(table[inputs.names[n]].values[rows]), places[n]] = np.nan
        yield rows, x


@dataclass(frozen=True, eq=False)
class Background:
    """What a model of groups knows of its data, beside the groups."""

    norm: Norm
    atlas: Numbers  # the rows' mean, and their two principal axes

    @classmethod
    def of_arrays(cls, read: Callable[[str], Numbers]) -> Self:
        return cls(Norm(*(read(each.name) for each in fields(Norm))), read("atlas"))

    @property
    def arrays(self) -> dict[str, Numbers]:
        return self.norm.arrays | {"atlas": self.atlas}


@functools.lru_cache(maxsize=2)
def background_of(dataset: Dataset) -> Background:
    mean, axes, _ = principal_axes(dataset.x[dataset.spread_sample].astype(float), 2)
    return Background(norm_of(dataset), np.vstack([mean, axes, 0 * mean])[:3])


@dataclass(frozen=True, eq=False)
class GroupModel(NetworkModel):
    background: Callable[[], Background]  # It takes a moment, so it is worked out when needed.

    @property
    def method(self) -> GroupingMethod:
        assert isinstance(self.experiment.method, GroupingMethod)
        return self.experiment.method

    @functools.cached_property
    def learnt(self) -> Parameters:
        return parameters_of(self.weights)

    def encoded(self, table: Table) -> Iterator[tuple[slice, Array]]:
        return with_gaps(self.signature.inputs, table)

    def filled(self, x: Array) -> Numbers:
        """Each gap has the value of the centre that is nearest in the other columns."""
        filled, centres, rows = x.astype(float), self.learnt["centres"], np.isnan(x).any(axis=1)
        is_known, given = ~np.isnan(x[rows]), np.nan_to_num(filled[rows])
        nearest = (is_known @ np.square(centres).T - 2 * given @ centres.T).argmin(axis=1)
        filled[rows] = np.where(is_known, given, centres[nearest])
        return filled

    def members(self, x: Array) -> Indices:
        """Each row's group, counted from 0."""
        return self.method.members(self.learnt, self.filled(x))

    def answers(self, x: Array) -> Numbers:
        """A column for each of `RESULTS`."""
        background, filled = self.background(), self.filled(x)
        places = self.method.places(self.learnt, filled)
        if places is None:
            places = (filled - background.atlas[0]) @ background.atlas[1:].T
        groups = self.method.members(self.learnt, filled) + 1
        return np.column_stack([groups, background.norm.surprises(x), places])

    def to_onnx(self, graph: OnnxGraph, x: str) -> dict[str, OnnxOutput]:
        away = graph.add("Sub", graph.add("Flatten", x), self.learnt["centres"][:, None])
        misfits = self.method.misfits_in_onnx(graph, away, self.learnt)
        best = graph.add("ArgMin", misfits, axis=0, keepdims=0)
        return {
            "group": OnnxOutput(graph.add("Gather", self.method.owners(self.learnt) + 1, best), ())
        }

    @property
    def gives_probabilities(self) -> bool:
        return False

    @property
    def gives_distribution(self) -> bool:
        return False
