"""One column's cells while a file is being read."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.data.reading import cells
from engine.data.table import Numbers


class CellStore:
    """Keeps each different spelling once, so that each is looked at once.

    Once a long column has proved to hold plain numbers, the rest of it is kept as numbers.
    """

    def __init__(self, as_text: bool) -> None:
        self.spellings: dict[str, int] = {}
        self._as_text = as_text
        self._pieces: list[NDArray[Any]] = []
        self._lines: list[Sequence[int]] = []
        self._mark: str | None = None
        self._has_been_judged = False

    def add_text(self, column: Sequence[str], lines: Sequence[int]) -> None:
        if self._pieces and not self._as_text and self.plain_mark() in (".", ""):
            try:
                return self.add_numbers(np.array([float(cell or "nan") for cell in column]))
            except ValueError:
                pass
        spellings = self.spellings
        codes = [spellings.setdefault(cell, len(spellings)) for cell in column]
        self._pieces.append(np.array(codes, np.int32))
        self._lines.append(lines)
        return None

    def add_numbers(self, numbers: Numbers) -> None:
        self._pieces.append(numbers)
        self._lines.append(())

    def plain_mark(self) -> str | None:
        """The decimal mark if the first cells were plain numbers ("" if whole), or else None."""
        if not self._has_been_judged:
            self._has_been_judged = True
            found = [cell for cell in self.spellings if not cells.is_gap_among_numbers(cell)]
            whole = [cell for cell in found if cell.lstrip("+-").isdecimal()]
            if len(whole) == len(found):
                self._mark = "" if found else None
            elif (mark := cells.evident_mark(found[:300])) and all(
                map(cells.is_number, found[:300])
            ):
                self._mark = mark
        return self._mark

    @property
    def has_numbers(self) -> bool:
        return any(piece.dtype.kind == "f" for piece in self._pieces)

    def counts(self) -> NDArray[np.int64]:
        """How often each spelling occurs."""
        codes = np.concatenate([piece for piece in self._pieces if piece.dtype.kind == "i"])
        return np.bincount(codes, minlength=len(self.spellings))

    def values(self, meanings: Numbers) -> Numbers:
        """The column, given what each spelling means."""
        return np.concatenate([meanings[p] if p.dtype.kind == "i" else p for p in self._pieces])

    def respelled(self, respell: Callable[[str], str]) -> "CellStore":
        other, lines = CellStore(as_text=True), [line for lines in self._lines for line in lines]
        other.add_text(list(map(respell, self.texts())), lines)
        return other

    def texts(self) -> list[str]:
        """The cells as they were written, if none has been kept as a number."""
        spellings = list(self.spellings)
        return [spellings[code] for piece in self._pieces for code in piece.tolist()]

    def line_of(self, spelling: str) -> int:
        for piece, lines in zip(self._pieces, self._lines, strict=True):
            if lines and (rows := np.flatnonzero(piece == self.spellings[spelling])).size:
                return lines[int(rows[0])]
        raise KeyError(spelling)
