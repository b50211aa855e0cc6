"""A mixture's parts and its most probable value in ONNX, as `networks/mixture.py` has them."""

import numpy as np

from engine.data.scaling import Scaler
from engine.heads.head import Head
from engine.networks.mixture import CLIMBS, FLOOR
from engine.networks.onnx_builder import OnnxGraph


def split(graph: OnnxGraph, head: Head, y: str) -> tuple[str, ...]:
    """The logits as [row, k], and the means and spreads as [row, k, target]; or nothing."""
    if not (count := head.components):
        return ()
    rest = np.arange(count, head.outputs).reshape(2, count, -1)
    logits, means, logs = (
        graph.add("Gather", y, graph.constant(indices, np.int64), axis=1)
        for indices in (np.arange(count), *rest)
    )
    return logits, means, graph.add("Add", graph.add("Exp", logs), FLOOR)


def mode(graph: OnnxGraph, logits: str, means: str, spreads: str) -> str:
    def axes(*numbers: int) -> str:
        return graph.constant(numbers, np.int64)

    def weigh(points: str) -> str:
        """For [row, point, target], each component's log density as [row, point, k]."""
        spread, mean, logit = (graph.add("Unsqueeze", v, axes(1)) for v in (spreads, means, logits))
        z = graph.add(
            "Div", graph.add("Sub", graph.add("Unsqueeze", points, axes(2)), mean), spread
        )
        terms = graph.expression("Add(Mul(0.5, Mul(z, z)), Log(s))", z=z, s=spread)
        return graph.add("Sub", logit, graph.add("ReduceSum", terms, axes(3), keepdims=0))

    heights = graph.add("ReduceLogSumExp", weigh(means), axes(2), keepdims=0)
    best = graph.add("Unsqueeze", graph.add("Hardmax", heights, axis=1), axes(1))
    point = graph.add("MatMul", best, means)
    precisions = graph.expression("Reciprocal(Mul(s, s))", s=spreads)
    pulls = graph.add("Mul", precisions, means)
    for _ in range(CLIMBS):
        r = graph.add("Softmax", weigh(point), axis=2)
        point = graph.expression("Div(MatMul(r, a), MatMul(r, b))", r=r, a=pulls, b=precisions)
    return graph.add("Squeeze", point, axes(1))


def in_own_units(
    graph: OnnxGraph, scaler: Scaler | None, mixture: tuple[str, ...]
) -> dict[str, str]:
    if not (mixture and scaler):
        return {}
    logits, means, spreads = mixture
    return {
        "weights": graph.add("Softmax", logits, axis=1),
        "means": graph.add("Add", graph.add("Mul", means, scaler.spread), scaler.centre),
        "spreads": graph.add("Mul", spreads, scaler.spread),
    }
