"""Reading a file of baskets: one a line, or else a table."""

import csv
import io
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Literal

from engine.common.errors import InputError, naming
from engine.common.progress import Progress, no_progress
from engine.data.baskets import Baskets
from engine.data.reading import read_table
from engine.data.reading.content import read_content
from engine.data.reading.settings import Reading
from engine.data.reading.suffixes import other_format, suffix_of
from engine.data.reading.text import as_utf8

Form = Literal["lines", "table"]

_PLAIN_SUFFIXES = ("", ".csv", ".tsv", ".txt", ".dat", ".data", ".basket")
_SAMPLE_LINES = 2000
_NUMBERED, _FRACTION = re.compile(r"\D*\d+"), re.compile(r"-?\d*[.,]\d+")


def read_baskets(
    path: Path, reading: Reading, form: Form | None = None, progress: Progress = no_progress
) -> Baskets:
    """With no `form`, the file's first lines decide."""
    if form == "lines" or (form is None and suffix_of(path.name) in _PLAIN_SUFFIXES):
        with naming(path):
            lines = _records(path, reading)
        if form or _are_baskets(lines[:_SAMPLE_LINES]):
            has_header = _is_heading(lines) if reading.header is None else reading.header
            notices = (f"Took each line as a basket{', but the first' if has_header else ''}.",)
            return Baskets.of_lists((filter(None, each) for each in lines[has_header:]), notices)
    return Baskets.of_table(read_table(path, reading, progress))


def _records(path: Path, reading: Reading) -> list[list[str]]:
    content = read_content(path)
    if refusal := other_format(path.name, content):
        raise InputError(refusal)
    text = as_utf8(content, reading.encoding, None)[0].decode()
    start = text[: 100 * _SAMPLE_LINES]
    commonest = max(",;\t|", key=start.count)
    separator = reading.separator or (commonest if commonest in start else " ")
    try:
        records = csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True)
        lines = [cells for each in records if any(cells := [cell.strip() for cell in each])]
    except csv.Error:
        raise InputError("a quotation mark is opened and never closed.") from None
    if not lines:
        raise InputError("it is empty.")
    return [each for each in lines if not each[0].startswith(("#", "sep=", "```"))] or lines


def _are_baskets(lines: list[list[str]]) -> bool:
    """In a table each value keeps to its column, or else comes more than once in a row."""
    places, counts = defaultdict(set), Counter[str]()
    for cells in lines:
        for place, cell in enumerate(cells):
            places[cell].add(place)
            counts[cell] += bool(cell)
    items = [list(filter(None, cells)) for cells in lines]
    # A basket's items come first in its line, and each only once.
    tidy = sum(
        len(set(a)) == len(a) and b[: len(a)] == a for a, b in zip(items, lines, strict=True)
    )
    wandering = sum(count for cell, count in counts.items() if len(places[cell]) > 1)
    is_ragged = Counter(map(len, lines)).most_common(1)[0][1] < 0.8 * len(lines)
    has_names = len({*map(len, items)}) == 1 and all(counts[cell] == 1 for cell in lines[0])
    wanders = wandering > 0.3 * counts.total() and not has_names
    measures = sum(count for cell, count in counts.items() if _FRACTION.fullmatch(cell))
    if measures > 0.05 * counts.total():
        return False
    return tidy >= 0.8 * len(lines) and (is_ragged or wanders)


def _is_heading(lines: list[list[str]]) -> bool:
    """As in item1, item2, item3."""
    first = lines[0]
    is_numbered = len(first) > 2 and all(map(_NUMBERED.fullmatch, first[1:]))
    is_widest = len(first) >= max(map(len, lines))
    return is_numbered and is_widest and not any(set(first) & set(each) for each in lines[1:])
