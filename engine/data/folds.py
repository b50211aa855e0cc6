"""Folds that follow a dataset's split: whole groups, copies together, and only forwards in time."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.split import TEST, Parts, deal_evenly
from engine.data.splitting.dealing import Split, repeats_earlier, unit_classes
from engine.kernels.rows import Rows

MAX_FOLDS = 2000

_KEPT_OUT, _ALWAYS_TRAINED = -2, -1


@dataclass(frozen=True, eq=False)
class Folding:
    folds: Rows  # each row's fold, or a negative number if it is never held out
    split: Split
    strata: Rows
    seed: int

    @cached_property
    def sizes(self) -> Rows:
        return np.bincount(self.folds[self.folds >= 0])

    def thinned(self, most: int | None) -> Self:
        """With all but a random sample of so many rows kept out, if there are more."""
        rows, folds = np.flatnonzero(self.folds != _KEPT_OUT), self.folds.copy()
        folds[np.random.default_rng(self.seed).permutation(rows)[most or len(rows) :]] = _KEPT_OUT
        is_held = folds >= 0
        folds[is_held] = np.unique(folds[is_held], return_inverse=True)[1]
        return replace(self, folds=folds)

    @property
    def rows(self) -> int:
        """How many take part."""
        return int(np.sum(self.folds != _KEPT_OUT))

    def held_out(self, fold: int) -> Rows:
        return np.flatnonzero(self.folds == fold)

    def parts(self, fold: int, validation_share: float = 0.0) -> Parts:
        """The parts to train with for this fold. All that may not be learnt counts as test rows."""
        others = self.folds < fold if self.split.rule.by == "time" else self.folds != fold
        rows = np.flatnonzero(others & (self.folds != _KEPT_OUT))
        shares = (1 - validation_share, validation_share, 0)
        parts = np.full(len(self.folds), TEST, np.uint8)
        parts[rows] = self.split.deal(rows, self.strata, shares, self.seed)
        return parts


def deal_folds(dataset: Dataset, count: int | None, seed: int) -> Folding:
    """Cut the training and validation rows into folds.

    With no count, or too high a one, each row, group or moment is a fold of its own.
    """
    split, rows = dataset.split, np.flatnonzero(dataset.parts != TEST)
    in_order = split.rule.by == "time"
    units = np.unique(rows if split.units is None else split.units[rows], return_inverse=True)[1]
    distinct = int(units.max()) + 1
    most = distinct // 2 if in_order else distinct  # The first half is needed to learn from.
    count = min(count or most, most)
    if not 2 <= count <= MAX_FOLDS:
        raise InputError(
            f"Cross-validation takes 2 to {MAX_FOLDS:,} folds, and this would make {count:,}."
        )
    if in_order:
        dealt = np.append(
            np.full(distinct - most, _ALWAYS_TRAINED), np.arange(most) * count // most
        )
    else:
        dealt = deal_evenly(unit_classes(units, dataset.strata[rows]), count, seed)
    folds = np.full(len(dataset.parts), _KEPT_OUT)
    folds[rows] = dealt[units]
    if split.copies is not None:
        folds[rows[repeats_earlier(split.copies[rows], folds[rows])]] = _KEPT_OUT
        is_held = folds >= 0
        filled, folds[is_held] = np.unique(folds[is_held], return_inverse=True)
        if len(filled) < 2:
            raise InputError("Too few rows are left for folds, once copies are taken out.")
    return Folding(folds, split, dataset.strata, seed)
