"""The part of an ONNX graph that turns raw columns into the network's inputs."""

from itertools import count

import numpy as np

from engine.common.onnx_builder import DOUBLE, FLOAT, OnnxGraph
from engine.data.encoding import InputEncoding
from engine.data.formulas import Node
from engine.data.reading import cells
from engine.pretrained.exporting import features_in_onnx

PICTURES = "pictures"  # the graph's only input, if they pass through a pretrained network

_OPERATORS = {
    "add": "Add(a, b)",
    "subtract": "Sub(a, b)",
    "multiply": "Mul(a, b)",
    "divide": "Div(a, b)",
    "power": "Pow(a, b)",
    "negative": "Neg(a)",
    "positive": "a",
    "absolute": "Abs(a)",
    "minimum": "Min(a, b)",
    "maximum": "Max(a, b)",
    "arctan2": "Add(Atan(Div(a, Where(Equal(b, 0), 1e-30, b))),"
    " Where(Less(b, 0), Where(Less(a, 0), -3.14159265, 3.14159265), 0))",
}


def encode_in_onnx(graph: OnnxGraph, encoding: InputEncoding, gaps: tuple[str, ...]) -> str:
    """`gaps` are the user's own spellings of a gap."""
    if encoding.backbone:
        features = features_in_onnx(graph, encoding.backbone, PICTURES)
        return _scaled_numbers(graph, encoding, features)
    ports, parts = {"categories": "categories", "times": "times"}, []
    if encoding.numeric:
        ports["numbers"] = _tamed(graph, encoding, gaps)
        parts.append(_scaled_numbers(graph, encoding, ports["numbers"]))
    counters = {port: count() for port in ports}
    for each in encoding.inputs:
        index = next(counters[each.port])
        if each.extra_labels:
            parts += each.extras_in_onnx(graph, _column(graph, ports[each.port], index), gaps)
    return graph.add("Concat", *parts, axis=1)


def _column(graph: OnnxGraph, table: str, index: int) -> str:
    return graph.add("Gather", table, graph.constant([index], np.int64), axis=1)


def _tamed(graph: OnnxGraph, encoding: InputEncoding, gaps: tuple[str, ...]) -> str:
    is_gap = graph.add("IsInf", numbers := "numbers")
    for marker in cells.numeric_markers(gaps):
        is_gap = graph.add("Or", is_gap, graph.add("Equal", numbers, marker))
    if encoding.coding != "plain":
        names = ("low", "high", "tame_low", "tame_high", "least", "most")
        limits = dict(
            zip(names, map(graph.constant, encoding.limits[:, encoding.numeric]), strict=True)
        )
        is_gap = graph.expression(
            "Or(gap, Or(Less(x, least), Greater(x, most)))", gap=is_gap, x=numbers, **limits
        )
        numbers = graph.expression(
            "Where(Less(x, tame_low), low, Where(Greater(x, tame_high), high, x))",
            x=numbers,
            **limits,
        )
    return graph.add("Where", is_gap, np.nan, numbers)


def _scaled_numbers(graph: OnnxGraph, encoding: InputEncoding, given: str) -> str:
    typical = [encoding.inputs[index].typical for index in encoding.numeric]
    filled = numbers = graph.add("Where", graph.add("IsNaN", given), typical, given)

    def build(node: Node) -> str:
        if not isinstance(node, tuple):
            return _column(graph, filled, node) if isinstance(node, int) else graph.constant(node)
        name, arguments = node[0].__name__, dict(zip("ab", map(build, node[1]), strict=False))
        return graph.expression(_OPERATORS.get(name, f"{name.capitalize()}(a)"), **arguments)

    if encoding.formulas:
        zeros = graph.add(
            "Mul", _column(graph, filled, 0), 0.0
        )  # gives a constant formula its rows
        features = (graph.add("Add", build(formula.tree), zeros) for formula in encoding.formulas)
        numbers = graph.add("Concat", *features, axis=1)
    # In float32, a centre that is large beside the spread would cost most of the digits.
    centre, spread = (
        graph.constant(v, np.float64) for v in (encoding.scaler.centre, encoding.scaler.spread)
    )
    centred = graph.add("Sub", graph.add("Cast", numbers, to=DOUBLE), centre)
    if encoding.scaler.rotation:
        centred = graph.add("MatMul", centred, graph.constant(encoding.scaler.rotation, np.float64))
    scaled = graph.add("Cast", graph.add("Div", centred, spread), to=FLOAT)
    scaled = graph.expression("Where(Or(IsNaN(x), IsInf(x)), 0, x)", x=scaled)
    if limit := encoding.scaler.limit:
        return graph.expression(f"Div(x, Sqrt(Add(1, Pow(Div(x, {limit}), 2))))", x=scaled)
    return scaled
