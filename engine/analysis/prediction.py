"""Predictions for new rows, with a notice wherever the network is on unfamiliar ground."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from engine.analysis.forecasting import Roller
from engine.analysis.probe import outputs
from engine.data.dataset import Dataset
from engine.data.series import time_order, with_past
from engine.data.split import TRAIN
from engine.data.table import Numbers, Table, number_label
from engine.errors import InputError
from engine.kernels.memory import Array
from engine.kernels.rows import Rows
from engine.shapes import IMAGE
from engine.training.run import Run
from engine.uncertainty.intervals import Interval
from engine.words import counted, listed

NOT_SURE = "not sure"

_FAR = 0.5  # of the training range, beyond its nearer end


@dataclass(frozen=True)
class Prediction:
    dataset: Dataset
    answers: Numbers  # a row for each row: each class's probability, or each target's value
    notices: tuple[str, ...]
    bounds: Numbers | None = None  # [row, lower or upper, target]
    doubts: Mapping[int, str] = field(default_factory=dict)  # by row: what is unfamiliar in it

    def columns(self, threshold: float = 0.0, decimal: str = ".") -> dict[str, list[str]]:
        """As text, to full float32 precision. A class less likely than `threshold` is not named."""
        targets = self.dataset.targets
        if not targets.classes:
            kinds = {"prediction": self.answers}
            if self.bounds is not None:
                kinds |= {"lower": self.bounds[:, 0], "upper": self.bounds[:, 1]}
            return {
                f"{kind}({name})" if len(targets.names) > 1 else kind: text
                for kind, values in kinds.items()
                for name, text in zip(targets.names, _texts(values, decimal), strict=True)
            }
        choices = np.where(self.answers.max(axis=1) >= threshold, self.answers.argmax(axis=1), -1)
        labels = (*targets.classes, NOT_SURE)
        chances = {
            f"p({name})": text
            for name, text in zip(targets.classes, _texts(self.answers, decimal), strict=True)
        }
        return {"prediction": [labels[choice] for choice in choices], **chances}


def _texts(values: Numbers, decimal: str) -> list[list[str]]:
    columns = values.T.clip(-3e38, 3e38).astype(np.float32)
    return [[str(x).replace(".", decimal) if x == x else "" for x in column] for column in columns]


def predict(run: Run, table: Table, interval: Interval | None = None) -> Prediction:
    """Columns are matched by name. Those that the network does not use are ignored."""
    dataset, present = run.dataset, set(table.names)
    if absent := [f"“{name}”" for name in dataset.input_names if name not in present]:
        raise InputError(
            f"the network needs {listed(absent)}, but the columns here are only "
            f"{listed(table.names)}."
        )
    if table.shape and dataset.inputs.shape not in (None, table.shape):
        raise InputError(
            f"its rows have the shape {list(table.shape)}, and the network needs "
            f"{list(dataset.inputs.shape or ())}."
        )
    table.check_usable(dataset.input_names)
    x = dataset.inputs.encode_table(table)
    answers = run.setup.objective.answers(outputs(run.network(), x))
    if dataset.is_shaped:
        notices, doubts = list(_shaped_notices(dataset, x)), {}
    else:
        odd = list(_odd_rows(dataset, table))
        notices = [*(each.notice for each in odd), *_fillings(dataset, table)]
        doubts = {row: each.doubt for each in odd for row in each.rows.tolist()}
    bounds, remarks = interval.around(dataset, x, answers) if interval else (None, [])
    return Prediction(dataset, answers, (*table.notices, *notices, *remarks), bounds, doubts)


def predict_series(run: Run, table: Table, interval: Interval | None = None) -> Prediction:
    """Each row from the window before it. Empty rows at the end are forecast one from another."""
    dataset, goal = run.dataset, run.dataset.goal
    order, known, windows = _windows(dataset, table)
    found = predict(run, windows, interval)
    last = dataset.inputs.raw(windows.keep(np.array([-1])))
    ahead = Roller(run.network(), run.setup.objective).roll(last, len(table) - known)
    answers = np.full((len(table), len(goal.targets)), np.nan)
    answers[order[goal.window :]] = np.vstack([found.answers[:-1], ahead])
    bounds = None
    if found.bounds is not None:  # Only the first step ahead has true values before it.
        rows = order[goal.window : known + 1]
        bounds = np.full((len(table), 2, len(goal.targets)), np.nan)
        bounds[rows] = found.bounds[: len(rows)]
    following = ", ".join(f"{value:.6g}" for value in found.answers[-1])
    notice = (
        f"The first {counted(goal.window, 'row')} in time fill the window. After the last value "
        f"comes {following}."
    )
    return Prediction(dataset, answers, (*table.notices, notice, *found.notices), bounds)


def latest_window(dataset: Dataset) -> dict[str, float]:
    """The inputs from which the value after the end of its series is forecast."""
    last = dataset.inputs.raw(_windows(dataset, dataset.source)[2].keep(np.array([-1])))[0]
    return dict(zip(dataset.input_names, last.tolist(), strict=True))


def _windows(dataset: Dataset, table: Table) -> tuple[Rows, int, Table]:
    """The rows' order in time, how many are known, and their windows with one more at the end."""
    goal = dataset.goal
    table.check_usable(goal.series)
    order = time_order(table, goal.time)
    series = table.only(goal.series).keep(order)
    known = int(np.flatnonzero(series.has_values(goal.targets)).max(initial=-1)) + 1
    if known < goal.window:
        raise InputError(
            f"a forecast needs the last {goal.window:,} values, and there are {known:,}."
        )
    longer = series.keep(np.append(np.arange(known), 0))
    return order, known, with_past(longer, goal.series, goal.window)


