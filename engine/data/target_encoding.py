"""Turning a table's target columns into what a network is to learn, and its answers back."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.common.settings import Settings
from engine.common.shapes import Indices
from engine.data.encoding import InputEncoding
from engine.data.inputs.fitting import check_categories
from engine.data.sample_form import SampleForm
from engine.data.scaling import Scaler
from engine.data.settings import Scaling
from engine.data.table import Column, Table
from engine.data.text.form import TextForm
from engine.data.yes_no import Pair
from engine.kernels.memory import Array


class TargetEncoding(Settings):
    """A class becomes its place among its target's classes. Numbers are scaled."""

    names: tuple[str, ...]
    classes: tuple[str, ...] = ()  # of a single target
    pairs: tuple[Pair, ...] = ()  # the two classes of each of several targets
    scaler: Scaler | None = None
    are_alike: bool = False  # like the pixels of a picture, which are scored as one
    fills: tuple[float, ...] = ()  # for gaps, where the targets are the inputs
    floors: tuple[float | None, ...] = ()  # for each target, the least that is ever predicted
    text: TextForm | None = None  # if each target is the next token at one step
    samples: SampleForm | None = None  # if rows like these are to be generated

    @classmethod
    def of_classes(cls, column: Column, labels: tuple[str, ...] | None = None) -> Self:
        classes = labels or column.distinct_labels()
        if labels and np.any(column.indices_in(labels) < 0):
            raise InputError(f"data.labels must list every class in “{column.name}”.")
        check_categories(column, len(classes), "Choose another target, or regression as the task.")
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

    @property
    def class_lists(self) -> tuple[tuple[str, ...], ...]:
        """Each target's classes, or nothing for numbers."""
        return (self.classes,) if self.classes else self.pairs

    @property
    def exported_classes(self) -> list[str] | list[list[str]]:
        return list(self.classes) or [list(pair) for pair in self.pairs]

    @property
    def outcomes(self) -> tuple[str, ...]:
        """What each of a model's answers is the probability of, or nothing for numbers."""
        yeses = (f"{name}={yes}" for name, (_, yes) in zip(self.names, self.pairs, strict=False))
        return self.classes or tuple(yeses)

    def classes_of(self, target: int) -> tuple[str, ...]:
        return self.pairs[target] if self.pairs else self.classes

    def chances(self, answers: Numbers, target: int) -> Numbers:
        """From a model's answers, the probability of each of one target's classes."""
        if not self.pairs:
            return answers
        return np.stack([1 - answers[..., target], answers[..., target]], axis=-1)

    def likeliest(self, answers: Numbers) -> Indices:
        """From a model's answers, each target's likeliest class: [row, target]."""
        return (answers > 0.5).astype(np.int64) if self.pairs else answers.argmax(axis=1)[:, None]

    def never_negative(self, train: Table) -> Self:
        """This encoding with a floor of zero under each target that training never has below."""
        floors = [0.0 if train[name].values.min() >= 0 else None for name in self.names]
        return self if self.are_alike else self.changed(floors=floors)

    @property
    def lowest(self) -> Numbers:
        """The floors, with minus infinity for none."""
        return np.array([-np.inf if each is None else each for each in self.floors] or [-np.inf])

    def decode(self, outputs: Array | Numbers) -> Numbers:
        """Scaled targets in their own units again."""
        assert self.scaler
        return np.maximum(self.scaler.unscale(outputs), self.lowest)

    def decode_in_onnx(self, graph: OnnxGraph, y: str) -> str:
        assert self.scaler
        y = self.scaler.unscale_in_onnx(graph, y)
        return graph.add("Max", y, self.lowest) if self.floors else y

    def raw(self, table: Table) -> Numbers:
        """A column for each target: the class's index, or the number in its own units."""
        if self.class_lists:
            known = zip(self.names, self.class_lists, strict=True)
            return np.column_stack([table[name].indices_in(classes) for name, classes in known])
        values = np.array([table[name].values for name in self.names], float).T
        return np.where(np.isnan(values), self.fills, values) if self.fills else values

    def encode(self, raw: Numbers) -> Array:
        return np.ascontiguousarray(self.scaler.scale(raw) if self.scaler else raw, np.float32)
