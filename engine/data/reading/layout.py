"""Finding the table among a file's records: titles above it, its header, footers below it."""

import math
import re
import statistics
from dataclasses import dataclass, replace
from itertools import pairwise

from engine.data.reading import cells
from engine.data.reading.content import check_shape
from engine.data.reading.records import Batch, Expectation, Record, Records
from engine.data.reading.sheet import Sheet
from engine.data.reading.store import CellStore
from engine.data.settings import Reading
from engine.data.table import counted
from engine.errors import InputError
from engine.progress import Progress

_LOOK_AT = 200  # records
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum(me)?|gesamt|mean|average|count)\b.{0,12}", re.I)


@dataclass(frozen=True)
class _Pattern:
    """What an ordinary row of this table looks like."""

    filled: float
    value_columns: list[int]

    @classmethod
    def of(cls, records: list[Record]) -> "_Pattern":
        filled = statistics.median_high(_filled(record) for record in records)
        body = [record for record in records if _filled(record) > filled / 2]
        body = body[len(body) // 4 + 1 :] or body
        value_columns = []
        for place in range(min(max(map(len, body)), 200)):
            column = [record[place] for record in body if place < len(record)]
            known = [cell for cell in column if not cells.is_gap_among_numbers(cell)]
            if known and sum(map(cells.is_value, known)) >= 0.7 * len(known):
                value_columns.append(place)
        return cls(filled, value_columns)

    def is_wide(self, record: Record) -> bool:
        return _filled(record) > self.filled / 2

    def words_and_values(self, record: Record) -> tuple[int, int]:
        """How many of each the record has in the columns that hold numbers or dates."""
        found = [record[place] for place in self.value_columns if place < len(record)]
        values = sum(map(cells.is_value, found))
        return sum(not cells.is_gap_among_numbers(cell) for cell in found) - values, values

    def is_data(self, record: Record) -> bool:
        words, values = self.words_and_values(record)
        return self.is_wide(record) and values >= words and not _is_comment(record)

    def is_remark(self, record: Record) -> bool:
        """A line of prose, which cannot be a row with gaps in it."""
        if _is_comment(record):
            return True
        words, values = self.words_and_values(record)
        if words > values:
            return True
        return not values and not self.is_wide(record) and (len(record) == 1 or " " in record[0])


def find_table(records: Records, reading: Reading, progress: Progress, *, as_text: bool) -> Sheet:
    batches = records.batches()
    first = next(batches, None)
    head = [] if first is None else first.records[:_LOOK_AT]
    if first is None or not any(map(any, first.records)):
        raise InputError("it is empty.")
    check_shape(0, max(map(len, head)))
    pattern = _Pattern.of([record for record in first.records if any(record)][:_LOOK_AT])
    header_at, start = _find_top(first.records[: 5 * _LOOK_AT], pattern, reading.header)
    header = [] if header_at is None else first.records[header_at]
    body = _Body(header, pattern, records, as_text)
    if above := sum(map(any, first.records[:start])) - (header_at is not None):
        body.notices.append(f"Skipped {counted(above, 'line')} of titles or units above the data.")
    batch: Batch | None = Batch(first.lines[start:], first.done, first.records[start:])
    while batch is not None:
        body.add(batch)
        progress(batch.done)
        if batch.done < 1 and records.expected is None:
            records.expected = body.expectation(reading)
        batch = next(batches, None)
    return body.sheet()


def _find_top(
    records: list[Record], pattern: _Pattern, has_header: bool | None
) -> tuple[int | None, int]:
    """The place of the header, if there is one, and of the first row of data."""
    used = [place for place, record in enumerate(records) if any(record)]
    first_data = next((place for place in used if pattern.is_data(records[place])), None)
    if first_data is None:  # A header and nothing else, or one column of prose.
        first_data = used[-1] + 1
    above = [p for p in used if p < first_data and pattern.is_wide(records[p])]
    # Rows with many gaps come after the header, but before the first row that is clearly data.
    sparse = [p for p in used if above and above[-1] < p < first_data]
    start = next((p for p in sparse if not pattern.is_remark(records[p])), first_data)
    if above:
        # Of several wide lines, such as names over units, the header is the first of the fullest.
        block = [p for p in above if all(map(any, records[p : above[-1]]))]
        plain = [p for p in block if not _is_comment(records[p])] or block[-1:]
        width = max(map(len, records[first_data : first_data + _LOOK_AT]), default=0)
        fitting = [p for p in plain if len(_uncommented(records[p])) <= width + 1] or plain
        header = max(fitting, key=lambda place: _filled(records[place]))
        is_prose = _is_comment(records[header]) and len(_uncommented(records[header])) != width
        if not is_prose:
            return (None, header) if has_header is False else (header, start)
    below = [record for record in records[first_data + 1 :] if any(record)]
    if first_data < len(records) and has_header is None:
        has_header = _looks_like_names(records[first_data], below, pattern)
    if first_data < len(records) and has_header:
        return first_data, first_data + 1
    while first_data > 0 and pattern.words_and_values(records[first_data - 1])[1]:
        if pattern.is_remark(records[first_data - 1]):
            break
        first_data -= 1
    return None, first_data


def _looks_like_names(record: Record, below: list[Record], pattern: _Pattern) -> bool:
    """For a first row that could pass for data: all text over text, or years or numbers."""
    labels = [
        (cell.casefold(), [row[place].casefold() for row in below if place < len(row)])
        for place, cell in enumerate(record)
        if place not in pattern.value_columns
    ]
    if any(cell and cell in column for cell, column in labels):
        return False  # A name would not turn up again among its column's values.
    words, values = pattern.words_and_values(record)
    if words or not values:
        return bool(words) or not pattern.value_columns
    numbers = [cells.parse_number(cell, ".") for cell in record if cells.is_number(cell)]
    steps = {b - a for a, b in pairwise(numbers) if a is not None and b is not None}
    if not all(cell.isdecimal() for cell in record if cells.is_number(cell)) or len(steps) != 1:
        return False
    # Years or wavelengths in even steps, or pandas's 0, 1, 2 over quite unlike rows.
    are_years = 1500 < (numbers[0] or 0) < 2200 and values > 2 and steps <= {1, 5, 10}
    stands_out = not record[0] or any("." in row[0] for row in below[:20])
    firsts = [cells.parse_number(row[0], ".") for row in below[:50]]
    is_ruler = (
        values > 3
        and steps != {0}
        and len(firsts) > 9
        and not any(n is None or abs(n) * 5 > (numbers[0] or 0) for n in firsts)
    )
    return are_years or is_ruler or (numbers[0] == 0 and steps == {1} and not labels and stands_out)


class _Body:
    """Collects the rows of data, and leaves out what stands between and below them."""

    def __init__(self, header: Record, pattern: _Pattern, records: Records, as_text: bool) -> None:
        self.notices: list[str] = []
        self._header, self._names = header, _uncommented(header)
        self._pattern, self._format, self._as_text = pattern, records.format, as_text
        self._ends_abruptly = records.ends_abruptly
        self._columns: list[CellStore] = []
        self._rows = 0

    def add(self, batch: Batch) -> None:
        if batch.columns:
            for store, piece in zip(self._columns, batch.columns, strict=True):
                store.add(piece, batch.lines)
            self._rows += len(batch.lines)
            return
        end = self._end_of_table(batch) if batch.done == 1 else len(batch.records)
        kept = [
            (line, record)
            for line, record in zip(batch.lines, batch.records[:end], strict=False)
            if any(record) and record != self._header and not _is_comment(record)
        ]
        if not kept:
            return
        if not self._columns:
            self._make_columns([record for _, record in kept[:_LOOK_AT]])
        width = len(self._columns)
        rows = [row if len(row) == width else self._fitted(line, row) for line, row in kept]
        if batch.done == 1 and self._ends_abruptly and end == len(batch.records):
            self._check_not_cut_off(kept)
        lines = [line for line, _ in kept]
        for store, column in zip(self._columns, zip(*rows, strict=True), strict=True):
            store.add_text(column, lines)
        self._rows += len(rows)
        check_shape(self._rows, width)

    def expectation(self, reading: Reading) -> Expectation | None:
        for store in self._columns:
            store.judge_first_cells()
            if store.plain_mark == self._format.separator or (
                store.plain_mark and reading.decimal not in (None, store.plain_mark)
            ):
                store.plain_mark = None
        return (
            Expectation(self._header, [store.plain_mark for store in self._columns])
            if self._columns
            else None
        )

    def sheet(self) -> Sheet:
        if not self._rows:
            raise InputError("it has no rows of data.")
        names = self._names + [""] * len(self._columns)
        format = replace(self._format, header=bool(self._header))
        return Sheet(names[: len(self._columns)], format, self._columns, self.notices)

    def _make_columns(self, records: list[Record]) -> None:
        usual = statistics.mode(map(_extent, records))
        has_row_names = len({record[0] for record in records}) == len(records)
        if self._names and all(self._names) and usual == len(self._names) + 1 and has_row_names:
            self._names = ["", *self._names]  # R gives its column of row names no heading.
        lengths = sorted(map(len, records))
        width = max(len(self._names), lengths[-1] if self._is_padded else 0)
        if not self._names:
            width = usual if self._format.separator == " " else lengths[len(lengths) * 9 // 10]
        self._columns = [CellStore(self._as_text) for _ in range(width)]

    @property
    def _is_padded(self) -> bool:
        return self._format.separator is None

    def _fitted(self, line: int, record: Record) -> Record:
        width = len(self._columns)
        if any(record[width:]):
            raise InputError(
                f"line {line:,} has {_extent(record)} cells, but the table has {width} columns. "
                "Does a cell hold the separator without quotes around it?"
            )
        if self._format.separator == " ":
            raise InputError(
                f"line {line:,} has {len(record)} of {width} cells, and spaces cannot show which "
                "are missing. Write NA in each gap."
            )
        return (record + [""] * width)[:width]

    def _end_of_table(self, batch: Batch) -> int:
        records, end = batch.records, len(batch.records)
        for place in range(len(records) - 1, max(len(records) - 30, 0), -1):
            record = records[place]
            if not any(record):
                # What follows an empty line near the end is a footer, unless it has full rows.
                if not any(self._pattern.is_data(later) for later in records[place:end]):
                    end = place
            elif end == place + 1 and (
                self._pattern.is_remark(record) or self._is_summary(batch, place)
            ):
                end = place
        if below := sum(map(any, records[end:])):
            self.notices.append(
                f"Skipped {counted(below, 'line')} of notes or totals below the data."
            )
        return end

    def _is_summary(self, batch: Batch, place: int) -> bool:
        column, label = next((i, cell) for i, cell in enumerate(batch.records[place]) if cell)
        earlier = (record[column] for record in batch.records[:place] if column < len(record))
        if _SUMMARY.fullmatch(label):
            return label not in earlier
        return not self._rows and _adds_up(batch.records[: place + 1], self._pattern.value_columns)

    def _check_not_cut_off(self, rows: list[tuple[int, Record]]) -> None:
        line, last = rows[-1]
        if len(rows) > 2 and len(last) < min(len(record) for _, record in rows[:-1]):
            raise InputError(
                f"it stops in the middle of line {line:,}, so it seems to be cut off. Save or "
                "download it again, or delete that line."
            )


def _adds_up(records: list[Record], columns: list[int]) -> bool:
    """Whether the last record has the sums of all the others, with no word to say so."""
    sums = 0
    for place in columns:
        if len(records) > 5 and place < len(records[-1]) and records[-1][place]:
            texts = [record[place] for record in records if place < len(record)]
            mark = cells.evident_mark(texts) or "."
            *parts, whole = (cells.parse_number(text, mark) or 0.0 for text in texts)
            if not math.isclose(sum(parts), whole, rel_tol=1e-4):
                return False
            sums += whole > max(parts) > 1
    return sums > 0


def _filled(record: Record) -> int:
    return len(record) - record.count("")


def _extent(record: Record) -> int:
    return max((place + 1 for place, cell in enumerate(record) if cell), default=0)


def _is_comment(record: Record) -> bool:
    """A colour such as #ff0000 is no comment, nor is a spreadsheet's #N/A."""
    first = record[0] if record else ""
    if not first.startswith("#") or cells.is_gap_among_numbers(first):
        return False
    return first.startswith("# ") or _filled(record) == 1


def _uncommented(header: Record) -> Record:
    """NumPy writes `# x y` as a header."""
    if header and header[0].startswith("# "):
        return [header[0][2:].strip(), *header[1:]]
    return header