def _shaped_notices(dataset: Dataset, x: Array) -> Iterator[str]:
    known = dataset.training_inputs(2000)
    low, high = float(known.min()), float(known.max())
    if count := int((np.abs(x - (low + high) / 2) > (0.5 + _FAR) * (high - low)).any(axis=1).sum()):
        yield f"Found values far outside the training range in {counted(count, 'row')}."
    elif len(dataset.shape) == IMAGE and np.ptp(x) < (high - low) / 50:
        yield "These images have far less contrast than those of training. Are they on its scale?"


class _OddRows(NamedTuple):
    rows: Rows
    doubt: str
    notice: str


def _odd_rows(dataset: Dataset, table: Table) -> Iterator[_OddRows]:
    train, raw = dataset.rows(TRAIN), dataset.inputs.raw(table)
    for each, values in zip(dataset.inputs.inputs, raw.T, strict=True):
        column, known = table[each.name], dataset.table[each.name].take(train).present
        if each.categories is not None:
            is_strange, how = values < 0, "which training never saw"
        elif known.size:
            low, high = known.min(), known.max()
            is_strange = np.abs(values - (low + high) / 2) > (0.5 + _FAR) * (high - low)
            how = f"far outside the training range of {number_label(low)} to {number_label(high)}"
        else:
            continue
        if (rows := np.flatnonzero(is_strange)).size:
            place = f" in row {rows[0] + 1:,}" if len(table) > 1 else ""
            notice = f"“{each.name}” is “{column.text(column.values[rows[0]])}”{place}, {how}."
            if len(rows) > 1:
                notice += f" The same goes for {counted(len(rows) - 1, 'more row')}."
            yield _OddRows(rows, f"unusual {each.name}", notice)
    is_empty = np.all([np.isnan(table[name].values) for name in dataset.input_names], axis=0)
    if len(table) > 1 and (rows := np.flatnonzero(is_empty)).size:
        where = f"{counted(len(rows), 'row')}, first in row {rows[0] + 1:,}"
        yield _OddRows(rows, "no inputs", f"Found no input at all in {where}.")


def _fillings(dataset: Dataset, table: Table) -> Iterator[str]:
    inputs = dataset.inputs
    numbers = inputs.numbers(inputs.raw(table)).T if inputs.formulas else ()
    for formula, values in zip(inputs.formulas, numbers, strict=False):
        if count := int((~np.isfinite(values)).sum()):
            yield f"“{formula.text}” has no value in {counted(count, 'row')}: took the mean."
    if gaps := sum(table[name].missing for name in dataset.input_names):
        yield f"Filled {counted(gaps, 'gap')} with typical values of the training rows."
