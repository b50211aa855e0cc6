"""A problem's rows, split into parts, and the columns to predict from."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from engine.common.errors import InputError
from engine.common.shapes import Shape
from engine.common.words import counted, listed
from engine.data import roles
from engine.data.builtin import GATES
from engine.data.copies import find_copies, fingerprints
from engine.data.encoding import TargetEncoding
from engine.data.inputs.fitting import is_codable
from engine.data.misspellings import likely_misspellings
from engine.data.problem import Problem
from engine.data.series import past_names
from engine.data.settings import Data
from engine.data.split import TEST, TRAIN, VALIDATION, Parts, split_in_order, split_rows
from engine.data.table import Column, Table
from engine.data.tasks import TASKS, Task, pose_problem
from engine.kernels.rows import Rows


@dataclass(frozen=True, eq=False)
class Selection:
    """A problem's rows, parts and inputs. The choice of inputs never changes the other two."""

    data: Data
    problem: Problem
    table: Table
    source_rows: Rows
    parts: Parts
    rows_without_target: int

    @classmethod
    def pose(cls, source: Table, data: Data, parts: Parts | None = None) -> Self:
        """Choose and split the rows. `parts`, if given, is a split of these rows to keep."""
        problem = pose_problem(source, data)
        table, rows = problem.usable(source)
        parts = _split(table, problem, data) if parts is None else parts
        if not np.any(parts == TRAIN):
            raise InputError("That leaves no row to train on.")
        return cls(
            data,
            problem,
            table,
            rows,
            parts,
            len(source) - problem.window - len(table) - int(problem.has_wild_target(source).sum()),
        )

    @property
    def shape(self) -> Shape | None:
        """A row's shape with the channels last, if the rows are images or sequences."""
        return self.table.shape if self.problem.series else self.data.shape or self.table.shape

    @property
    def task(self) -> Task:
        return TASKS[self.problem.task]

    @property
    def needs_plain_inputs(self) -> bool:
        return bool(self.shape) or self.task.needs_plain_inputs

    @cached_property
    def train(self) -> Table:
        return self.table.keep(self.parts == TRAIN)

    @cached_property
    def advice(self) -> dict[str, roles.Advice]:
        problem = self.problem
        if self.needs_plain_inputs:
            others = (column for column in self.table.columns if column.name not in problem.targets)
            return roles.advise_for_numbers(others, math.prod(self.shape) if self.shape else None)
        advice = roles.advise(self.table, self.train, problem.targets, self.task.find_leak)
        coded = (name for name in advice if not advice[name].use)
        return advice | {
            name: roles.Advice(True)
            for name in coded
            if is_codable(self.table[name], self.data.coding_in_use)
        }

    @cached_property
    def input_names(self) -> tuple[str, ...]:
        problem, targets = self.problem, self.problem.targets
        if problem.series:
            return past_names(problem.series, problem.window)
        names = self.data.inputs or tuple(name for name in self.table.names if name not in targets)
        if self._chooses_inputs:
            names = tuple(name for name in names if self.advice[name].use)
        if not names:
            reasons = [f"“{name}”: {advice.reason}" for name, advice in self.advice.items()]
            why = f" ({'; '.join(reasons[:5])})" if reasons else ""
            raise InputError(
                f"No column is left to predict {listed(targets) or 'anything'} from{why}. "
                "Check the separator, or name the inputs yourself."
            )
        if both := set(names) & set(targets):
            raise InputError(f"“{both.pop()}” cannot be both an input and the target.")
        self.table.check_usable(names)
        texts = [name for name in names if self.table[name].labels is not None]
        if texts and self.needs_plain_inputs:
            raise InputError(f"“{texts[0]}” holds text, and here every input must be a number.")
        if self.shape and math.prod(self.shape) != len(names):
            raise InputError(
                f"The shape {list(self.shape)} needs {math.prod(self.shape):,} input columns, and "
                f"there are {len(names):,}. Check data.shape and the target."
            )
        return names

    @property
    def _chooses_inputs(self) -> bool:
        is_raw = self.data.file is not None or self.task.needs_plain_inputs
        return self.data.inputs is None and is_raw and not self.problem.series

    def notices(self) -> Iterator[str]:
        if self.rows_without_target:
            yield f"Left out {counted(self.rows_without_target, 'row')} with no target."
        if np.any(np.diff(self.source_rows) < 0):
            yield f"Put the rows in the order of “{self.problem.time}”."
        held_out = {"validation": self.table.validation_rows, "test": self.table.test_rows}
        if not self.data.test_file and (
            own := [f"{n:,} {part}" for part, n in held_out.items() if n]
        ):
            yield f"Kept its own {' and '.join(own)} rows apart, in place of the split's share."
        if given := self.table.test_rows:
            prints = fingerprints(self.table)
            if seen := int(np.isin(prints[-given:], prints[:-given]).sum()):
                yield f"Found {counted(seen, 'test row')} also in the training file."
        is_open = self._chooses_inputs and not self.shape
        if shape := is_open and roles.guess_image_shape(self.table, self.problem.targets):
            yield f"If these rows are images, give them the shape {list(shape)} to convolve them."
        reasons: dict[roles.Advice, list[str]] = {}
        for name, advice in self.advice.items() if self._chooses_inputs else ():
            if advice.reason and not self.table.shape:
                reasons.setdefault(advice, []).append(f"“{name}”")
        for advice, names in reasons.items():
            reason = advice.reason.replace("it", "each", 1) if len(names) > 1 else advice.reason
            if advice.use:
                yield f"Kept {listed(names)}, but {reason}. Check that it is fair to use."
            else:
                yield f"Left out {listed(names)}: {reason}."
        for name in (*self.problem.targets, *self.input_names) if self.data.file else ():
            pairs = [f"“{a}” for “{b}”" for a, b in likely_misspellings(self.table[name])]
            if pairs:
                yield f"“{name}” may have {listed(pairs, 3)}. If so, correct the file."
        label = self.task.is_supervised and self.task.class_column(self.table, self.problem.targets)
        if label and self.data.builtin not in GATES:
            target = self.table[label]
            values, counts = np.unique(target.values, return_counts=True)
            rare = [
                f"“{target.text(v)}”" for v in values[counts < np.count_nonzero(self.data.split)]
            ]
            if rare:
                yield f"Too few rows of {listed(rare)} to fill every part: training has them first."


