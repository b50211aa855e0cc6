"""Image files as a table: a row for each, with its name, its pixels and its class."""

import math
import statistics
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.common.errors import InputError
from engine.common.progress import Progress
from engine.common.shapes import IMAGE, Shape, channels_first, describe
from engine.common.words import counted, listed
from engine.data.labels import label_key
from engine.data.reading.arrays import table_of_inputs
from engine.data.reading.content import MAX_COLUMNS, check_shape
from engine.data.reading.image_folders import Arrangement, Names, arrange, classes_of
from engine.data.reading.pixels import Pixels, read_pixels, size_of
from engine.data.reading.settings import Reading
from engine.data.reading.suffixes import FILE_NAMES, is_image_name
from engine.data.schema import Schema
from engine.data.split import TEST, TRAIN, VALIDATION
from engine.data.table import Column, Format, Table

MAX_PIXELS = 250_000_000  # in all the images, once resized

_LARGEST_KEPT, _USUAL_SIDE = 48, 32
_WHITES = (1.0, 255.0, 1023.0, 4095.0, 65535.0)
_GREY = np.array([[0.299], [0.587], [0.114]], np.float32)

Files = Mapping[Names, Callable[[], bytes]]  # each file, and the way to get its content


def read_images(files: Files, reading: Reading, progress: Progress, like: Schema | None) -> Table:
    """Image files as a table. Those to be matched with `like` need no subfolders or split."""
    shape = reading.shape or (like.shape if like else None)
    if shape and (len(shape) != IMAGE or shape[2] not in (1, 3)):
        raise InputError("for images, data.shape must be [height, width, 1] or [height, width, 3].")
    found = find_images(files, reading, like)
    paths = list(found.files)
    if len(paths) * (math.prod(shape) if shape else _LARGEST_KEPT**2) > MAX_PIXELS:
        raise InputError(
            f"its images would have more than {MAX_PIXELS:,} values, which is the limit."
        )
    sides = shape[:2] if shape else _usual_sides([files[path] for path in paths])
    check_shape(len(paths), min(math.prod(shape or sides), MAX_COLUMNS + 1))
    images = {}
    for done, path in enumerate(paths):
        progress(done / len(paths))
        if (pixels := read_pixels(files[path](), *sides)) is not None:
            images[path] = pixels
    training = [image for path, image in images.items() if found.files[path][0] == TRAIN]
    levels = (like and like.levels) or levels_of(training) or levels_of([*images.values()])
    _check_any(images)
    x = stacked([*images.values()], levels, shape)
    notices = () if shape else (f"Read the images at {describe(channels_first(x.shape[1:]))}.",)
    return labelled(replace(table_of_inputs(x), notices=notices), found, list(images), levels)


def find_images(files: Files, reading: Reading, like: Schema | None) -> Arrangement:
    if like:
        return Arrangement({path: (TRAIN, name) for path, name in classes_of([*files]).items()})
    return arrange(_among_images(files), reading.folders)


def labelled(
    table: Table, found: Arrangement, paths: list[Names], levels: tuple[float, float] | None
) -> Table:
    """The table, which has a row for each of these files, with their names, classes and parts."""
    _check_any(paths)
    parts, folders = zip(*(found.files[path] for path in paths), strict=True)
    usual: dict[str, str] = {}  # test/Cat is train/cat
    classes = [usual.setdefault(label_key(name), name) for name in folders]
    notices, read = list(table.notices), set(paths)
    if skipped := [path_text(path) for path in found.files if path not in read]:
        notices.append(
            f"Skipped {counted(len(skipped), 'file')} that could not be read: {listed(skipped)}."
        )
    names = Column.of_labels(FILE_NAMES, list(map(path_text, paths)))
    return replace(
        table,
        columns=(
            replace(names, kind="id"),
            *table.columns,
            Column.of_labels("class", list(map(_text, classes))),
        ),
        targets=("class",),
        validation_rows=parts.count(VALIDATION),
        test_rows=parts.count(TEST),
        notices=(*notices, *map(_text, found.notices)),
        format=Format(levels=levels),
    )


def _check_any(read: Collection[Names]) -> None:
    if not read:
        raise InputError(
            "no image here could be read. PNG, JPEG, HEIC, AVIF, WebP, BMP, GIF and TIFF can be."
        )


def _among_images(files: Files) -> list[Names]:
    """The files that may be images: odd names count beside images, but not in folders of notes."""
    named = {path[:-1] for path in files if is_image_name(path[-1])}
    leaves = named - {folder[:depth] for folder in named for depth in range(len(folder))}
    return [path for path in files if is_image_name(path[-1]) or path[:-1] in leaves or not named]


def path_text(path: Names) -> str:
    return _text("/".join(path))


def _text(name: str) -> str:
    """A file's name with any bytes that are not text replaced."""
    return name.encode(errors="replace").decode()


def sample_sizes(files: list[Callable[[], bytes]]) -> list[tuple[int, int]]:
    """The heights and widths of an even sample of the images."""
    return list(filter(None, (size_of(file()) for file in files[:: len(files) // 50 + 1])))


def _usual_sides(files: list[Callable[[], bytes]]) -> Shape:
    """The height and width to read at: small images keep their commonest, large ones shrink."""
    usual = statistics.mode(sample_sizes(files) or [(_USUAL_SIDE, _USUAL_SIDE)])
    return usual if max(usual) <= _LARGEST_KEPT else (_USUAL_SIDE, _USUAL_SIDE)


def levels_of(images: list[Pixels]) -> tuple[float, float] | None:
    """Black and white in the images of more than 8 bits, whose files rarely use their whole range.

    They share one scale, as an image's brightness may be what tells its class.
    """
    if not (deep := [image for image in images if image.dtype != np.uint8]):
        return None
    low, high = min(float(i.min()) for i in deep), max(float(i.max()) for i in deep)
    if low < 0 or high < 0.1:
        return (low, high) if high > low else (low, low + 1)
    return 0.0, next((white for white in _WHITES if high <= white), high)


def stacked(
    images: list[Pixels], levels: tuple[float, float] | None, shape: Shape | None
) -> Pixels:
    """The images as one array from 0 to 255, grey if `shape` asks for that or all are grey."""
    low, high = levels or (0, 255)
    scale = 255 / (high - low or 1)
    x: NDArray[Any] = np.array(
        [i if i.dtype == np.uint8 else (i - low) * np.float32(scale) for i in images]
    )
    if shape[2] == 1 if shape else bool((x == x[..., :1]).all()):
        grey: NDArray[Any] = x @ _GREY
        return grey.round().astype(np.uint8) if x.dtype == np.uint8 else grey
    return x
