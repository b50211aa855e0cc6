"""Excel and OpenDocument workbooks."""

import datetime
import io
import re
from collections.abc import Iterator

from engine.data.reading.content import check_shape, open_archive
from engine.data.reading.records import Batch, Expectation
from engine.data.reading.settings import Reading
from engine.data.table import Format
from engine.errors import InputError
from engine.words import listed

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLD_OFFICE))


class Workbook:
    ends_abruptly = False

    def __init__(self, content: bytes, reading: Reading) -> None:
        from python_calamine import CalamineError, CalamineWorkbook

        if content.startswith(_ZIP):
            open_archive(content).close()
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            names = book.sheet_names
            if reading.sheet is not None and reading.sheet not in names:
                raise InputError(f"it has no sheet “{reading.sheet}”, only {listed(names)}.")
            sheets = [
                book.get_sheet_by_name(n, load_merged_cells=False)
                for n in ([reading.sheet] if reading.sheet else names)
            ]
        except CalamineError as error:
            raise InputError(f"it cannot be read as a workbook ({error}).") from None
        if not sheets:
            raise InputError("it has no sheets.")
        # Cover sheets and notes are small beside the data.
        largest = max(sheet.height * sheet.width for sheet in sheets)
        self._sheet = next(s for s in sheets if s.height * s.width >= largest / 4)
        check_shape(self._sheet.height, self._sheet.width)
        self.format = Format(sheet=self._sheet.name, sheets=tuple(names))
        self.expected: Expectation | None = None

    def batches(self) -> Iterator[Batch]:
        records = [list(map(_text, row)) for row in self._sheet.to_python()]
        first = self._sheet.start[0] + 1 if self._sheet.start else 1
        yield Batch(range(first, first + len(records)), 1.0, records)


def _text(value: object) -> str:
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        # A workbook's 1.234 is never in doubt, so do not let it look like a thousand and more.
        return text + "0" if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text) else text
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(value).strip()
