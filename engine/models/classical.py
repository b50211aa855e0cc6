"""Models that are not networks, from scikit-learn, which is imported only when one is fitted."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.kernels.rows import Rows
from engine.models.algorithm import Algorithm

_MOST_SVM_TARGETS, _MOST_SVM_STEPS = 10, 1_000_000
_FEW_INPUTS, _MOST_BOOSTED, _MOST_KNOTS = 100, 2000, 12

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


class RandomForest(Algorithm):
    name, title, most_rows = "random_forest", "Random forest", 20_000
    help = "Averages many deep trees, each grown on a random sample of the rows and the inputs."

    trees: int = Field(100, ge=1, le=1000, title="Trees", description="More give a steadier fit.")
    leaf: int = Field(
        2, ge=1, le=1000, title="Rows a leaf", description="More give a smoother fit."
    )

    def estimator(self, dataset: Dataset, rows: Rows) -> Any:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        kind = RandomForestClassifier if dataset.has_classes else RandomForestRegressor
        is_narrow = len(dataset.input_names) <= _FEW_INPUTS and not dataset.has_classes
        inputs = 0.5 if is_narrow else "sqrt"  # that each question may choose from
        return kind(self.trees, min_samples_leaf=self.leaf, max_features=inputs, random_state=0)


class GradientBoosting(Algorithm):
    name, title = "gradient_boosting", "Gradient boosting"
    help = "Adds small trees one by one, each fitted to the errors of those before it."

    trees: int = Field(100, ge=1, le=1000, title="Trees", description="More fit more closely.")
    leaves: int = Field(31, ge=2, le=256, title="Leaves", description="The most that a tree has.")

    def applies_to(self, dataset: Dataset) -> bool:
        """It grows trees for each class or target, and looks at every input for each question."""
        outputs = max(len(dataset.targets.classes), len(dataset.targets.names))
        is_affordable = outputs * len(dataset.input_names) <= _MOST_BOOSTED
        return super().applies_to(dataset) and is_affordable

    def estimator(self, dataset: Dataset, rows: Rows) -> Any:
        from sklearn import ensemble
        from sklearn.multioutput import MultiOutputRegressor

        settings = {
            "max_iter": self.trees,
            "max_leaf_nodes": self.leaves,
            "min_samples_leaf": min(max(len(rows) // 10, 1), 20),
            "random_state": 0,
        }
        if dataset.has_classes:
            return ensemble.HistGradientBoostingClassifier(**settings)
        trees = ensemble.HistGradientBoostingRegressor(**settings)
        return MultiOutputRegressor(trees) if len(dataset.targets.names) > 1 else trees


class Additive(Algorithm):
    name, title, most_rows = "additive", "Additive model", 50_000
    help = "Adds up a curve for each input. It bends, but no input can change another's effect."

    penalty: Penalty = 1.0

    def applies_to(self, dataset: Dataset) -> bool:
        return super().applies_to(dataset) and len(dataset.input_names) <= _FEW_INPUTS

    def estimator(self, dataset: Dataset, rows: Rows) -> Any:
        from sklearn import compose, linear_model, pipeline, preprocessing

        x = self.features(dataset, dataset.x[rows])
        curved = [n for n, values in enumerate(x.T) if len(np.unique(values)) > 2]
        splines = preprocessing.SplineTransformer(min(max(len(rows) // 50, 3), _MOST_KNOTS))
        return pipeline.make_pipeline(
            compose.make_column_transformer(
                (splines, curved), ("passthrough", [*range(x.shape[1])])
            ),
            linear_model.LogisticRegression(C=1 / self.penalty, max_iter=500)
            if dataset.has_classes
            else linear_model.Ridge(self.penalty),
        )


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
        RandomForest,
        GradientBoosting,
        Additive,
        KMeans,
    )
}
