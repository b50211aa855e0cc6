"""ONNX with the encoding inside: raw values in, probabilities or the target's own units out."""

import json

import numpy as np

from engine.common.shapes import FLAT, channels_first
from engine.data.encoding import Input, InputEncoding
from engine.data.formulas import Node
from engine.data.labels import TRUTHS, match_labels, value_key
from engine.data.reading import cells
from engine.models.network import NetworkModel
from engine.networks.onnx_builder import DOUBLE, FLOAT, STRING, OnnxGraph

_OPSET, _ML_OPSET, _IR_VERSION = 20, 2, 9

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


def onnx_model(model: NetworkModel) -> bytes:
    from onnx import checker, helper, numpy_helper

    graph, head, encoding = OnnxGraph(), model.head, model.signature.inputs
    x = _encode(graph, encoding, model.experiment.data.missing)
    architecture = model.architecture
    if encoding.shape:
        x = graph.add("Reshape", x, graph.constant([-1, *encoding.shape], np.int64))
        x = graph.add(
            "Transpose", x, perm=[0, *channels_first(tuple(range(1, len(encoding.shape) + 1)))]
        )
    values = [x]
    for index, (layer, weights) in enumerate(zip(architecture.layers, model.weights, strict=True)):
        shape, sources = architecture.input_shapes[index], architecture.graph.sources[index]
        x = layer.join_in_onnx(graph, [values[depth] for depth in sources])
        x = layer.to_onnx(
            graph,
            graph.add("Flatten", x) if layer.flattens and len(shape) > FLAT else x,
            weights,
            shape,
        )
        if architecture.takes_last_step(index):
            x = graph.add("Gather", x, graph.constant(-1, np.int64), axis=2)
        values.append(x)

    classes = head.encoding.classes
    columns = {
        "numbers": [each.name for each in encoding.inputs if each.categories is None],
        "categories": [each.name for each in encoding.inputs if each.categories is not None],
    }
    inputs = [
        helper.make_tensor_value_info(name, kind, ["rows", len(columns[name])])
        for name, kind in (("numbers", FLOAT), ("categories", STRING))
        if columns[name]
    ]
    outputs = [
        helper.make_tensor_value_info(
            graph.add("Identity", value, name=name), STRING if is_text else FLOAT, ["rows", *shape]
        )
        for name, (value, shape, is_text) in head.to_onnx(graph, x).items()
    ]
    nodes = [helper.make_node(op, names, [name], **more) for op, names, name, more in graph.nodes]
    constants = [numpy_helper.from_array(values, name) for name, values in graph.constants.items()]
    exported = helper.make_model(
        helper.make_graph(nodes, "network", inputs, outputs, constants),
        opset_imports=[
            helper.make_opsetid("", _OPSET),
            helper.make_opsetid("ai.onnx.ml", _ML_OPSET),
        ],
        ir_version=_IR_VERSION,
        producer_name="nn-playground",
    )
    about = columns | {"targets": list(head.encoding.names), "classes": list(classes)}
    helper.set_model_props(exported, {key: json.dumps(names) for key, names in about.items()})
    checker.check_model(exported)
    return bytes(exported.SerializeToString())


def _column(graph: OnnxGraph, table: str, index: int) -> str:
    return graph.add("Gather", table, graph.constant([index], np.int64), axis=1)


def _encode(graph: OnnxGraph, encoding: InputEncoding, missing: tuple[str, ...]) -> str:
    parts = [_encode_numbers(graph, encoding, missing)] if encoding.numeric else []
    categorical = [each for each in encoding.inputs if each.categories is not None]
    for index, each in enumerate(categorical):
        parts.append(_one_hot(graph, _column(graph, "categories", index), each, missing))
    return graph.add("Concat", *parts, axis=1)


def _encode_numbers(graph: OnnxGraph, encoding: InputEncoding, missing: tuple[str, ...]) -> str:
    is_gap = graph.expression("Or(IsNaN(x), IsInf(x))", x="numbers")
    for marker in cells.numeric_markers(missing):
        is_gap = graph.add("Or", is_gap, graph.add("Equal", "numbers", marker))
    typical = [encoding.inputs[index].typical for index in encoding.numeric]
    filled = numbers = graph.add("Where", is_gap, typical, "numbers")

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
    return graph.expression("Where(Or(IsNaN(x), IsInf(x)), 0, x)", x=scaled)


def _one_hot(graph: OnnxGraph, column: str, each: Input, missing: tuple[str, ...]) -> str:
    """ONNX compares text exactly, so the usual other spellings of each label are listed too."""
    categories, indices = each.categories or (), {}
    codes = [key for key in map(value_key, categories) if key.isdecimal()]
    alike = [*TRUTHS, *codes, *(f"{code}.0" for code in codes)]
    for index, label in [
        *((int(each.typical), gap) for gap in (*cells.GAPS, *missing)),
        *(
            each
            for each in zip(match_labels(alike, categories), alike, strict=True)
            if each[0] >= 0
        ),
        *enumerate(categories),
    ]:
        for spelling in (label.lower(), label.upper(), label.title(), label.capitalize(), label):
            indices[spelling] = index
    keys = sorted(indices)
    found = graph.add(
        "LabelEncoder",
        column,
        domain="ai.onnx.ml",
        keys_strings=keys,
        values_int64s=[indices[key] for key in keys],
        default_int64=-1,
    )
    return graph.add(
        "Cast",
        graph.add("Equal", found, graph.constant(range(len(categories)), np.int64)),
        to=FLOAT,
    )
