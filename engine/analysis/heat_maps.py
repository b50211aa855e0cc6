"""Where in a photo a model finds its answer: class activation maps (Zhou and others, 2016).

A photo's features are the mean of the features mₚ at each place p of the network's last maps. So a
linear score s is the mean of s(mₚ), and a place's heat is s(mₚ) less that mean.

Any other model is made linear in the places first. Random sets of them are covered, which gives
them the average photo's features, and the scores are fitted by least squares, as in LIME (Ribeiro
and others, 2016). A class's score is its log-probability, less the mean of all the classes'.
"""

import functools
from collections.abc import Iterator, Sequence

import numpy as np

from engine.common.numerics import Numbers
from engine.data.encoding import InputEncoding
from engine.data.photos import Colours, Photo
from engine.kernels.memory import Array
from engine.models.model import Model
from engine.pretrained.backbones import Backbone
from engine.pretrained.extraction import BATCH, Extractor

_MASKS, _MOST_KEPT = 512, 400
_COLD_TO_HOT = np.array([[0, 0, 20], [90, 15, 110], [200, 50, 70], [250, 140, 10], [255, 255, 0]])


class LastMaps:
    """The network's last maps of photos. The latest are kept, as only the model changes."""

    def __init__(self, backbone: Backbone) -> None:
        self.backbone = backbone
        self._kept: dict[Photo, Array] = {}

    def of(self, photos: Sequence[Photo]) -> Iterator[tuple[Photo, Array]]:
        """Each photo with its maps, as [feature, height, width]. The known ones come first."""
        yield from ((photo, self._kept[photo]) for photo in photos if photo in self._kept)
        if not (new := [photo for photo in photos if photo not in self._kept]):
            return
        extractor = Extractor(self.backbone)
        for batch in (new[first : first + BATCH] for first in range(0, len(new), BATCH)):
            [maps] = extractor.run([photo.pixels(self.backbone.side) for photo in batch], [-2])
            found = dict(zip(batch, maps, strict=True))
            self._kept = dict([*self._kept.items(), *found.items()][-_MOST_KEPT:])
            yield from found.items()


def heat_map(model: Model, inputs: InputEncoding, maps: Array, chosen: int) -> Numbers:
    """What each place adds to the score of the `chosen` class."""
    places = maps.reshape(len(maps), -1).T.astype(float)
    masks, solver = _masks(len(places))
    average = np.array(inputs.scaler.centre)
    answers = model.answers(inputs.encode(average + masks @ (places - average) / len(places)))
    # A forest's chance can be nought, which means only less than it can tell.
    logs = np.log(np.where(answers > 0, answers, answers[answers > 0].min(initial=1) / 2))
    scores = logs[:, chosen] - logs.mean(axis=1)
    heat = len(places) * solver @ (scores - scores.mean())
    return np.asarray(heat - heat.mean()).reshape(maps.shape[1:])


@functools.cache
def _masks(places: int) -> tuple[Numbers, Numbers]:
    """Which places are left in sight, as [mask, place], and the matrix that fits scores to them."""
    random = np.random.default_rng(0)
    half = random.random((_MASKS // 2, places)) < random.random((_MASKS // 2, 1))
    masks = np.vstack([half, ~half]).astype(float)  # Opposites cancel much of each other's noise.
    return masks, np.linalg.pinv(masks - 0.5)


def with_heat(pixels: Colours, heat: Numbers) -> Colours:
    """The picture in grey, so that its own colours are not taken for heat, glowing where hot."""
    from PIL import Image

    shares = Image.fromarray((heat / max(heat.max(), 1e-9)).clip(0, 1).astype(np.float32))
    smooth = np.asarray(shares.resize(pixels.shape[1::-1], Image.Resampling.BICUBIC)).clip(0, 1)
    stops = np.linspace(0, 1, len(_COLD_TO_HOT))
    glow = np.dstack([np.interp(smooth, stops, channel) for channel in _COLD_TO_HOT.T])
    return np.asarray(0.5 * pixels.mean(axis=2, keepdims=True) + 0.5 * glow).astype(np.uint8)
