"""What a text file and a workbook both come down to."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from engine.data.table import Format, Numbers

Record = list[str]  # the cells of one line, stripped of spaces


@dataclass(frozen=True)
class Batch:
    """Neighbouring records: as text or, if they were all plain numbers, already parsed."""

    lines: list[int]  # each record's line in the file, or just the first if they are parsed
    records: list[Record] | Numbers
    done: float


class Records(Protocol):
    format: Format
    ends_abruptly: bool  # with no line break after its last line
    # Set while reading to allow the fast way with plain numbers: (columns, decimal mark).
    plain_numbers: tuple[int, str] | None

    def batches(self) -> Iterator[Batch]:
        """The first and the last batch are always text."""
