"""Tokens as spans of text: tinted by their surprise, or striped to show where each ends."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtGui import QColor

from engine.common.numerics import Numbers
from engine.data.text.form import TextForm
from engine.data.text.tokens import MARK, visible
from widgets.charts.legend import Entry, Swatch
from widgets.charts.passages import Passage, Span
from widgets.toolkit.theme import faded, theme

_BEYOND_GUESSING, _STRONGEST = 1.5, 0.62
_MOST_ALIGNED = 20  # letters in a source that is padded, so that the translations line up


def chance_text(chance: float) -> str:
    return "<0.1%" if 0 < chance < 0.001 else f"{chance:.1%}" if chance < 0.1 else f"{chance:.0%}"


def surprised(form: TextForm, tokens: Sequence[int], surprise: Numbers) -> Passage:
    return tuple(
        Span(
            piece,
            "muted" if piece.strip() == visible(MARK) else "text",
            strength=_strength(form, nats),
            note=f"{name}\nIt was given {chance_text(math.exp(-nats))}: a surprise of "
            f"{nats:.2f} nats.",
        )
        for piece, name, nats in zip(
            form.pieces(tokens), form.labels(tokens), surprise.tolist(), strict=True
        )
    )


def surprise_key(form: TextForm) -> list[Entry]:
    def shade(chance: float) -> str:
        return faded(theme().accent, _strength(form, -math.log(chance))).name(
            QColor.NameFormat.HexArgb
        )

    names = {0.5: "50%", 0.1: "10%", 0.01: "1%"}
    return [
        (Swatch.NONE, "", "Chance it was given:"),
        *((Swatch.SQUARE, shade(p), names[p]) for p in names),
    ]


def striped(form: TextForm, tokens: Sequence[int]) -> Passage:
    pieces = enumerate(form.pieces(tokens))
    return tuple(Span(piece, strength=(0.22, 0.07)[n % 2]) for n, piece in pieces)


def plain(form: TextForm, tokens: Sequence[int]) -> str:
    return "".join(form.pieces(tokens))


def aligned(form: TextForm, sources: Sequence[Sequence[int]]) -> list[str]:
    """Sources as text of one length, if they are short."""
    texts = [plain(form, source) for source in sources]
    longest = max(map(len, texts), default=0)
    return [text.rjust(longest if longest <= _MOST_ALIGNED else 0) for text in texts]


def letters_of(passages: Sequence[Passage]) -> int:
    """The width of a column that holds nearly all of them on one line."""
    lengths = [sum(len(span.text) for span in passage) for passage in passages]
    return math.ceil(float(np.quantile([1, *lengths], 0.98)))


def _strength(form: TextForm, nats: float) -> float:
    """It is strongest a little beyond the surprise of a blind guess."""
    return _STRONGEST * min(nats / (math.log(len(form.symbols)) + _BEYOND_GUESSING), 1.0)
