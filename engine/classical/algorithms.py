"""The classical models. scikit-learn is imported only when one is fitted."""

from itertools import combinations
from typing import Annotated, Any, Literal, get_args

import numpy as np
from pydantic import Field

from engine.classical.algorithm import Algorithm, Examples
from engine.classical.function import DecisionFunction
from engine.classical.instances import KernelMachine, Neighbours
from engine.classical.linear import Curves, Linear, place_knots, ramps
from engine.classical.trees import Tree, Trees
from engine.common.numerics import Numbers
from engine.data.dataset import Dataset

_MOST_SVM_TARGETS, _MOST_SVM_STEPS = 10, 1_000_000
_FEW_INPUTS, _MOST_BOOSTED, _MOST_KNOTS = 100, 2000, 16
_WORTH_THREADS = 2_000_000  # values
_MOST_FOR_NEWTON, _ROWS_A_TREE = 1000, 8000
_JITTER = 1e-4  # settles which of equally near rows count, alike in NumPy and in ONNX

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
    kind: Literal["linear_regression"] = "linear_regression"
    title, predicts = "Linear regression", ("numbers",)
    help = "The line or plane with the least squared error. It has nothing to set."

    def function(self, examples: Examples) -> DecisionFunction:
        from sklearn import linear_model

        return _linear(linear_model.LinearRegression().fit(examples.x, examples.y), examples)


class RidgeRegression(Algorithm):
    kind: Literal["ridge_regression"] = "ridge_regression"
    title, predicts = "Ridge regression", ("numbers",)
    help = "Linear regression with a penalty on large weights."

    penalty: Penalty = 1.0

    def function(self, examples: Examples) -> DecisionFunction:
        return _penalised(examples.x, examples, self.penalty)


class LogisticRegression(Algorithm):
    kind: Literal["logistic_regression"] = "logistic_regression"
    title, predicts = "Logistic regression", ("classes",)
    help = "Straight boundaries fitted by cross-entropy: a network with no hidden layer."

    penalty: Penalty = 1.0

    def function(self, examples: Examples) -> DecisionFunction:
        return _penalised(examples.x, examples, self.penalty)


class LinearDiscriminant(Algorithm):
    kind: Literal["linear_discriminant"] = "linear_discriminant"
    title, predicts = "Linear discriminant", ("classes",)
    help = "Takes each class for a Gaussian cloud, all of one shape. Its boundaries are straight."

    shrinkage: float = Field(
        0.0,
        ge=0,
        lt=1,
        title="Shrinkage",
        description="Pulls the clouds' shape towards round, which helps with many inputs.",
    )

    def function(self, examples: Examples) -> DecisionFunction:
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

        counts = np.bincount(examples.y, examples.weights)
        clouds = LinearDiscriminantAnalysis(
            "lsqr" if self.shrinkage else "svd", self.shrinkage or None, counts / counts.sum()
        )
        return _linear(clouds.fit(examples.x, examples.y), examples)


class NearestNeighbours(Algorithm):
    kind: Literal["nearest_neighbours"] = "nearest_neighbours"
    title, most_rows = "Nearest neighbours", 50_000
    help = "The k nearest training rows vote, or are averaged. Nothing is learnt beforehand."

    k: int = Field(5, ge=1, le=1000, title="Neighbours k", description="More give a smoother fit.")
    by_distance: bool = Field(
        False, title="Weight by distance", description="Nearer neighbours count for more."
    )

    def link(self, classes: int) -> str:
        return "shares"

    def function(self, examples: Examples) -> DecisionFunction:
        x, values = examples.x, examples.y
        if examples.classes:
            values = np.eye(examples.classes)[values]
        return Neighbours(
            x + np.random.default_rng(0).uniform(-_JITTER, _JITTER, x.shape),
            values if examples.weights is None else values * examples.weights[:, None],
            np.array([min(self.k, len(x))], np.int64),
            np.array([float(self.by_distance)]),
        )


