"""Piecewise-linear inputs for one number (Gorishniy, Rubachev and Babenko, 2022).

Each ramp rises between two neighbouring knots, so a weighted sum of them is any broken
line, and a network can make a sharp step at once.
"""

from itertools import pairwise

import numpy as np

from engine.common.numerics import Numbers
from engine.common.onnx_builder import FLOAT, OnnxGraph

Knots = tuple[float, ...]

# Of ramps and of a number's flags. Low beside the number itself, so a smooth fit is tried first.
HEIGHT = 0.5


def fit_knots(values: Numbers, ramps: int) -> Knots:
    """At quantiles. A value that many rows share takes one knot, and leaves the rest to others."""
    distinct, counts = np.unique(values, return_counts=True)
    if ramps < 2 or len(distinct) < 3:
        return ()
    shares = np.cumsum(np.minimum(counts, len(values) / ramps))
    places = np.searchsorted(shares, np.linspace(0, shares[-1], ramps + 1)[:-1])
    return tuple(np.unique([*distinct[places], distinct[-1]]).tolist())


def ramp_labels(name: str, knots: Knots) -> list[str]:
    return [f"{name}: {low:.6g} to {high:.6g}" for low, high in pairwise(knots)]


def ramps(values: Numbers, knots: Knots) -> Numbers:
    return np.asarray(HEIGHT * (((values[:, None] - knots[:-1]) / np.diff(knots)).clip(0, 1) - 0.5))


def ramps_in_onnx(graph: OnnxGraph, doubles: str, knots: Knots) -> str:
    starts, widths = (graph.constant(each, np.float64) for each in (knots[:-1], np.diff(knots)))
    shares = graph.expression("Div(Sub(x, a), b)", x=doubles, a=starts, b=widths)
    return graph.expression(
        f"Mul(Sub(Clip(x, 0, 1), 0.5), {HEIGHT})", x=graph.add("Cast", shares, to=FLOAT)
    )
