"""A table's cells, found but not yet understood."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from engine.data.reading.store import CellStore
from engine.data.table import Format

TYPED = 0  # the line number of a row that is in no file


@dataclass
class Sheet:
    names: list[str]  # empty where the header gives none
    format: Format
    columns: list[CellStore]
    notices: list[str] = field(default_factory=list)

    @classmethod
    def of_row(cls, cells: Mapping[str, str], format: Format) -> Self:
        columns = [CellStore(as_text=True) for _ in cells]
        for store, cell in zip(columns, cells.values(), strict=True):
            store.add_text([cell.strip()], [TYPED])
        return cls(list(cells), format, columns)
