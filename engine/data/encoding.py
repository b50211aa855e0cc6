"""Turning a table's columns into a network's inputs, as fitted on the training rows."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.onnx_builder import DOUBLE, OnnxGraph
from engine.common.settings import Settings
from engine.common.shapes import IMAGE, Indices, Shape, channels_first, file_order
from engine.data.formulas import Formula, subscripted
from engine.data.inputs import AnyInput, Number
from engine.data.inputs.fitting import fit_inputs
from engine.data.inputs.levels import Levelled
from engine.data.inputs.relevance import relevance
from engine.data.scaling import Scaler
from engine.data.settings import Coding, Data, Scaling
from engine.data.table import LARGEST_NUMBER, Table, check_values
from engine.data.wild import tamed
from engine.kernels.memory import Array
from engine.kernels.rows import Rows
from engine.pretrained.backbones import BACKBONES, Backbone, BackboneName

_PIECE_VALUES = 4_000_000
_SOFT_LIMIT = 3.0  # standard deviations


class InputEncoding(Settings):
    """The network gets the scaled numbers or formulas of them, and then each input's extras."""

    inputs: tuple[AnyInput, ...]
    features: tuple[str, ...] | None
    scaler: Scaler
    shape: tuple[Annotated[int, Field(ge=1)], ...] | None = None  # with the channels last
    coding: Coding = "plain"
    pretrained: BackboneName | None = None  # the network whose features the inputs are

    @classmethod
    def fit(
        cls, train: Table, names: Sequence[str], data: Data, coding: Coding, targets: Numbers
    ) -> Self:
        """`targets` is the training rows' targets, for the effects of many categories."""
        columns, features = [train[name] for name in names], data.features
        inputs = fit_inputs(columns, coding, targets)
        count = len(features or [each for each in inputs if each.port == "numbers"])
        check_values(len(train), count)
        scaler = Scaler(centre=(0.0,) * count, spread=(1.0,) * count)
        unscaled = cls.parse(
            {"inputs": inputs, "features": features, "scaler": scaler, "coding": coding}
        )
        numbers = unscaled.numbers(unscaled.raw(train))
        for formula, values in zip(unscaled.formulas, numbers.T, strict=False):
            if bad := int((~(np.abs(values) <= LARGEST_NUMBER)).sum()):
                raise InputError(
                    f"The formula “{formula.text}” has no usable value in {bad:,} of the training "
                    "rows. Look for a division by zero, or a root or log of a negative number."
                )
        scaler = Scaler.fit(numbers, data.scaling)
        if coding == "rich" and data.scaling == "standard":
            spread = np.array(scaler.spread) / relevance(scaler.scale(numbers), targets)
            scaler = scaler.changed(spread=spread.tolist(), limit=_SOFT_LIMIT)
        return unscaled.changed(scaler=scaler)

    @classmethod
    def fit_by_channel(
        cls, train: Table, names: Sequence[str], shape: Shape, scaling: Scaling
    ) -> Self:
        """Fit one scaling for each channel, so that a pattern looks alike at any position."""
        inputs = tuple(Number.fit(train[name]) for name in names)
        sample = slice(None, None, len(train) * len(names) // _PIECE_VALUES + 1)
        values = np.column_stack([each.values(train[each.name].take(sample)) for each in inputs])
        scaler = Scaler.fit(values.reshape(-1, shape[-1]), scaling).repeated(
            len(names) // shape[-1]
        )
        return cls(inputs=inputs, features=None, scaler=scaler, shape=shape)

    @classmethod
    def fit_features(cls, train: Table, names: Sequence[str], data: Data) -> Self:
        """A pretrained network's features share a spread, or the rarest would be the loudest."""
        values = np.column_stack([train[name].values for name in names]).astype(float)
        centre = Scaler.fit(values, data.scaling).centre
        spread = Scaler.fit((values - centre).reshape(-1, 1), data.scaling).spread * len(names)
        return cls(
            inputs=tuple(Number.fit(train[name]) for name in names),
            features=None,
            scaler=Scaler(centre=centre, spread=spread),
            pretrained=data.pretrained,
        )

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if not len(self.scaler.centre) == len(self.scaler.spread) == len(self.number_labels):
            raise ValueError("the scaling does not fit the inputs.")
        if self.shape and not (
            1 < len(self.shape) < 4
            and math.prod(self.shape) == len(self.numeric) == len(self.inputs)
        ):
            raise ValueError("the shape does not fit the inputs.")
        if self.backbone and not self.backbone.features == len(self.numeric) == len(self.labels):
            raise ValueError("the inputs are not the pretrained network's features.")
        return self

    @property
    def backbone(self) -> Backbone | None:
        return BACKBONES[self.pretrained] if self.pretrained else None

    @property
    def takes_pictures(self) -> bool:
        return bool(self.pretrained) or len(self.network_shape) == IMAGE

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.inputs)

    @property
    def network_shape(self) -> Shape:
        """The shape of an encoded row, with the channels first."""
        return channels_first(self.shape or (len(self.labels),))

    @cached_property
    def numeric(self) -> list[int]:
        return [index for index, each in enumerate(self.inputs) if each.port == "numbers"]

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
        flags = [label for each in self.inputs for label in each.extra_labels]
        components = [f"component {n + 1}" for n in range(len(self.scaler.rotation))]
        return np.array((components or self.number_labels) + flags, object)[self.order].tolist()  # type: ignore[no-any-return]

    @cached_property
    def by_column(self) -> dict[str, list[int]]:
        """The indices in an encoded row that each column gives. Plain coding shows them singly."""
        if self.pretrained:
            return {"photo": self.numeric}
        if self.coding == "plain":
            return {}
        firsts = {index: [place] for place, index in enumerate(self.numeric)}
        is_mixed = self.features or self.scaler.rotation
        found = {n: [place] for place, n in enumerate(self.labels[: len(self.scaler.centre)])}
        found = found if is_mixed else {}
        for index, each in enumerate(self.inputs):
            extras = list(self._extra_places.get(index, ()))
            if places := extras if is_mixed else firsts.get(index, []) + extras:
                found[subscripted(each.name)] = places
        return found

    @cached_property
    def _extra_places(self) -> dict[int, range]:
        """By the index of each input that has extras, where they are in an encoded row."""
        counts = [len(each.extra_labels) for each in self.inputs]
        ends = pairwise(accumulate(counts, initial=len(self.scaler.centre)))
        return {index: range(*span) for index, span in enumerate(ends) if counts[index]}

    @cached_property
    def limits(self) -> Numbers:
        """The numbers of each input's limits, as [number, input]."""
        return np.array([each.limits.numbers for each in self.inputs]).T

    @cached_property
    def _typical(self) -> Numbers:
        return np.array([each.typical for each in self.inputs])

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
        centre, spread = [c for c, _ in pairs], [s for _, s in pairs]
        return self.changed(scaler=self.scaler.changed(centre=centre, spread=spread))

    def raw(self, table: Table) -> Numbers:
        """The table's inputs as [row, input], in their own units, with gaps filled."""
        return np.column_stack([each.values(table[each.name]) for each in self.inputs])

    def cells(self, table: Table) -> Numbers:
        """The same as `raw`, but with NaN for a gap, which the network may be told of."""
        return np.column_stack([each.cells(table[each.name]) for each in self.inputs]).astype(float)

    def numbers(self, raw: Numbers) -> Numbers:
        numbers = raw if len(self.numeric) == len(self.inputs) else raw[:, self.numeric]
        return np.column_stack([f(numbers) for f in self.formulas]) if self.formulas else numbers

    def encode_table(self, table: Table, training_rows: Rows | None = None) -> Array:
        """Rows that the encoding was fitted on get effects that their own targets are not in."""
        check_values(len(table), len(self.labels))
        encoded = np.empty((len(table), len(self.labels)), np.float32)
        for rows, piece in self.encode_pieces(table):
            encoded[rows] = piece
        for index, places in self._extra_places.items():
            if (
                isinstance(each := self.inputs[index], Levelled)
                and each.effects
                and training_rows is not None
            ):
                effects = each.training_effects(each.cells(table[each.name].take(training_rows)))
                encoded[training_rows, places.start : places.start + effects.shape[1]] = effects
        return encoded

    def encode_pieces(self, table: Table) -> Iterator[tuple[slice, Array]]:
        """Encode some rows at a time, as the intermediate arrays take eight bytes a value."""
        step = _PIECE_VALUES // len(self.labels) + 1
        columns = [each.cells(table[each.name]) for each in self.inputs]
        for rows in (slice(first, first + step) for first in range(0, len(table), step)):
            yield rows, self.encode(np.array([column[rows] for column in columns], float).T)

    def one_a_number(self, x: Array) -> Numbers:
        """Encoded rows less what rich coding does to numbers: their soft limit, codes and ramps."""
        if self.coding != "rich":
            return x.astype(float)
        numbers = self.scaler.without_limit(x[:, : len(self.scaler.centre)].astype(float))
        return np.hstack([numbers, x[:, self._plain_extras]])

    def one_a_number_in_onnx(self, graph: OnnxGraph, x: str) -> str:
        x = graph.add("Cast", graph.add("Flatten", x), to=DOUBLE)
        if self.coding != "rich":
            return x
        numbers, extras = (
            graph.add("Gather", x, graph.constant(places, np.int64), axis=1)
            for places in (np.arange(len(self.scaler.centre)), self._plain_extras)
        )
        return graph.add(
            "Concat", self.scaler.without_limit_in_onnx(graph, numbers), extras, axis=1
        )

    @cached_property
    def _plain_extras(self) -> Indices:
        """Where the extras are in an encoded row, leaving out numbers' codes and ramps."""
        found: list[int] = []
        for index, places in self._extra_places.items():
            each = self.inputs[index]
            found += places[len(places) - each.marks_gaps :] if each.port == "numbers" else places
        return np.array(found, np.int64)

    def decode(self, x: Array | Numbers) -> Numbers:
        """Images or sequences in their own units again, as [row, channel, ...]."""
        assert self.shape is not None
        channels = self.shape[-1]
        spread, centre = (
            np.array(v[:channels])[:, None] for v in (self.scaler.spread, self.scaler.centre)
        )
        values = x.reshape(len(x), channels, -1) * spread + centre
        return np.asarray(values.reshape(len(x), *channels_first(self.shape)))

    def encode(self, cells: Numbers) -> Array:
        """From [row, input], in which NaN is a gap."""
        encoded = np.empty((len(cells), len(self.labels)), np.float32)
        cells = cells if self.coding == "plain" else tamed(cells, self.limits)
        numbers = self.numbers(np.where(np.isnan(cells), self._typical, cells))
        encoded[:, : len(self.scaler.centre)] = self.scaler.scale(numbers)
        for index, places in self._extra_places.items():
            extras = self.inputs[index].extras(cells[:, index])
            encoded[:, places.start : places.stop] = np.hstack(list(extras))
        return np.ascontiguousarray(encoded[:, self.order])
