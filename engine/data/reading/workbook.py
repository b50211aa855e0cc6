"""Excel and OpenDocument workbooks."""

import datetime
import io
import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from engine.common.errors import InputError
from engine.common.words import listed
from engine.data.reading.content import check_shape
from engine.data.reading.open_document import Range, is_open_document, merged_ranges
from engine.data.reading.pattern import filled_cells
from engine.data.reading.records import Batch, Record
from engine.data.table import Format

_SAMPLE = 2000  # rows
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}").fullmatch

Values = dict[int, list[Any]]  # by row, counted from the sheet's first used one


class Workbook:
    ends_abruptly = False

    def __init__(self, content: bytes, chosen: str | None) -> None:
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        except CalamineError as error:
            raise InputError(f"it cannot be read as a workbook ({error}).") from None
        names = book.sheet_names
        if chosen is not None and chosen not in names:
            raise InputError(f"it has no sheet “{chosen}”, only {listed(names)}.")
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        is_ods = is_open_document(content)
        self._sheet = sheet = _main_sheet(book, [chosen] if chosen else shown or names, not is_ods)
        self._merged = merged_ranges(content, sheet.name) if is_ods else sheet.merged_cell_ranges
        check_shape(self._sheet.height, self._sheet.width)
        self.format, self.width = Format(sheet=self._sheet.name, sheets=tuple(names)), 0

    def batches(self) -> Iterator[Batch]:
        values = _used_rows(self._sheet)
        _fill_merged_cells(self._sheet, self._merged or [], values)
        durations = {
            column
            for row in list(values.values())[:_SAMPLE]
            for column, value in enumerate(row)
            if isinstance(value, datetime.timedelta)
        }
        for row, column in product(values.values(), durations):
            row[column] = _as_duration(row[column])
        records: list[Record] = [list(map(_text, row)) for row in values.values()]
        first = self._sheet.start[0] + 1 if self._sheet.start else 1
        yield Batch([first + row for row in values], 1.0, records)


def _main_sheet(book: CalamineWorkbook, names: list[str], with_merged: bool) -> CalamineSheet:
    """The first sheet with a table. Covers and notes have few filled cells beside the data."""
    sheets, failure = [], "it has no sheets."
    for name in names:
        try:
            sheets.append(book.get_sheet_by_name(name, load_merged_cells=with_merged))
        except CalamineError as error:
            advice = " Is there a stray cell far from its table?" if "limit" in str(error) else ""
            failure = f"its sheet “{name}” cannot be read ({error}).{advice}"
    sizes = [sum(map(filled_cells, _rows(s))) if len(names) > 1 else 1 for s in sheets]
    if not sheets or (len(sheets) < len(names) and max(sizes) < 20):
        raise InputError(failure)
    return next(s for s, size in zip(sheets, sizes, strict=True) if size >= max(sizes) / 4)


def _rows(sheet: CalamineSheet) -> Iterator[list[Any]]:
    """The rows from the first used cell on. The library skips empty columns, but not rows."""
    rows = sheet.iter_rows() if sheet.start else iter(())
    for _ in range(sheet.start[0] if sheet.start else 0):
        next(rows)
    return rows


def _used_rows(sheet: CalamineSheet) -> Values:
    """The used rows, and the first of each run of empty ones, to mark where a table ends."""
    values, was_used = {}, False
    for number, row in enumerate(_rows(sheet)):
        is_used = filled_cells(row) > 0
        if is_used or was_used:
            values[number] = row
        was_used = is_used
    return values


def _fill_merged_cells(sheet: CalamineSheet, merged: list[Range], values: Values) -> None:
    """Copy a merged value down all its rows, and a merged number across its columns too."""
    top, left = sheet.start or (0, 0)
    counts = [filled_cells(row) for row in list(values.values())[:_SAMPLE]]
    full = sorted(counts)[len(counts) * 3 // 4] if counts else 0
    header = next((row for row, count in zip(values, counts, strict=False) if count >= full), 0)
    for (first_row, first_column), (last_row, last_column) in merged:
        source, column = values.get(first_row - top), first_column - left
        if source is None or not 0 <= column < len(source):
            continue
        is_in_data = first_row - top > header and isinstance(source[column], int | float)
        end = min(last_column - left + 1, len(source)) if is_in_data else column + 1
        for row in range(first_row - top, min(last_row - top + 1, sheet.height)):
            if row in values and filled_cells(values[row]):
                values[row][column:end] = [source[column]] * (end - column)


def _as_duration(value: object) -> object:
    """A time of day as a duration: below a day, a workbook can give one for the other."""
    if isinstance(value, datetime.time):
        return datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    return value


def _text(value: object) -> str:
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        # A workbook's 1.234 is never in doubt, so do not let it look like a thousand and more.
        return text + "0" if _LIKE_THOUSANDS(text) else text
    if isinstance(value, datetime.timedelta):
        return _text(value.total_seconds())
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(value).strip()
