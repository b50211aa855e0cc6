"""What is asked of a table, and which of its rows can answer."""

import math
from dataclasses import replace
from typing import Self

import numpy as np
from pydantic import Field

from engine.common.errors import InputError
from engine.common.settings import Settings
from engine.common.words import listed
from engine.data import roles
from engine.data.builtin import BUILTIN
from engine.data.series import time_column, time_order, with_past
from engine.data.settings import Data
from engine.data.table import Table, Task
from engine.kernels.rows import Rows

_USUAL_WINDOW = 24


def default_targets(table: Table) -> tuple[str, ...]:
    return table.targets or (roles.guess_target(table),)


class Problem(Settings):
    task: Task
    targets: tuple[str, ...]  # For a reconstruction, the column that labels the rows, if any does.
    series: tuple[str, ...] = ()  # whose past a forecast sees: the targets, then any others
    window: int = Field(0, ge=0)
    time: str = ""

    @classmethod
    def of(cls, source: Table, data: Data) -> Self:
        if data.task == "reconstruction":
            return cls(task=data.task, targets=data.targets[:1] or _label(source, data))
        if len(source.columns) == 1 and source.columns[0].labels:
            raise InputError(
                "This is one column of text. A table needs a column to predict, and at least one "
                "more to predict it from. If it has those, check the separator."
            )
        targets = data.targets or default_targets(source)
        columns = [source[name] for name in targets]
        source.check_usable(targets)
        builtin_task = BUILTIN[data.builtin].task if data.builtin and not data.target else None
        task = data.task or builtin_task or _guess_task(source, targets, data)
        if task == "classification" and len(targets) > 1:
            raise InputError("Classes can be predicted for one target at a time. Choose one.")
        series = (
            tuple(dict.fromkeys((*targets, *(data.inputs or ())))) if task == "forecast" else ()
        )
        for column in (*columns, *map(source.__getitem__, series)):
            if task != "classification" and column.labels:
                raise InputError(
                    f"“{column.name}” holds text, such as “{column.labels[0]}”, so it cannot be "
                    "fitted as a number. Choose classification, or another column."
                )
        if task != "forecast":
            return cls(task=task, targets=targets)
        source.check_usable(series)
        window = data.window or max(min(_USUAL_WINDOW, len(source) // 6), 1)
        time = time_column(source)
        return cls(
            task=task,
            targets=targets,
            series=series,
            window=window,
            time="" if time in targets else time,
        )

    def usable(self, source: Table) -> tuple[Table, Rows]:
        """The rows that have a target, and where each is in the source."""
        table, rows = source, np.arange(len(source))
        if self.series:
            rows = time_order(source, self.time)
            ordered = replace(
                source.only((*self.series, self.time)).keep(rows), test_rows=source.test_rows
            )
            table, rows = with_past(ordered, self.series, self.window), rows[self.window :]
        if self.targets and not (has_target := table.has_values(self.targets)).all():
            table, rows = table.keep(has_target), rows[has_target]
        if len(table) == table.test_rows:
            raise InputError(
                f"No row has a value for {listed(self.targets)}. Choose another target."
            )
        return table, rows


def _guess_task(source: Table, targets: tuple[str, ...], data: Data) -> Task:
    """The task that the targets suggest. Numbers with only dates beside them are a forecast."""
    others = (column for column in source.columns if column.name not in targets)
    stands_alone = not data.inputs and not any(roles.advise_alone(c).use for c in others)
    if data.window or (stands_alone and time_column(source) and not source[targets[0]].labels):
        return "forecast"
    return roles.guess_task([source[name] for name in targets])


def _label(source: Table, data: Data) -> tuple[str, ...]:
    """The column, if any, that names what each row is, and so is not reconstructed."""
    numbers = sum(column.labels is None for column in source.columns)
    guess = default_targets(source)
    is_pixel = data.shape and numbers == math.prod(data.shape) and not source[guess[0]].labels
    if is_pixel or set(guess) & set(data.inputs or ()):
        return ()
    is_label = source.targets or roles.guess_task([source[guess[0]]]) == "classification"
    return guess if is_label else ()
