"""One image file's pixels."""

import io
import warnings

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps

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
_SAMPLE_FORMAT, _SIGNED = 339, 2  # in a TIFF file's tags
_PALE = 200  # of 255

Pixels = NDArray[np.uint8] | NDArray[np.float32]

pillow_heif.register_heif_opener(thumbnails=False)


def size_of(content: bytes) -> tuple[int, int] | None:
    """Its height and width."""
    try:
        with warnings.catch_warnings(action="ignore"), _open(content) as image:
            return image.height, image.width
    except _UNREADABLE:
        return None


def read_pixels(content: bytes, height: int, width: int) -> Pixels | None:
    """Upright, in red, green and blue: as bytes, or in its own units if it has more than 8 bits."""
    size, filter = (width, height), Image.Resampling.HAMMING
    try:
        with warnings.catch_warnings(action="ignore"), _open(content) as opened:
            if channels := _deep_channels(opened, content):
                resized = [np.asarray(Image.fromarray(c).resize(size, filter)) for c in channels]
                return np.dstack(resized * (3 // len(resized)))
            opened.draft("RGB", (4 * width, 4 * height))
            return np.asarray(_opaque(ImageOps.exif_transpose(opened)).resize(size, filter))
    except _UNREADABLE:
        return None


def _open(content: bytes) -> ImageFile.ImageFile:
    return Image.open(io.BytesIO(content), formats=_FORMATS)


def _opaque(image: Image.Image) -> Image.Image:
    """On white where it is transparent, or on black if it would hardly show on white."""
    if not image.has_transparency_data:
        return image.convert("RGB")
    image = image.convert("RGBA")
    on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    if np.asarray(on_white).min() < _PALE or not image.getbbox():
        return on_white
    return Image.alpha_composite(Image.new("RGBA", image.size, "black"), image).convert("RGB")


def _deep_channels(image: ImageFile.ImageFile, content: bytes) -> list[NDArray[np.float32]]:
    """Nothing for an ordinary image of unsigned bytes."""
    is_signed = _SIGNED in getattr(image, "tag_v2", {}).get(_SAMPLE_FORMAT, ())
    if image.mode == "RGB" and any(_raw_mode(tile).startswith("RGB;16") for tile in image.tile):
        # Pillow keeps each colour's high byte. Told of the other byte order, it keeps the low one.
        swapped = _open(content)
        swapped.tile = list(map(_byte_swapped, swapped.tile))
        high, low = (np.asarray(ImageOps.exif_transpose(e), np.float32) for e in (image, swapped))
        return list(np.moveaxis(256 * high + low, -1, 0))
    if image.mode[0] not in "IF" and not (image.mode == "L" and is_signed):
        return []
    values = np.asarray(ImageOps.exif_transpose(image))
    values = (values.view(np.int8) if image.mode == "L" else values).astype(np.float32)
    return [np.where(np.abs(values) < 1e30, values, np.float32(0))]  # the marks for "no data"


def _raw_mode(tile: ImageFile._Tile) -> str:
    return str(tile.args[0] if isinstance(tile.args, tuple) and tile.args else tile.args)


def _byte_swapped(tile: ImageFile._Tile) -> ImageFile._Tile:
    mode = "RGB;16L" if _raw_mode(tile) == "RGB;16B" else "RGB;16B"
    return tile._replace(args=(mode, *tile.args[1:]) if isinstance(tile.args, tuple) else mode)
