"""What every model from scikit-learn shares: how it is fitted, and how it answers."""

import warnings
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers, softmax
from engine.common.settings import Settings
from engine.data.dataset import Dataset
from engine.data.split import TRAIN, fair_order
from engine.kernels.memory import Array
from engine.kernels.rows import Rows


class Algorithm(Settings):
    """A kind of classical model with its settings, ready to be fitted."""

    name: ClassVar[str]
    title: ClassVar[str]
    help: ClassVar[str]
    predicts: ClassVar[tuple[str, ...]] = ("classes", "numbers")
    most_rows: ClassVar[int | None] = None  # Beyond it, a fair sample is fitted.

    def applies_to(self, dataset: Dataset) -> bool:
        return dataset.task.predicts in self.predicts

    def estimator(self, dataset: Dataset, rows: Rows) -> Any:
        raise NotImplementedError

    def features(self, dataset: Dataset, x: Array) -> Numbers:
        """What it gets of encoded rows: one value a number, so that a linear model is linear."""
        return dataset.inputs.one_a_number(x)

    def fit(self, dataset: Dataset) -> "ClassicalModel":
        """Fit to the training rows."""
        rows = dataset.rows(TRAIN)
        if self.most_rows and len(rows) > self.most_rows:
            rows = np.sort(rows[fair_order(dataset.strata[rows], 0)[: self.most_rows]])
        y = dataset.y[rows].astype(int if dataset.has_classes else float)
        estimator = self.estimator(dataset, rows)
        if dataset.targets.pairs and self.predicts:
            estimator = _OneForEachTarget(estimator)
        try:
            with warnings.catch_warnings(action="ignore"):
                estimator.fit(
                    self.features(dataset, dataset.x[rows]), y[:, 0] if y.shape[1:] == (1,) else y
                )
        except (ValueError, IndexError, np.linalg.LinAlgError) as error:
            raise InputError(f"{self.title} cannot be fitted to these rows: {error}") from None
        return ClassicalModel(self, dataset, rows, estimator)


@dataclass(frozen=True, eq=False)
class ClassicalModel:
    algorithm: Algorithm
    dataset: Dataset
    rows: Rows
    estimator: Any

    def features(self, x: Array) -> Numbers:
        return self.algorithm.features(self.dataset, x)

    def answers(self, x: Array) -> Numbers:
        estimator, targets, values = self.estimator, self.dataset.targets, self.features(x)
        if targets.scaler:
            return targets.decode(estimator.predict(values).reshape(len(x), -1))
        if targets.pairs:
            return np.column_stack([_chances(each, values, 2)[:, 1] for each in estimator.fitted])
        return _chances(estimator, values, len(targets.classes))

    @property
    def support_rows(self) -> Rows:
        return self.rows[getattr(self.estimator, "support_", slice(0))]


class _OneForEachTarget:
    """Like MultiOutputClassifier, but a target may have one class, as a rare one has in a fold."""

    def __init__(self, classifier: Any) -> None:
        self._classifier = classifier
        self.fitted: list[Any] = []

    def fit(self, x: Numbers, y: Numbers) -> None:
        from sklearn.base import clone
        from sklearn.dummy import DummyClassifier

        self.fitted = [
            (clone(self._classifier) if np.ptp(target) else DummyClassifier()).fit(x, target)
            for target in y.T
        ]


def _chances(classifier: Any, x: Numbers, classes: int) -> Numbers:
    shares = np.zeros((len(x), classes))
    with np.errstate(all="ignore"):
        if hasattr(classifier, "predict_proba"):
            shares[:, classifier.classes_] = np.nan_to_num(classifier.predict_proba(x))
            return shares
    margins = classifier.decision_function(x)
    margins = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
    shares[:, classifier.classes_] = softmax(margins)
    return shares
