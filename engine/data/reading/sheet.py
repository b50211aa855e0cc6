"""A table's cells, found but not yet understood."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.common.errors import InputError
from engine.data.reading.content import check_shape
from engine.data.table import Format

Lines = NDArray[np.int64]

TYPED = 0  # the line number of a row that is in no file


@dataclass(frozen=True)
class Declared:
    """What a file says of its own columns, by their headings."""

    targets: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    meta: tuple[str, ...] = ()  # neither inputs nor targets
    rows: int = 0  # that stand between the header and the data


@dataclass(frozen=True, eq=False)
class Sheet:
    names: list[str]  # empty where the header gives none
    format: Format
    cells: pl.DataFrame  # text as it was written, or null. Its own column names mean nothing.
    lines: Lines  # each row's number in the file
    notices: list[str] = field(default_factory=list)
    declared: Declared = field(default_factory=Declared)

    @classmethod
    def of_row(cls, cells: Mapping[str, str]) -> Self:
        frame = frame_of([cell.strip()] for cell in cells.values())
        return cls(list(cells), Format(header=True, separator="\t"), frame, np.array([TYPED]))

    @classmethod
    def of_typed_file(cls, names: Sequence[str], cells: pl.DataFrame) -> Self:
        """A sheet from a format that names its columns and leaves no doubt about its numbers."""
        if not cells.height:
            raise InputError("it has no rows of data.")
        check_shape(*cells.shape)
        return cls(list(names), Format(decimal="."), cells, np.arange(cells.height) + 1)


def frame_of(columns: Iterable[Iterable[str | None]]) -> pl.DataFrame:
    """A frame of equally long columns, cut from one series, as making each has its cost."""
    lists = list(map(list, columns))
    cells = pl.Series([cell or None for column in lists for cell in column], dtype=pl.String)
    height = len(lists[0]) if lists else 0
    return pl.DataFrame([cells.slice(n * height, height).alias(str(n)) for n in range(len(lists))])
