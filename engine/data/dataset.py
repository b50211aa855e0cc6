"""A table made ready for training: its roles chosen, its rows split, its values encoded."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from engine.data import roles
from engine.data.builtin import BUILTIN, GATES, SHIPPED, Task
from engine.data.encoding import InputEncoding, TargetEncoding
from engine.data.settings import Data
from engine.data.split import TEST, TRAIN, Parts, split_rows
from engine.data.table import Numbers, Table, counted, listed
from engine.errors import InputError
from engine.kernels.memory import Array
from engine.kernels.rows import Rows


@dataclass(frozen=True, eq=False)
class Dataset:
    source: Table  # as it was read
    table: Table  # its rows that have a target
    parts: Parts
    inputs: InputEncoding
    targets: TargetEncoding
    notices: tuple[str, ...] = ()

    @classmethod
    def prepare(cls, source: Table, data: Data, parts: Parts | None = None) -> Self:
        """`parts` is a split of these same rows that has to stay as it is."""
        problem = Problem.pose(source, data)
        problem = problem if parts is None else replace(problem, parts=parts)
        names = problem.input_names(data)
        inputs = InputEncoding.fit(problem.train, names, data.features, data.scaling)
        if problem.task == "classification":
            targets = TargetEncoding.of_classes(problem.table[problem.targets[0]], data.labels)
        else:
            targets = TargetEncoding.of_numbers(problem.train, problem.targets, data.scaling)
        notices = (*source.notices, *problem.notices(data, names))
        dataset = cls(source, problem.table, problem.parts, inputs, targets, notices)
        dataset.x  # noqa: B018  (Encoding may refuse the data, so do not leave it for later.)
        return dataset

    @property
    def task(self) -> Task:
        return "classification" if self.targets.classes else "regression"

    @property
    def metric(self) -> str:
        return "accuracy" if self.targets.classes else "r2"

    @property
    def input_names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.inputs.inputs)

    @cached_property
    def x(self) -> Array:
        return self.inputs.encode(self.inputs.raw(self.table))

    @cached_property
    def y(self) -> Array:
        """A column of class numbers, or the scaled targets."""
        return self.targets.encode(self.targets.raw(self.table))

    def rows(self, part: int) -> Rows:
        return np.flatnonzero(self.parts == part)

    def row_number(self, row: int) -> int:
        """Its number in the data, from 1, counting the rows that were left out too."""
        return int(self._source_rows[row]) + 1

    @cached_property
    def _source_rows(self) -> Rows:
        return np.flatnonzero(self.source.has_values(self.targets.names))


@dataclass(frozen=True, eq=False)
class Problem:
    """What is to be predicted, and from which rows. The choice of inputs never changes it."""

    table: Table
    targets: tuple[str, ...]
    task: Task
    parts: Parts
    rows_without_target: int

    @classmethod
    def pose(cls, source: Table, data: Data) -> Self:
        targets = data.targets or default_targets(source, data)
        columns = [source[name] for name in targets]
        source.check_usable(targets)
        builtin_task = BUILTIN[data.builtin].task if data.builtin and not data.target else None
        task = data.task or builtin_task or roles.guess_task(columns)
        if task == "classification" and len(targets) > 1:
            raise InputError("Classes can be predicted for one target at a time. Choose one.")
        for column in columns:
            if task == "regression" and column.labels:
                raise InputError(
                    f"“{column.name}” holds text, such as “{column.labels[0]}”, so it cannot be "
                    "fitted as a number. Choose classification, or another target."
                )
        has_target = source.has_values(targets)
        table = source if has_target.all() else source.keep(has_target)
        if len(table) == table.test_rows:
            raise InputError(f"No row has a value for {listed(targets)}. Choose another target.")
        parts = _split(table, targets[0] if task == "classification" else None, data)
        return cls(table, targets, task, parts, len(source) - len(table))

    @cached_property
    def train(self) -> Table:
        return self.table.keep(self.parts == TRAIN)

    @cached_property
    def advice(self) -> dict[str, roles.Advice]:
        return roles.advise(self.table, self.train, self.targets, self.task)

    def input_names(self, data: Data) -> tuple[str, ...]:
        names = data.inputs or tuple(name for name in self.table.names if name not in self.targets)
        if _chooses_inputs(data):
            names = tuple(name for name in names if self.advice[name].use)
        if not names:
            reasons = [f"“{name}”: {advice.reason}" for name, advice in self.advice.items()]
            why = f" ({'; '.join(reasons[:5])})" if reasons else ""
            raise InputError(
                f"No column is left to predict {listed(self.targets)} from{why}. "
                "Check the separator, or name the inputs yourself."
            )
        if both := set(names) & set(self.targets):
            raise InputError(f"“{both.pop()}” cannot be both an input and the target.")
        self.table.check_usable(names)
        return names

    def notices(self, data: Data, inputs: tuple[str, ...]) -> Iterator[str]:
        if self.rows_without_target:
            yield f"Left out {counted(self.rows_without_target, 'row')} with no target."
        if given := self.table.test_rows:
            prints = _fingerprints(self.table)
            if seen := int(np.isin(prints[-given:], prints[:-given]).sum()):
                yield f"Found {counted(seen, 'test row')} also in the training file."
        reasons: dict[roles.Advice, list[str]] = {}
        for name, advice in self.advice.items() if _chooses_inputs(data) else ():
            if advice.reason:
                reasons.setdefault(advice, []).append(f"“{name}”")
        for advice, names in reasons.items():
            reason = advice.reason.replace("it", "each", 1) if len(names) > 1 else advice.reason
            if advice.use:
                yield f"Kept {listed(names)}, but {reason}. Check that it is fair to use."
            else:
                yield f"Left out {listed(names)}: {reason}."
        if gaps := sum(self.table[name].missing for name in inputs if not self.table[name].is_tick):
            yield f"Filled {counted(gaps, 'gap')} with typical values of the training rows."
        if self.task == "classification" and data.builtin not in GATES:
            target = self.table[self.targets[0]]
            values, counts = np.unique(target.values, return_counts=True)
            rare = [f"“{target.text(v)}”" for v in values[counts < np.count_nonzero(data.split)]]
            if rare:
                yield f"Too few rows of {listed(rare)} to fill every part: training has them first."


def _chooses_inputs(data: Data) -> bool:
    return data.inputs is None and data.file is not None


def default_targets(table: Table, data: Data) -> tuple[str, ...]:
    if data.builtin in SHIPPED:
        return (SHIPPED[data.builtin].target,)
    return table.targets or (roles.guess_target(table),)


def _split(table: Table, classes: str | None, data: Data) -> Parts:
    if data.builtin in GATES:
        return np.full(len(table), TRAIN, np.uint8)
    if data.parts is not None:
        return np.array(data.parts, np.uint8)
    count = len(table) - table.test_rows
    groups = np.zeros(count, np.int64)
    if classes is not None:
        TargetEncoding.of_classes(
            table[classes], data.labels
        )  # Refuses thousands, before the work.
        groups = np.unique(table[classes].values[:count], return_inverse=True)[1]
    train, validation, test = data.split
    shares = (train + test, validation, 0) if table.test_rows else data.split
    given_test = np.full(table.test_rows, TEST, np.uint8)
    firsts, copies = _copies(table, count) if data.file else (slice(None), slice(None))
    return np.concatenate([split_rows(groups[firsts], shares, data.seed)[copies], given_test])


def _fingerprints(table: Table) -> Numbers:
    """Equal for equal rows, and all but never for others."""
    prints = np.zeros(len(table))
    for weight, column in zip(
        np.random.default_rng(0).uniform(1, 2, len(table.columns)), table.columns, strict=True
    ):
        prints += np.sin(np.nan_to_num(column.values, nan=np.pi) * weight + weight)
    return prints


def _copies(table: Table, count: int) -> tuple[Rows | slice, Rows | slice]:
    """The first of each different row, and each row's place among those. Copies share a part.

    Where the columns have so few values that rows agree by chance, none is a copy.
    """
    _, firsts, copies = np.unique(
        _fingerprints(table)[:count], return_index=True, return_inverse=True
    )
    if len(firsts) == count:
        return slice(None), slice(None)
    variety = sum(np.log(len(np.unique(column.values[:2000]))) for column in table.columns)
    return (
        (firsts, copies)
        if len(firsts) >= 20 and variety > np.log(20 * count)
        else (slice(None), slice(None))
    )
