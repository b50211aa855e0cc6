"""Pictures of images, sequences, feature maps and filters. Their pixels are drawn as squares."""

import math

import numpy as np
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from engine.analysis.saliency import encoded_range
from engine.common.numerics import Numbers
from engine.common.shapes import IMAGE
from engine.data.dataset import Dataset
from engine.data.encoding import InputEncoding
from engine.data.signature import Signature
from engine.files.samples import shades
from engine.kernels.memory import Array
from widgets.charts import colours
from widgets.toolkit.theme import theme

_BAR_ROWS, _MOST_TILES = 32, 16
_PHOTO = 120  # pixels a side, beyond which nobody looks at them one by one


def upright(pixels: colours.Pixels) -> QImage:
    """An image of pixels whose first row is the top."""
    return colours.image(pixels[::-1])


def scaled_down(values: Array | Numbers, least: float = 1e-12) -> Numbers:
    return np.asarray(values / max(float(np.abs(values).max()), least), float)


def bar_pixels(values: Numbers, rows: int = _BAR_ROWS) -> colours.Pixels:
    """A sequence within ±1 as bars, up in blue and down in orange."""
    levels = np.linspace(1, -1, rows)[:, None]
    cover = ((np.abs(values) - np.abs(levels)) * rows / 2 + 1).clip(0, 1)
    return colours.signed_pixels(np.where(levels * values > 0, np.sign(values) * cover, 0), 0.9)


def map_picture(values: Numbers) -> QImage:
    """A picture of one channel, whose values are within ±1."""
    return upright(colours.signed_pixels(values) if values.ndim == 2 else bar_pixels(values))


def mosaic(values: Array | Numbers) -> QImage:
    """Several channels side by side, scaled together: a filter, or one neuron's weights."""
    values = scaled_down(values[: _MOST_TILES if values.ndim == IMAGE else None])
    if values.ndim < IMAGE:
        return map_picture(values if len(values) > 1 else values[0])
    across = math.ceil(math.sqrt(len(values)))
    tiles = np.pad(values, ((0, -len(values) % across), (0, 1), (0, 1)))
    rows = [np.hstack(list(line)) for line in np.split(tiles, len(tiles) // across)]
    return map_picture(np.vstack(rows)[:-1, :-1])


def overlaid(values: Array | Numbers) -> QImage:
    """An image's channels in one picture, which has the strongest of them at each pixel."""
    if values.ndim == IMAGE:
        strongest = np.abs(values).argmax(axis=0)[None]
        return mosaic(np.take_along_axis(np.asarray(values, float), strongest, axis=0))
    return mosaic(values)


def example_picture(dataset: Dataset, x: Array | Numbers, channel: int | None = None) -> QImage:
    """Encoded inputs as they look: in grey or in colour, or as a line of bars for each channel."""
    low, high = encoded_range(dataset)
    shares = ((x.ravel() - low) / np.maximum(high - low, 1e-30)).clip(0, 1).reshape(dataset.shape)
    return _picture_of(shares if channel is None else shares[channel : channel + 1])


def row_pictures(signature: Signature, x: Array | Numbers) -> list[QImage]:
    """The same for many rows, in the tones of the training rows."""
    return [_picture_of(each) for each in shades(signature, signature.inputs.decode(x))]


def _picture_of(shares: Numbers) -> QImage:
    if shares.ndim == IMAGE:
        levels = (
            255 * (shares if len(shares) == 3 else shares.mean(axis=0)[None].repeat(3, 0))
        ).astype(np.uint32)
        return upright(np.uint32(0xFF000000) | levels[0] << 16 | levels[1] << 8 | levels[2])
    shares = shares.reshape(-1, shares.shape[-1])[:_MOST_TILES]
    rows = max(2 * _BAR_ROWS // len(shares), 8)
    return upright(
        np.vstack([bar_pixels(0.03 + 0.94 * each, rows)[: rows // 2] for each in shares])
    )


def fitted(area: QRectF, width: float, height: float) -> QRectF:
    box = QRectF(
        area.topLeft(),
        QSizeF(width, height).scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio),
    )
    box.moveCenter(area.center())
    return box


def draw_map(painter: QPainter, area: QRectF, picture: QImage) -> None:
    """Draw a framed picture: smooth if it is a photo or has to shrink, and otherwise sharp."""
    is_smooth = picture.width() > area.width() or min(picture.width(), picture.height()) > _PHOTO
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, is_smooth)
    painter.drawImage(area, picture)
    painter.setPen(QColor(theme().line))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(area)


def aspect(dataset: Dataset) -> tuple[float, float]:
    """The width and height of an example's picture."""
    return aspect_of(dataset.inputs)


def aspect_of(inputs: InputEncoding) -> tuple[float, float]:
    if inputs.pretrained:
        return 1, 1
    shape = inputs.network_shape
    return (shape[2], shape[1]) if len(shape) == IMAGE else (5, 3)
