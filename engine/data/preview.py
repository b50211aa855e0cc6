"""How a table would be used with some settings, even if it cannot be used yet."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from engine.common.errors import InputError
from engine.data import roles
from engine.data.dataset import Dataset
from engine.data.problem import Problem
from engine.data.selection import Selection
from engine.data.settings import Data
from engine.data.table import Column, Table
from engine.data.times import spell_time, times_of

Role = Literal["input", "target", "unused"]

_BARS = 16


@dataclass(frozen=True)
class ColumnPreview:
    column: Column
    role: Role
    note: str
    is_warning: bool
    bars: list[int]  # a histogram, or the commonest labels' counts
    examples: str
    is_coded: bool | None  # Its numbers are taken as categories. None if there is no such choice.


@dataclass(frozen=True)
class Preview:
    table: Table
    columns: list[ColumnPreview]
    dataset: Dataset | None
    error: str  # why there is no dataset

    @classmethod
    def of(cls, table: Table, data: Data) -> Self:
        dataset, problem, error = None, None, ""
        targets = data.targets or roles.default_targets(table)
        advice = {column.name: roles.advise_alone(column) for column in table.columns}
        try:
            selection = Selection.pose(table, data)
            problem, targets = selection.problem, selection.problem.targets
            advice |= _places(problem) if problem.series else selection.advice
            dataset = Dataset.of(table, selection)
        except InputError as refusal:
            error = str(refusal)
        inputs = set(data.inputs or (name for name, each in advice.items() if each.use))
        inputs, columns = set(problem.series) if problem and problem.series else inputs, []
        coded = {each.name: each for each in dataset.inputs.inputs} if dataset else {}
        for column in table.columns:
            name = column.name
            role: Role = "target" if name in targets else "input" if name in inputs else "unused"
            note = column.refusal or ("" if role == "target" else advice[name].reason)
            is_warning = bool(column.refusal or (note and role == "input"))
            if not note and name in coded and coded[name].extra_labels:
                note = f"as {coded[name].describe()}"
            may_be_coded = data.file and table.format.width and column.labels is None
            is_coded = True if name in data.categories else False if may_be_coded else None
            columns.append(
                ColumnPreview(column, role, note, is_warning, *_distribution(column), is_coded)
            )
        return cls(table, columns, dataset, error)


def _places(problem: Problem) -> dict[str, roles.Advice]:
    group = problem.framing.group if problem.framing else ""
    reasons = {True: "it names each row's series", False: "it puts the rows in order of time"}
    return {name: roles.Advice(False, reasons[name == group]) for name in problem.places}


def _distribution(column: Column) -> tuple[list[int], str]:
    values = column.present
    if not values.size:
        return [], ""
    times = times_of(column) if column.kind == "date" else None
    if times and times.has_dates and (days := times.days[~np.isnan(times.days)]).size:
        bars = np.histogram(days, _BARS)[0].tolist()
        return bars, " to ".join(spell_time(np.floor(end)) for end in (days.min(), days.max()))
    if column.labels is not None:
        counts = np.bincount(values.astype(int))
        commonest = np.argsort(-counts, kind="stable")[:_BARS]
        return counts[commonest].tolist(), ", ".join(
            column.labels[index][:40] for index in commonest[:4]
        )
    low, high = float(values.min()), float(values.max())
    bins = ((values[:100_000] - low) / (high - low or 1) * (_BARS - 0.001)).astype(int)
    return np.bincount(bins, minlength=_BARS).tolist(), f"{low:.6g} to {high:.6g}"
