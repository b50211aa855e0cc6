"""Text files whose cells are parted by commas, semicolons, tabs, bars or runs of spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

import charset_normalizer
import numpy as np

from engine.data.reading import cells
from engine.data.reading.content import check_shape
from engine.data.reading.records import Batch, Record
from engine.data.settings import Reading
from engine.data.table import Format, Numbers
from engine.errors import InputError

SEPARATORS = ("\t", ";", ",", "|", " ")  # the earlier wins a tie

_EDGE_CHARACTERS = 100_000  # at each end, where titles and footers are looked for
_BATCH_CHARACTERS = 1_000_000
_LONGEST_LINE = 2_000_000
_SPACED_CELL = re.compile(r'"((?:[^"]|"")*)"(?=[ \t]|$)|((?:^# +)?[^ \t]+)')


class Delimited:
    def __init__(self, content: bytes, reading: Reading) -> None:
        text, encoding = _decode(content, reading.encoding)
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        self._text = text.removeprefix("\ufeff").removesuffix("\x1a")
        check_shape(self._text.count("\n") - 1, 0)
        self._separator = reading.separator or _find_separator(self._text[: self._cut(0, 20_000)])
        self.format = Format(separator=self._separator, encoding=encoding.replace("ascii", "utf_8"))
        self.ends_abruptly = not text.endswith("\n")
        self.plain_numbers: tuple[int, str] | None = None

    def batches(self) -> Iterator[Batch]:
        start, line, length = 0, 1, len(self._text)
        while start < length:
            middle = length - start - _EDGE_CHARACTERS
            size = min(_BATCH_CHARACTERS, middle) if start else 5 * _EDGE_CHARACTERS
            end = self._cut(start, size) if min(size, middle) > 0 else length
            piece = self._text[start:end]
            numbers = self._as_numbers(piece) if end < length else None
            if numbers is None:
                yield Batch(*_split(piece, self._separator, line), end / length)
            else:
                yield Batch([line], numbers, end / length)
            start, line = end, line + piece.count("\n")

    def _cut(self, start: int, size: int) -> int:
        """The end of a line about `size` further on that is not inside quotes."""
        text = self._text
        first = end = text.find("\n", start + size) + 1 or len(text)
        if end - start > size + _LONGEST_LINE:
            raise InputError("its lines are too long to be the rows of a table.")
        quotes = text.count('"', start, end)
        while quotes % 2 and end < min(len(text), first + _EDGE_CHARACTERS):
            previous, end = end, text.find("\n", end) + 1 or len(text)
            quotes += text.count('"', previous, end)
        return first if quotes % 2 else end

    def _as_numbers(self, piece: str) -> Numbers | None:
        """NumPy's parser is many times faster than going cell by cell."""
        if self.plain_numbers is None:
            return None
        (width, mark), separator = self.plain_numbers, self._separator
        if mark == ",":
            if separator == "," or "." in piece:
                return None
            piece = piece.replace(",", ".")
        delimiter = None if separator == " " else separator
        for prepare in (str, self._spell_out_gaps):
            try:
                lines = prepare(piece).split("\n")
                numbers = np.loadtxt(lines, delimiter=delimiter, comments=None, ndmin=2)
            except ValueError:
                continue
            return numbers if numbers.shape[1] == width else None
        return None

    def _spell_out_gaps(self, piece: str) -> str:
        mark = self._separator
        piece = f"\n{piece}".replace("NA", "nan").replace("?", "nan")
        if mark != " ":
            for left, right in ((mark, mark), (mark, mark), ("\n", mark), (mark, "\n")):
                piece = piece.replace(left + right, f"{left}nan{right}")
        return piece


def _decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    if encoding:
        try:
            text = content.decode(encoding)
        except UnicodeError:
            raise InputError(f"it is not written in {encoding}. Try another encoding.") from None
    else:
        match = charset_normalizer.from_bytes(content).best()
        text, encoding = ("\0", "") if match is None else (str(match), match.encoding)
    if "\0" in text:
        raise InputError("it is not text. Open a CSV, text, Excel, OpenDocument or .npz file.")
    return text, encoding


def _split(
    text: str, separator: str, first_line: int, *, strict: bool = True
) -> tuple[list[int], list[Record]]:
    if separator == " ":
        records = [
            [quoted or bare for quoted, bare in _SPACED_CELL.findall(line)]
            for line in text.removesuffix("\n").split("\n")
        ]
        return list(range(first_line, first_line + len(records))), records
    # A space may follow a closing quote, but the strict reader would take it for damage.
    text = re.sub(rf'" +(?=[{separator}\n])', '"', text) if '" ' in text else text
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    lines, records = [first_line], []
    try:
        for record in reader:
            records.append([cell.strip() for cell in record])
            lines.append(first_line + reader.line_num)
    except csv.Error:
        if strict:
            raise InputError(
                f"line {lines[-1]:,} opens a quote that is not closed where its cell ends. "
                "Is a quotation mark missing, or the file cut off?"
            ) from None
    return lines[: len(records)], records


def _find_separator(sample: str) -> str:
    """The one that cuts the lines into equally many cells, with the most numbers among them."""

    def merit(separator: str) -> float:
        records = [record for record in _split(sample, separator, 1, strict=False)[1] if record]
        widths = Counter(len(record) for record in records if len(record) > 1)
        if widths.total() <= len(records) / 4:
            return 0.0
        filled = [cell for record in records for cell in record[:200] if cell]
        numbers = sum(map(cells.is_value, filled)) / max(len(filled), 1)
        has_others = sum(any(mark in cell for mark in "\t;|") for cell in filled) / max(
            len(filled), 1
        )
        splits = (widths.total() + max(widths.values())) / len(records)
        return splits + numbers - has_others

    heading, *lines = sample.splitlines() or [""]
    if lines and "," not in heading and all(re.fullmatch(r"-?\d+,?\d*", line) for line in lines):
        return ";"  # One column, perhaps with decimal commas.
    best = max(SEPARATORS, key=merit)
    return best if merit(best) else ","
