"""Text whose cells are parted by commas, semicolons, tabs, bars or runs of spaces.

Polars reads the long middle of a file. Python's `csv` reads its two ends, where titles and
footers make the lines unlike, and any stretch that Polars refuses, to name the line at fault.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl

from engine.common.errors import InputError
from engine.data.reading import cells
from engine.data.reading.content import MAX_ROWS, check_shape
from engine.data.reading.pattern import is_rule
from engine.data.reading.records import Batch, Record
from engine.data.reading.sheet import Lines
from engine.data.table import Format

SEPARATORS = ("\t", ";", ",", "|", " ")  # the earlier wins a tie

# In bytes:
_EDGE = 50_000  # at each end, where titles and footers are looked for
_LARGEST_BATCH, _LONGEST_LINE = 500_000, 2_000_000
_FRAME, _FRAME_A_COLUMN = (
    4_000_000,
    10_000,
)  # Small pieces reuse memory, but each column has a cost.
_EDGE_LINES, _SAMPLED = 20, 100
_OTHER_SEPARATOR = re.compile(r"[\t;|]|[^\W\d],[^\W\d]").search
_SPACED_CELL = re.compile(r'"((?:[^"]|"")*)"(?=[ \t]|$)|((?:^# +)?[^ \t]+)')
_CELL = pl.col(pl.String).str
_ONE_COLUMN = "\0"  # the separator of text that has none

csv.field_size_limit(_LONGEST_LINE)


class Delimited:
    def __init__(self, text: bytes, separator: str | None) -> None:
        """`text` is UTF-8."""
        self._text = text
        self.width, self.ends_abruptly = 0, not text.endswith(b"\n")
        start = text[:_LONGEST_LINE]
        line_length = len(start) / (_count(start, b"\n") + 1) or 1
        if len(text) / line_length > MAX_ROWS / 2:
            check_shape(_count(text, b"\n") - 1, 0)
        self._edge = max(_EDGE, min(int(_EDGE_LINES * line_length), _LONGEST_LINE))
        self._separator = separator or _find_separator(_as_lines(self._piece(0, self._edge // 3)))
        self.format = Format(separator=self._separator.replace(_ONE_COLUMN, ","))

    def batches(self) -> Iterator[Batch]:
        start, line, length, size = 0, 1, len(self._text), self._edge
        while start < length:
            # A short file is one batch. A long one ends in a short batch that has its footer.
            size = min(size, length - start - self._edge)
            is_last = size <= 0 or length <= _LARGEST_BATCH
            piece = self._text[start:] if is_last else self._piece(start, size)
            end = start + len(piece)
            if self.width and end < length and (found := self._read_frame(piece, line)):
                yield Batch(found[1][:-1], end / length, frame=found[0])
                line, size = int(found[1][-1]), min(4 * size, self._frame_size)
            elif end < length and size > max(_LARGEST_BATCH, self._edge):
                size //= 4  # Close in on the trouble.
                continue
            else:
                lines, records = _split(text := _as_lines(piece), self._separator, line)
                yield Batch(lines, end / length, records)
                line, size = line + text.count("\n"), size if start else self._frame_size
            start = end

    @property
    def _frame_size(self) -> int:
        return max(_FRAME, _FRAME_A_COLUMN * self.width)

    def _read_frame(self, piece: bytes, line: int) -> tuple[pl.DataFrame, Lines] | None:
        """The cells, and the line of each row and of the one after. None if it is irregular."""
        separator, has_quotes = self._separator, b'"' in piece
        if b"\r" in piece and _count(piece, b"\r") != _count(piece, b"\n"):
            piece = _as_lines(piece).encode()
        if separator == " ":
            spaced = pl.Series([piece.decode()]).str.replace_all(r"[ \t]{2,}|\t", " ")
            piece = spaced.str.replace_all(r" ?\r?\n ?", "\n").item().removeprefix(" ").encode()
        # A first line of our own fixes the width, and keeps text from passing for a zlib header.
        names = separator.join(map(str, range(self.width)))
        try:
            frame = pl.read_csv(
                f"{names}\n".encode() + piece,
                separator=separator,
                infer_schema=False,
                quote_char=None if separator == _ONE_COLUMN else '"',
            )
        except pl.exceptions.PolarsError:
            return None
        if any(blank in piece for blank in {b"\t", b"\xa0"} - {separator.encode()}) or (
            b" " in piece and _any_cell(frame, _CELL.starts_with(" ") | _CELL.ends_with(" "))
        ):
            if has_quotes and _any_cell(frame, _CELL.starts_with(' "')):
                return None  # To Polars, a quote opens a cell only as its very first character.
            frame = frame.select(_CELL.strip_chars())
        heights = np.ones(frame.height, np.int64)
        if has_quotes and _count(piece, b"\n") > frame.height:
            breaks = pl.sum_horizontal(_CELL.count_matches("\n", literal=True))
            heights += frame.select(breaks).to_series().to_numpy()
        return frame, np.cumsum(np.append(line, heights))

    def _piece(self, start: int, size: int) -> bytes:
        """Whole lines of about this size, which do not end inside quotes."""
        text = self._text
        first = end = text.find(b"\n", start + size) + 1 or len(text)
        if end - start > size + _LONGEST_LINE:
            raise InputError("its lines are too long to be the rows of a table.")
        quotes = _count(memoryview(text)[start:end], b'"')
        while quotes % 2 and end < min(len(text), first + _EDGE):
            previous, end = end, text.find(b"\n", end) + 1 or len(text)
            quotes += text.count(b'"', previous, end)
        return text[start : first if quotes % 2 else end]


def _count(text: bytes | memoryview, character: bytes) -> int:
    """How often a byte occurs in the text. Several times faster than `bytes.count`."""
    pieces = np.array_split(np.frombuffer(text, np.uint8), len(text) // 2**18 + 1)
    return sum(int(np.count_nonzero(piece == character[0])) for piece in pieces)


def _any_cell(frame: pl.DataFrame, condition: pl.Expr) -> bool:
    return any(frame.select(condition.any()).row(0))


def _as_lines(piece: bytes) -> str:
    return piece.decode().replace("\r\n", "\n").replace("\r", "\n")


def _split(
    text: str, separator: str, first_line: int, *, strict: bool = True
) -> tuple[list[int], list[Record]]:
    if separator in (" ", _ONE_COLUMN):
        records = [
            [quoted or bare for quoted, bare in _SPACED_CELL.findall(line)]
            if separator == " "
            else [line.strip()]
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
    """The separator that cuts the lines into equally many cells, with most numbers among them."""
    merits, evenness = {}, 0.0
    for separator in (each for each in SEPARATORS if each in sample or each == " "):
        records = _split(sample, separator, 1, strict=False)[1]
        records = [record for record in records if record and not is_rule(record)]
        widths = Counter(len(record) for record in records if len(record) > 1)
        if widths.total() > len(records) / 4:
            filled = [cell for record in records[:_SAMPLED] for cell in record[:200] if cell] or [
                ""
            ]
            numbers = sum(map(cells.is_value, filled)) / len(filled)
            has_others = sum(map(bool, map(_OTHER_SEPARATOR, filled))) / len(filled)
            splits = (widths.total() + max(widths.values())) / len(records)
            merits[separator] = splits + numbers - 2 * has_others
            evenness = max(evenness, max(widths.values()) / len(records) + 2 * numbers)

    heading, *lines = sample.splitlines() or [""]
    if lines and "," not in heading and all(re.fullmatch(r"-?\d+,?\d*", line) for line in lines):
        return ";"  # One column, perhaps with decimal commas.
    if merits and evenness < 0.5 and len(lines) > _EDGE_LINES:
        return _ONE_COLUMN  # Prose has commas and spaces, but no pattern to them.
    return max(merits, key=merits.__getitem__, default=",")
