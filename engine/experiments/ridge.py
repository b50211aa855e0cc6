"""The L2 penalty that a linear model's training rows call for."""

import numpy as np

from engine.data.dataset import Dataset
from engine.data.split import TRAIN

_PENALTIES = (1e-4, 3e-4, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
_MOST_ROWS, _MOST_INPUTS = 20_000, 500


def likeliest_penalty(dataset: Dataset) -> float:
    """The `training.l2` under which the targets are likeliest, as in Bayesian ridge regression."""
    rows = dataset.sample(TRAIN, _MOST_ROWS)
    x, y = dataset.x[rows, :_MOST_INPUTS].astype(float), dataset.y[rows].astype(float)
    x, y = x - x.mean(axis=0), y - y.mean(axis=0)
    powers, directions = np.linalg.eigh(x.T @ x)
    effects = np.square(directions.T @ (x.T @ y)).sum(axis=1)

    def deviance(l2: float) -> float:
        ridge = l2 / 2 * y.size
        rest = max(np.square(y).sum() - np.sum(effects / (powers + ridge)), 1e-30)
        return float(len(rows) * np.log(rest) + np.log1p(powers.clip(min=0) / ridge).sum())

    return min(_PENALTIES, key=deviance)
