"""A folder of image files, with a subfolder for each class."""

import statistics
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.data.reading.arrays import table_of_inputs
from engine.data.reading.content import MAX_COLUMNS, check_shape
from engine.data.table import Column, Table
from engine.errors import InputError
from engine.progress import Progress
from engine.shapes import IMAGE, Shape, channels_first, describe
from engine.words import counted, listed

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".pgm", ".ppm")
FILE_NAMES = "file"  # the column that has them
MAX_PIXELS = 250_000_000  # in all the images, once resized

_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM")  # Others may start other programs.
_LITTER = {"thumbs.db", "desktop.ini", "__macosx"}
_LARGEST_KEPT, _USUAL_SIDE = 48, 32
_TEST_NAMES, _TRAIN_NAMES = {"test", "testing"}, {"train", "training"}
_VALIDATION_NAMES = {"val", "valid", "validation"}


def is_image_file(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def read_images(
    path: Path, shape: Shape | None, progress: Progress, *, needs_targets: bool
) -> Table:
    """Images that are to be predicted need no subfolders, and may be one file."""
    train, test = _list(path) if needs_targets else (_classed(path) or [(path, "")], [])
    if shape and (len(shape) != IMAGE or shape[2] not in (1, 3)):
        raise InputError("for images, data.shape must be [height, width, 1] or [height, width, 3].")
    files = [*train, *test]
    if len(files) * (np.prod(shape) if shape else _LARGEST_KEPT**2) > MAX_PIXELS:
        raise InputError(
            f"its images would have more than {MAX_PIXELS:,} values, which is the limit."
        )
    sides = shape[:2] if shape else _usual_sides([file for file, _ in files])
    check_shape(len(files), min(int(np.prod(shape or sides)), MAX_COLUMNS + 1))
    images = []
    for done, (file, _) in enumerate(files):
        progress(done / len(files))
        images.append(_pixels(file, *sides))
    names = [file.relative_to(path).as_posix() if file != path else path.name for file, _ in files]
    names = [name.encode(errors="replace").decode() for name in names]
    kept = [place for place, image in enumerate(images) if image is not None]
    if not kept:
        raise InputError("no image here could be read. PNG, JPEG, BMP, GIF, TIFF and WebP can be.")
    x = np.array([images[place] for place in kept])
    if shape[2] == 1 if shape else bool((x == x[..., :1]).all()):
        x = (x @ np.array([[0.299], [0.587], [0.114]], np.float32)).round().astype(np.uint8)
    table = table_of_inputs(x)
    notices = [] if shape else [f"Read the images at {describe(channels_first(x.shape[1:]))}."]
    if skipped := [name for name, image in zip(names, images, strict=True) if image is None]:
        notices.append(
            f"Skipped {counted(len(skipped), 'file')} that could not be read: {listed(skipped)}."
        )
    file_names = replace(Column.of_labels(FILE_NAMES, [names[place] for place in kept]), kind="id")
    classes = Column.of_labels(
        "class", [files[place][1].encode(errors="replace").decode() for place in kept]
    )
    return replace(
        table,
        columns=(file_names, *table.columns, classes),
        targets=("class",),
        test_rows=sum(place >= len(train) for place in kept),
        notices=tuple(notices),
    )


def _entries(folder: Path) -> list[Path]:
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    return [p for p in paths if not p.name.startswith(".") and p.name.lower() not in _LITTER]


def _files(folder: Path) -> list[Path]:
    """At any depth, but not through links to folders, which may lead in a circle."""
    return [
        file
        for path in _entries(folder)
        for file in ([path] if path.is_file() else [] if path.is_symlink() else _files(path))
    ]


def _classed(folder: Path) -> list[tuple[Path, str]]:
    """Each file with the name of its subfolder, or with none."""
    return [
        (file, path.name * path.is_dir())
        for path in _entries(folder)
        for file in (_files(path) if path.is_dir() else [path] * is_image_file(path))
    ]


def _list(folder: Path) -> tuple[list[tuple[Path, str]], list[tuple[Path, str]]]:
    """The training images and the test images."""
    parts = {path.name.lower(): path for path in _entries(folder) if path.is_dir()}
    is_split = (
        parts.keys() & _TRAIN_NAMES
        and parts.keys() <= _TRAIN_NAMES | _TEST_NAMES | _VALIDATION_NAMES
    )
    tests = [path for name, path in parts.items() if is_split and name in _TEST_NAMES]
    trains = [path for path in parts.values() if path not in tests] if is_split else [folder]
    train, test = (
        [each for path in paths for each in _classed(path) if each[1]] for paths in (trains, tests)
    )
    if not train:
        raise InputError(
            "images must be in a folder that has a subfolder for each class. Open that folder."
        )
    return train, test


def _usual_sides(files: list[Path]) -> Shape:
    """Small images keep their commonest size, and large ones are shrunk."""
    from PIL import Image

    sizes = []
    for file in files[:: len(files) // 50 + 1]:
        try:
            with Image.open(file, formats=_FORMATS) as image:
                sizes.append((image.height, image.width))
        except (OSError, ValueError, Image.DecompressionBombError):
            continue
    usual = statistics.mode(sizes or [(_USUAL_SIDE, _USUAL_SIDE)])
    return usual if max(usual) <= _LARGEST_KEPT else (_USUAL_SIDE, _USUAL_SIDE)


def _pixels(file: Path, height: int, width: int) -> NDArray[np.uint8] | None:
    """Upright, in red, green and blue, on white where it is transparent."""
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(file, formats=_FORMATS) as opened:
            opened.draft("RGB", (4 * width, 4 * height))
            image = ImageOps.exif_transpose(opened)
            if image.mode.startswith("I"):  # 16 bits
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            white = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
            return np.asarray(image.resize((width, height), Image.Resampling.HAMMING))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
