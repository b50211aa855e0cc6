"""A frozen network as a part of an ONNX graph, and as plain arrays."""

import numpy as np

from engine.common.onnx_builder import FLOAT, OnnxGraph
from engine.kernels.memory import Array
from engine.pretrained.backbones import MEAN, SPREAD, Backbone


def features_in_onnx(graph: OnnxGraph, backbone: Backbone, pictures: str) -> str:
    """From bytes of [row, height, width, 3], of any height and width."""
    x = graph.add("Transpose", graph.add("Cast", pictures, to=FLOAT), perm=[0, 3, 1, 2])
    for axis in (3, 2):  # As Pillow does: across and then down, rounding to bytes each time.
        side = graph.constant([backbone.side], np.int64)
        x = graph.add("Resize", x, "", "", side, axes=[axis], mode="linear", antialias=1)
        x = graph.expression("Floor(Add(x, 0.5))", x=x)
    values = [graph.add("Div", graph.add("Sub", x, MEAN[:, None, None]), SPREAD[:, None, None])]
    architecture = backbone.architecture
    for layer, weights, sources, shape in zip(
        architecture.layers,
        architecture.views(backbone.network().memory),
        architecture.graph.sources,
        architecture.input_shapes,
        strict=True,
    ):
        x = layer.join_in_onnx(graph, [values[depth] for depth in sources])
        values.append(layer.to_onnx(graph, x, weights, shape))
    return values[-1]


def backbone_arrays(backbone: Backbone) -> dict[str, Array]:
    """The weights by timm's names, after the network's own, and without ImageNet's classes."""
    saved = backbone.saved_weights()
    return {f"{backbone.name}/{key}": saved[key] for key in saved if not key.startswith("fc.")}
