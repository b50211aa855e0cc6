"""A pretrained network's filters, and the maps that they make of one photo."""

from dataclasses import dataclass

from engine.data.photos import Photo
from engine.kernels.memory import Array
from engine.pretrained.backbones import Backbone
from engine.pretrained.extraction import Extractor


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
