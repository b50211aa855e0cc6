"""Dealing a table's rows into parts by a rule, so that no held-out row has a twin in training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.common.words import counted
from engine.data.split import TEST, TRAIN, VALIDATION, Parts, split_in_order, split_rows
from engine.data.splitting.groups import group_numbers
from engine.data.splitting.rule import SplitRule
from engine.data.splitting.timing import moment_numbers
from engine.data.table import Table
from engine.kernels.rows import Rows


@dataclass(frozen=True, eq=False)
class Split:
    """A rule as it applies to some rows: which of them belong together."""

    rule: SplitRule = field(default_factory=SplitRule)
    units: Rows | None = None  # each row's group, moment or set of copies. None if all are alone.
    copies: Rows | None = None  # a number that a row shares with its copies, if any has one
    kept: Rows | None = None  # which of the problem's rows these are, if some were left out
    notices: tuple[str, ...] = ()

    @classmethod
    def of(cls, table: Table, rule: SplitRule) -> Self:
        if rule.by == "group":
            return cls(rule, group_numbers(table[rule.group]))
        return cls(rule, moment_numbers(table, rule.time) if rule.by == "time" else None)

    def with_copies(self, copies: Rows | None) -> Self:
        return replace(self, copies=copies, units=copies if self.rule.by == "rows" else self.units)

    def keep(self, is_kept: NDArray[np.bool_], notice: str) -> Self:
        return replace(
            self,
            units=None if self.units is None else self.units[is_kept],
            copies=None if self.copies is None else self.copies[is_kept],
            kept=np.flatnonzero(is_kept) if self.kept is None else self.kept[is_kept],
            notices=(*self.notices, notice),
        )

    def deal(self, rows: Rows, strata: Rows, shares: Sequence[float], seed: int) -> Parts:
        """The parts of these rows. `strata` has the class of every row."""
        if self.units is None:
            in_order = self.rule.by == "time"
            return (
                split_in_order(len(rows), shares)
                if in_order
                else split_rows(strata[rows], shares, seed)
            )
        units = np.unique(self.units[rows], return_inverse=True)[1]
        if self.rule.by == "time":
            return _cut(np.bincount(units, self._are_new(rows, units)), shares)[units]
        classes = unit_classes(units, strata[rows])
        if self.rule.by == "rows":
            return split_rows(classes, shares, seed)[units]
        parts = split_rows(classes, shares, seed, np.bincount(units))
        if len(np.unique(parts)) < np.count_nonzero(shares):  # Each class has too few groups.
            parts = split_rows(np.zeros_like(classes), shares, seed, np.bincount(units))
        return parts[units]

    def _are_new(self, rows: Rows, moments: Rows) -> NDArray[np.bool_]:
        """Whether each row is no copy of an earlier one."""
        if self.copies is None:
            return np.ones(len(rows), bool)
        return ~repeats_earlier(self.copies[rows], moments)


def repeats_earlier(copies: Rows, stages: NDArray[np.integer]) -> NDArray[np.bool_]:
    """For each row, whether it has a copy at a lower stage, such as an earlier part or fold."""
    earliest = np.full(copies.max() + 1, stages.max())
    np.minimum.at(earliest, copies, stages)
    return np.asarray(stages > earliest[copies])


def unit_classes(units: Rows, strata: Rows) -> Rows:
    """Each unit's rarest class, so that the rare ones reach every part. Units count from 0."""
    by_rarity = np.argsort(-np.bincount(strata)[strata], kind="stable")
    classes = np.zeros(units.max() + 1, np.int64)
    classes[units[by_rarity]] = strata[by_rarity]
    return classes


def _cut(sizes: NDArray[np.number], shares: Sequence[float]) -> Parts:
    """Moments in order, cut as near to the shares as whole moments allow. Each part gets one."""
    middles = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
    wanted = np.flatnonzero(shares)
    ends = np.searchsorted(middles, np.cumsum(shares)[wanted[:-1]] / sum(shares))
    for index in range(len(ends)):
        latest = len(sizes) - len(ends) + index
        ends[index] = max(min(ends[index], latest), ends[index - 1] + 1 if index else 1)
    return wanted[np.digitize(np.arange(len(sizes)), ends)].astype(np.uint8)


def deal_table(
    table: Table, split: Split, strata: Rows, shares: Sequence[float], seed: int
) -> tuple[Split, Parts]:
    """The split without any rows that had to be left out, and the parts of those that stay."""
    shares = open_shares(table, shares)
    parts = np.concatenate([np.full(table.open_rows, TRAIN, np.uint8), given_parts(table)])
    # Rows that were given for the test stay as they are, unless training would lose too much.
    for name, noun in _ties(split):
        ties, is_open = getattr(split, name), parts == TRAIN
        is_twin = is_open & np.isin(ties, ties[~is_open])
        if 0 < is_twin.sum() <= is_open.sum() / 2:
            notice = f"Left out of training {counted(int(is_twin.sum()), 'row')} {noun}."
            split, parts, strata = split.keep(~is_twin, notice), parts[~is_twin], strata[~is_twin]
    rows, given = np.flatnonzero(parts == TRAIN), np.unique(parts[parts != TRAIN]).tolist()
    parts[rows] = split.deal(rows, strata, shares, seed)
    if split.copies is not None and (is_twin := repeats_earlier(split.copies, parts)).any():
        notice = (
            f"Left out {counted(int(is_twin.sum()), 'held-out row')} that training or validation "
            "has already, as copies would flatter the score."
        )
        split, parts = split.keep(~is_twin, notice), parts[~is_twin]
    is_unknown = split.rule.by == "group" and table[split.rule.group].refusal  # in the test file
    strays = tuple(part for part in given if is_unknown or not _follows_rule(split, parts, part))
    return replace(split, rule=split.rule.changed(given=strays)), parts


def given_parts(table: Table) -> Parts:
    counts = [table.validation_rows, table.test_rows]
    return np.repeat(np.array([VALIDATION, TEST], np.uint8), counts)


def open_shares(table: Table, shares: Sequence[float]) -> tuple[float, float, float]:
    """Training takes the share of any part that came with the table."""
    train, validation, test = shares
    if table.test_rows:
        train, test = train + test, 0
    if table.validation_rows:
        train, validation = train + validation, 0
    return train, validation, test


def _ties(split: Split) -> Iterator[tuple[str, str]]:
    if split.copies is not None:
        yield "copies", "that the given held-out rows repeat"
    if split.rule.by == "group":
        yield "units", f"of {split.rule.groups} that the given held-out rows have too"


def _follows_rule(split: Split, parts: Parts, part: int) -> bool:
    if split.rule.by == "rows" or split.units is None or not np.any(parts == part):
        return True
    held, learnt = split.units[parts == part], split.units[parts == TRAIN]
    if split.rule.by == "time":
        return bool(split.rule.time and held.min() > learnt.max())
    return not np.isin(held, learnt).any()
