"""A column of numbers."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, Self

import numpy as np
from pydantic import field_validator

from engine.common.numerics import Numbers
from engine.common.onnx_builder import DOUBLE, FLOAT, OnnxGraph
from engine.common.shapes import Indices
from engine.data.inputs.base import Input
from engine.data.inputs.levels import Levelled
from engine.data.inputs.ramps import HEIGHT, Knots, fit_knots, ramp_labels, ramps, ramps_in_onnx
from engine.data.table import Column, number_label
from engine.data.wild import Limits, tamed

MOST_CODE_FLAGS = 64
_ROWS_A_CODE, _FEWEST_GAPS = 3, 3
_LARGEST_CODE = 2**24  # Beyond it, the float32 of an ONNX graph cannot tell whole numbers apart.


class Number(Input):
    """A number as it is, with the median in its gaps."""

    port = "numbers"

    kind: Literal["number"] = "number"

    @classmethod
    def fit(cls, column: Column) -> Self:
        present = column.present
        return cls(name=column.name, typical=float(np.median(present)) if present.size else 0.0)

    def describe(self) -> str:
        return "its value"


class TamedNumber(Levelled):
    """A number whose wild cells are reined in. It may have codes, ramps and a flag for gaps."""

    port, flag_height = "numbers", HEIGHT

    kind: Literal["tamed"] = "tamed"
    fitted_limits: Limits
    codes: tuple[float, ...] = ()
    knots: Knots = ()
    flags_gaps: bool = False

    @classmethod
    def fit(cls, column: Column) -> Self:
        limits = Limits.fit(column.present)
        typical = Number.fit(replace(column, values=tamed(column.values, limits.numbers))).typical
        return cls(name=column.name, typical=typical, fitted_limits=limits)

    @field_validator("codes", "knots")
    @classmethod
    def _check_order(cls, values: tuple[float, ...]) -> tuple[float, ...]:
        if np.any(np.diff(values) <= 0):
            raise ValueError("they must rise.")
        return values

    def enriched(self, column: Column, most_ramps: int) -> Self:
        """Whole numbers that each fill some rows may well be codes, whose size means nothing."""
        column = replace(column, values=tamed(column.values, self.limits.numbers))
        values = column.present
        distinct = np.unique(values)
        are_codes = (
            most_ramps > 1
            and 2 < len(distinct) <= len(values) / _ROWS_A_CODE
            and np.all((distinct == distinct.round()) & (np.abs(distinct) < _LARGEST_CODE))
        )
        return self.changed(
            codes=distinct.tolist() if are_codes else (),
            knots=fit_knots(values, most_ramps),
            flags_gaps=column.missing >= _FEWEST_GAPS,
        )

    @property
    def limits(self) -> Limits:
        return self.fitted_limits

    @property
    def levels(self) -> tuple[str, ...]:
        return tuple(map(number_label, self.codes))

    @property
    def marks_gaps(self) -> bool:
        return self.flags_gaps

    @property
    def extra_labels(self) -> list[str]:
        gap = [f"{self.name}: empty"] if self.flags_gaps else []
        return [*super().extra_labels, *ramp_labels(self.name, self.knots), *gap]

    def values(self, column: Column) -> Numbers:
        return np.nan_to_num(tamed(column.values, self.limits.numbers), nan=self.typical)

    def level_of(self, cells: Numbers) -> Indices:
        codes = np.append(self.codes, np.nan)
        places = np.searchsorted(codes[:-1], cells)
        return np.where(codes[places] == cells, places, -1)

    def describe(self) -> str:
        each = "the effect of" if self.effects else "a flag for"
        codes = f"{each} each of its {len(self.codes):,} values"
        parts = {
            "its value": True,
            codes: self.codes,
            f"a ramp for each of {len(self.knots) - 1} ranges": self.knots,
            "a flag for gaps": self.flags_gaps,
        }
        return ", ".join(filter(parts.get, parts))

    def extras(self, cells: Numbers) -> Iterator[Numbers]:
        if self.codes:
            yield from super().extras(cells)
        if self.knots:
            yield ramps(np.nan_to_num(cells, nan=self.typical), self.knots)
        if self.flags_gaps:
            yield np.isnan(cells)[:, None].astype(float)

    def extras_in_onnx(self, graph: OnnxGraph, x: str, gaps: tuple[str, ...]) -> Iterator[str]:
        if self.codes:
            levels = graph.add(
                "LabelEncoder",
                x,
                domain="ai.onnx.ml",
                keys_floats=self.codes,
                values_int64s=range(len(self.codes)),
                default_int64=-1,
            )
            yield self._levels_in_onnx(graph, levels)
        if self.knots:
            filled = graph.add("Where", graph.add("IsNaN", x), self.typical, x)
            yield ramps_in_onnx(graph, graph.add("Cast", filled, to=DOUBLE), self.knots)
        if self.flags_gaps:
            yield graph.add("Cast", graph.add("IsNaN", x), to=FLOAT)
