"""Forecasts for the rows of a file: a step ahead where values are known, and on from the last."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.progress import Progress, no_progress
from engine.common.words import counted, listed
from engine.data.dataset import Dataset
from engine.data.series.panel import Panel
from engine.data.table import Column, Table
from engine.kernels.rows import Rows
from engine.predicting.outlook import MAX_STEPS, Outlook, roll_on
from engine.predicting.rows import Prediction

_PIECE_VALUES = 4_000_000


def predict_series(
    outlook: Outlook, table: Table, share: float = 0, progress: Progress = no_progress
) -> Prediction:
    """With bounds that should hold this share of the values, if it is not 0."""
    model, problem = outlook.model, outlook.model.signature.problem
    if problem.framing and problem.time and not any(name in table for name in problem.series):
        empty = (Column(name, "number", np.full(len(table), np.nan)) for name in problem.series)
        table = replace(table, columns=(*table.columns, *empty))
    panel = problem.panel(table)
    _check_names(panel)
    past = _past_of(outlook, panel)
    answers = np.full((len(panel.rows), panel.targets), np.nan)
    origins = past.latest(panel.series, panel.steps - 1, 0)
    distances = panel.steps - past.steps[origins]

    # Each series' last known entry, from which every later one is forecast.
    ends = np.full(len(panel.framing.names), -1)
    ends[past.series[past.ends]] = past.ends
    ends = ends[panel.series]
    is_beyond = (ends >= 0) & (panel.steps > past.steps[ends])
    distances = np.where(is_beyond, panel.steps - past.steps[ends], distances)
    has_window = panel.steps - past.first_steps[origins] >= problem.window
    within = np.flatnonzero((origins >= 0) & has_window & ~is_beyond)
    size = _PIECE_VALUES // len(model.signature.inputs.inputs) + 1
    for first in range(0, len(within), size):
        progress(first / len(within) / 2)
        piece = within[first : first + size]
        answers[piece] = roll_on(model, past, panel.series[piece], panel.steps[piece] - 1, 1)[:, 0]

    notices = [*table.notices, *_lacks(panel, table, is_beyond & (distances > MAX_STEPS))]
    final = outlook.final(lambda done: progress((1 + done) / 2))
    past, ends = replace(past, framing=final.signature.problem.framing or past.framing), past.ends
    beyond = np.flatnonzero(is_beyond & (distances <= MAX_STEPS))
    furthest = int(distances[beyond].max(initial=1))
    ahead = roll_on(final, past, past.series[ends], past.steps[ends], furthest)
    answers[beyond] = ahead[
        np.searchsorted(past.series[ends], panel.series[beyond]), distances[beyond] - 1
    ]
    sentences = []
    if len(within) and not np.all(has_window & (origins >= 0)):
        sentences.append(f"The first {counted(problem.window, 'row')} in time fill the window.")
    if len(within) and len(ends) == 1:
        following = ", ".join(f"{value:.6g}" for value in ahead[0, 0])
        sentences.append(f"After the last value comes {following}.")
    notices += [" ".join(sentences)] if sentences else []
    notices += outlook.notices(share) if len(beyond) or share else ()

    bounds = None
    if share:
        bounds = outlook.band.bounds(answers, panel.series, distances.clip(min=1), share)
        bounds = _by_row(bounds, panel.rows, len(table))
    answers = _by_row(answers, panel.rows, len(table))
    return Prediction(model.signature, answers, tuple(notices), bounds)


def latest_window(dataset: Dataset) -> Mapping[str, float]:
    """Under the plain coding, the inputs from which the value after the series is forecast."""
    windows = dataset.backtest.windows
    last = windows.inputs_after(windows.panel.ends[:1])[0]
    typical = [each.typical for each in dataset.inputs.inputs]
    values = np.where(np.isnan(last), typical, last)
    return dict(zip(dataset.input_names, values.tolist(), strict=True))


def with_band(outlook: Outlook, prediction: Prediction, share: float) -> Prediction:
    """Predictions one step ahead in a lone series, with their bounds."""
    zeros = np.zeros(len(prediction.answers), np.int64)
    bounds = outlook.band.bounds(prediction.answers, zeros, zeros + 1, share)
    return replace(prediction, bounds=bounds)


def _past_of(outlook: Outlook, panel: Panel) -> Panel:
    """The file's own values, after those of the run's data if it goes on from them."""
    problem, known = outlook.model.signature.problem, int(panel.is_known.sum())
    if outlook.run and problem.framing and problem.framing.calendar.unit != "rows":
        if not known:
            return outlook.run.dataset.backtest.panel
        panel = panel.after(outlook.run.dataset.backtest.panel)
        known = int(panel.is_known.sum())
    if known < problem.window:
        raise InputError(
            f"a forecast needs the last {problem.window:,} values, and there are {known:,}."
        )
    return panel


def _check_names(panel: Panel) -> None:
    if (framing := panel.framing).group and not len(panel.rows):
        raise InputError(
            f"no row is of a series that training saw. In “{framing.group}”, those are "
            f"{listed(framing.names)}."
        )


def _lacks(panel: Panel, table: Table, is_too_far: np.ndarray) -> list[str]:
    """Why some rows have no prediction."""
    notices, framing = [], panel.framing
    if unplaced := len(table) - len(panel.rows):
        unknown = f", or with a “{framing.group}” that training never saw" if framing.group else ""
        notices.append(f"Passed over {counted(unplaced, 'row')} with no usable time{unknown}.")
    if far := int(is_too_far.sum()):
        notices.append(f"Passed over {counted(far, 'row')} more than {MAX_STEPS:,} steps ahead.")
    return notices


def _by_row(values: Numbers, rows: Rows, count: int) -> Numbers:
    placed = np.full((count, *values.shape[1:]), np.nan)
    placed[rows] = values
    return placed
