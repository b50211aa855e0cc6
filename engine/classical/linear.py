"""Weighted sums: of the features, or of ramps along each, which add up to a curve for each."""

from dataclasses import dataclass

import numpy as np

from engine.classical.function import DecisionFunction, double, in_pieces
from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import Indices


@dataclass(frozen=True, eq=False)
class Linear(DecisionFunction):
    weights: Numbers  # [feature, output]
    biases: Numbers

    def scores(self, x: Numbers) -> Numbers:
        return np.asarray(x @ self.weights + self.biases)

    def to_onnx(self, graph: OnnxGraph, x: str) -> str:
        sums = graph.add("MatMul", x, double(graph, self.weights))
        return graph.add("Add", sums, double(graph, self.biases))


@dataclass(frozen=True, eq=False)
class Curves(Linear):
    """Linear in some ramps. Each follows one feature between two knots, and is level outside."""

    features: Indices
    knots: Numbers  # [low or high, ramp]

    def scores(self, x: Numbers) -> Numbers:
        pieces = in_pieces(x, len(self.features))
        return np.vstack(
            [Linear.scores(self, ramps(each, self.features, self.knots)) for each in pieces]
        )

    def to_onnx(self, graph: OnnxGraph, x: str) -> str:
        values = graph.expression(
            "Div(Sub(Min(Max(x, low), high), low), Sub(high, low))",
            x=graph.add("Gather", x, graph.constant(self.features, np.int64), axis=1),
            low=double(graph, self.knots[0]),
            high=double(graph, self.knots[1]),
        )
        return super().to_onnx(graph, values)


def place_knots(x: Numbers, most: int) -> tuple[Indices, Numbers]:
    """Ramps between each feature's quantiles: the feature of each ramp, and its two knots."""
    quantiles = np.quantile(x, np.linspace(0, 1, most), axis=0, method="nearest")
    knots = [np.unique(each) for each in quantiles.T]
    features = np.repeat(np.arange(len(knots)), [len(each) - 1 for each in knots])
    return features, np.hstack([np.array([each[:-1], each[1:]]) for each in knots])


def ramps(x: Numbers, features: Indices, knots: Numbers) -> Numbers:
    low, high = knots
    return np.asarray((x[:, features].clip(low, high) - low) / (high - low))
