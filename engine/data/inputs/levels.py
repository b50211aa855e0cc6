"""Inputs whose cells name one of some levels, such as categories or codes.

A few levels get a flag each. Many get their *effects* instead: how far the targets of a level's
rows lie from what the other inputs predict, shrunk towards zero the fewer rows it has.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator

from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import Indices
from engine.data.inputs.base import Input

FOLDS = 5
_MOST_STORED = 100_000  # effects in one table


class Levelled(Input):
    flag_height: ClassVar[float] = 1.0

    # [table][level][target]. The last table is from all the training rows. Each other leaves one
    # fold out and is for that fold's rows, or the network would learn to read off its own targets.
    effects: tuple[tuple[tuple[float, ...], ...], ...] = ()

    @property
    def levels(self) -> tuple[str, ...]:
        raise NotImplementedError

    def level_of(self, cells: Numbers) -> Indices:
        """Each cell's index among the levels, or -1."""
        raise NotImplementedError

    @model_validator(mode="after")
    def _check_effects(self) -> Self:
        if self.effects and self._tables.shape[:2] != (FOLDS + 1, len(self.levels) + 1):
            raise ValueError("the effects do not fit the levels.")
        return self

    def with_effects(self, cells: Numbers, residuals: Numbers) -> Self:
        """`residuals` is [training row, target], and the rows are dealt to the folds in turn."""
        levels, count = self.level_of(cells), len(self.levels)
        folds = np.arange(len(levels)) % FOLDS
        residuals = residuals[:, : max(_MOST_STORED // count, 1)]
        tables = [
            [_effects(levels[rows], each[rows], count) for each in residuals.T]
            for fold in range(FOLDS + 1)
            for rows in [(levels >= 0) & (folds != fold)]
        ]
        return self.changed(effects=np.swapaxes(tables, 1, 2).round(4).tolist())

    def training_effects(self, cells: Numbers) -> Numbers:
        """The effects for the cells of all the training rows, in their order."""
        return np.asarray(self._tables[np.arange(len(cells)) % FOLDS, self.level_of(cells)])

    @property
    def extra_labels(self) -> list[str]:
        if self.effects:
            return [f"{self.name}: effect {n}" for n, _ in enumerate(self.effects[0][0], 1)]
        return [f"{self.name}: {level}" for level in self.levels]

    def extras(self, cells: Numbers) -> Iterator[Numbers]:
        levels = self.level_of(cells)
        if self.effects:
            yield self._tables[-1, levels]
        else:
            yield self.flag_height * (levels[:, None] == np.arange(len(self.levels)))

    def _levels_in_onnx(self, graph: OnnxGraph, levels: str) -> str:
        if self.effects:
            return graph.add("Flatten", graph.add("Gather", self._tables[-1], levels, axis=0))
        every = graph.constant(range(len(self.levels)), np.int64)
        return graph.add("Where", graph.add("Equal", levels, every), self.flag_height, 0.0)

    @cached_property
    def _tables(self) -> Numbers:
        """With a last level of no effect, for the index -1."""
        return np.pad(np.array(self.effects, float), ((0, 0), (0, 1), (0, 0)))


def _effects(levels: Indices, residuals: Numbers, count: int) -> Numbers:
    """Each level's mean as a random-effects model shrinks it, with variances by their moments."""
    sizes, sums = np.bincount(levels, minlength=count), np.bincount(levels, residuals, count)
    spread_within = np.square(residuals - (sums / sizes.clip(min=1))[levels]).sum()
    within = spread_within / max(len(levels) - np.count_nonzero(sizes), 1)
    between = np.square(residuals).sum() / max(len(levels), 1) - within
    return np.asarray(sums / (sizes + within / between + 1e-6) if between > 0 else 0 * sums)
