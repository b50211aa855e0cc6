"""Reading a file for a text task, in which every character counts: nothing is typed or merged."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from engine.common.errors import InputError, naming
from engine.common.progress import Progress, no_progress
from engine.data.reading.content import read_content
from engine.data.reading.settings import Reading
from engine.data.reading.suffixes import other_format, suffix_of
from engine.data.reading.text import as_utf8, is_code_page
from engine.data.table import Column, Format, Table

MAX_TEXT_BYTES = 10_000_000
TEXT = "text"  # the name of a plain text's one column

_START = 50_000  # bytes, in which prose shows
_LONGEST_ITEM = 60  # characters in a line of a list
_HEADING = re.compile(r"(\S{1,40}( \S{1,40})?)?(?<![.!?,])")  # and not a sentence


def read_lines(path: Path, reading: Reading) -> Table:
    """A row for each line, the empty ones included."""
    with naming(path):
        content = read_content(path, MAX_TEXT_BYTES)
        if refusal := other_format(path.name, content):
            raise InputError(refusal.replace("Copy its table", "Copy its text"))
        text, encoding = as_utf8(content, reading.encoding, None)
        if not (lines := _lines(text.decode())):
            raise InputError("it has no text.")
    guess = (
        f"Guessed the encoding {encoding}. If accents look wrong, choose another (data.encoding)."
    )
    notices = (guess,) if not reading.encoding and is_code_page(encoding) else ()
    return Table(
        _columns({TEXT: lines}), notices=notices, format=Format(encoding=encoding, width=1)
    )


def read_cells(path: Path, reading: Reading, progress: Progress = no_progress) -> Table:
    """A table whose cells all stay text, so that 007 is not 7, nor NA a gap."""
    from engine.data.reading.columns import named_columns
    from engine.data.reading.formats import FileReader

    with naming(path):
        if isinstance(sheet := FileReader(reading, progress, None).read(path), Table):
            raise InputError("it holds numbers or pictures, and no text.")
        is_example = len(sheet.names) == 2 and not any(
            _HEADING.fullmatch(name) for name in sheet.names
        )
        if is_example and reading.header is None and sheet.format.header:
            return read_cells(path, reading.changed(header=False), progress)
        cells = {
            name: sheet.cells.to_series(index).fill_null("").to_list()
            for name, index in named_columns(sheet).items()
        }
    return Table(_columns(cells), notices=tuple(sheet.notices), format=sheet.format)


def with_test_texts(table: Table, test: Table) -> Table:
    """Both as one, with only the columns that they share."""
    cells = {
        column.name: [each.text(v) for each in (column, test[column.name]) for v in each.values]
        for column in table.columns
        if column.name in test
    }
    if not cells:
        raise InputError("The test file has none of the training file's columns.")
    return Table(_columns(cells), len(test), notices=table.notices, format=table.format)


def text_kind(path: Path) -> str:
    """ "lines" for a list of words, "running" for prose, and nothing for what may be a table."""
    if suffix_of(path.name) not in (".txt", ".md", ".text") or not path.is_file():
        return ""
    try:
        content = read_content(path, MAX_TEXT_BYTES)
        start = as_utf8(content, None, None)[0][:_START].decode(errors="ignore")
    except InputError:
        return ""
    return kind_of_text(start)


def kind_of_text(text: str) -> str:
    """As `text_kind`, for the text itself."""
    start = text[:_START]
    lines = [line for line in _lines(start) if line.strip()]
    digits = sum(map(str.isdecimal, start))
    if not lines or digits > 0.1 * sum(map(str.isalpha, start)) or _has_columns(lines):
        return ""
    is_list = max(map(len, lines)) <= _LONGEST_ITEM and np.mean([len(e.split()) for e in lines]) < 4
    return "lines" if is_list and len(lines) >= 20 else "running"


def _has_columns(lines: Sequence[str]) -> bool:
    for separator in (",", ";", "\t", "|", None):
        ((cells, count),) = Counter(len(line.split(separator)) for line in lines).most_common(1)
        if cells > 1 and count >= max(0.8 * len(lines), 3):
            return True
    return False


def _lines(text: str) -> list[str]:
    """Spaces at a line's end cannot be seen, so they are left out."""
    return (
        [line.rstrip() for line in re.split(r"\r\n|\r|\n", text.rstrip())] if text.strip() else []
    )


def _columns(cells: Mapping[str, Sequence[str]]) -> tuple[Column, ...]:
    return tuple(Column.of_texts(name, texts) for name, texts in cells.items())
