"""Labels that may be other spellings of commoner ones. Only the user can say that they are."""

import difflib
import re
from collections.abc import Iterator

import numpy as np

from engine.data.labels import label_key
from engine.data.table import Column

_MOST_LABELS, _RARER = 60, 4


def likely_misspellings(column: Column) -> Iterator[tuple[str, str]]:
    """Each rare label that looks misspelt, with the commoner one that it may stand for."""
    if column.labels is None or len(column.labels) > _MOST_LABELS:
        return
    counts = np.bincount(column.present.astype(int), minlength=len(column.labels))
    words = {
        label: count
        for label, count in zip(column.labels, counts, strict=True)
        if count and not re.search(r"\d", label)
    }
    for rare, count in words.items():
        commoner = (label for label in words if words[label] >= _RARER * count)
        if usual := next((label for label in commoner if _is_like(rare, label)), None):
            yield rare, usual


def _is_like(rare: str, usual: str) -> bool:
    """Whether `rare` abbreviates `usual`, or differs by a letter or two after the first."""
    rare, usual = label_key(rare).removesuffix("."), label_key(usual)
    if len(usual) < 4 or rare[:1] != usual[0]:
        return False
    is_slip = (
        sorted(rare) == sorted(usual) or difflib.SequenceMatcher(a=rare, b=usual).ratio() >= 0.8
    )
    return usual.startswith(rare) or (is_slip and abs(len(rare) - len(usual)) <= 1)
