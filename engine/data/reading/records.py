"""What a text file and a workbook both come down to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from engine.data.table import Format, Numbers

Record = list[str]  # the cells of one line, stripped of spaces


@dataclass(frozen=True)
class Expectation:
    """What the first rows suggest that the rest will be like."""

    header: Record
    marks: list[str | None]  # each column's decimal mark: "" for whole numbers, None for text


@dataclass(frozen=True)
class ScannedColumn:
    """Some rows of a column: its plain numbers, and the spelling of each other cell."""

    length: int
    numbers: Numbers | None  # NaN where a cell is empty or spelled
    spelled_rows: NDArray[np.int64]
    codes: NDArray[np.intp]  # places in `spellings`
    spellings: list[str]


@dataclass(frozen=True)
class Batch:
    """Neighbouring lines, as records or already as columns."""

    lines: Sequence[int]  # their numbers in the file
    done: float
    records: list[Record] = field(default_factory=list)
    columns: list[ScannedColumn] = field(default_factory=list)


class Records(Protocol):
    format: Format
    ends_abruptly: bool  # with no line break after its last line
    expected: Expectation | None  # set while reading, to allow batches of columns

    def batches(self) -> Iterator[Batch]:
        """The first and the last batch are always records."""
