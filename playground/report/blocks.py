"""What a section of the report is made of. Each block is drawn by the macro that it names.

All their text is plain: the template escapes it.
"""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from PIL import Image

from engine.common.numerics import Numbers
from engine.data.photos import Colours

_LARGEST_PICTURE = 160


class Block:
    macro: ClassVar[str]


@dataclass(frozen=True)
class Heading(Block):
    macro = "heading"
    text: str


@dataclass(frozen=True)
class Paragraph(Block):
    macro = "paragraph"
    text: str


@dataclass(frozen=True)
class Bullets(Block):
    macro = "bullets"
    items: Sequence[str]


@dataclass(frozen=True)
class Grid(Block):
    """A table whose first `words` columns hold words, and the rest figures."""

    macro = "grid"
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: int = 1


@dataclass(frozen=True)
class Confusion(Block):
    macro = "confusion"
    classes: Sequence[str]
    counts: Sequence[Sequence[int]]  # [actual, predicted]


@dataclass(frozen=True)
class Bars(Block):
    macro = "bars"
    bars: Sequence[tuple[str, float, float, str]]  # a name, its ends from 0 to 100, and its figure

    @classmethod
    def of(cls, names: Sequence[str], values: Sequence[float], figures: Sequence[str]) -> Self:
        low, high = min([0, *values]), max([0, *values])
        ends = (np.sort([(0, value) for value in values]) - low) * 100 / (high - low or 1)
        bars = zip(names, ends.round(1).tolist(), figures, strict=True)
        return cls([(name, start, end, figure) for name, (start, end), figure in bars])


@dataclass(frozen=True)
class Picture(Block):
    macro = "picture"
    address: str
    description: str

    @classmethod
    def of(cls, pixels: Numbers, span: tuple[float, float], description: str) -> Self:
        """From [channel, height, width], with `span` running from black to white."""
        levels = ((pixels - span[0]) / (span[1] - span[0] or 1)).clip(0, 1) * 255
        levels = np.moveaxis(levels, 0, -1) if len(levels) == 3 else levels.mean(axis=0)
        image = Image.fromarray(levels.round().astype(np.uint8))
        image.thumbnail((_LARGEST_PICTURE, _LARGEST_PICTURE))
        return cls(_address(image, "png"), description)

    @classmethod
    def of_photo(cls, pixels: Colours, description: str) -> Self:
        return cls(_address(Image.fromarray(pixels), "jpeg"), description)


def _address(image: Image.Image, kind: str) -> str:
    content = io.BytesIO()
    image.save(content, kind)
    return f"data:image/{kind};base64,{base64.b64encode(content.getvalue()).decode()}"


@dataclass(frozen=True)
class Figure:
    title: str
    blocks: Sequence[Block]
    caption: str = ""


@dataclass(frozen=True)
class Figures(Block):
    macro = "figures"
    figures: Sequence[Figure]
    across: int = 2
