"""Intervals for predictions: from the mixture if there is one, and otherwise from Laplace."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from engine.analysis.probe import outputs
from engine.data.dataset import Dataset
from engine.data.split import VALIDATION
from engine.data.table import Numbers
from engine.errors import InputError
from engine.kernels.memory import Array
from engine.progress import Progress, no_progress
from engine.training.run import Run
from engine.uncertainty.gaussians import Gaussians
from engine.uncertainty.laplace import Laplace
from engine.words import counted

Distribution = Callable[[Array], Gaussians]  # of encoded rows

_MOST_CHECKED = 300


def distribution(run: Run, progress: Progress = no_progress) -> Distribution:
    objective, network = run.setup.objective, run.network()
    if run.dataset.has_classes:
        raise InputError("An interval is for numbers, and this run predicts classes.")
    if objective.components:
        return lambda x: Gaussians.of_mixture(objective, outputs(network, x))
    return Laplace(run).fit(progress).gaussians


@dataclass(frozen=True)
class Interval:
    distribution: Distribution
    share: float

    def around(self, dataset: Dataset, x: Array, answers: Numbers) -> tuple[Numbers, list[str]]:
        """[row, lower or upper, target], and notices. It is stretched to hold the prediction."""
        lower, upper = self.distribution(x).interval(self.share)
        notices = list(self._coverage(dataset))
        if stretched := int(((answers < lower) | (answers > upper)).any(axis=1).sum()):
            notices.append(
                f"Stretched {counted(stretched, 'interval')} to reach the prediction. If that is "
                "many, the network has more to learn: train it for longer."
            )
        return np.stack([np.minimum(lower, answers), np.maximum(upper, answers)], axis=1), notices

    def _coverage(self, dataset: Dataset) -> Iterator[str]:
        """Only if it is further from its share than chance would explain."""
        if len(rows := dataset.rows(VALIDATION)[:_MOST_CHECKED]):
            actual = dataset.raw_targets(rows)
            reach = np.abs(2 * self.distribution(dataset.x[rows]).share_below(actual) - 1)
            inside = np.mean(reach <= self.share)
            chance = math.sqrt(self.share * (1 - self.share) / len(rows))
            if abs(inside - self.share) > 2.5 * chance:
                fault = "narrow" if inside < self.share else "wide"
                yield f"The intervals are too {fault}: {inside:.0%} of validation rows are inside."
            elif np.median(reach) < 0.25 and len(rows) >= 8:
                yield "These intervals are wider than the validation rows' errors call for."
