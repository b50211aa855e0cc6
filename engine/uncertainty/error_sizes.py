"""How large a model's error is likely to be for a row, learnt from its errors on known rows.

The logarithm of the error's size is a ridge regression on the prediction, any last hidden layer
and the inputs, of which one may decide the noise and nothing else. Training rows show where errors
are larger, but are smaller throughout, so they have a level of their own.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.common.numerics import Numbers
from engine.kernels.memory import Array
from engine.models.predictor import Predictor

_MOST_CLUES, _KNOTS = 128, 6
_RIDGES = np.array([*np.logspace(0, 4, 9), 1e7])  # The last gives every row one size.
_PREDICTION_WEIGHT = 3.0  # Errors mostly grow with the prediction, so that is penalised less.
_UNPENALISED = 1e4
_ROUNDS, _LARGEST_PULL = 5, 5.0  # An error of more usual sizes than that pulls no harder.


@dataclass(frozen=True, eq=False)
class _Regression:
    knots: Numbers  # quantiles of the prediction
    centre: Numbers
    weights: Numbers
    level: float
    span: tuple[float, float]  # of the fitted logarithms, beyond which it is not trusted


@dataclass(frozen=True, eq=False)
class ErrorSizes:
    model: Predictor
    spreads: Numbers  # of the clues
    regressions: list[_Regression]  # one for each target

    @classmethod
    def fit(
        cls, model: Predictor, x: Array, actual: Numbers, held_out: int
    ) -> tuple[Self, Numbers]:
        """The first rows are held out. Also gives each of their errors as a multiple of the size
        that is predicted without it."""
        pieces, answers = _clues(model, x), model.answers(x)
        # Each piece counts as much as a few unrelated numbers would, however wide it is.
        spreads = np.concatenate(
            [np.full(p.shape[1], np.sqrt(p.var(axis=0).sum() / 4) or 1) for p in pieces]
        )
        clues = np.hstack(pieces) / spreads
        errors = np.abs(answers - actual)
        fits = [
            _fit(clues, own, misses, held_out)
            for own, misses in zip(answers.T, errors.T, strict=True)
        ]
        sizes = np.column_stack([left_out for _, left_out in fits])
        return cls(model, spreads, [regression for regression, _ in fits]), errors[
            :held_out
        ] / sizes

    def bounds(self, x: Array, answers: Numbers, scores: Numbers) -> tuple[Numbers, Numbers]:
        clues = np.hstack(_clues(self.model, x)) / self.spreads
        logs = [
            ((_features(clues, own, e.knots) - e.centre) @ e.weights + e.level).clip(*e.span)
            for e, own in zip(self.regressions, answers.T, strict=True)
        ]
        reach = np.exp(np.column_stack(logs)) * scores
        return answers - reach, answers + reach


def _clues(model: Predictor, x: Array) -> list[Numbers]:
    pieces = *model.features(x, _MOST_CLUES), x[:, :_MOST_CLUES]
    return [each.clip(-1e6, 1e6).astype(float) for each in pieces]


def _features(clues: Numbers, answers: Numbers, knots: Numbers) -> Numbers:
    ramps = ((answers[:, None] - knots[:-1]) / np.diff(knots)).clip(0, 1)
    return np.hstack([clues, _PREDICTION_WEIGHT * ramps])


def _fit(
    clues: Numbers, answers: Numbers, errors: Numbers, held_out: int
) -> tuple[_Regression, Numbers]:
    """Gamma regression by repeated least squares, each time with the ridge that predicts best
    when a row is left out."""
    knots = np.unique(np.quantile(answers, np.linspace(0, 1, _KNOTS)))
    features, errors = _features(clues, answers, knots), errors + 1e-3 * errors.mean() + 1e-30
    is_trained_on = _UNPENALISED * (np.arange(len(errors)) >= held_out)
    features = np.column_stack([features, is_trained_on])
    centred = features - (centre := features.mean(axis=0))
    variances, axes = np.linalg.eigh(centred.T @ centred)
    turned, gains = centred @ axes, 1 / (variances.clip(min=0)[:, None] + _RIDGES)
    leverage = (np.square(turned) @ gains + 1 / len(errors)).clip(max=0.999)
    aims = np.log(errors)
    for _ in range(_ROUNDS):
        level = float(aims.mean())
        weights = gains * (turned.T @ (aims - level))[:, None]
        misses = (aims[:, None] - level - turned @ weights) / (1 - leverage)
        best = int(np.square(misses).mean(axis=0).argmin())
        logs = level + turned @ weights[:, best]
        left_out = aims - misses[:, best]
        aims = logs + np.minimum(errors / np.exp(logs), _LARGEST_PULL) - 1
    *slopes, shift = axes @ weights[:, best]
    as_if_new = logs - shift * is_trained_on
    span = float(as_if_new.min()), float(as_if_new.max())
    regression = _Regression(knots, centre[:-1], np.array(slopes), level - shift * centre[-1], span)
    return regression, np.exp(left_out[:held_out].clip(*span))
