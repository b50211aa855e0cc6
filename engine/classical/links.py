"""Turning a decision function's scores into the probabilities of classes."""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np

from engine.classical.function import double
from engine.common.numerics import Numbers, softmax
from engine.common.onnx_builder import DOUBLE, OnnxGraph


class Link(NamedTuple):
    """Each is also given the number of classes."""

    apply: Callable[[Numbers, int], Numbers]
    to_onnx: Callable[[OnnxGraph, str, int], str]


def _duels(classes: int) -> Numbers:
    """[pair, class]: 1 for each pair's first class, and −1 for its second."""
    first, second = np.array(list(combinations(range(classes), 2))).T
    return np.asarray(np.eye(classes)[first] - np.eye(classes)[second])


def _votes(margins: Numbers, classes: int) -> Numbers:
    """Each pair of classes votes, and the margins break ties, as in scikit-learn's SVC."""
    duels = _duels(classes)
    leads = margins @ duels
    return softmax((margins >= 0) @ duels + np.arange(classes) + leads / (3 * (abs(leads) + 1)))


def _votes_in_onnx(graph: OnnxGraph, margins: str, classes: int) -> str:
    duels = double(graph, _duels(classes))
    wins = graph.add("Cast", graph.add("GreaterOrEqual", margins, double(graph, 0)), to=DOUBLE)
    return graph.expression(
        "Softmax(Add(Add(MatMul(wins, duels), seconds), "
        "Div(leads, Add(Mul(Abs(leads), three), three))))",
        wins=wins,
        duels=duels,
        seconds=double(graph, np.arange(classes, dtype=float)),
        leads=graph.add("MatMul", margins, duels),
        three=double(graph, 3),
    )


LINKS = {
    "identity": Link(lambda scores, _: scores, lambda _, scores, __: scores),
    "softmax": Link(lambda scores, _: softmax(scores), lambda g, s, _: g.add("Softmax", s)),
    "shares": Link(
        lambda scores, _: scores / scores.sum(axis=1, keepdims=True),
        lambda g, s, _: g.add("Div", s, g.add("ReduceSum", s, g.constant([1], np.int64))),
    ),
    "votes": Link(_votes, _votes_in_onnx),
}
