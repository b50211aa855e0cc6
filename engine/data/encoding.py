"""Turning a table's columns into a network's inputs and targets, as fitted on the training rows."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.settings import Settings
from engine.common.shapes import Indices, Shape, channels_first, file_order
from engine.data.formulas import Formula, subscripted
from engine.data.labels import EMPTY
from engine.data.scaling import Scaler
from engine.data.settings import Scaling
from engine.data.table import LARGEST_NUMBER, Column, Table, check_values
from engine.kernels.memory import Array

MAX_CATEGORIES = 1000
_PIECE_VALUES = 4_000_000


class Input(Settings):
    """One column. A category is handled as its place in `categories`, or -1 if it is not there."""

    name: str
    typical: float  # the median or the commonest category, which fills gaps
    categories: tuple[str, ...] | None = None

    @classmethod
    def fit(cls, column: Column) -> Self:
        if column.is_tick:  # A gap means no, so that is what fills it.
            return cls(name=column.name, typical=1.0, categories=(*column.distinct_labels(), EMPTY))
        if column.labels is None:
            return cls.of_numbers(column)
        categories = column.distinct_labels() or ("",)
        _check_count(column, len(categories), "Leave it out of the inputs.")
        indices = column.indices_in(categories)
        commonest = np.bincount(indices[indices >= 0].astype(int), minlength=1).argmax()
        return cls(name=column.name, typical=float(commonest), categories=categories)

    @classmethod
    def of_numbers(cls, column: Column) -> Self:
        present = column.present
        return cls(name=column.name, typical=float(np.median(present)) if present.size else 0.0)

    @model_validator(mode="after")
    def _check_typical(self) -> Self:
        if self.categories is not None and self.typical not in range(len(self.categories)):
            raise ValueError("the typical category is not one of the categories.")
        return self

    def indices(self, column: Column) -> Numbers:
        """The column's numbers, or each row's index in `categories`. NaN marks a gap."""
        return column.values if self.categories is None else column.indices_in(self.categories)

    def values(self, column: Column) -> Numbers:
        values = self.indices(column)
        return np.where(np.isnan(values), np.float64(self.typical), values)


class InputEncoding(Settings):
    """The network gets the scaled numbers or formulas of them, then 0 or 1 for each category."""

    inputs: tuple[Input, ...]
    features: tuple[str, ...] | None
    scaler: Scaler
    shape: tuple[Annotated[int, Field(ge=1)], ...] | None = None  # with the channels last

    @classmethod
    def fit(
        cls, train: Table, names: Sequence[str], features: tuple[str, ...] | None, scaling: Scaling
    ) -> Self:
        inputs = tuple(Input.fit(train[name]) for name in names)
        count = len(features or [each for each in inputs if each.categories is None])
        check_values(len(train), count)
        scaler = Scaler(centre=(0.0,) * count, spread=(1.0,) * count)
        unscaled = cls(inputs=inputs, features=features, scaler=scaler)
        numbers = unscaled.numbers(unscaled.raw(train))
        for formula, values in zip(unscaled.formulas, numbers.T, strict=False):
            if bad := int((~(np.abs(values) <= LARGEST_NUMBER)).sum()):
                raise InputError(
                    f"The formula “{formula.text}” has no usable value in {bad:,} of the training "
                    "rows. Look for a division by zero, or a root or log of a negative number."
                )
        return unscaled.changed(scaler=Scaler.fit(numbers, scaling))

    @classmethod
    def fit_by_channel(
        cls, train: Table, names: Sequence[str], shape: Shape, scaling: Scaling
    ) -> Self:
        """Fit one scaling for each channel, so that a pattern looks alike at any position."""
        inputs = tuple(Input.of_numbers(train[name]) for name in names)
        sample = slice(None, None, len(train) * len(names) // _PIECE_VALUES + 1)
        values = np.column_stack([each.values(train[each.name].take(sample)) for each in inputs])
        scaler = Scaler.fit(values.reshape(-1, shape[-1]), scaling).repeated(
            len(names) // shape[-1]
        )
        return cls(inputs=inputs, features=None, scaler=scaler, shape=shape)

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if not len(self.scaler.centre) == len(self.scaler.spread) == len(self.number_labels):
            raise ValueError("the scaling does not fit the inputs.")
        if self.shape and not (
            1 < len(self.shape) < 4
            and math.prod(self.shape) == len(self.numeric) == len(self.inputs)
        ):
            raise ValueError("the shape does not fit the inputs.")
        return self

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.inputs)

    @property
    def network_shape(self) -> Shape:
        """The shape of an encoded row, with the channels first."""
        return channels_first(self.shape or (len(self.labels),))

    @cached_property
    def numeric(self) -> list[int]:
        return [index for index, each in enumerate(self.inputs) if each.categories is None]

    @cached_property
    def formulas(self) -> list[Formula]:
        names = [self.inputs[index].name for index in self.numeric]
        return [Formula(text, names) for text in self.features or ()]

    @property
    def number_labels(self) -> list[str]:
        plain = [subscripted(self.inputs[index].name) for index in self.numeric]
        return [formula.label for formula in self.formulas] or plain

    @cached_property
    def labels(self) -> list[str]:
        """A name for each value that the network gets."""
        flags = [f"{each.name}: {name}" for each in self.inputs for name in each.categories or ()]
        components = [f"component {n + 1}" for n in range(len(self.scaler.rotation))]
        return np.array((components or self.number_labels) + flags, object)[self.order].tolist()  # type: ignore[no-any-return]

    @cached_property
    def order(self) -> Indices | slice:
        """Which of the scaled values goes where. The network gets them channel by channel."""
        has_channels = self.shape and self.shape[-1] > 1
        return (
            file_order(channels_first(self.shape)) if self.shape and has_channels else slice(None)
        )

    def scaled_like(self, old: "InputEncoding") -> Self:
        """This encoding, with `old`'s scaling for every number that the two share."""
        if self.scaler.rotation or old.scaler.rotation:
            return self
        known = dict(
            zip(
                old.number_labels,
                zip(old.scaler.centre, old.scaler.spread, strict=True),
                strict=True,
            )
        )
        fitted = zip(self.number_labels, self.scaler.centre, self.scaler.spread, strict=True)
        pairs = [known.get(label, (centre, spread)) for label, centre, spread in fitted]
        return self.changed(
            scaler=Scaler(centre=tuple(c for c, _ in pairs), spread=tuple(s for _, s in pairs))
        )

    def raw(self, table: Table) -> Numbers:
        """The table's inputs as [row, input], in their own units, with gaps filled."""
        return np.column_stack([each.values(table[each.name]) for each in self.inputs])

    def numbers(self, raw: Numbers) -> Numbers:
        numbers = raw if len(self.numeric) == len(self.inputs) else raw[:, self.numeric]
        return np.column_stack([f(numbers) for f in self.formulas]) if self.formulas else numbers

    def encode_table(self, table: Table) -> Array:
        check_values(len(table), len(self.labels))
        encoded = np.empty((len(table), len(self.labels)), np.float32)
        for rows, piece in self.encode_pieces(table):
            encoded[rows] = piece
        return encoded

    def encode_pieces(self, table: Table) -> Iterator[tuple[slice, Array]]:
        """Encode some rows at a time, as the intermediate arrays take eight bytes a value."""
        step = _PIECE_VALUES // len(self.labels) + 1
        columns = [each.indices(table[each.name]) for each in self.inputs]
        typical = np.array([each.typical for each in self.inputs])
        for rows in (slice(first, first + step) for first in range(0, len(table), step)):
            raw = np.array([column[rows] for column in columns], float).T
            yield rows, self.encode(np.where(np.isnan(raw), typical, raw))

    def decode(self, x: Array) -> Numbers:
        """Images or sequences in their own units again, as [row, channel, ...]."""
        assert self.shape is not None
        channels = self.shape[-1]
        spread, centre = (
            np.array(v[:channels])[:, None] for v in (self.scaler.spread, self.scaler.centre)
        )
        values = x.reshape(len(x), channels, -1) * spread + centre
        return np.asarray(values.reshape(len(x), *channels_first(self.shape)))

    def encode(self, raw: Numbers) -> Array:
        encoded = np.empty((len(raw), len(self.labels)), np.float32)
        done = len(self.scaler.centre)
        encoded[:, :done] = self.scaler.scale(self.numbers(raw))
        for indices, each in zip(raw.T, self.inputs, strict=True):
            if count := len(each.categories or ()):
                encoded[:, done : done + count] = indices[:, None] == np.arange(count)
                done += count
        return np.ascontiguousarray(encoded[:, self.order])


