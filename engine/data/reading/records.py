"""What a text file and a workbook both come down to."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

import polars as pl

from engine.data.reading.sheet import Lines
from engine.data.table import Format

Record = list[str]  # the cells of one line, stripped of spaces


@dataclass(frozen=True)
class Batch:
    """Neighbouring lines, as records or as a frame of text."""

    lines: list[int] | Lines  # their numbers in the file
    done: float
    records: list[Record] = field(default_factory=list)
    frame: pl.DataFrame | None = None


class Records(Protocol):
    format: Format
    ends_abruptly: bool  # with no line break after its last line
    width: int  # Once the reader has set it, batches may be frames of so many columns.

    def batches(self) -> Iterator[Batch]:
        """The file's lines in batches. The first and the last are always records."""
