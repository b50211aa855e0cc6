"""Collecting a table's rows, and leaving out the notes and totals below them."""

import math
import re
import statistics
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from engine.common.errors import InputError
from engine.common.words import counted, listed
from engine.data.reading import cells
from engine.data.reading.content import check_shape
from engine.data.reading.pattern import (
    LOOK_AT,
    RULE,
    SUBTOTAL,
    Pattern,
    extent,
    is_comment,
    is_rule,
    total_name,
    uncommented,
)
from engine.data.reading.records import Batch, Record, Records
from engine.data.reading.sheet import Lines, Sheet, frame_of

_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum(me)?|gesamt|mean|average|count)\b.{0,12}", re.I)
_NOT_DATA = f"{SUBTOTAL.pattern}|{RULE.pattern}|^#"


class Body:
    def __init__(self, header: Record, pattern: Pattern, records: Records) -> None:
        self.notices: list[str] = []
        self.widest = 0  # the most cells in a row so far, with the empty ones at its end
        self._header, self._names = header, uncommented(header)
        self._pattern, self._format = pattern, records.format
        self._ends_abruptly = records.ends_abruptly
        self._frames: list[pl.DataFrame] = []
        self._lines: list[Lines] = []
        self._rows = self._width = 0
        self._lead = 0  # the first column that has anything in it
        self._subtotals: list[int] = []  # their lines
        self._categories_called_total: set[str] = set()

    def add(self, batch: Batch) -> None:
        if batch.frame is not None:
            self._add_frame(batch.frame, np.asarray(batch.lines))
            return
        end = self._end_of_table(batch) if batch.done == 1 else len(batch.records)
        kept = self._data_rows(zip(batch.lines, batch.records[:end], strict=False))
        if not kept:
            return
        if not self._width:
            self._find_columns([record for _, record in kept[:LOOK_AT]])
        rows = [row if len(row) == self._width else self._fitted(line, row) for line, row in kept]
        if batch.done == 1 and self._ends_abruptly and end == len(batch.records):
            self._check_not_cut_off(kept)
        self.widest = max(self.widest, self._width, *(len(record) for _, record in kept))
        self._append(frame_of(zip(*rows, strict=True)), np.array([line for line, _ in kept]))

    def sheet(self) -> Sheet:
        if not self._rows:
            raise InputError("it has no rows of data.")
        if lines := self._subtotals:
            where = listed([f"line {line:,}" for line in lines], 4)
            self.notices.append(f"Skipped {counted(len(lines), 'subtotal')}: {where}.")
        return Sheet(
            (self._names + [""] * self._width)[: self._width],
            replace(self._format, header=bool(self._header)),
            pl.concat(self._frames),
            np.concatenate(self._lines),
            self.notices,
        )

    def _append(self, frame: pl.DataFrame, lines: Lines) -> None:
        self._frames.append(frame)
        self._lines.append(lines)
        self._rows += len(lines)
        check_shape(self._rows, self._width)

    def _add_frame(self, frame: pl.DataFrame, lines: Lines) -> None:
        """Add a frame's rows. Only those that might not be data are looked at one by one."""
        columns = frame.get_columns()
        lead, heading = columns[self._lead], (self._header[self._lead :] or [""])[0]
        is_odd = lead.is_null() | lead.is_in(["", heading]) | lead.str.contains(_NOT_DATA)
        for spare in columns[self._width :]:
            is_odd |= spare.is_not_null()
        if self._format.separator == " ":
            is_odd |= columns[self._width - 1].is_null()
        if is_odd.any():
            odd_lines = lines[is_odd.to_numpy()].tolist()
            records = map(self._record, frame.filter(is_odd).iter_rows())
            kept = dict(self._data_rows(zip(odd_lines, records, strict=True)))
            for line, record in kept.items():
                if len(record) != self._width:
                    self._fitted(line, record)
            is_data = ~np.isin(lines, [line for line in odd_lines if line not in kept])
            frame, lines = frame.filter(is_data), lines[is_data]
        self._append(frame.drop(frame.columns[self._width :]), lines)

    def _record(self, row: tuple[str | None, ...]) -> Record:
        if self._format.separator == " ":
            return [cell for cell in row if cell is not None]
        return [cell or "" for cell in row]

    def _data_rows(self, rows: Iterable[tuple[int, Record]]) -> list[tuple[int, Record]]:
        header = self._header[: extent(self._header)]
        return self._without_subtotals(
            [
                (line, record)
                for line, record in rows
                if any(record)
                and not (header and record[: len(header)] == header)
                and not is_comment(record)
                and not is_rule(record)
            ]
        )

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

    def _find_columns(self, records: list[Record]) -> None:
        usual = statistics.mode(map(extent, records))
        has_row_names = len({record[0] for record in records}) == len(records)
        if self._names and all(self._names) and usual == len(self._names) + 1 and has_row_names:
            self._names = ["", *self._names]  # R gives its column of row names no heading.
        lengths = sorted(map(len, records))
        width = max(len(self._names), lengths[-1] if self._is_padded else 0)
        if not self._names:
            width = usual if self._format.separator == " " else lengths[len(lengths) * 9 // 10]
        self._width = width
        self._lead = next((n for n in range(width) if any(any(r[n : n + 1]) for r in records)), 0)

    @property
    def _is_padded(self) -> bool:
        return self._format.separator is None

    def _fitted(self, line: int, record: Record) -> Record:
        width = self._width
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
        for index in range(len(records) - 1, max(len(records) - 30, 0), -1):
            record = records[index]
            if not any(record):
                # What follows an empty line near the end is a footer, unless it has full rows.
                if not any(self._pattern.is_data(later) for later in records[index:end]):
                    end = index
            elif end == index + 1 and (
                self._pattern.is_remark(record) or self._is_summary(batch, index)
            ):
                end = index
        if below := sum(map(any, records[end:])):
            self.notices.append(
                f"Skipped {counted(below, 'line')} of notes or totals below the data."
            )
        return end

    def _is_summary(self, batch: Batch, index: int) -> bool:
        column, label = next((i, cell) for i, cell in enumerate(batch.records[index]) if cell)
        earlier = (record[column] for record in batch.records[:index] if column < len(record))
        if _SUMMARY.fullmatch(label):
            return label not in earlier
        return not self._rows and _adds_up(batch.records[: index + 1], self._pattern.value_columns)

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
    for index in columns:
        if len(records) > 5 and index < len(records[-1]) and records[-1][index]:
            texts = [record[index] for record in records if index < len(record)]
            mark = cells.evident_mark(texts) or "."
            *parts, whole = (cells.parse_number(text, mark) or 0.0 for text in texts)
            if not math.isclose(sum(parts), whole, rel_tol=1e-4):
                return False
            sums += whole > max(parts) > 1
    return sums > 0
