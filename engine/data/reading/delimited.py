"""Text files whose cells are parted by commas, semicolons, tabs, bars or runs of spaces."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

import charset_normalizer

from engine.data.reading import cells
from engine.data.reading.content import check_shape
from engine.data.reading.records import Batch, Expectation, Record
from engine.data.reading.scanner import count_lines, scan
from engine.data.reading.settings import Reading
from engine.data.table import Format
from engine.errors import InputError

SEPARATORS = ("\t", ";", ",", "|", " ")  # the earlier wins a tie

_EDGE_BYTES, _EDGE_LINES = 50_000, 40  # at each end, where titles and footers are looked for
_BATCH_BYTES = 1_000_000
_LONGEST_LINE = 2_000_000
_SPACED_CELL = re.compile(r'"((?:[^"]|"")*)"(?=[ \t]|$)|((?:^# +)?[^ \t]+)')


class Delimited:
    def __init__(self, content: bytes, reading: Reading) -> None:
        self._content, encoding = _as_utf8(content, reading.encoding)
        lines = count_lines(self._content)
        check_shape(lines - 1, 0)
        self._edge = max(
            _EDGE_BYTES, min(_EDGE_LINES * len(self._content) // (lines + 1), _LONGEST_LINE)
        )
        sample = self._text(0, self._cut(0, self._edge // 3))
        self._separator = reading.separator or _find_separator(sample)
        self.format = Format(separator=self._separator, encoding=encoding)
        self.ends_abruptly = not self._content.endswith(b"\n")
        self.expected: Expectation | None = None

    def batches(self) -> Iterator[Batch]:
        start, line, length = 0, 1, len(self._content)
        while start < length:
            # A short file is one batch. A long one ends in a short batch that has its footer.
            size = min(_BATCH_BYTES, length - start - self._edge) if start else self._edge
            is_last = size <= 0 or length <= _BATCH_BYTES // 2
            end = length if is_last else self._cut(start, size)
            piece, done = self._content[start:end], end / length
            columns = (
                scan(piece, self._separator, self.expected)
                if self.expected and end < length
                else None
            )
            if columns:
                yield Batch(range(line, line + columns[0].length), done, columns=columns)
            else:
                lines, records = _split(self._text(start, end), self._separator, line)
                yield Batch(lines, done, records)
            start, line = end, line + (columns[0].length if columns else piece.count(b"\n"))

    def _text(self, start: int, end: int) -> str:
        return self._content[start:end].decode().replace("\r\n", "\n").replace("\r", "\n")

    def _cut(self, start: int, size: int) -> int:
        """The end of a line about `size` further on that is not inside quotes."""
        content = self._content
        first = end = content.find(b"\n", start + size) + 1 or len(content)
        if end - start > size + _LONGEST_LINE:
            raise InputError("its lines are too long to be the rows of a table.")
        quotes = content.count(b'"', start, end) if content.find(b'"', start, end) >= 0 else 0
        while quotes % 2 and end < min(len(content), first + _EDGE_BYTES):
            previous, end = end, content.find(b"\n", end) + 1 or len(content)
            quotes += content.count(b'"', previous, end)
        return first if quotes % 2 else end


def _as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text, with line feeds at the ends of its lines, and the encoding that it came in."""
    if not content.isascii() or b"\0" in content or encoding:
        content, encoding = _decode(content, encoding)
    if b"\0" in content:
        raise InputError("it is not text. Open a CSV, text, Excel, OpenDocument or .npz file.")
    if b"\n" not in content:
        content = content.replace(b"\r", b"\n")
    return content.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a"), encoding or "utf_8"


def _decode(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    if encoding is None:
        match = charset_normalizer.from_bytes(content).best()
        return (str(match).encode(errors="replace"), match.encoding) if match else (b"\0", "")
    try:
        return content.decode(encoding).encode(), encoding
    except UnicodeError:
        raise InputError(f"it is not written in {encoding}. Try another encoding.") from None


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
