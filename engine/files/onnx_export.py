"""ONNX with the encoding inside: raw values in, probabilities or the target's own units out."""

import json
from collections.abc import Mapping, Sequence

import numpy as np

from engine.common.onnx_builder import DOUBLE, FLOAT, INT64, STRING, UINT8, OnnxGraph
from engine.common.shapes import channels_first
from engine.experiments.decision import USUAL_CUT_OFF
from engine.files.onnx_encoding import PICTURES, encode_in_onnx
from engine.files.onnx_series import SeriesPorts
from engine.heads.acting import AgentEnds
from engine.heads.head import OnnxOutput
from engine.models.generator import Generator
from engine.models.network import NetworkModel
from engine.models.predictor import Predictor
from engine.networks.network import Network
from engine.networks.tokens import ONNX_INPUT

_OPSET, _ML_OPSET, _IR_VERSION = 20, 2, 9
_PORTS = {"numbers": FLOAT, "categories": STRING, "times": DOUBLE}

_Ports = Mapping[str, tuple[int, Sequence[int | str]]]


def onnx_model(model: Predictor) -> bytes:
    graph, targets, encoding = OnnxGraph(), model.signature.targets, model.signature.inputs
    if targets.samples:
        return _generator(graph, model)
    if isinstance(model, NetworkModel) and isinstance(model.ends, AgentEnds):
        return _agent(graph, model.ends, model.network)
    if targets.text:
        tokens = {ONNX_INPUT: (INT64, ["steps"])}
        text: dict[str, object] = {"symbols": targets.text.symbols, "steps": targets.text.steps}
        text |= {"layout": targets.text.layout}
        return _serialised(graph, tokens, model.to_onnx(graph, ONNX_INPUT), text)
    framing = model.signature.problem.framing
    series = SeriesPorts(graph, model.signature, framing) if framing else None
    x = (
        series.encode()
        if series
        else encode_in_onnx(graph, encoding, model.experiment.data.missing)
    )
    if encoding.shape:
        x = graph.add("Reshape", x, graph.constant([-1, *encoding.shape], np.int64))
        x = graph.add(
            "Transpose", x, perm=[0, *channels_first(tuple(range(1, len(encoding.shape) + 1)))]
        )
    columns = {port: [e.name for e in encoding.inputs if e.port == port] for port in _PORTS}
    results = model.to_onnx(graph, x)
    if (cut_off := model.decision.cut_off_in_use) != USUAL_CUT_OFF:
        results["prediction"] = _decided(graph, results, targets.classes, cut_off)
    if series:
        columns, results = series.columns, series.decode(results)
    ports: _Ports = {p: (kind, [len(columns[p])]) for p, kind in _PORTS.items() if columns[p]}
    if encoding.backbone:
        ports, columns = {PICTURES: (UINT8, ["height", "width", 3])}, {}
    about: dict[str, object] = {
        **columns,
        "targets": list(targets.names),
        "classes": targets.exported_classes,
    }
    if len(targets.classes) == 2:
        about["cut_off"] = cut_off
    if encoding.backbone:
        about["pretrained"] = encoding.backbone.credit
    return _serialised(graph, ports, results, about)


def _generator(graph: OnnxGraph, model: Predictor) -> bytes:
    """From standard normal `noise`, and a `class` if any were learnt, to `samples`."""
    generator, encoding = Generator.of(model), model.signature.inputs
    ports: dict[str, tuple[int, list[int]]] = {"noise": (FLOAT, [generator.noise_width])}
    if classes := generator.space.classes:
        ports["class"] = INT64, []
    x, names = generator.to_onnx(graph, "noise", "class"), encoding.names
    in_file_order = graph.constant(np.argsort(np.arange(len(names))[encoding.order]), np.int64)
    samples = OnnxOutput(graph.add("Gather", x, in_file_order, axis=1), (len(names),))
    about = {"columns": names, "classes": classes, "shape": encoding.shape}
    return _serialised(graph, ports, {"samples": samples}, about)


def _agent(graph: OnnxGraph, ends: AgentEnds, network: Network) -> bytes:
    """From observations to each action's score. The agent takes the highest."""
    world, count = ends.world, len(ends.world.actions)
    y = network.to_onnx(graph, world.inputs_in_onnx(graph, "numbers"))
    results = {"scores": OnnxOutput(graph.columns(y, 0, count), (count,))}
    if ends.method.has_critic:
        value = graph.add("Mul", graph.columns(y, count, count + 1), world.value_scale)
        results["value"] = OnnxOutput(value, (1,))
    names = [each.name for each in world.observed]
    about = {"environment": world.name, "numbers": names, "actions": world.actions}
    return _serialised(graph, {"numbers": (FLOAT, [len(names)])}, results, about)


def _serialised(
    graph: OnnxGraph,
    ports: _Ports,
    results: dict[str, OnnxOutput],
    about: Mapping[str, object],
) -> bytes:
    """`ports` has each input's element type and shape, and `about` becomes the metadata."""
    from onnx import checker, helper, numpy_helper

    inputs = [
        helper.make_tensor_value_info(port, kind, ["rows", *shape])
        for port, (kind, shape) in ports.items()
    ]
    outputs = [
        helper.make_tensor_value_info(
            graph.add("Identity", value, name=name), STRING if is_text else FLOAT, ["rows", *shape]
        )
        for name, (value, shape, is_text) in results.items()
    ]
    nodes = [helper.make_node(op, reads, gives, **more) for op, reads, gives, more in graph.nodes]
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
    helper.set_model_props(exported, {key: json.dumps(value) for key, value in about.items()})
    checker.check_model(exported)
    return bytes(exported.SerializeToString())


def _decided(
    graph: OnnxGraph, results: dict[str, OnnxOutput], classes: tuple[str, ...], cut_off: float
) -> OnnxOutput:
    """The name of the second of two classes where it is above the cut-off, or else the first's."""
    first, second = graph.constant(0, np.int64), graph.constant(1, np.int64)
    chance = graph.add("Gather", results["probabilities"].value, second, axis=1)
    chosen = graph.add("Where", graph.add("Greater", chance, cut_off), second, first)
    return OnnxOutput(
        graph.add("Gather", graph.constant(classes, object), chosen), (), is_text=True
    )
