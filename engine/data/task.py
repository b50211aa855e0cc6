"""What every task declares and does. By itself, it is regression."""

from typing import Literal, NamedTuple

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.data import roles
from engine.data.encoding import InputEncoding
from engine.data.problem import Problem
from engine.data.settings import Data, Scaling
from engine.data.split import Parts
from engine.data.splitting.dealing import Split
from engine.data.table import Column, Table, TaskName
from engine.data.target_encoding import TargetEncoding
from engine.data.wild import target_bounds
from engine.kernels.rows import Rows

Names = tuple[str, ...]
Predicted = Literal["classes", "numbers", "inputs", "tokens", "samples", "groups", "actions"]


class Settled(NamedTuple):
    """A problem, its rows and their parts, once all that depends on the split is known."""

    problem: Problem
    table: Table
    parts: Parts
    rows_without_target: int
    remarks: tuple[str, ...]


class Task:
    """Regression, from which each other task declares how it differs."""

    name: TaskName = "regression"
    title, default_loss = "Numbers", "mse"
    predicts: Predicted = "numbers"  # picks the head
    metric = "r2"  # by which any two models are compared
    is_supervised = True  # Otherwise it learns the inputs, and the target only labels the rows.
    activity = ""  # what it does instead, as in "generates rows"
    maps_rows = False  # It learns where the rows lie, so a plane shows them and no answer.
    has_intervals = True  # around its predictions
    shares_columns = False  # between its inputs and its targets
    needs_plain_inputs = False  # numbers, with no categories, formulas or whitening
    code_width = 0  # of the suggested bottleneck, if a network could otherwise copy its inputs
    find_leak = staticmethod(roles.against_numbers)

    def choose_targets(self, source: Table, data: Data) -> Names:
        if len(source.columns) == 1 and source.columns[0].labels:
            raise InputError(
                "This is one column of text. A table needs a column to predict, and at least one "
                "more to predict it from. If it has those, check the separator."
            )
        targets = data.targets or roles.default_targets(source)
        source.check_usable(targets)
        return targets

    def pose(self, source: Table, targets: Names, data: Data) -> Problem:
        check_numbers(source, targets)
        is_tamed = data.coding_in_use != "plain" and not source.has_alike_targets
        bounds = [target_bounds(source[name].present) for name in targets if is_tamed]
        return Problem.parse({"task": self.name, "targets": targets, "bounds": bounds})

    def advise_on_numbers(
        self, columns: list[Column], wanted: int | None
    ) -> dict[str, roles.Advice]:
        """Which columns to use, if only numbers will do."""
        return roles.advise_for_numbers(columns, wanted)

    def deal(self, problem: Problem, table: Table, data: Data) -> tuple[Split, Parts] | None:
        """The split of the usable rows, if the task has a way of its own."""
        return None

    def scaling(self, data: Data) -> Scaling:
        return data.scaling

    def settle(
        self, problem: Problem, source: Table, rows: Rows, parts: Parts, data: Data
    ) -> Settled | None:
        """Fit what the rows themselves depend on, if anything. `rows` are the usable ones."""
        return None

    @property
    def head_family(self) -> str:
        return self.predicts

    def signals(self, train: Table, targets: Names) -> Numbers:
        """The training rows' targets as numbers of a like size, for an encoding to learn from."""
        values = np.array([train[name].values for name in targets], float).reshape(-1, len(train)).T
        return np.asarray(values / (values.std(axis=0) + 1e-30))

    def class_column(self, table: Table, targets: Names) -> str:
        """The column that sorts the rows into classes, or nothing. The split is fair to each."""
        return ""

    def fit_targets(
        self, problem: Problem, table: Table, train: Table, inputs: InputEncoding, data: Data
    ) -> TargetEncoding:
        encoding = TargetEncoding.of_numbers(train, problem.targets, data.scaling)
        return encoding if inputs.coding == "plain" else encoding.never_negative(train)


def check_numbers(source: Table, names: Names) -> None:
    for column in [source[name] for name in names]:
        if column.labels:
            raise InputError(
                f"“{column.name}” holds text, such as “{column.labels[0]}”, so it cannot be "
                "fitted as a number. Choose classification, or another column."
            )
