"""Decision trees whose leaves are added up: one tree, a forest, or boosted trees."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.classical.function import DecisionFunction, double
from engine.common.numerics import Numbers
from engine.common.onnx_builder import DOUBLE, OnnxGraph
from engine.common.shapes import Indices
from engine.kernels.compiler import Kernel
from engine.kernels.memory import Array
from engine.kernels.program import Program
from engine.kernels.vector import Doubles, Floats, Ints, offset

_NUDGE, _ROUNDING = 1e-5, 1e-6  # relative to a threshold's size, or to 1
_BLOCK = 4096  # rows, which share the cost of bringing each tree into the cache


@Kernel
def _add_leaves(
    sums: Doubles,
    outputs: int,
    x: Doubles,
    rows: int,
    features: int,
    roots: Ints,
    trees: int,
    questions: Ints,
    thresholds: Floats,
    leaves: Floats,
    width: int,
    waiting: Ints,
    nodes: Ints,
) -> None:
    """All of a block's rows go down one level at a time, so that none waits for another."""
    for first in range(0, rows, _BLOCK):
        count, own = min(_BLOCK, rows - first), offset(x, first * features)
        for tree in range(trees):
            for row in range(count):
                waiting[row], nodes[row] = row, roots[2 * tree]
            left = count if roots[2 * tree] >= 0 else 0
            while left:
                asked, left = left, 0
                for index in range(asked):
                    row = waiting[index]
                    node = nodes[row]
                    is_above = own[row * features + questions[3 * node]] > thresholds[node]
                    nodes[row] = node = questions[3 * node + 1 + is_above]
                    waiting[left] = row
                    left += node >= 0
            for row in range(count):
                at = (first + row) * outputs + roots[2 * tree + 1]
                for k in range(width):
                    sums[at + k] += leaves[~nodes[row] * width + k]


class Tree(NamedTuple):
    """One tree, with a line for each node. The root is first, and children follow their parent."""

    is_leaf: NDArray[np.bool_]
    features: Indices
    thresholds: Numbers
    children: Indices  # [node, at most the threshold or above it]
    values: Numbers  # [node, width]
    first_output: int = 0  # of those that its values are added to


@dataclass(frozen=True, eq=False)
class Trees(DecisionFunction):
    """A node is a question's index, or else ~n for leaf n."""

    roots: Indices  # [tree, its first node or its first output]
    questions: Indices  # [question, its feature or the node for "at most" or that for "above"]
    thresholds: Array
    leaves: Array  # [leaf, width]
    base: Numbers  # what each output starts from

    @classmethod
    def of(cls, trees: Sequence[Tree], base: Numbers, x: Numbers) -> Self:
        """`x` is the rows that they were grown on."""
        roots, questions, asked, ended = [], [], 0, 0
        for tree in trees:
            asks, ends = ~tree.is_leaf, tree.is_leaf
            nodes = np.where(ends, ~(ended + ends.cumsum() - 1), asked + asks.cumsum() - 1)
            roots.append((nodes[0], tree.first_output))
            questions.append(np.column_stack([tree.features[asks], nodes[tree.children[asks]]]))
            asked, ended = asked + asks.sum(), ended + ends.sum()
        thresholds = np.concatenate([tree.thresholds[~tree.is_leaf] for tree in trees])
        table = np.vstack(questions).astype(np.int64)
        return cls(
            np.array(roots, np.int64),
            table,
            _nudged(thresholds, table[:, 0], x),
            np.vstack([tree.values[tree.is_leaf] for tree in trees]).astype(np.float32),
            base,
        )

    def scores(self, x: Numbers) -> Numbers:
        x, sums = np.ascontiguousarray(x, float), np.tile(self.base.astype(float), (len(x), 1))
        roots, questions, leaves = map(
            np.ascontiguousarray, (self.roots, self.questions, self.leaves)
        )
        trees = roots, len(roots), questions, self.thresholds, leaves, leaves.shape[1]
        scratch = np.empty((2, _BLOCK), np.int64)
        Program([_add_leaves(sums, len(self.base), x, *x.shape, *trees, *scratch)]).run()
        return sums

    def is_sound(self, features: int) -> bool:
        count, (leaves, width), (outputs,) = (
            len(self.thresholds),
            self.leaves.shape,
            self.base.shape,
        )
        (firsts, first_outputs), (asked, *children) = self.roots.T, self.questions.T
        nodes = np.concatenate([firsts, *children])
        return bool(
            (self.questions.shape, self.thresholds.shape) == ((count, 3), (count,))
            and len(firsts) > 0
            and np.array_equal(np.sort(nodes), np.arange(-leaves, count))
            and all(np.all((each < 0) | (each > np.arange(count))) for each in children)
            and np.all((asked >= 0) & (asked < features))
            and np.all((first_outputs >= 0) & (first_outputs <= outputs - width))
        )

    @property
    def work(self) -> int:
        trees = len(self.roots)
        return int(80 * trees * np.log2(2 * len(self.leaves) / trees))

    def to_onnx(self, graph: OnnxGraph, x: str) -> str:
        count, (leaves, width) = len(self.thresholds), self.leaves.shape
        # Every node gets a number: the questions, and then the leaves.
        firsts, children = (
            np.where(nodes < 0, count + ~nodes, nodes)
            for nodes in (self.roots[:, 0], self.questions[:, 1:])
        )
        owners, level = np.zeros(count + leaves, int), firsts
        owners[firsts] = np.arange(len(firsts))
        while len(level := level[level < count]):
            owners[children[level]] = owners[level, None]
            level = children[level].ravel()
        order = np.argsort(owners, kind="stable")  # ONNX wants each tree's nodes together.
        ids = np.empty_like(order)
        ids[order] = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])

        def by_node(values: Indices | Array) -> list[float]:
            return list(np.pad(values, (0, leaves))[order].tolist())

        ends = order[order >= count]
        line, k = np.nonzero((self.leaves[ends - count] != 0) | (np.arange(width) == 0))
        ends = ends[line]
        sums = graph.add(
            "TreeEnsembleRegressor",
            x,
            domain="ai.onnx.ml",
            n_targets=len(self.base),
            nodes_treeids=owners[order].tolist(),
            nodes_nodeids=ids[order].tolist(),
            nodes_modes=np.where(order < count, "BRANCH_LEQ", "LEAF").tolist(),
            nodes_featureids=by_node(self.questions[:, 0]),
            nodes_values=by_node(self.thresholds),
            nodes_truenodeids=by_node(ids[children[:, 0]]),
            nodes_falsenodeids=by_node(ids[children[:, 1]]),
            target_treeids=owners[ends].tolist(),
            target_nodeids=ids[ends].tolist(),
            target_ids=(self.roots[owners[ends], 1] + k).tolist(),
            target_weights=self.leaves[ends - count, k].tolist(),
        )
        return graph.add("Add", graph.add("Cast", sums, to=DOUBLE), double(graph, self.base))


def _nudged(thresholds: Numbers, features: Indices, x: Numbers) -> Array:
    """Raised a little, but past no training row that is clear of them.

    New rows often lie right on a threshold, where ONNX's rounding would send them either way.
    """
    least, raised = (thresholds + each * (1 + np.abs(thresholds)) for each in (_ROUNDING, _NUDGE))
    for feature in np.unique(features):
        own, values = features == feature, np.append(np.sort(x[:, feature]), np.inf)
        above = values[np.searchsorted(values, least[own], "right")]
        raised[own] = np.minimum(raised[own], (least[own] + above) / 2)
    return np.asarray(raised, np.float32)
