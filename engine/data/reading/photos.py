"""Image files as a table of a pretrained network's features, with a small copy of each."""

import statistics
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PIL import Image

from engine.common.errors import InputError
from engine.common.progress import Progress
from engine.data.photos import Photo
from engine.data.reading.image_folders import Arrangement, Names
from engine.data.reading.images import (
    Files,
    find_images,
    labelled,
    levels_of,
    path_text,
    sample_sizes,
    stacked,
)
from engine.data.reading.pixels import Pixels, aspect_of, read_pixels
from engine.data.reading.settings import Reading
from engine.data.reading.suffixes import is_image_name
from engine.data.schema import Schema
from engine.data.split import TRAIN
from engine.data.table import Column, Table
from engine.pretrained.backbones import BACKBONES
from engine.pretrained.extraction import Square, extract_features

MAX_PHOTOS = 30_000

_SMALLEST_PHOTO = 96  # pixels along the shorter side


def are_photos(files: Files) -> bool:
    """Whether most are large enough to have the detail that a pretrained network looks for."""
    sizes = sample_sizes([file for path, file in files.items() if is_image_name(path[-1])])
    return bool(sizes) and statistics.median(map(min, sizes)) >= _SMALLEST_PHOTO


def read_photos(files: Files, reading: Reading, progress: Progress, like: Schema | None) -> Table:
    backbone, found = BACKBONES[reading.pretrained or ""], find_images(files, reading, like)
    if len(found.files) > MAX_PHOTOS:
        raise InputError(f"it has more than {MAX_PHOTOS:,} photos, which is the limit.")
    reader = _PhotoReader(files, found, backbone.side, like.levels if like else None)
    rows = list(extract_features(backbone, reader.squares(progress)))
    features = dict(zip(reader.photos, rows, strict=True))
    paths = [path for path in found.files if path in features]
    lines = np.ascontiguousarray(np.transpose([features[path] for path in paths]))
    columns = tuple(Column(f"feature{n}", "number", values) for n, values in enumerate(lines, 1))
    table = labelled(Table(columns), found, paths, reader.levels)
    return replace(table, photos=tuple(reader.photos[path] for path in paths))


class _PhotoReader:
    """Reads one file at a time, since all their pixels together may not fit in memory."""

    def __init__(
        self, files: Files, found: Arrangement, side: int, levels: tuple[float, float] | None
    ) -> None:
        self._files, self._found, self._side = files, found, side
        self.levels = levels
        self.photos: dict[Names, Photo] = {}  # in the order in which they were read

    def squares(self, progress: Progress) -> Iterator[Square]:
        """Images of more than 8 bits come last, once the scale that they share is known."""
        ranges: dict[Names, Pixels] = {}
        for path, pixels, aspect in self._read(list(self._found.files), progress):
            if pixels.dtype == np.uint8:
                yield self._kept(path, pixels, aspect)
            else:
                ranges[path] = np.array([pixels.min(), pixels.max()], np.float32)
        training = [each for path, each in ranges.items() if self._found.files[path][0] == TRAIN]
        self.levels = self.levels or levels_of(training) or levels_of([*ranges.values()])
        for path, pixels, aspect in self._read(list(ranges), progress):
            scaled = stacked([pixels], self.levels, pixels.shape)[0]
            yield self._kept(path, scaled.clip(0, 255), aspect)

    def _read(
        self, paths: list[Names], progress: Progress
    ) -> Iterator[tuple[Names, Pixels, float]]:
        for path in paths:
            progress(len(self.photos) / len(self._found.files))
            content = self._files[path]()
            # ONNX has this filter too, so an exported model can do its own resizing.
            pixels = read_pixels(
                content, self._side, self._side, resampling=Image.Resampling.BILINEAR
            )
            if pixels is not None:
                yield path, pixels, aspect_of(content)

    def _kept(self, path: Names, pixels: Pixels, aspect: float) -> Square:
        self.photos[path] = Photo.of(path_text(path), pixels.astype(np.uint8), aspect)
        return pixels
