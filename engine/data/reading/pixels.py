"""One image file's pixels."""

import io
import re
import warnings
from contextlib import suppress
from typing import Any

import numpy as np
import pillow_heif
import tifffile
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, ImageOps

# Pillow knows other formats too, but some of those start other programs.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM", "AVIF", "HEIF")
_UNREADABLE = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    RuntimeError,
    Image.DecompressionBombError,
)
_FILTER = Image.Resampling.HAMMING
_MOST_VALUES = 200_000_000
_TURNED = (5, 6, 7, 8)  # the orientations that lie on their side
_PALE = 200  # of 255

Pixels = NDArray[np.uint8] | NDArray[np.float32]

pillow_heif.register_heif_opener(thumbnails=False)


def size_of(content: bytes) -> tuple[int, int] | None:
    """An image file's height and width, or None if it cannot be read."""
    try:
        with warnings.catch_warnings(action="ignore"):
            if channels := _deep_tiff(content):
                return len(channels[0]), len(channels[0][0])
            with _open(content) as image:
                return image.height, image.width
    except _UNREADABLE:
        return None


def aspect_of(content: bytes) -> float:
    """A readable image's width over its height, once it is upright."""
    height, width = size_of(content) or (1, 1)
    with suppress(*_UNREADABLE), warnings.catch_warnings(action="ignore"), _open(content) as image:
        # Pillow gives a TIFF file's size upright already.
        if image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in _TURNED:
            return height / width
    return width / height


def read_pixels(
    content: bytes, height: int, width: int, *, resampling: Image.Resampling = _FILTER
) -> Pixels | None:
    """The image upright, resized and in RGB: as bytes, or in its own units if over 8 bits."""
    try:
        with warnings.catch_warnings(action="ignore"):
            if channels := _deep_tiff(content):
                return _resized(channels, height, width)
            with _open(content) as image:
                if channels := _deep_channels(image, content):
                    return _resized(channels, height, width)
                image.draft("RGB", (4 * width, 4 * height))
                upright = _opaque(ImageOps.exif_transpose(image))
                return np.asarray(upright.resize((width, height), resampling))
    except _UNREADABLE:
        return None


def _resized(channels: list[NDArray[Any]], height: int, width: int) -> NDArray[np.float32]:
    """The channels resized, as RGB. They are grey or three colours; any more are dropped."""
    resized = []
    for channel in channels[:3] if len(channels) >= 3 else channels[:1]:
        values = np.where(
            np.abs(channel, dtype=float) < 1e30, channel, 0
        )  # the marks for "no data"
        image = Image.fromarray(values.astype(np.float32))
        resized.append(np.asarray(image.resize((width, height), _FILTER)))
    return np.dstack(resized * (3 // len(resized)))


def _deep_tiff(content: bytes) -> list[NDArray[Any]]:
    """The channels of a TIFF file of anything but bytes. Pillow misreads many of those."""
    if not content.startswith((b"II", b"MM")):
        return []
    try:
        with tifffile.TiffFile(io.BytesIO(content)) as file:
            page = file.pages.first
            if page.dtype in (np.uint8, np.bool_) or page.size > _MOST_VALUES:
                return []
            values = page.asarray()
    except Exception:  # Pillow may know its compression, and if not, it reports the damage.
        return []
    if values.ndim == 2:
        return [values]
    return list(np.moveaxis(values, page.axes.find("S"), 0)) if values.ndim == 3 else []


def _open(content: bytes) -> ImageFile.ImageFile:
    return Image.open(io.BytesIO(content), formats=_FORMATS)


def _opaque(image: Image.Image) -> Image.Image:
    """The image on white where it is transparent, or on black if it would hardly show on white."""
    if not image.has_transparency_data:
        return image.convert("RGB")
    image = image.convert("RGBA")
    on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    if np.asarray(on_white).min() < _PALE or not image.getbbox():
        return on_white
    return Image.alpha_composite(Image.new("RGBA", image.size, "black"), image).convert("RGB")


def _deep_channels(image: ImageFile.ImageFile, content: bytes) -> list[NDArray[Any]]:
    """The channels of an image of more than 8 bits. Empty for an ordinary image of bytes."""
    if any(re.match("RGBA?;16", _raw_mode(tile)) for tile in image.tile):
        # Pillow keeps each colour's high byte. Told of the other byte order, it keeps the low one.
        swapped = _open(content)
        swapped.tile = list(map(_byte_swapped, swapped.tile))
        high, low = (np.asarray(ImageOps.exif_transpose(e), np.float32) for e in (image, swapped))
        is_opaque = high.shape[-1] == 3 or np.ptp(high[..., 3]) == 0
        return list(np.moveaxis(256 * high + low, -1, 0)) if is_opaque else []
    return [np.asarray(ImageOps.exif_transpose(image))] if image.mode[0] in "IF" else []


def _raw_mode(tile: ImageFile._Tile) -> str:
    return str(tile.args[0] if isinstance(tile.args, tuple) and tile.args else tile.args)


def _byte_swapped(tile: ImageFile._Tile) -> ImageFile._Tile:
    mode = _raw_mode(tile)[:-1] + ("L" if _raw_mode(tile).endswith("B") else "B")
    return tile._replace(args=(mode, *tile.args[1:]) if isinstance(tile.args, tuple) else mode)
