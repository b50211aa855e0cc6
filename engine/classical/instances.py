"""Functions that compare a row with training rows that they keep."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.classical.function import DecisionFunction, double, in_pieces
from engine.classical.linear import Linear
from engine.common.clustering import squared_distances
from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import Indices

_LEAST_DISTANCE = 1e-6


@dataclass(frozen=True, eq=False)
class KernelMachine(Linear):
    """Linear in exp(−γ · the squared distance to each support vector)."""

    vectors: Numbers
    gamma: Numbers  # just one

    holds_rows = True

    def scores(self, x: Numbers) -> Numbers:
        distances = (squared_distances(p, self.vectors) for p in in_pieces(x, len(self.vectors)))
        return np.vstack([Linear.scores(self, np.exp(-self.gamma * each)) for each in distances])

    @property
    def work(self) -> int:
        return 4 * self.vectors.size + 300 * len(self.vectors)

    def to_onnx(self, graph: OnnxGraph, x: str) -> str:
        distances = _squared_distances(graph, x, self.vectors)
        nearness = graph.add("Exp", graph.add("Mul", distances, double(graph, -self.gamma)))
        return super().to_onnx(graph, nearness)


@dataclass(frozen=True, eq=False)
class Neighbours(DecisionFunction):
    """The mean of the k nearest rows' values, weighted by their distance to the minus `power`."""

    rows: Numbers
    values: Numbers  # [row, output]
    k: Indices  # just one
    power: Numbers  # just one

    holds_rows = True

    def scores(self, x: Numbers) -> Numbers:
        width = self.k.item() * self.values.shape[1]
        return np.vstack([self._means(each) for each in in_pieces(x, width)])

    @property
    def work(self) -> int:
        return 4 * self.rows.size + 30 * len(self.rows)

    def to_onnx(self, graph: OnnxGraph, x: str) -> str:
        squares, nearest = graph.add_several(
            2,
            "TopK",
            _squared_distances(graph, x, self.rows),
            graph.constant(self.k, np.int64),
            largest=0,
        )
        weights = graph.expression(
            "Unsqueeze(Pow(Max(squares, least), power), middle)",
            squares=squares,
            least=double(graph, _LEAST_DISTANCE**2),
            power=double(graph, -self.power / 2),
            middle=(middle := graph.constant([1], np.int64)),
        )
        return graph.expression(
            "Squeeze(MatMul(Div(weights, ReduceSum(weights, last)), values), middle)",
            weights=weights,
            values=graph.add("Gather", double(graph, self.values), nearest),
            last=graph.constant([2], np.int64),
            middle=middle,
        )

    def _means(self, x: Numbers) -> Numbers:
        if not len(x):
            return self.values[:0]
        distances, nearest = self._index.kneighbors(x)
        weights = distances.clip(min=_LEAST_DISTANCE) ** -self.power
        weights /= weights.sum(axis=1, keepdims=True)
        return np.asarray(np.einsum("rk,rko->ro", weights, self.values[nearest]))

    @cached_property
    def _index(self) -> Any:
        from sklearn.neighbors import NearestNeighbors

        return NearestNeighbors(n_neighbors=self.k.item()).fit(self.rows)


def _squared_distances(graph: OnnxGraph, x: str, rows: Numbers) -> str:
    return graph.expression(
        "Add(Add(ReduceSumSquare(x, across), MatMul(x, products)), squares)",
        x=x,
        across=graph.constant([1], np.int64),
        products=double(graph, -2 * rows.T),
        squares=double(graph, np.square(rows).sum(axis=1)),
    )
