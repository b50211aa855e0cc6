"""The picture that a row stands for: its photo, or else its own values."""

import functools

import numpy as np
from PySide6.QtGui import QImage

from engine.data.dataset import Dataset
from engine.data.photos import Colours, Photo
from engine.data.signature import Signature
from engine.data.table import Table
from widgets.charts import maps


def colour_picture(pixels: Colours) -> QImage:
    height, width, _ = pixels.shape
    return QImage(pixels.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()


@functools.lru_cache(maxsize=200)
def photo_picture(photo: Photo) -> QImage:
    return colour_picture(photo.pixels())


def row_picture(dataset: Dataset, row: int) -> QImage:
    if photos := dataset.table.photos:
        return photo_picture(photos[row])
    return maps.example_picture(dataset, dataset.x[row])


def file_picture(signature: Signature, table: Table, row: int) -> QImage:
    """A row of a table that was read from image files for a model to predict."""
    if table.photos:
        return photo_picture(table.photos[row])
    assert signature.tones
    low, high = signature.tones.span
    values = np.array([column.values[row] for column in table.columns], float)
    levels = (255 * (values - low) / (high - low or 1)).clip(0, 255).astype(np.uint8)
    pixels = levels.reshape(table.shape or ())
    return colour_picture(pixels.repeat(3 // pixels.shape[2], axis=2))


def tile_picture(dataset: Dataset, row: int) -> QImage:
    """The row's picture in the proportions of `maps.aspect`. Of a photo, that is its middle."""
    picture = row_picture(dataset, row)
    if not dataset.table.photos:
        return picture
    side = min(picture.width(), picture.height())
    return picture.copy((picture.width() - side) // 2, (picture.height() - side) // 2, side, side)
