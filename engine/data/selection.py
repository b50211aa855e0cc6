"""A problem's rows, split into parts, and the columns to predict from."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from engine.common.errors import InputError
from engine.common.shapes import IMAGE, Shape
from engine.common.words import counted, listed
from engine.data import roles
from engine.data.builtin import GATES
from engine.data.inputs.fitting import is_codable
from engine.data.misspellings import likely_misspellings
from engine.data.problem import Problem
from engine.data.settings import Data
from engine.data.split import TRAIN, Parts, split_in_order
from engine.data.splitting.choosing import choose_rule
from engine.data.splitting.copies import find_copies, find_identical
from engine.data.splitting.dealing import Split, deal_table, given_parts, open_shares
from engine.data.splitting.notices import split_notices
from engine.data.splitting.pictures import find_near_copies, find_near_photos
from engine.data.table import Column, Table
from engine.data.target_encoding import TargetEncoding
from engine.data.task import Task
from engine.data.tasks import TASKS, pose_problem, task_of
from engine.kernels.rows import Rows
from engine.pretrained.backbones import BACKBONES

_TICK = roles.Advice(False, "it holds ticks, not numbers")


@dataclass(frozen=True, eq=False)
class Selection:
    """A problem's rows, parts and inputs."""

    data: Data
    problem: Problem
    table: Table
    source_rows: Rows
    parts: Parts
    rows_without_target: int
    split: Split
    remarks: tuple[str, ...] = ()  # the task's own notices

    @classmethod
    def pose(
        cls, source: Table, data: Data, parts: Parts | None = None, split: Split | None = None
    ) -> "Selection":
        """Choose and split the rows.

        `parts`, if given, are kept. With the `split` that they follow, nothing is decided again.
        """
        _check_photos(source, data)
        problem = pose_problem(source, data)
        table, rows = problem.usable(source)
        unsplit = np.full(len(table), TRAIN, np.uint8)
        wild = int(problem.has_wild_target(source).sum())
        without_target = len(source) - problem.window - len(table) - wild
        chosen: Selection = cls(data, problem, table, rows, unsplit, without_target, Split())
        if parts is not None and split and not problem.series:
            chosen = chosen._with(split, parts)
        else:
            chosen = chosen._dealt()
            chosen = chosen if parts is None else replace(chosen, parts=parts)
        if not np.any(chosen.parts == TRAIN):
            raise InputError("That leaves no row to train on.")
        settled = chosen.task.settle(problem, source, chosen.source_rows, chosen.parts, data)
        return replace(chosen, **settled._asdict()) if settled else chosen

    def _with(self, split: Split, parts: Parts) -> Self:
        if (kept := split.kept) is None:
            return replace(self, split=split, parts=parts)
        table, rows = self.table.keep(kept), self.source_rows[kept]
        return replace(self, table=table, source_rows=rows, split=split, parts=parts)

    def _dealt(self) -> "Selection":
        table, problem, data = self.table, self.problem, self.data
        if data.builtin in GATES:
            return self
        if own := self.task.deal(problem, table, data):
            return self._with(*own)
        if data.parts is not None and not problem.series:
            return replace(self, parts=np.array(data.parts, np.uint8))
        label = TASKS[problem.task].class_column(table, problem.targets)
        rule = choose_rule(table, problem, data, label)
        if problem.series:
            parts = split_in_order(table.open_rows, open_shares(table, data.split))
            return self._with(Split(rule), np.concatenate([parts, given_parts(table)]))
        split, strata = Split.of(table, rule), self._strata()

        def dealt(copies: Rows | None) -> "Selection":
            shared = split.with_copies(copies)
            return self._with(*deal_table(table, shared, strata, data.split, data.seed))

        if data.file and data.copies == "identical":
            return dealt(find_identical(table))
        # Copies depend on the inputs, and those are chosen on training rows: so deal twice.
        draft = dealt(None)
        return draft if (copies := draft.find_copies(table)) is None else dealt(copies)

    def _strata(self) -> Rows:
        table, labels = self.table, self.data.labels
        if not (label := self.task.class_column(table, self.problem.targets)):
            return np.zeros(len(table), np.int64)
        TargetEncoding.of_classes(table[label], labels)  # Refuses thousands, before the work.
        if self.task.is_supervised and not labels:
            _check_held_out_classes(table[label], table.open_rows)
        return np.unique(table[label].values, return_inverse=True)[1]

    def find_copies(self, table: Table) -> Rows | None:
        """The first row that each agrees with in the columns in use. None if no two do."""
        if not self.data.file or self.data.copies == "identical" or self.problem.made_inputs:
            return None
        if table.photos:
            return find_near_photos(table.photos)
        group, shape = self.split.rule.group, self.shape or ()
        inputs = [table[name] for name in self._wanted_inputs]
        if len(shape) == IMAGE and len(inputs) == math.prod(shape):
            return find_near_copies(inputs, shape)
        inputs = [c for c in inputs if c.name != group or self.split.rule.by != "group"]
        return find_copies(inputs, [table[name] for name in self.problem.targets])

    @property
    def shape(self) -> Shape | None:
        """A row's shape with the channels last, if the rows are images or sequences."""
        return (None if self.problem.made_inputs else self.data.shape) or self.table.shape

    @property
    def task(self) -> Task:
        return task_of(self.problem)

    @property
    def needs_plain_inputs(self) -> bool:
        return bool(self.shape or self.table.photos) or self.task.needs_plain_inputs

    @cached_property
    def train(self) -> Table:
        return self.table.keep(self.parts == TRAIN)

    @cached_property
    def advice(self) -> dict[str, roles.Advice]:
        problem, rule = self.problem, self.split.rule
        group = rule.group if rule.by == "group" else ""
        if self.needs_plain_inputs:
            others = [c for c in self.table.columns if c.name not in (*problem.targets, group)]
            wanted = math.prod(self.shape) if self.shape else None
            if pretrained := self.data.pretrained:
                wanted = BACKBONES[pretrained].features
            ticks = {c.name: _TICK for c in others if self._is_tick(c.name)}
            advice = self.task.advise_on_numbers(others, wanted) | ticks
            return advice | ({group: roles.GROUPS} if group else {})
        advice = roles.advise(self.table, self.train, problem.targets, self.task.find_leak, group)
        coded = (name for name in advice if not advice[name].use and name != group)
        return advice | {
            name: roles.Advice(True)
            for name in coded
            if is_codable(self.table[name], self.data.coding_in_use)
        }

    @property
    def _wanted_inputs(self) -> tuple[str, ...]:
        targets, rule = self.problem.targets, self.split.rule
        unused = (*targets, rule.group) if rule.by == "group" else targets
        names = self.data.inputs or tuple(name for name in self.table.names if name not in unused)
        return tuple(n for n in names if self.advice[n].use) if self._chooses_inputs else names

    @cached_property
    def input_names(self) -> tuple[str, ...]:
        problem, targets = self.problem, self.problem.targets
        if problem.made_inputs:
            return problem.made_inputs
        if not (names := self._wanted_inputs):
            reasons = [f"“{name}”: {advice.reason}" for name, advice in self.advice.items()]
            why = f" ({'; '.join(reasons[:5])})" if reasons else ""
            if not self.task.is_supervised:
                raise InputError(f"This task needs columns of numbers, and there is none{why}.")
            raise InputError(
                f"No column is left to predict {listed(targets) or 'anything'} from{why}. "
                "Check the separator, name the inputs yourself, or choose a task with no target."
            )
        if both := set(names) & set(targets):
            raise InputError(f"“{both.pop()}” cannot be both an input and the target.")
        self.table.check_usable(names)
        for name in names if self.needs_plain_inputs else ():
            if self.table[name].labels is not None or self._is_tick(name):
                kind = "ticks" if self.table[name].labels is None else "text"
                raise InputError(f"“{name}” holds {kind}, and here every input must be a number.")
        if self.shape and math.prod(self.shape) != len(names):
            raise InputError(
                f"The shape {list(self.shape)} needs {math.prod(self.shape):,} input columns, and "
                f"there are {len(names):,}. Check data.shape and the target."
            )
        return names

    def _is_tick(self, name: str) -> bool:
        return not (self.shape or self.table.photos) and self.train[name].is_tick

    @property
    def _chooses_inputs(self) -> bool:
        is_raw = self.data.file is not None or self.task.needs_plain_inputs
        return self.data.inputs is None and is_raw and not self.problem.made_inputs

    def notices(self) -> Iterator[str]:
        yield from self.remarks
        if self.rows_without_target:
            lack = "a gap in a target" if len(self.problem.targets) > 1 else "no target"
            yield f"Left out {counted(self.rows_without_target, 'row')} with {lack}."
        if np.any(np.diff(self.source_rows) < 0):
            yield f"Put the rows in the order of “{self.problem.time}”."
        held_out = {"validation": self.table.validation_rows, "test": self.table.test_rows}
        if not self.data.test_file and (
            own := [f"{n:,} {part}" for part, n in held_out.items() if n]
        ):
            yield f"Kept its own {' and '.join(own)} rows apart, in place of the split's share."
        if self.problem.text or self.task.predicts == "groups":
            yield from self.split.notices
        if self.problem.text:
            return
        if not self.problem.series and self.task.predicts != "groups":
            label = self.task.class_column(self.table, self.problem.targets)
            yield from split_notices(self.table, self.split, self.parts, self.data, label)
        is_open = self._chooses_inputs and not self.shape
        if shape := is_open and roles.guess_image_shape(self.table, self.problem.targets):
            yield f"If these rows are images, give them the shape {list(shape)} to convolve them."
        reasons: dict[roles.Advice, list[str]] = {}
        for name, advice in self.advice.items() if self._chooses_inputs else ():
            if advice.reason and not self.table.has_whole_rows:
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
        label = self.task.class_column(self.table, self.problem.targets)
        if label and self.task.is_supervised and self.data.builtin not in GATES:
            target = self.table[label]
            values, counts = np.unique(target.values, return_counts=True)
            rare = [
                f"“{target.text(v)}”" for v in values[counts < np.count_nonzero(self.data.split)]
            ]
            if rare and self.split.rule.by == "rows":
                yield f"Too few rows of {listed(rare)} to fill every part: training has them first."
                if target.labels is None:
                    yield f"If “{label}” counts something, choose regression as the task."


def _check_photos(source: Table, data: Data) -> None:
    if not data.pretrained:
        return
    if data.task not in (None, "classification") or data.targets not in ((), source.targets):
        raise InputError(
            "With a pretrained network, the model predicts each photo's folder. Choose classes "
            "as the task, or read the photos as small images."
        )
    if data.inputs:
        raise InputError("All of a pretrained network's features are used: leave out data.inputs.")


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
