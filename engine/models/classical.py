"""Models that are not networks, from scikit-learn, which is imported only when one is fitted."""

import warnings
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from engine.common.errors import InputError
from engine.common.numerics import Numbers, softmax
from engine.common.settings import Settings
from engine.data.dataset import Dataset
from engine.data.split import TRAIN, fair_order
from engine.kernels.memory import Array
from engine.kernels.rows import Rows

_MOST_SVM_TARGETS, _MOST_SVM_STEPS = 10, 1_000_000

Penalty = Annotated[
    float,
    Field(
        gt=0,
        le=1e9,
        title="Penalty",
        description="How strongly large weights are held back: scikit-learn's alpha, or 1/C.",
    ),
]
Cost = Annotated[
    float,
    Field(
        gt=0,
        le=1e9,
        title="Cost C",
        description="The price of a point inside the margin. A low cost gives a wide margin.",
    ),
]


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


class LinearRegression(Algorithm):
    name, title, predicts = "linear_regression", "Linear regression", ("numbers",)
    help = "The line or plane with the least squared error. It has nothing to set."

    def estimator(self, dataset: Dataset, rows: Rows) -> Any:
        from sklearn import linear_model

        return linear_model.LinearRegression()


class RidgeRegression(Algorithm):
    name, title, predicts = "ridge_regression", "Ridge regression", ("numbers",)
    help = "Linear regression with a penalty on large weights."

    penalty: Penalty = 1.0

    def estimator(self, dataset: Dataset, rows: Rows) -> Any:
        from sklearn.linear_model import Ridge

        return Ridge(self.penalty)


class LogisticRegression(Algorithm):
    name, title, predicts = "logistic_regression", "Logistic regression", ("classes",)
    help = "Straight boundaries fitted by cross-entropy: a network with no hidden layer."

    penalty: Penalty = 1.0

    def estimator(self, dataset: Dataset, rows: Rows) -> Any:
        from sklearn import linear_model

        return linear_model.LogisticRegression(C=1 / self.penalty, max_iter=500)


class LinearDiscriminant(Algorithm):
    name, title, predicts = "linear_discriminant", "Linear discriminant", ("classes",)
    help = "Takes each class for a Gaussian cloud, all of one shape. Its boundaries are straight."

    shrinkage: float = Field(
        0.0,
        ge=0,
        lt=1,
        title="Shrinkage",
        description="Pulls the clouds' shape towards round, which helps with many inputs.",
    )

    def estimator(self, dataset: Dataset, rows: Rows) -> Any:
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

        solver = "lsqr" if self.shrinkage else "svd"
        return LinearDiscriminantAnalysis(solver, self.shrinkage or None)


class NearestNeighbours(Algorithm):
    name, title, most_rows = "nearest_neighbours", "Nearest neighbours", 50_000
    help = "The k nearest training rows vote, or are averaged. Nothing is learnt beforehand."

    k: int = Field(5, ge=1, le=1000, title="Neighbours k", description="More give a smoother fit.")
    by_distance: bool = Field(
        False, title="Weight by distance", description="Nearer neighbours count for more."
    )

    def estimator(self, dataset: Dataset, rows: Rows) -> Any:
        from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

        kind = KNeighborsClassifier if dataset.has_classes else KNeighborsRegressor
        return kind(min(self.k, len(rows)), weights="distance" if self.by_distance else "uniform")


class LinearSvm(Algorithm):
    name, title, most_rows = "linear_svm", "Linear SVM", 3000
    help = "The straight boundary with the widest margin. The ringed support vectors decide it."

    cost: Cost = 1.0

    def applies_to(self, dataset: Dataset) -> bool:
        return super().applies_to(dataset) and len(dataset.targets.names) <= _MOST_SVM_TARGETS

    def kernel(self, x: Numbers) -> dict[str, Any]:
        return {"kernel": "linear"}

    def estimator(self, dataset: Dataset, rows: Rows) -> Any:
        from sklearn.multioutput import MultiOutputRegressor
        from sklearn.svm import SVC, SVR

        kind = SVC if dataset.has_classes else SVR
        kernel = self.kernel(self.features(dataset, dataset.x[rows]))
        machine = kind(C=self.cost, max_iter=_MOST_SVM_STEPS, **kernel)
        has_many_numbers = kind is SVR and len(dataset.targets.names) > 1
        return MultiOutputRegressor(machine) if has_many_numbers else machine


class KernelSvm(LinearSvm):
    name, title = "kernel_svm", "Kernel SVM"
    help = "An SVM with a Gaussian kernel, which lets it bend around the ringed support vectors."

    sharpness: float = Field(
        1.0,
        gt=0,
        le=1e9,
        title="Sharpness γ",
        description="How narrow the kernel is, as a multiple of 1 / (inputs × their variance).",
    )

    def kernel(self, x: Numbers) -> dict[str, Any]:
        return {"gamma": self.sharpness / (x.shape[1] * float(x.var(dtype=float)) or 1.0)}


class DecisionTree(Algorithm):
    name, title = "decision_tree", "Decision tree"
    help = "Asks about one input at a time, and so cuts the plane into boxes."

    depth: int = Field(
        6, ge=1, le=64, title="Depth", description="The most questions on the way to an answer."
    )

    def estimator(self, dataset: Dataset, rows: Rows) -> Any:
        from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

        kind = DecisionTreeClassifier if dataset.has_classes else DecisionTreeRegressor
        return kind(max_depth=self.depth, random_state=0)


class KMeans(Algorithm):
    name, title, predicts, most_rows = "k_means", "k-means", (), 20_000
    help = "Finds k clusters with no look at the labels. The crosses are their centres."

    k: int = Field(3, ge=2, le=32, title="Clusters k", description="How many to look for.")

    def estimator(self, dataset: Dataset, rows: Rows) -> Any:
        from sklearn import cluster

        return cluster.KMeans(min(self.k, len(rows)), n_init=4, random_state=0)


ALGORITHMS: dict[str, Algorithm] = {
    kind.name: kind()
    for kind in (
        LinearRegression,
        RidgeRegression,
        LogisticRegression,
        LinearDiscriminant,
        NearestNeighbours,
        LinearSvm,
        KernelSvm,
        DecisionTree,
        KMeans,
    )
}