class _Svm(Algorithm):
    most_rows, joins_targets, gives_probabilities = 3000, False, False

    cost: Cost = 1.0

    def refusal(self, dataset: Dataset) -> str:
        if len(dataset.targets.names) > _MOST_SVM_TARGETS:
            return f"takes at most {_MOST_SVM_TARGETS} targets"
        return super().refusal(dataset)

    def link(self, classes: int) -> str:
        return "votes" if classes > 2 else "softmax"

    def _machine(self, examples: Examples, **kernel: Any) -> Linear:
        """A weighted sum over the support vectors."""
        from sklearn.svm import SVC, SVR

        kind = SVC if examples.classes else SVR
        machine = kind(C=self.cost, max_iter=_MOST_SVM_STEPS, **kernel)
        machine.fit(examples.x, examples.targets, examples.weights)
        weights, biases = machine.dual_coef_.T, machine.intercept_
        if examples.classes == 2:
            weights, biases = weights * [-1, 1], biases * [-1, 1]
        elif examples.classes:  # A vector has a weight against each class but its own.
            own = examples.y[machine.support_]
            weights = np.column_stack(
                [
                    (own == first) * weights[:, second - 1] + (own == second) * weights[:, first]
                    for first, second in combinations(range(examples.classes), 2)
                ]
            )
        return Linear(weights, biases, support=machine.support_.astype(np.int64))


class LinearSvm(_Svm):
    kind: Literal["linear_svm"] = "linear_svm"
    title = "Linear SVM"
    help = "The straight boundary with the widest margin. The ringed support vectors decide it."

    def function(self, examples: Examples) -> DecisionFunction:
        dual = self._machine(examples, kernel="linear")
        return Linear(examples.x[dual.support].T @ dual.weights, dual.biases, support=dual.support)


class KernelSvm(_Svm):
    kind: Literal["kernel_svm"] = "kernel_svm"
    title = "Kernel SVM"
    help = "An SVM with a Gaussian kernel, which lets it bend around the ringed support vectors."

    sharpness: float = Field(
        1.0,
        gt=0,
        le=1e9,
        title="Sharpness γ",
        description="How narrow the kernel is, as a multiple of 1 / (inputs × their variance).",
    )

    def function(self, examples: Examples) -> DecisionFunction:
        x = examples.x
        gamma = self.sharpness / (x.shape[1] * float(x.var()) or 1.0)
        dual = self._machine(examples, gamma=gamma)
        return KernelMachine(
            dual.weights, dual.biases, x[dual.support], np.array([gamma]), support=dual.support
        )


class DecisionTree(Algorithm):
    kind: Literal["decision_tree"] = "decision_tree"
    title = "Decision tree"
    help = "Asks about one input at a time, and so cuts the data into boxes."

    depth: int = Field(
        6, ge=1, le=64, title="Depth", description="The most questions on the way to an answer."
    )

    def link(self, classes: int) -> str:
        return "shares"

    def function(self, examples: Examples) -> DecisionFunction:
        from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

        kind = DecisionTreeClassifier if examples.classes else DecisionTreeRegressor
        tree = kind(max_depth=self.depth, random_state=0)
        return _mean_of([tree.fit(examples.x, examples.targets, examples.weights)], examples.x)


class RandomForest(Algorithm):
    kind: Literal["random_forest"] = "random_forest"
    title, most_rows = "Random forest", 50_000
    help = "Averages many deep trees, each grown on a random sample of the rows and the inputs."

    trees: int = Field(100, ge=1, le=1000, title="Trees", description="More give a steadier fit.")
    leaf: int = Field(
        2, ge=1, le=1000, title="Rows a leaf", description="More give a smoother fit."
    )

    def link(self, classes: int) -> str:
        return "shares"

    def function(self, examples: Examples) -> DecisionFunction:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        kind = RandomForestClassifier if examples.classes else RandomForestRegressor
        is_narrow = examples.x.shape[1] <= _FEW_INPUTS and not examples.classes
        inputs = 0.5 if is_narrow else "sqrt"  # that each question may choose from
        forest = kind(self.trees, min_samples_leaf=self.leaf, max_features=inputs, random_state=0)
        if len(examples.x) > _ROWS_A_TREE:
            forest.set_params(max_samples=_ROWS_A_TREE)
        return _mean_of(
            forest.fit(examples.x, examples.targets, examples.weights).estimators_, examples.x
        )


