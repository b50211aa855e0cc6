"""Named columns of numbers or labels."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.shapes import Shape
from engine.common.words import listed
from engine.data.labels import match_labels
from engine.data.photos import Photo
from engine.data.provenance import Provenance

TaskName = Literal[
    "classification",
    "regression",
    "forecast",
    "reconstruction",
    "text",
    "translation",
    "generation",
    "clustering",
    "reinforcement",
]
Kind = Literal["number", "category", "text", "date", "id"]

LARGEST_NUMBER = 1e30  # float32, which the networks use, ends a little further on
MAX_ENCODED_VALUES = 250_000_000


def check_values(rows: int, inputs: int) -> None:
    if rows * inputs > MAX_ENCODED_VALUES:
        raise InputError(
            f"{rows:,} rows of {inputs:,} inputs are more than the limit of "
            f"{MAX_ENCODED_VALUES:,} values. Use fewer inputs, or columns with fewer categories."
        )


def number_label(value: float) -> str:
    return f"{value + 0.0:.15g}"


@dataclass(frozen=True, eq=False)
class Column:
    """A named column. `values` holds numbers, or indices into `labels` if any. NaN marks a gap.

    Pixels stay in their own small type.
    """

    name: str
    kind: Kind
    values: NDArray[Any]
    labels: Sequence[str] | None = None
    unit: str | None = ""  # that followed each number. None if it may have been a per cent sign.
    refusal: str = ""  # why it cannot be used as it stands
    is_meta: bool = False  # Its file says that it is not an input.

    @classmethod
    def of_labels(cls, name: str, cells: Sequence[str]) -> Self:
        labels = tuple(sorted(set(cells)))
        indices = {label: index for index, label in enumerate(labels)}
        return cls(name, "category", np.array([indices[cell] for cell in cells], float), labels)

    @classmethod
    def of_texts(cls, name: str, cells: Sequence[str]) -> Self:
        return replace(cls.of_labels(name, cells), kind="text")

    @property
    def missing(self) -> int:
        return int(np.isnan(self.values).sum())

    @property
    def present(self) -> Numbers:
        return np.asarray(self.values[~np.isnan(self.values)])

    @property
    def is_tick(self) -> bool:
        """Whether the column is one mark, such as x or 1, that rows either have or lack."""
        present = self.present
        if not 0.02 * len(self.values) < len(present) < 0.98 * len(self.values) or np.ptp(present):
            return False
        return self.labels is not None or bool(present[0] == 1)

    def take(self, rows: NDArray[Any] | slice) -> Self:
        return replace(self, values=self.values[rows])

    def text(self, value: float) -> str:
        if np.isnan(value):
            return ""
        return number_label(value) if self.labels is None else self.labels[int(value)]

    def by_label(self, numbers: Sequence[float] | Numbers) -> Numbers:
        """Each row's number, given one for each label. NaN for a gap."""
        return np.asarray(
            np.append(numbers, np.nan)[np.nan_to_num(self.values, nan=-1).astype(int)]
        )

    def indices_in(self, labels: Sequence[str]) -> Numbers:
        """Each row's index in another list of labels: -1 if it is not there, NaN for a gap."""
        distinct, rows = np.unique(self.values, return_inverse=True)
        found = np.array(match_labels(map(self.text, distinct), labels), float)
        return np.where(np.isnan(self.values), np.nan, found[rows])

    def distinct_labels(self) -> tuple[str, ...]:
        """The values that occur, sorted as numbers if they all are, and otherwise as text."""
        labels = [self.text(value) for value in np.unique(self.present)]
        try:
            return tuple(sorted(labels, key=float))
        except ValueError:
            return tuple(sorted(labels))