def _split(table: Table, problem: Problem, data: Data) -> Parts:
    if data.builtin in GATES:
        return np.full(len(table), TRAIN, np.uint8)
    if data.parts is not None and not problem.series:
        return np.array(data.parts, np.uint8)
    count, (train, validation, test) = table.open_rows, data.split
    given = np.repeat(
        np.array([VALIDATION, TEST], np.uint8), [table.validation_rows, table.test_rows]
    )
    if table.test_rows:
        train, test = train + test, 0
    if table.validation_rows:
        train, validation = train + validation, 0
    shares = train, validation, test
    if problem.series:
        return np.concatenate([split_in_order(count, shares), given])
    groups, task = np.zeros(count, np.int64), TASKS[problem.task]
    if label := task.class_column(table, problem.targets):
        TargetEncoding.of_classes(table[label], data.labels)  # Refuses thousands, before the work.
        if task.is_supervised and not data.labels:
            _check_held_out_classes(table[label], count)
        groups = np.unique(table[label].values[:count], return_inverse=True)[1]
    firsts, copies = find_copies(table, count) if data.file else (slice(None), slice(None))
    return np.concatenate([split_rows(groups[firsts], shares, data.seed)[copies], given])


def _check_held_out_classes(target: Column, open_rows: int) -> None:
    """Refuse a class that only the held-out rows have: it is far more often misspelt than new."""
    known = target.take(slice(open_rows)).distinct_labels()
    held_out = target.take(slice(open_rows, None)).distinct_labels()
    if unseen := [f"“{label}”" for label in held_out if label not in known]:
        raise InputError(
            f"The held-out rows have {listed(unseen, 5)} in “{target.name}”, which training never "
            f"sees: it has {listed([f'“{label}”' for label in known], 8)}. Correct the labels. "
            "If the class is really new, list every class in data.labels to count it as wrong."
        )