class GradientBoosting(Algorithm):
    kind: Literal["gradient_boosting"] = "gradient_boosting"
    title, joins_targets = "Gradient boosting", False
    help = "Adds small trees one by one, each fitted to the errors of those before it."

    trees: int = Field(100, ge=1, le=1000, title="Trees", description="More fit more closely.")
    leaves: int = Field(31, ge=2, le=256, title="Leaves", description="The most that a tree has.")
    rate: float = Field(
        0.1, gt=0, le=1, title="Rate", description="The share of each tree's answer that is added."
    )
    choice: float = Field(
        1.0,
        gt=0,
        le=1,
        title="Share of inputs",
        description="Each question is chosen from a random share of the inputs.",
    )

    def refusal(self, dataset: Dataset) -> str:
        """It grows trees for each class or target, and looks at every input for each question."""
        outputs = max(len(dataset.targets.classes), len(dataset.targets.names))
        if outputs * len(dataset.input_names) > _MOST_BOOSTED:
            return f"takes at most {_MOST_BOOSTED:,} inputs × classes or targets"
        return super().refusal(dataset)

    def function(self, examples: Examples) -> DecisionFunction:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
        from threadpoolctl import threadpool_limits

        kind = HistGradientBoostingClassifier if examples.classes else HistGradientBoostingRegressor
        booster = kind(
            max_iter=self.trees,
            max_leaf_nodes=self.leaves,
            learning_rate=self.rate,
            max_features=self.choice,
            min_samples_leaf=min(max(len(examples.x) // 10, 1), 20),
            # It would hold out rows whatever their group or time, and fail on a rare class.
            early_stopping=False,
            random_state=0,
        )
        # On a small table, threads only wait for each other: ten times slower on a busy machine.
        with threadpool_limits(1 if examples.x.size < _WORTH_THREADS else None, "openmp"):
            booster.fit(examples.x, examples.targets, sample_weight=examples.weights)
        # Two classes share one score, which is the second's. The trees have no public name.
        skipped = int(examples.classes == 2)
        trees = [
            Tree(
                nodes["is_leaf"].astype(bool),
                nodes["feature_idx"],
                nodes["num_threshold"],
                np.column_stack([nodes["left"], nodes["right"]]),
                nodes["value"][:, None],
                skipped + output,
            )
            for stage in booster._predictors
            for output, nodes in enumerate(each.nodes for each in stage)
        ]
        return Trees.of(
            trees, np.pad(booster._baseline_prediction.ravel(), (skipped, 0)), examples.x
        )


class Additive(Algorithm):
    kind: Literal["additive"] = "additive"
    title, most_rows = "Additive model", 50_000
    help = "Adds up a curve for each input. It bends, but no input can change another's effect."

    penalty: Penalty = 1.0

    def refusal(self, dataset: Dataset) -> str:
        if len(dataset.input_names) > _FEW_INPUTS:
            return f"takes at most {_FEW_INPUTS} inputs"
        return super().refusal(dataset)

    def function(self, examples: Examples) -> DecisionFunction:
        x = examples.x
        features, knots = place_knots(x, min(max(len(x) // 20, 5), _MOST_KNOTS))
        sums = _penalised(ramps(x, features, knots), examples, self.penalty)
        return Curves(sums.weights, sums.biases, features, knots)


def _penalised(x: Numbers, examples: Examples, penalty: float) -> Linear:
    from sklearn import linear_model

    # With few weights, Newton's method needs a handful of steps where L-BFGS needs hundreds.
    is_small = x.shape[1] * max(examples.classes - 1, 1) <= min(_MOST_FOR_NEWTON, len(x) // 4)
    solving = {"solver": "newton-cholesky", "tol": 1e-7} if is_small else {"max_iter": 500}
    estimator = (
        linear_model.LogisticRegression(C=1 / penalty, **solving)
        if examples.classes
        else linear_model.Ridge(penalty)
    )
    return _linear(estimator.fit(x, examples.y, examples.weights), examples)


def _linear(estimator: Any, examples: Examples) -> Linear:
    weights, biases = np.atleast_2d(estimator.coef_).T, np.atleast_1d(estimator.intercept_)
    if examples.classes == 2:  # They share one score, which is the second's.
        return Linear(weights * [0, 1], biases * [0, 1])
    return Linear(weights, biases)


def _mean_of(estimators: list[Any], x: Numbers) -> Trees:
    trees = [
        Tree(
            tree.children_left < 0,
            tree.feature,
            tree.threshold,
            np.column_stack([tree.children_left, tree.children_right]),
            tree.value.reshape(tree.node_count, -1) / len(estimators),
        )
        for tree in (each.tree_ for each in estimators)
    ]
    return Trees.of(trees, np.zeros(trees[0].values.shape[1]), x)


AnyAlgorithm = (
    LinearRegression
    | RidgeRegression
    | LogisticRegression
    | LinearDiscriminant
    | NearestNeighbours
    | LinearSvm
    | KernelSvm
    | DecisionTree
    | RandomForest
    | GradientBoosting
    | Additive
)
ALGORITHMS: dict[str, AnyAlgorithm] = {
    each.kind: each for each in (kind() for kind in get_args(AnyAlgorithm))
}
