"""ResNet-18 (He and others, 2015) as a graph of the engine's layers, up to its pooled features.

Block:      y = ReLU(conv(ReLU(conv(x))) + x), with a 1×1 convolution on x where the maps shrink

Each convolution is followed by a batch norm. Frozen, that is γ (z − μ) / √(σ² + ε) + β, which is
linear in z, so it is folded into the convolution's weights and bias.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from engine.kernels.memory import Array
from engine.networks.layers import Conv, Layer
from engine.networks.layers.activation import Activation
from engine.networks.layers.add import Add
from engine.networks.layers.base import LayerWeights
from engine.networks.layers.global_pool import GlobalPool
from engine.pretrained.overlapping_pool import OverlappingPool

_BLOCKS_A_STAGE, _EPSILON = 2, 1e-5


@dataclass(frozen=True)
class Stage:
    """A place in the network that is worth a look."""

    title: str
    filters: str  # the name of its last convolution
    maps: str  # the name of the layer that gives its output


def resnet_layers(widths: tuple[int, ...]) -> list[Layer]:
    """The layers for stages of so many channels. Convolutions have timm's names."""
    layers: list[Layer] = [
        Conv(name="conv1", filters=widths[0], size=7, stride=2, activation="linear"),
        OverlappingPool(name="stem"),
    ]
    for stage, width in enumerate(widths, 1):
        for block in range(_BLOCKS_A_STAGE):
            stride = 2 if stage > 1 and not block else 1
            layers += _block(f"layer{stage}.{block}", str(layers[-1].name), width, stride)
    return [*layers, GlobalPool()]


def _block(name: str, source: str, width: int, stride: int) -> Iterator[Layer]:
    yield Conv(name=f"{name}.conv1", filters=width, stride=stride)
    yield Conv(name=f"{name}.conv2", filters=width, activation="linear")
    if stride > 1:
        inputs, source = (source,), f"{name}.downsample.0"
        yield Conv(
            name=source, inputs=inputs, filters=width, size=1, stride=stride, activation="linear"
        )
    yield Add(inputs=(f"{name}.conv2", source))
    yield Activation(name=name)


def resnet_stages(widths: tuple[int, ...]) -> list[Stage]:
    ends = (f"layer{stage}.{_BLOCKS_A_STAGE - 1}" for stage in range(1, len(widths) + 1))
    later = (Stage(f"Stage {n}", f"{end}.conv2", end) for n, end in enumerate(ends, 1))
    return [Stage("First layer", "conv1", "stem"), *later]


def folded_weights(layer: Layer, saved: Mapping[str, Array]) -> LayerWeights:
    """The layer's weights from timm's, with its batch norm folded in."""
    if not layer.has_filters:
        return {}
    norm = str(layer.name).replace("conv", "bn").replace("downsample.0", "downsample.1")
    gain = saved[f"{norm}.weight"] / np.sqrt(saved[f"{norm}.running_var"] + np.float32(_EPSILON))
    return {
        "weight": saved[f"{layer.name}.weight"] * gain[:, None, None, None],
        "bias": saved[f"{norm}.bias"] - saved[f"{norm}.running_mean"] * gain,
    }
