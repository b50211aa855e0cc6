"""What a text file and a workbook both come down to."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from engine.data.table import Numbers

Record = list[str]  # the cells of one line, stripped of spaces


@dataclass(frozen=True)
class Batch:
    """Neighbouring records: as text or, if they were all plain numbers, already parsed."""

    lines: list[int]  # each record's line in the file, or just the first if they are parsed
    records: list[Record] | Numbers
    done: float


@dataclass(frozen=True)
class Format:
    """How a file turned out to be written."""

    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    ends_abruptly: bool = False  # with no line break after its last line


class Records(Protocol):
    format: Format
    # Set while reading to allow the fast way with plain numbers: (columns, decimal mark).
    plain_numbers: tuple[int, str] | None

    def batches(self) -> Iterator[Batch]:
        """The first and the last batch are always text."""
