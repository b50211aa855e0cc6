"""Global pooling: each channel becomes one value, so maps become a plain list of numbers.

Average:    y = the mean of the channel. The gradient is shared equally.
Max:        y = the largest x in the channel. The gradient goes to the first x that has that value.
"""

from typing import Literal

import numpy as np
from pydantic import Field

from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import Indices, Shape, numbered
from engine.networks.layers.base import LayerWeights
from engine.networks.layers.pool import PoolingLayer


class GlobalPool(PoolingLayer):
    title = "Global pool"
    formula = "y = mean or max of each map"
    help = "Turns each map into one number: how much of a pattern there is, wherever it lies."
    region, is_common = "map", False

    kind: Literal["global_pool"] = "global_pool"
    mode: Literal["max", "average"] = Field(
        "average", title="Mode", description="Whether a map gives its largest value or its mean."
    )

    @property
    def caption(self) -> str:
        return self.mode

    def output_shape(self, shape: Shape) -> Shape:
        return shape[:1]

    def reach(self, shape: Shape, low: Indices, high: Indices) -> tuple[Indices, Indices]:
        sides = np.array(shape[1:])
        return 0 * sides, sides - 1

    def windows(self, shape: Shape) -> tuple[Indices, Indices]:
        return np.zeros(1, np.int64), numbered(shape[1:])

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        kind = "Max" if self.mode == "max" else "Avg"
        return f"nn.Adaptive{kind}Pool{len(shape) - 1}d(1)", [f"x = {name}(x).flatten(1)"]

    def to_onnx(self, graph: OnnxGraph, x: str, weights: LayerWeights, shape: Shape) -> str:
        return graph.add("Flatten", graph.add(f"Global{self.mode.capitalize()}Pool", x))
