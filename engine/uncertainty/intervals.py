"""Intervals for predictions: from the mixture if there is one, and otherwise from Laplace."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.progress import Progress, no_progress
from engine.common.words import counted
from engine.data.split import VALIDATION
from engine.heads.gaussians import Gaussians
from engine.kernels.memory import Array
from engine.models.network import NetworkModel
from engine.networks.probe import outputs
from engine.training.run import Run
from engine.uncertainty.laplace import Laplace

Distribution = Callable[[Array], Gaussians]  # of encoded rows

_MOST_CHECKED = 5000


@dataclass(frozen=True, eq=False)
class Uncertainty:
    distribution: Distribution
    reaches: Numbers  # for validation rows, the share of the narrowest interval that holds each

    @classmethod
    def of_run(cls, run: Run, progress: Progress = no_progress) -> Self:
        dataset, model = run.dataset, NetworkModel.of(run)
        _check_numbers(model)
        distribution = _own_distribution(model) or Laplace(run).fit(progress).gaussians
        if not len(rows := dataset.sample(VALIDATION, _MOST_CHECKED)):
            return cls(distribution, np.zeros(0))
        shares = distribution(dataset.x[rows]).share_below(dataset.raw_targets(rows))
        return cls(distribution, np.abs(2 * shares - 1))

    @classmethod
    def of_model(cls, model: NetworkModel) -> Self:
        _check_numbers(model)
        if not (distribution := _own_distribution(model)):
            raise InputError(
                "An interval is worked out from the training rows, and this model was exported "
                "without them. Use the saved run."
            )
        return cls(distribution, np.zeros(0))


def _check_numbers(model: NetworkModel) -> None:
    if model.signature.targets.classes:
        raise InputError("An interval is for numbers, and this run predicts classes.")


def _own_distribution(model: NetworkModel) -> Distribution | None:
    if not (head := model.head).gives_distribution:
        return None
    return lambda x: head.distribution(outputs(model.network, x))


@dataclass(frozen=True)
class Interval:
    uncertainty: Uncertainty
    share: float

    def bounds(self, x: Array) -> Numbers:
        """[row, lower or upper, target]"""
        return np.stack(self.uncertainty.distribution(x).interval(self.share), axis=1)

    def around(self, bounds: Numbers, answers: Numbers) -> tuple[Numbers, list[str]]:
        """The bounds stretched to hold the predictions, and notices."""
        (lower, upper), notices = bounds.swapaxes(0, 1), list(self._coverage())
        if stretched := int(((answers < lower) | (answers > upper)).any(axis=1).sum()):
            notices.append(
                f"Stretched {counted(stretched, 'interval')} to reach the prediction. If that is "
                "many, the network has more to learn: train it for longer."
            )
        return np.stack([np.minimum(lower, answers), np.maximum(upper, answers)], axis=1), notices

    def _coverage(self) -> Iterator[str]:
        """Only if it is further from its share than chance would explain."""
        if rows := len(reaches := self.uncertainty.reaches):
            inside = np.mean(reaches <= self.share)
            chance = math.sqrt(self.share * (1 - self.share) / rows)
            if abs(inside - self.share) > max(2.5 * chance, 0.01):
                fault = "narrow" if inside < self.share else "wide"
                yield f"The intervals are too {fault}: {inside:.0%} of validation rows are inside."
            elif np.median(reaches) < 0.25 and rows >= 8:
                yield "These intervals are wider than the validation rows' errors call for."
