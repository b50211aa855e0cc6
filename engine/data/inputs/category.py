"""A column of labels. Its cell is a label's index, or -1 for one that training never saw."""

from collections.abc import Iterator
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import Indices
from engine.data.inputs.levels import Levelled
from engine.data.labels import EMPTY, GAPS, TRUTHS, match_labels, value_key
from engine.data.table import Column

MOST_FLAGS = 100


class Category(Levelled):
    port = "categories"

    kind: Literal["category"] = "category"
    categories: tuple[str, ...]

    @classmethod
    def fit(cls, column: Column, *, marks_gaps: bool) -> Self:
        """A gap is a category of its own if asked, or beside a tick. Otherwise it is typical."""
        categories = column.distinct_labels()
        if column.is_tick:
            return cls(name=column.name, typical=1.0, categories=(*categories, EMPTY))
        indices = column.indices_in(categories)
        commonest = np.bincount(indices[indices >= 0].astype(int), minlength=1).argmax()
        if marks_gaps and column.missing and EMPTY not in categories:
            categories += (EMPTY,)
        return cls(name=column.name, typical=float(commonest), categories=categories or ("",))

    @model_validator(mode="after")
    def _check_typical(self) -> Self:
        if self.typical not in range(len(self.categories)):
            raise ValueError("the typical category is not one of the categories.")
        return self

    @property
    def choices(self) -> tuple[str, ...]:
        return self.categories

    @property
    def levels(self) -> tuple[str, ...]:
        return self.categories

    @property
    def is_plottable(self) -> bool:
        return not self.effects

    @property
    def marks_gaps(self) -> bool:
        return self.categories[-1] == EMPTY

    def cells(self, column: Column) -> Numbers:
        return column.indices_in(self.categories)

    def values(self, column: Column) -> Numbers:
        return self.level_of(self.cells(column)).astype(float)

    def level_of(self, cells: Numbers) -> Indices:
        return np.nan_to_num(cells, nan=self._level_of_gap).astype(np.int64)

    def spell(self, cell: float) -> str:
        return self.categories[int(cell)]

    def describe(self) -> str:
        count = len(self.categories)
        return f"the effect of each of {count:,} categories" if self.effects else f"{count} flags"

    def extras_in_onnx(self, graph: OnnxGraph, x: str, gaps: tuple[str, ...]) -> Iterator[str]:
        """ONNX compares text exactly, so the usual other spellings of each label are listed too."""
        codes = [key for key in map(value_key, self.categories) if key.isdecimal()]
        alike, indices = [*TRUTHS, *codes, *(f"{code}.0" for code in codes)], {}
        matches = zip(match_labels(alike, self.categories), alike, strict=True)
        for index, label in [
            *((self._level_of_gap, gap) for gap in (*GAPS, *gaps)),
            *(match for match in matches if match[0] >= 0),
            *enumerate(self.categories),
        ]:
            for text in (label.lower(), label.upper(), label.title(), label.capitalize(), label):
                indices[text] = index
        keys = sorted(indices)
        levels = graph.add(
            "LabelEncoder",
            x,
            domain="ai.onnx.ml",
            keys_strings=keys,
            values_int64s=[indices[key] for key in keys],
            default_int64=-1,
        )
        yield self._levels_in_onnx(graph, levels)

    @property
    def _level_of_gap(self) -> int:
        return len(self.categories) - 1 if self.marks_gaps else int(self.typical)
