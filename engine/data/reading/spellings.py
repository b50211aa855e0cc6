"""A column as its different spellings, so that each is looked at only once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, overload

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.common.numerics import Numbers
from engine.data.reading.cells import DecimalMark
from engine.data.reading.sheet import Lines

MANY = 2000  # spellings. Beyond so many, they are not compared with each other.
_SAMPLE = 300


def plain_numbers(cells: pl.DataFrame, mark: DecimalMark | None) -> pl.DataFrame:
    """The cells as numbers: null where one is anything but digits with this mark or none."""
    if mark != ".":
        others = {".": "?", ",": "." if mark else "?"}
        cells = cells.select(pl.all().str.replace_many(others))
    return cells.cast(pl.Float64, strict=False)


@dataclass(frozen=True, eq=False)
class Spellings:
    texts: pl.Series  # in the order in which they first come
    codes: NDArray[np.intp]  # each row's index in `texts`
    lines: Lines

    @classmethod
    def of(cls, cells: pl.Series, lines: Lines) -> Self:
        cells = cells.fill_null("") if cells.has_nulls() else cells
        # Sorting 64-bit hashes is several times faster than Polars's own categories.
        hashes = cells.hash().to_numpy()
        order = np.argsort(hashes)
        is_new = np.append(True, np.diff(hashes[order]) != 0)
        firsts = np.minimum.reduceat(order, np.flatnonzero(is_new))
        is_first, codes = np.zeros(len(cells), bool), np.empty(len(cells), np.intp)
        is_first[firsts] = True
        codes[order] = (np.cumsum(is_first) - 1)[firsts][np.cumsum(is_new) - 1]
        return cls(cells.filter(is_first), codes, lines)

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def counts(self) -> dict[str, int]:
        """How often each spelling comes. If there are `MANY`, it has an even sample of them."""
        step = len(self) // _SAMPLE if len(self) > MANY else 1
        texts = self.texts.gather_every(step) if step > 1 else self.texts
        return dict(zip(texts.to_list(), np.bincount(self.codes)[::step].tolist(), strict=True))

    def plain_numbers(self, mark: DecimalMark) -> Numbers:
        """Each spelling as a number, or NaN if it needs a closer look."""
        numbers = plain_numbers(self.texts.to_frame(), mark).to_series()
        return np.array(numbers.to_numpy(), float)

    def column(self, meanings: Numbers | Sequence[float | None]) -> Numbers:
        """Each row's value, given what each spelling means."""
        return np.asarray(meanings, float)[self.codes]

    def line_of(self, spelling: str) -> int:
        return int(self.lines[np.argmax(self.codes == self.texts.index_of(spelling))])


class ManyLabels(Sequence[str]):
    """Labels of ids or prose, left in Polars: Python strings would cost more than the reading."""

    def __init__(self, texts: pl.Series) -> None:
        self.texts = texts

    def __len__(self) -> int:
        return len(self.texts)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: Any) -> Any:
        return self.texts[index].to_list() if isinstance(index, slice) else self.texts[int(index)]

    def __iter__(self) -> Iterator[str]:
        return iter(self.texts.to_list())

    def __hash__(self) -> int:
        return hash(tuple(self[:10]))  # A cache must not read millions of labels to find them.

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)
