"""What the text of one cell means."""

import re
from collections.abc import Iterable
from typing import Literal

from engine.data.labels import GAPS as GAPS
from engine.data.times import may_be_time

DecimalMark = Literal[".", ","]

# Gaps among numbers. Among labels, these may well be meant.
_GAPS_AMONG_NUMBERS = re.compile(
    r"none|nil|missing|unknown|n\.?[ad]\.?|[.*?_-]+|[+-]?inf(inity)?|#[a-z/0]+[!?]", re.IGNORECASE
)

_CONVINCING_VOTES = 20

_CURRENCY = r"(?:[$€£¥₹₩₽₺₪₫฿]|US\$|R\$|EUR|USD|GBP|CHF)"
_DRESSING = re.compile(rf"^([+-]?){_CURRENCY}\s*|\s*{_CURRENCY}$|^'")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:([{group}'’ ])\d{{2,3}}(?:\1\d{{2,3}})*)?"
        rf"(?<=\d{{3}}))(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    )
    for mark, group in ((".", ","), (",", "."))
}
_PLAIN = {mark: re.compile(rf"-?[0-9]+(?:[{mark}][0-9]+)?").fullmatch for mark in ".,"}
_DIGIT = re.compile(r"\d").search
_SIGNS = str.maketrans("−–\u00a0\u202f\u2009．，－％", "--   .,-%")


def parse_number(cell: str, mark: DecimalMark) -> float | None:
    """A number, perhaps with thousands marks, a currency, % or an accountant's minus; or None."""
    if _PLAIN[mark](cell):
        return float(cell.replace(",", "."))
    text, factor = cell.translate(_SIGNS), 1.0
    if text.endswith("-") and not text.startswith("-"):
        text, factor = text[:-1], -1.0
    if text.startswith("(") and text.endswith(")"):
        text, factor = text[1:-1], -1.0
    if text.endswith("%"):
        text, factor = text[:-1].rstrip(), factor / 100
    text = _DRESSING.sub(r"\1", text)
    found = _NUMBER[mark].fullmatch(text)
    if found is None:
        return None
    return factor * float((text.replace(found[1], "") if found[1] else text).replace(mark, "."))


def is_number(cell: str) -> bool:
    if not _DIGIT(cell):
        return False
    return parse_number(cell, ".") is not None or parse_number(cell, ",") is not None


def is_gap_among_numbers(cell: str) -> bool:
    return cell.casefold() in GAPS or _GAPS_AMONG_NUMBERS.fullmatch(cell) is not None


def is_value(cell: str) -> bool:
    """Whether the cell is a number or a date, and so does not look like a column's name."""
    return is_number(cell) or may_be_time(cell)


def evident_mark(column: Iterable[str]) -> DecimalMark | None:
    """The decimal mark that more cells can only be read with. 1,234 and 1.234 tell nothing."""
    votes = 0
    for cell in column:
        if "." in cell or "," in cell:
            votes += (parse_number(cell, ",") is None) - (parse_number(cell, ".") is None)
            if abs(votes) >= _CONVINCING_VOTES:
                break
    return "." if votes > 0 else "," if votes < 0 else None


def numeric_markers(missing: Iterable[str]) -> list[float]:
    """Those spellings of a gap that are numbers, so that -200 also stands for -200.0."""
    numbers = (parse_number(text, evident_mark([text]) or ".") for text in missing)
    return [number for number in numbers if number is not None]
