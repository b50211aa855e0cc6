"""Bringing image files, which run from 0 to 255, to the tones of the training images."""

from dataclasses import replace
from typing import Self

import numpy as np

from engine.common.numerics import Numbers
from engine.common.settings import Settings
from engine.common.shapes import IMAGE
from engine.common.words import counted
from engine.data.encoding import InputEncoding
from engine.data.table import Table
from engine.kernels.memory import Array

_WHITE = 255
_PLAIN = 0.25  # A background is this near to black or white, in nine training images of ten.


class Tones(Settings):
    """The range of the values in the training images or sequences."""

    encoded: tuple[float, float]  # as the network gets them
    span: tuple[float, float]  # in their own units
    usual: tuple[float, float]  # the same, without the outliers
    rims: tuple[float, float, float] | None  # of grey images: darkest, middle, lightest background

    @classmethod
    def of(cls, inputs: InputEncoding, x: Array) -> Self:
        """Measure the tones of some encoded training rows."""
        known = inputs.decode(x)
        is_grey = known.ndim == 1 + IMAGE and known.shape[1] == 1
        rims = np.quantile(_backgrounds(known), (0.1, 0.5, 0.9)).tolist() if is_grey else None
        usual = (np.quantile(known, (0.005, 0.995)).round(5) + 0.0).tolist()
        encoded, span = ([float(each.min()), float(each.max())] for each in (x, known))
        return cls.parse({"encoded": encoded, "span": span, "usual": usual, "rims": rims})

    def applied_to(self, table: Table, *, is_own_scale: bool) -> Table:
        """The table, of inputs read in order from image files, brought to the training tones.

        `is_own_scale` says that the network was trained on files that were read the same way.
        """
        (low, high), notices = self.span, []
        pixels = np.column_stack([c.values for c in table.columns]).astype(np.float32)
        is_other_range = low < -0.5 or high > _WHITE + 0.5
        if not is_own_scale and (is_other_range or 2 * high < min(_WHITE / 2, pixels.max())):
            low, high = self.usual
            pixels = low + (high - low) / _WHITE * pixels
            notices.append(f"Scaled the pixels to the training range of {low:.3g} to {high:.3g}.")
        if self.rims and table.shape and high > low:
            rims = (np.array(self.rims) - low) / (high - low)
            own = (_backgrounds(pixels.reshape(-1, 1, *table.shape[:2])) - low) / (high - low)
            paper = rims[1].round()
            is_negative = np.abs(own - paper) > 0.5
            if abs(rims[0 if paper else 2] - paper) < _PLAIN and is_negative.any():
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
