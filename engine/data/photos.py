"""Small copies of the photos that a table's features were taken from, for people to look at."""

import io
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Colours = NDArray[np.uint8]  # [height, width, 3]

_QUALITY, _MOST_STRETCH, _LONGEST_SIDE = 85, 3.0, 1024


@dataclass(frozen=True)
class Photo:
    name: str  # its path within the folder
    jpeg: bytes

    @classmethod
    def of(cls, name: str, square: Colours, aspect: float) -> Self:
        """From a picture that was stretched to a square. `aspect` was its width over its height."""
        from PIL import Image

        stretch = math.sqrt(min(max(aspect, 1 / _MOST_STRETCH), _MOST_STRETCH))
        size = round(len(square) * stretch), round(len(square) / stretch)
        content = io.BytesIO()
        Image.fromarray(square).resize(size).save(content, "JPEG", quality=_QUALITY)
        return cls(name, content.getvalue())

    def pixels(self, side: int | None = None) -> Colours:
        """In its own proportions, or stretched to a square. Grey, if a saved run damaged it."""
        from PIL import Image

        try:
            with Image.open(io.BytesIO(self.jpeg), formats=["JPEG"]) as image:
                if max(image.size) <= _LONGEST_SIDE:
                    image.draft("RGB", (side, side) if side else None)
                    whole = image.convert("RGB")
                    return np.asarray(whole.resize((side, side)) if side else whole)
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            pass
        return np.full((side or 8, side or 8, 3), 128, np.uint8)


def as_squares(photos: Iterable[Photo], side: int) -> Colours:
    """The photos as [photo, side, side, 3]."""
    return np.array([photo.pixels(side) for photo in photos])
