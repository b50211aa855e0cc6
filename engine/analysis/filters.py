"""Filters to look at: a first layer's, or a pretrained network's with their maps of one photo."""

from dataclasses import dataclass

from engine.common.shapes import IMAGE
from engine.data.photos import Photo
from engine.kernels.memory import Array
from engine.networks.architecture import Architecture
from engine.networks.layers.conv import Conv
from engine.pretrained.backbones import Backbone
from engine.pretrained.extraction import Extractor

_LARGEST_SHOWN = 5


def sliding_layer(architecture: Architecture) -> Conv | None:
    """The first layer, if it slides over a picture and its weights are few enough to write out."""
    layer, is_picture = architecture.layers[0], len(architecture.shapes[0]) == IMAGE
    return (
        layer if isinstance(layer, Conv) and is_picture and layer.size <= _LARGEST_SHOWN else None
    )


@dataclass(frozen=True, eq=False)
class StageFilters:
    title: str
    filters: Array  # of its last convolution, as [filter, channel, height, width]
    maps: Array  # its output, as [filter, height, width]


def stage_filters(backbone: Backbone, photo: Photo) -> list[StageFilters]:
    """The filters are as they were trained, before any batch norm is folded into them."""
    saved, stages = backbone.saved_weights(), backbone.stages
    depths = [backbone.depth_of(stage.maps) for stage in stages]
    found = Extractor(backbone).run([photo.pixels(backbone.side)], depths)
    return [
        StageFilters(stage.title, saved[f"{stage.filters}.weight"], maps[0])
        for stage, maps in zip(stages, found, strict=True)
    ]
