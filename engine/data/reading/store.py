"""One column's cells while a file is being read."""

import contextlib
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engine.data.reading import cells
from engine.data.reading.records import ScannedColumn
from engine.data.table import Numbers, number_label

_SAMPLE = 300
_WHOLE_NUMBERS = re.compile(r"(?:-?[1-9]\d*+|0(?!\d)|\n)*+").fullmatch


class CellStore:
    """Keeps each different spelling once, so that each is looked at once.

    Once a long column has proved to hold plain numbers, the rest of it is kept as numbers.
    """

    def __init__(self, as_text: bool) -> None:
        self.spellings: dict[str, int] = {}
        # The decimal mark if the first cells were plain numbers ("" if whole), or else None.
        self.plain_mark: str | None = None
        self._as_text = as_text
        self._pieces: list[tuple[ScannedColumn, Sequence[int]]] = []

    def add_text(self, column: Sequence[str], lines: Sequence[int]) -> None:
        rows = np.arange(len(column))
        piece = ScannedColumn(len(column), None, rows, rows, list(column))
        if self.plain_mark == "." or (self.plain_mark == "" and _WHOLE_NUMBERS("\n".join(column))):
            with contextlib.suppress(ValueError):
                numbers = np.array([float(cell or "nan") for cell in column])
                piece = ScannedColumn(len(column), numbers, rows[:0], rows[:0], [])
        self.add(piece, lines)

    def add(self, piece: ScannedColumn, lines: Sequence[int]) -> None:
        known = self.spellings
        codes = np.array([known.setdefault(cell, len(known)) for cell in piece.spellings], np.intp)
        self._pieces.append((replace(piece, codes=codes[piece.codes], spellings=[]), lines))

    def judge_first_cells(self) -> None:
        found = [
            cell for cell in list(self.spellings)[:_SAMPLE] if not cells.is_gap_among_numbers(cell)
        ]
        may_be_codes = any(cell.isdecimal() and len(cell) > 1 and cell[0] == "0" for cell in found)
        if found and not self._as_text and not may_be_codes and all(map(cells.is_number, found)):
            is_whole = all(
                cell.lstrip("+-").isdecimal()
                for cell in self.spellings
                if not cells.is_gap_among_numbers(cell)
            )
            self.plain_mark = "" if is_whole else cells.evident_mark(found)

    @property
    def has_numbers(self) -> bool:
        return any(piece.numbers is not None for piece, _ in self._pieces)

    def counts(self) -> NDArray[np.int64]:
        """How often each spelling occurs."""
        codes = np.concatenate([piece.codes for piece, _ in self._pieces])
        return np.bincount(codes, minlength=len(self.spellings))

    def values(self, meanings: Numbers) -> Numbers:
        """The column, given what each spelling means."""
        values, start = np.empty(sum(piece.length for piece, _ in self._pieces)), 0
        for piece, _ in self._pieces:
            values[start : start + piece.length] = (
                np.nan if piece.numbers is None else piece.numbers
            )
            values[start + piece.spelled_rows] = meanings[piece.codes]
            start += piece.length
        return values

    def texts(self) -> list[str]:
        """The cells as they were written, if none has been kept as a number."""
        spellings = [*self.spellings, ""]
        codes = np.nan_to_num(self.values(np.arange(len(self.spellings), dtype=float)), nan=-1)
        return [spellings[code] for code in codes.astype(int).tolist()]

    def few_numbers(self, most: int) -> bool:
        """Whether the cells that were kept as numbers have at most so many different values."""
        seen: set[float] = set()
        for piece, _ in self._pieces:
            if piece.numbers is not None:
                seen.update(np.unique(piece.numbers[~np.isnan(piece.numbers)])[: most + 1].tolist())
                if len(seen) > most:
                    return False
        return True

    def spell_out_numbers(self) -> None:
        """For a column whose numbers have turned out to be labels."""
        pieces, self._pieces = self._pieces, []
        for piece, lines in pieces:
            if piece.numbers is not None:
                rows = np.flatnonzero(~np.isnan(piece.numbers))
                distinct, codes = np.unique(piece.numbers[rows], return_inverse=True)
                known = [
                    self.spellings.setdefault(number_label(n), len(self.spellings))
                    for n in distinct
                ]
                codes = np.append(piece.codes, np.array(known, np.intp)[codes])
                piece = ScannedColumn(
                    piece.length, None, np.append(piece.spelled_rows, rows), codes, []
                )
            self._pieces.append((piece, lines))

    def respelled(self, respell: Callable[[str], str]) -> "CellStore":
        other = CellStore(as_text=True)
        other.add_text(
            list(map(respell, self.texts())), [n for _, lines in self._pieces for n in lines]
        )
        return other

    def line_of(self, spelling: str) -> int:
        for piece, lines in self._pieces:
            if (rows := piece.spelled_rows[piece.codes == self.spellings[spelling]]).size:
                return lines[int(rows[0])]
        raise KeyError(spelling)
