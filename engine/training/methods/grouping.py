"""Finding groups. An epoch is one round of the method's own rule."""

import functools
from collections.abc import Iterable

import numpy as np

from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.data.split import PART_NAMES, TRAIN
from engine.grouping.method import GroupingMethod
from engine.grouping.rows import learnt, learnt_rows, quietly
from engine.grouping.survey import distances_among, silhouette
from engine.heads.grouping import parameters_of
from engine.heads.scores import Scores
from engine.kernels.program import Program
from engine.networks.architecture import Weights
from engine.networks.layers.base import LayerWeights
from engine.networks.network import Network
from engine.training.loop import EPOCH
from engine.training.methods.base import RoundMethod
from engine.training.recorder import ScoreRecorder
from engine.training.setup import Setup
from engine.training.state import State
from engine.training.workspace import Workspace

_MOST_LEARNT, _MOST_SCORED, _MOST_COMPARED = 50_000, 5000, 1000  # rows


class Grouping(RoundMethod):
    unused = (*RoundMethod.unused, "keep", "patience", "target_loss", "min_change")

    @staticmethod
    def scores(
        setup: Setup, network: Network, state: State, parts: Iterable[int]
    ) -> dict[str, Scores | None]:
        scores = group_scores(setup, network.architecture.views(network.memory))
        return {PART_NAMES[part]: scores if part == TRAIN else None for part in parts}

    def __init__(self, setup: Setup, state: State, workspace: Workspace) -> None:
        self._setup, self._workspace, self.program = setup, workspace, Program([])
        self.recorder = ScoreRecorder(setup, state, workspace, self._measure)

    def _improved(self, weights: LayerWeights) -> dict[str, Numbers] | None:
        x, done = _rows(self._setup.dataset), int(self._workspace.clock[EPOCH])
        with quietly():
            return grouping_of(self._setup).improved(parameters_of((weights,)), x, done)

    def _measure(self) -> tuple[dict[str, float], float]:
        network = self._workspace.network
        scores = group_scores(self._setup, network.architecture.views(network.memory))
        return {f"train_{name}": scores[name] or 0.0 for name in ("loss", "silhouette")}, 0.0


def grouping_of(setup: Setup) -> GroupingMethod:
    assert isinstance(setup.experiment.method, GroupingMethod)
    return setup.experiment.method


def group_scores(setup: Setup, weights: Weights) -> Scores:
    """`agreement` is the adjusted Rand index with the column that labels the rows, if one does."""
    from sklearn.metrics import adjusted_rand_score

    method, parameters, dataset = grouping_of(setup), parameters_of(weights), setup.dataset
    rows, x, distances = _scored(dataset)
    members = method.members(parameters, x)
    scores: Scores = {"loss": method.loss(parameters, x)}
    scores["silhouette"] = silhouette(distances, members[: len(distances)])
    if label := dataset.class_column:
        scores["agreement"] = float(adjusted_rand_score(dataset.table[label].values[rows], members))
    return scores


@functools.lru_cache(maxsize=2)
def _rows(dataset: Dataset) -> Numbers:
    return learnt(dataset, _MOST_LEARNT)


@functools.lru_cache(maxsize=2)
def _scored(dataset: Dataset) -> tuple[np.ndarray, Numbers, Numbers]:
    """Some rows, their values, and the distances among the first of them."""
    rows = np.random.default_rng(0).permutation(learnt_rows(dataset, _MOST_SCORED))
    x = dataset.x[rows].astype(float)
    return rows, x, distances_among(x[:_MOST_COMPARED])
