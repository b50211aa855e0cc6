"""Ready-made questions: how the error depends on the amount of data, and on the width."""

import math
from dataclasses import replace

import numpy as np

from engine.analysis.plane import Axes
from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.comparing.sweeps import Cell, Outcomes, Sweep
from engine.data.dataset import Dataset
from engine.data.split import TEST, TRAIN, VALIDATION, fair_order
from engine.data.splitting.dealing import unit_classes
from engine.experiments.keys import with_changes
from engine.kernels.rows import Rows
from engine.training.setup import Setup

ROWS, WIDTH = "training rows", "layers.*.units"

_SEEDS, _AMOUNTS = 3, 7
_WIDTHS = (1, 2, 3, 4, 6, 8, 12, 16, 32)


def amount_study(setup: Setup) -> Sweep:
    """On ever more of the training rows. Fewer rows get more epochs, and so as many updates."""
    dataset, training = setup.dataset, setup.experiment.training
    _need_validation(setup)
    rows = dataset.rows(TRAIN)
    fewest = min(max(2 * len(dataset.targets.classes), len(rows) // 50, 5), len(rows))
    amounts = np.unique(np.geomspace(fewest, len(rows), _AMOUNTS).round()).astype(int).tolist()
    seeds = Sweep.plan(setup, {}, _SEEDS).trials
    orders = [_most_wanted_first(dataset, rows, trial.experiment.seed) for trial in seeds]
    trials = []
    for amount in amounts:
        batches = math.ceil(len(rows) / setup.batch_size) / math.ceil(amount / setup.batch_size)
        for trial, order in zip(seeds, orders, strict=True):
            parts = dataset.parts.copy()
            parts[order[amount:]] = TEST  # No trial scores those.
            longer = trial.with_training(epochs=round(training.epochs * batches))
            trials.append(replace(longer, parts=parts))
    settings = [{ROWS: amount} for amount in amounts for _ in seeds]
    return Sweep(setup, {ROWS: amounts}, _SEEDS, settings, trials)


def _most_wanted_first(dataset: Dataset, rows: Rows, seed: int) -> Rows:
    """A split by time keeps its latest rows, and one by group takes whole groups in turn."""
    split = dataset.split
    units = rows if split.units is None else split.units[rows]
    if split.rule.by == "time":
        return rows[np.argsort(units, kind="stable")[::-1]]
    units = np.unique(units if split.rule.by == "group" else rows, return_inverse=True)[1]
    turns = np.argsort(fair_order(unit_classes(units, dataset.strata[rows]), seed))
    return rows[np.argsort(turns[units], kind="stable")]


def width_study(setup: Setup, axes: Axes | None) -> Sweep:
    """A sweep of widths that keeps the last weights: the best would hide overfitting."""
    _need_validation(setup)
    need_width(setup)
    experiment = with_changes(setup.experiment, {"training.keep": "last", "training.patience": 0})
    return Sweep.plan(replace(setup, experiment=experiment), {WIDTH: _WIDTHS}, _SEEDS, axes)


def description_lengths(sweep: Sweep, outcomes: Outcomes) -> Numbers:
    """For each cell, the bits that send its weights and then what it gets wrong in training.

    Each weight takes ½ log₂ N bits for N rows, as in Rissanen's two-part code. NaN is unknown.
    """
    return np.array([_description_length(sweep.setup, cell) for cell in sweep.cells(outcomes)])


def _description_length(setup: Setup, cell: Cell) -> float:
    rows, targets = setup.training_rows, setup.dataset.targets
    if cell.failure or not cell.outcomes:
        return math.nan
    if setup.head.loss.is_log_likelihood:
        error_bits = np.array(cell.scores("loss", "train")) / setup.head.loss_factor / math.log(2)
    elif targets.classes:  # Which rows are wrong, and the right class of each.
        wrong = (1 - np.array(cell.scores("accuracy", "train"))).clip(1e-9, 1 - 1e-9)
        error_bits = -wrong * np.log2(wrong / (len(targets.classes) - 1))
        error_bits -= (1 - wrong) * np.log2(1 - wrong)
    else:  # Gaussian errors, up to a constant that all widths share.
        error_bits = len(targets.names) * np.log2(np.array(cell.scores("rmse", "train")) + 1e-30)
    parameters = cell.outcomes[cell.typical].parameters
    return float(rows * error_bits.mean() + parameters / 2 * math.log2(rows))


def need_width(setup: Setup) -> None:
    if not any(hasattr(layer, "units") for layer in setup.experiment.unrolled.layers):
        raise InputError("This network has no hidden layer whose width could vary. Add one first.")


def _need_validation(setup: Setup) -> None:
    if setup.dataset.judged_part != VALIDATION:
        raise InputError("This study needs validation rows. Give them a share of the split.")
