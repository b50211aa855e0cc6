"""Fitting a name into little room. It always keeps its beginning, and is cut only at its end."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

# After a separator, before a bracket, or between the words of camelCase.
_BREAK = re.compile(r"(?<=[\s_\-/=:,])|(?<=\.)(?=\D)|(?=[(\[])|(?<=[a-z])(?=[A-Z])")


def shortened(metrics: QFontMetrics, text: str, width: float) -> str:
    """The text, ending in … if it is too wide. In a very narrow place, its first letters."""
    shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(width))
    if shown == text or len(shown) > 2 or not text[:1].isalpha():  # A cut number would mislead.
        return shown
    return next((text[:n] for n in (3, 2) if metrics.horizontalAdvance(text[:n]) <= width), text[0])


def two_lines(metrics: QFontMetrics, text: str, width: float) -> list[str]:
    """The text on one line if it fits, or else on two, parted between words where that helps."""
    advance = metrics.horizontalAdvance
    if advance(text) < width:
        return [text]
    breaks = (found.start() for found in _BREAK.finditer(text[:100]) if found.start())
    cut = max((n for n in breaks if advance(text[:n].rstrip()) < width), default=0)
    if not cut:
        return [shortened(metrics, text, width)]
    return [text[:cut].rstrip(), shortened(metrics, text[cut:].lstrip(), width)]


def fits_two_lines(metrics: QFontMetrics, text: str, width: float) -> bool:
    return "".join("".join(two_lines(metrics, text, width)).split()) == "".join(text.split())
