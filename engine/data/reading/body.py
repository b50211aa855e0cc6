"""Collecting a table's rows, and leaving out the notes and totals below them."""

import math
import re
import statistics
from dataclasses import replace

from engine.data.reading import cells
from engine.data.reading.content import check_shape
from engine.data.reading.pattern import (
    LOOK_AT,
    Pattern,
    extent,
    is_comment,
    total_name,
    uncommented,
)
from engine.data.reading.records import Batch, Expectation, Record, Records
from engine.data.reading.settings import Reading
from engine.data.reading.sheet import Sheet
from engine.data.reading.store import CellStore
from engine.errors import InputError
from engine.words import counted, listed

_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum(me)?|gesamt|mean|average|count)\b.{0,12}", re.I)


class Body:
    def __init__(self, header: Record, pattern: Pattern, records: Records, as_text: bool) -> None:
        self.notices: list[str] = []
        self._header, self._names = header, uncommented(header)
        self._pattern, self._format, self._as_text = pattern, records.format, as_text
        self._ends_abruptly = records.ends_abruptly
        self._columns: list[CellStore] = []
        self._rows = 0
        self._subtotals: list[int] = []  # their lines
        self._categories_called_total: set[str] = set()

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
            if any(record) and record != self._header and not is_comment(record)
        ]
        kept = self._without_subtotals(kept)
        if not kept:
            return
        if not self._columns:
            self._make_columns([record for _, record in kept[:LOOK_AT]])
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
        if lines := self._subtotals:
            where = listed([f"line {line:,}" for line in lines], 4)
            self.notices.append(f"Skipped {counted(len(lines), 'subtotal')}: {where}.")
        names = self._names + [""] * len(self._columns)
        format = replace(self._format, header=bool(self._header))
        return Sheet(names[: len(self._columns)], format, self._columns, self.notices)

    def _without_subtotals(self, rows: list[tuple[int, Record]]) -> list[tuple[int, Record]]:
        suspects = {}
        for line, record in rows:
            if name := total_name(record):
                if self._pattern.is_subtotal(record):
                    suspects[line] = name
                else:
                    self._categories_called_total.add(name)
        lines = {n for n, name in suspects.items() if name not in self._categories_called_total}
        self._subtotals += sorted(lines)
        return [row for row in rows if row[0] not in lines]

    def _make_columns(self, records: list[Record]) -> None:
        usual = statistics.mode(map(extent, records))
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
                f"line {line:,} has {extent(record)} cells, but the table has {width} columns. "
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
