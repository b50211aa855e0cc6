"""What every classical model shares: which rows it learns from, and how much each counts."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.classical.estimate import Estimate
from engine.classical.function import DecisionFunction
from engine.classical.linear import Linear
from engine.classical.method import FittedMethod
from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.data.split import TRAIN, fair_order
from engine.kernels.memory import Array
from engine.kernels.rows import Rows

SAMPLED, UNCONVERGED = "saw only a sample", "did not converge"


@dataclass(frozen=True, eq=False)
class Examples:
    x: Numbers  # one value a number, so that a linear model is linear
    y: NDArray[Any]  # a class's index for each row, or else [row, target]
    classes: int = 0  # all of which are present
    weights: Numbers | None = None

    @property
    def targets(self) -> Numbers:
        """`y` as scikit-learn takes it."""
        return self.y[:, 0] if self.y.shape[1:] == (1,) else self.y


class Learnt(NamedTuple):
    estimates: tuple[Estimate, ...]  # whose answers lie side by side
    caveats: tuple[str, ...]


class Algorithm(FittedMethod):
    """A kind of classical model with its settings, ready to be fitted."""

    most_rows: ClassVar[int | None] = None  # Beyond it, a fair sample is fitted.
    joins_targets: ClassVar[bool] = True  # whether one fit serves for several numbers
    gives_probabilities: ClassVar[bool] = True  # rather than scores squeezed into 0 to 1

    def function(self, examples: Examples) -> DecisionFunction:
        raise NotImplementedError

    def link(self, classes: int) -> str:
        return "softmax"

    def rows(self, dataset: Dataset) -> Rows:
        """Those that it learns from."""
        rows = dataset.rows(TRAIN)
        if self.most_rows and len(rows) > self.most_rows:
            return np.sort(rows[fair_order(dataset.strata[rows], 0)[: self.most_rows]])
        return rows

    def learn(self, dataset: Dataset, weights: Array | None = None) -> Learnt:
        """`weights` is the weight of each row's class, as [row, target]."""
        from sklearn.exceptions import ConvergenceWarning

        rows, caveats = self.rows(dataset), []
        if len(rows) < (count := len(dataset.rows(TRAIN))):
            caveats.append(f"{SAMPLED}: {len(rows):,} of {count:,} rows")
        try:
            with warnings.catch_warnings(record=True, action="always") as caught:
                estimates = tuple(self._estimates(dataset, rows, weights))
        except (ValueError, IndexError, np.linalg.LinAlgError) as error:
            raise InputError(f"{self.title} cannot be fitted to these rows: {error}") from None
        if not all(np.isfinite(a).all() for e in estimates for a in e.function.arrays.values()):
            raise InputError(f"{self.title} cannot be fitted to these rows: its sums overflow.")
        if any(each.category is ConvergenceWarning for each in caught):
            caveats.append(UNCONVERGED)
        return Learnt(estimates, tuple(caveats))

    def _estimates(self, dataset: Dataset, rows: Rows, weights: Array | None) -> Iterator[Estimate]:
        x, y = dataset.inputs.one_a_number(dataset.x[rows]), dataset.y[rows].astype(float)
        targets = dataset.targets
        if not dataset.has_classes:
            for each in [y] if self.joins_targets else np.hsplit(y, y.shape[1]):
                yield Estimate(self.function(Examples(x, each)), "identity", np.eye(each.shape[1]))
        for target, classes in enumerate(targets.class_lists):
            present, indices = np.unique(y[:, target].astype(int), return_inverse=True)
            # Each of several yes/no targets has one answer: the probability of its second class.
            placement = np.eye(len(classes))[present, 1 if targets.pairs else 0 :]
            if len(present) == 1:  # as with a rare class in a fold
                yield Estimate(Linear(np.zeros((x.shape[1], 1)), np.ones(1)), "identity", placement)
            else:
                own = None if weights is None else weights[rows, target].astype(float)
                function = self.function(Examples(x, indices, len(present), own))
                yield Estimate(function, self.link(len(present)), placement)
