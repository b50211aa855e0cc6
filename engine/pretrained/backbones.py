"""The pretrained networks on offer, and their weights on this computer."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np

from engine.common.downloads import NotDownloaded
from engine.common.errors import naming
from engine.common.folders import cache_folder
from engine.common.progress import Progress
from engine.common.settings import one_of
from engine.kernels.memory import Array
from engine.networks.architecture import Architecture
from engine.networks.network import Network
from engine.pretrained.hub import HubFile
from engine.pretrained.resnet import Stage, folded_weights, resnet_layers, resnet_stages

# ImageNet's, for red, green and blue from 0 to 255.
MEAN, SPREAD = 255 * np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)


class _FixedArchitecture(Architecture):
    def __post_init__(self) -> None:
        """The limits on size are for the networks that users build and train."""


@dataclass(frozen=True)
class Backbone:
    """A frozen network that turns a picture into a list of features."""

    name: str
    title: str
    credit: str
    file: HubFile
    side: int  # Pictures are stretched to a square of so many pixels.
    widths: tuple[int, ...]

    @property
    def features(self) -> int:
        return self.widths[-1]

    @property
    def size(self) -> int:
        return self.file.size

    @property
    def source(self) -> str:
        return self.file.source

    @property
    def folder(self) -> Path:
        return cache_folder() / "models" / self.name

    @property
    def is_downloaded(self) -> bool:
        path = self.folder / self.file.name
        return path.is_file() and path.stat().st_size == self.size

    def fetch(self, progress: Progress) -> None:
        self.file.fetch(self.folder, progress)

    @functools.cached_property
    def architecture(self) -> Architecture:
        return _FixedArchitecture((3, self.side, self.side), resnet_layers(self.widths))

    @property
    def stages(self) -> list[Stage]:
        return resnet_stages(self.widths)

    def depth_of(self, name: str) -> int:
        """The depth of the output of the layer with this name."""
        return 1 + [layer.name for layer in self.architecture.layers].index(name)

    def saved_weights(self) -> dict[str, Array]:
        """The file's arrays, by timm's names. A damaged file counts as not downloaded."""
        from safetensors.numpy import load

        with naming(path := self.folder / self.file.name):
            if not (self.is_downloaded and self.file.matches(content := path.read_bytes())):
                raise NotDownloaded(self)
        return load(content)

    def network(self) -> Network:
        """The network with its weights. It is shared, so they must not be changed."""
        return _loaded(self, self.folder)

    def normalised(self, pixels: Array) -> Array:
        """Pictures of [row, side, side, 3] from 0 to 255, as the network's rows."""
        x = np.moveaxis((pixels - MEAN) / SPREAD, -1, 1)
        return np.ascontiguousarray(x, np.float32).reshape(len(x), -1)


@functools.lru_cache(maxsize=1)
def _loaded(backbone: Backbone, _folder: Path) -> Network:
    saved, network = backbone.saved_weights(), Network(backbone.architecture)
    network.load(tuple(folded_weights(layer, saved) for layer in backbone.architecture.layers))
    return network


BACKBONES = {
    "resnet18": Backbone(
        "resnet18",
        "ResNet-18",
        "timm/resnet18.a1_in1k, trained on ImageNet by Ross Wightman (Apache-2.0)",
        HubFile(
            "timm/resnet18.a1_in1k",
            "model.safetensors",
            "491b427b45c94c7fb0e78b5474cc919aff584bbf",
            46_807_446,
            "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
        ),
        side=224,
        widths=(64, 128, 256, 512),
    )
}

BackboneName = Annotated[str, one_of(BACKBONES)]
