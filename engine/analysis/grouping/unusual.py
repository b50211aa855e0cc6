"""The most unusual rows, and the columns that make each one so."""

import functools
from dataclasses import dataclass

import numpy as np

from engine.common.numerics import Numbers
from engine.common.words import joined, rounded
from engine.data.dataset import Dataset
from engine.grouping.norm import Norm, fold_of, norm_of
from engine.kernels.memory import Array
from engine.models.groups import with_gaps

_MOST_RANKED, _MOST_BLAMED = 100, 3
_ODD, _WILD = 3.0, 8.0  # standard deviations
_TIED = 0.25  # a partial correlation


@dataclass(frozen=True)
class UnusualRow:
    row: int  # of the dataset
    score: float
    columns: tuple[str, ...]
    reason: str


@dataclass(frozen=True, eq=False)
class UnusualRows:
    scores: Numbers  # of every row
    worst: list[UnusualRow]


@functools.lru_cache(maxsize=1)
def unusual_rows(dataset: Dataset) -> UnusualRows:
    norm, inputs, worst = norm_of(dataset), dataset.inputs, []
    scores = np.concatenate([norm.surprises(x) for _, x in with_gaps(inputs, dataset.table)])
    rows = np.argsort(-scores, kind="stable")[:_MOST_RANKED]
    encoded = np.vstack([x for _, x in with_gaps(inputs, dataset.table.keep(rows))])
    for row, x in zip(rows.tolist(), encoded, strict=True):
        blamed = {} if dataset.is_shaped else _blamed(norm, dataset, row, x)
        worst.append(UnusualRow(row, float(scores[row]), tuple(blamed), "; ".join(blamed.values())))
    return UnusualRows(scores, worst)


def _blamed(norm: Norm, dataset: Dataset, row: int, encoded: Array) -> dict[str, str]:
    """The column that its row's others least expect is taken out, until none is left that odd."""
    names, x, found = dataset.input_names, norm.scaled(encoded[None]), dict[str, str]()
    judges = norm.judges(int(fold_of(encoded[None])[0]))
    while len(found) < _MOST_BLAMED and not np.isnan(x).all():
        gaussian = min(judges, key=lambda each: float(each.surprise(x)[0]))
        precisions = (1 - np.square(gaussian.axes).sum(axis=0)).clip(min=1e-12) / gaussian.noise
        oddness = np.abs(gaussian.pulls(gaussian.filled(x))[0]) / np.sqrt(precisions)
        column = int(np.where(np.isnan(x[0]), -1, oddness).argmax())
        if found and oddness[column] < _ODD:
            break
        x[0, column] = np.nan
        if oddness[column] > _WILD:  # Then it had chosen the Gaussian by itself.
            gaussian = min(judges, key=lambda each: float(each.surprise(x)[0]))
        likeliest = (gaussian.filled(x) + gaussian.mean) * norm.scale + norm.centre
        span = dataset.signature.table.by_name[names[column]].span or (None, None)
        expected = rounded(
            float(np.clip(dataset.inputs.scaler.unscale(likeliest)[0, column], *span))
        )
        ties = gaussian.pulls(np.eye(1, len(names), column))[0] / np.sqrt(precisions[column])
        ties = np.abs(ties) / np.sqrt(precisions) * ~np.isnan(x[0])
        partners = [names[n] for n in np.argsort(-ties)[:2] if ties[n] > _TIED]
        whose = (
            f"its {joined(partners)} suggest{'s' if len(partners) < 2 else ''}"
            if partners
            else "like rows have"
        )
        own = dataset.table[names[column]]
        found[own.name] = f"{own.name} is {own.values[row]:.6g}, where {whose} {expected}"
    return found
