"""Any model's scores, worked out from its answers, under the names that a network's have."""

import numpy as np

from engine.data.dataset import Dataset
from engine.heads.r2 import r2
from engine.heads.scores import Scores
from engine.kernels.rows import Rows
from engine.models.predictor import Predictor
from engine.models.tokens import Foresight

_LEAST_CHANCE = 1e-7  # A tree can be sure and wrong.


def scores_of(model: Predictor, dataset: Dataset, rows: Rows) -> Scores | None:
    """The loss is the cross-entropy, or else the mean squared error of the scaled targets."""
    if not len(rows):
        return None
    if form := dataset.problem.text:
        return Foresight.of(model, form, dataset.x[rows], dataset.y[rows]).scores(form)
    answers, y, targets = model.answers(dataset.x[rows]), dataset.y[rows], dataset.targets
    if dataset.has_classes:
        chances = [
            targets.chances(answers, target)[np.arange(len(rows)), actual]
            for target, actual in enumerate(y.T.astype(int))
        ]
        return {
            "loss": float(-np.log(np.maximum(chances, _LEAST_CHANCE)).mean()),
            "accuracy": float(np.mean(targets.likeliest(answers) == y)),
        }
    actual = dataset.raw_targets(rows)
    scores: Scores = {
        "loss": float(np.square(targets.encode(answers) - y).mean(dtype=float)),
        "r2": r2(answers, actual, pooled=targets.are_alike),
        "rmse": float(np.sqrt(np.square(answers - actual).mean())),
    }
    if dataset.problem.horizon:
        backtest, rows = dataset.backtest, dataset.backtest.scored(rows)
        ahead = backtest.scores(backtest.answers(model.answerer(), rows), rows)
        scores |= {name: value if np.isfinite(value) else None for name, value in ahead.items()}
    return scores