@dataclass(frozen=True)
class Format:
    """How a file turned out to be written. None stands for what does not apply to it."""

    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    header: bool | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    width: int = 0  # its number of columns
    levels: tuple[float, float] | None = None  # black and white, in images of more than 8 bits


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    test_rows: int = 0  # this many rows at the end were given as a test set
    targets: tuple[str, ...] = ()  # the columns to predict, if the source says which
    has_alike_targets: bool = False  # They are one picture or curve, and share a scale.
    shape: Shape | None = None  # of a row's inputs, with the channels last, if the source says
    notices: tuple[str, ...] = ()
    format: Format = field(default_factory=Format)
    validation_rows: int = 0  # this many rows before the test rows were given for validation
    provenance: Provenance = field(default_factory=Provenance)
    photos: tuple[Photo, ...] = ()  # for each row, if its numbers are a pretrained network's

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Column:
        if name in self._by_name:
            return self._by_name[name]
        guess = difflib.get_close_matches(name, self.names, n=1)
        hint = f" Did you mean “{guess[0]}”?" if guess else ""
        raise InputError(
            f"There is no column “{name}”.{hint} The columns are {listed(self.names)}."
        )

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def has_whole_rows(self) -> bool:
        """Whether the source gives each row as one picture or sequence, and not as columns."""
        return bool(self.shape or self.photos)

    @property
    def open_rows(self) -> int:
        """How many rows at the start the source has not assigned to validation or the test."""
        return len(self) - self.validation_rows - self.test_rows

    def keep(self, rows: NDArray[Any]) -> Self:
        """The rows that a mask or a list of row numbers picks."""
        kept = np.arange(len(self))[rows]
        is_unbroken = len(kept) > 1 and bool(np.all(np.diff(kept) == 1))
        taken = slice(kept[0], kept[-1] + 1) if is_unbroken else rows  # A slice copies nothing.
        test_rows = int(np.sum(kept >= len(self) - self.test_rows))
        return replace(
            self,
            columns=tuple(column.take(taken) for column in self.columns),
            photos=self.photos and tuple(self.photos[row] for row in kept),
            test_rows=test_rows,
            validation_rows=int(np.sum(kept >= self.open_rows)) - test_rows,
        )

    def holds(self, other: "Table") -> bool:
        """Whether it has all the other's columns, with the same rows."""
        return (self.open_rows, self.test_rows) == (other.open_rows, other.test_rows) and all(
            column.name in self._by_name
            and self[column.name].labels == column.labels
            and np.array_equal(self[column.name].values, column.values, equal_nan=True)
            for column in other.columns
        )

    def has_values(self, names: Iterable[str]) -> NDArray[np.bool_]:
        """For each row, whether it has a value in all of these columns."""
        return np.asarray(~np.any([np.isnan(self[name].values) for name in names], axis=0))

    def check_usable(self, names: Iterable[str]) -> None:
        for name in names:
            if refusal := self[name].refusal:
                raise InputError(refusal)

    def only(self, names: Iterable[str]) -> Self:
        wanted = set(names)
        return replace(self, columns=tuple(c for c in self.columns if c.name in wanted))

    def with_test_rows(self, test: "Table") -> Self:
        """Both tables as one. A column that the test table lacks gets a refusal."""
        columns = tuple(_joined(column, test) for column in self.columns)
        return replace(
            self,
            columns=columns,
            photos=self.photos + test.photos,
            test_rows=len(test),
            validation_rows=self.validation_rows and len(self) - self.open_rows,
            notices=tuple(dict.fromkeys(self.notices + test.notices)),
        )


def _joined(column: Column, test: Table) -> Column:
    if column.name not in test:
        values, labels = np.full(len(test), np.nan), column.labels
        refusal = f"The test file has no column “{column.name}”."
    else:
        other = test[column.name]
        values, labels, refusal = other.values, column.labels, other.refusal
        if labels is not None:
            theirs = other.distinct_labels()
            matches = zip(theirs, match_labels(theirs, labels), strict=True)
            labels = (*labels, *(label for label, match in matches if match < 0))
            values = other.indices_in(labels)
        elif other.labels:
            refusal = f"“{column.name}” holds numbers, but text in the test file."
    values = np.concatenate([column.values, values])
    return replace(column, values=values, labels=labels, refusal=column.refusal or refusal)