class TargetEncoding(Settings):
    """A class becomes its place in `classes`. Numbers are scaled."""

    names: tuple[str, ...]
    classes: tuple[str, ...] = ()
    scaler: Scaler | None = None
    are_alike: bool = False  # like the pixels of a picture, which are scored as one
    fills: tuple[float, ...] = ()  # for gaps, where the targets are the inputs

    @classmethod
    def of_classes(cls, column: Column, labels: tuple[str, ...] | None = None) -> Self:
        classes = labels or column.distinct_labels()
        if labels and np.any(column.indices_in(labels) < 0):
            raise InputError(f"data.labels must list every class in “{column.name}”.")
        _check_count(column, len(classes), "Choose another target, or regression as the task.")
        if len(classes) < 2:
            raise InputError(
                f"Every row has the same “{column.name}”, so there is nothing to tell apart. "
                "Choose another target."
            )
        return cls(names=(column.name,), classes=classes)

    @classmethod
    def of_numbers(cls, train: Table, names: Sequence[str], scaling: Scaling) -> Self:
        values = np.column_stack([train[name].values for name in names])
        scaling, are_alike = "standard" if scaling == "whiten" else scaling, train.has_alike_targets
        if are_alike:
            # Within ±1 they are left as they are, where a sigmoid or tanh output can reach them.
            scaling = scaling if np.abs(values).max() > 1 else "none"
            scaler = Scaler.fit(values.reshape(-1, 1), scaling).repeated(len(names))
        else:
            scaler = Scaler.fit(values, scaling)
        return cls(names=tuple(names), scaler=scaler, are_alike=are_alike)

    @classmethod
    def of_inputs(cls, encoding: InputEncoding) -> Self:
        """A reconstruction's targets: the inputs, in the order in which the network gets them."""
        order = np.arange(len(encoding.inputs))[encoding.order]
        inputs = [encoding.inputs[index] for index in order]
        centre, spread = (
            np.array(v)[order].tolist() for v in (encoding.scaler.centre, encoding.scaler.spread)
        )
        return cls(
            names=tuple(each.name for each in inputs),
            scaler=Scaler(centre=centre, spread=spread),
            are_alike=encoding.shape is not None,
            fills=tuple(each.typical for each in inputs),
        )

    def raw(self, table: Table) -> Numbers:
        """A column for each target: the class's index, or the number in its own units."""
        if self.classes:
            return table[self.names[0]].indices_in(self.classes)[:, None]
        values = np.array([table[name].values for name in self.names], float).T
        return np.where(np.isnan(values), self.fills, values) if self.fills else values

    def encode(self, raw: Numbers) -> Array:
        return np.ascontiguousarray(self.scaler.scale(raw) if self.scaler else raw, np.float32)


def _check_count(column: Column, count: int, remedy: str) -> None:
    if count > MAX_CATEGORIES:
        raise InputError(
            f"“{column.name}” has {count:,} different values, and the limit for categories is "
            f"{MAX_CATEGORIES:,}. {remedy}"
        )
