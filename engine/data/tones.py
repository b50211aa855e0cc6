"""Bringing image files, which run from 0 to 255, to the tones of the training images."""

from dataclasses import replace

import numpy as np

from engine.data.dataset import Dataset
from engine.data.table import Numbers, Table
from engine.kernels.memory import Array
from engine.words import counted

_WHITE = 255
_PLAIN = 0.25  # A background is this near to black or white, in nine training images of ten.


def in_training_tones(dataset: Dataset, table: Table) -> Table:
    """`table` has the dataset's inputs, in order, as they were read from image files."""
    known = dataset.inputs.decode(dataset.training_inputs())
    low, high = float(known.min()), float(known.max())
    pixels, notices = np.column_stack([c.values for c in table.columns]).astype(np.float32), []
    if low < -0.5 or high > _WHITE + 0.5 or (high < _WHITE / 4 and pixels.max() > 2 * high):
        low, high = map(float, np.quantile(known, (0.005, 0.995)).round(5) + 0.0)
        pixels = low + (high - low) / _WHITE * pixels
        notices.append(f"Scaled the pixels to the training range of {low:.3g} to {high:.3g}.")
    if known.shape[1] == 1 and high > low:
        usual, own = (
            (_backgrounds(images) - low) / (high - low)
            for images in (known, pixels.reshape(-1, *known.shape[1:]))
        )
        paper = np.median(usual).round()
        is_negative = np.abs(own - paper) > 0.5
        if np.mean(np.abs(usual - paper) < _PLAIN) >= 0.9 and is_negative.any():
            pixels[is_negative] = low + high - pixels[is_negative]
            notices.append(
                f"Swapped light and dark in {counted(int(is_negative.sum()), 'image')}, as the "
                f"training images have a {'light' if paper else 'dark'} background."
            )
    columns = (replace(c, values=v) for c, v in zip(table.columns, pixels.T, strict=True))
    return replace(table, columns=tuple(columns), notices=(*table.notices, *notices))


def _backgrounds(images: Array | Numbers) -> Numbers:
    """The median of each image's rim."""
    rims = images[:, 0].take([0, -1], axis=1), images[:, 0].take([0, -1], axis=2).swapaxes(1, 2)
    return np.asarray(np.median(np.concatenate(rims, axis=2, dtype=float), axis=(1, 2)))
