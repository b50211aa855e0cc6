"""How a model's mean answer follows one input, while the other inputs keep their own values."""

from dataclasses import dataclass

import numpy as np

from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.data.inputs import Input
from engine.data.split import TRAIN
from engine.models.model import Model

_ROWS, _GRID_ROWS, _MOST_POINTS, _MOST_CATEGORIES = 500, 20_000, 25, 8


@dataclass(frozen=True, eq=False)
class PartialDependence:
    input: Input
    cells: Numbers  # that the input is set to. Numbers rise; categories have the commonest first.
    answers: Numbers  # [cell, answer], the mean over a sample of the training rows
    is_partial: bool  # Rarer categories, or the outermost numbers, are left out.

    @property
    def is_ordered(self) -> bool:
        return _is_ordered(self.input)


def partial_dependence(model: Model, dataset: Dataset, index: int) -> PartialDependence | None:
    """For the input at this index. None if it has only one value in the training rows."""
    each = dataset.inputs.inputs[index]
    known = each.cells(dataset.table[each.name].take(dataset.sample(TRAIN, _GRID_ROWS)))
    known = known[~np.isnan(known)].astype(float)
    distinct, counts = np.unique(known, return_counts=True)
    if not _is_ordered(each):
        grid = distinct[np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]]
    elif len(distinct) > _MOST_POINTS:  # Few rows lie in the tails, so the model guesses there.
        shares = np.linspace(0.02, 0.98, _MOST_POINTS)
        grid = np.unique(np.quantile(known, shares, method="nearest"))
    else:
        grid = distinct
    if len(grid) < 2:
        return None
    cells = dataset.inputs.cells(dataset.table.keep(dataset.sample(TRAIN, _ROWS)))
    means = []
    for cell in grid:
        cells[:, index] = cell
        means.append(model.answers(dataset.inputs.encode(cells)).mean(axis=0))
    return PartialDependence(each, grid, np.array(means), len(grid) < len(distinct))


def _is_ordered(each: Input) -> bool:
    return each.port != "categories"
