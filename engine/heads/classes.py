"""Heads that choose among classes. Two classes share one output, and more have one each."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from engine.common.numerics import Numbers, softmax
from engine.common.onnx_builder import FLOAT, OnnxGraph
from engine.data.target_encoding import TargetEncoding
from engine.data.task import Task
from engine.experiments.experiment import Output
from engine.heads.ends import Ends, output_layer
from engine.heads.head import Chunk, Head, OnnxOutput, PyTorchCode, linear_output
from engine.heads.onnx_outputs import onnx_outputs
from engine.kernels.compiler import Kernel, Step
from engine.kernels.memory import Array, scalars
from engine.kernels.rows import Rows, real_lanes
from engine.kernels.vector import LANES, Doubles, Floats, Ints, lane_sum, load, splat, where
from engine.networks.layers.base import LayerWeights
from engine.networks.losses import Loss

_SHARPNESS = 20.0  # of the soft floor at zero under values that stand in for probabilities
_SIGNED_ACTIVATIONS = {"tanh", "sine"}


@Kernel
def _count_hits(
    tally: Doubles, y: Floats, t: Floats, outputs: int, lanes: int, threshold: Floats, cursor: Ints
) -> None:
    hits = splat(0.0)
    for lane in range(0, lanes, LANES):
        largest = load(y, lane)
        hit = where(load(t, lane) > 0.5, 1.0, 0.0)
        if outputs == 1:
            hit = where(largest > threshold[0], hit, 1.0 - hit)
        for k in range(1, outputs):
            wins = load(y, k * lanes + lane) > largest
            largest = where(wins, load(y, k * lanes + lane), largest)
            hit = where(wins, where(load(t, k * lanes + lane) > 0.5, 1.0, 0.0), hit)
        hits += real_lanes(hit, lane, cursor)
    tally[0] += lane_sum(hits)


class MarginHead(Head):
    """A score for each class. Its probabilities are only the scores squeezed into 0 to 1."""

    metric = "accuracy"

    @classmethod
    def build(cls, encoding: TargetEncoding, loss: Loss, output: Output) -> Self:
        count = len(encoding.classes)
        head = cls(encoding, loss, output_layer(output, 1 if count == 2 else count))
        if not head.fixed_activation:
            return head
        output = linear_output(output, loss, *(["sigmoid"] if count == 2 else []))
        return cls(encoding, loss, output_layer(output, head.outputs))

    @property
    def caption(self) -> str:
        return f"{len(self.encoding.classes)} classes"

    @property
    def output_names(self) -> Sequence[str]:
        return self.encoding.classes if self.outputs > 1 else self.encoding.names

    @property
    def low(self) -> float:
        """The target of an output that should be off. One that should be on has the target 1."""
        return -1.0 if self.outputs == 1 else 0.0

    def targets(self, y: Array) -> Array:
        is_on = y == (1 if self.outputs == 1 else np.arange(self.outputs))
        return np.where(is_on, np.float32(1), np.float32(self.low))

    def inherit(self, old: Ends, weights: LayerWeights) -> LayerWeights:
        if not old.outputs == 1 < self.outputs:
            return weights
        # One output spoke for two classes. Now that there is a third, each gets its own.
        return {n: np.concatenate([-weights[n], weights[n]]) / 2 for n in ("weight", "bias")}

    def answers(self, outputs: Array | Numbers) -> Numbers:
        return self._probabilities(np.nan_to_num(outputs).astype(float))

    def plan_scores(
        self, chunk: Chunk, sums: Numbers, targets: Array, rows: Rows
    ) -> tuple[list[Step], dict[str, int]]:
        y, t, cursor = chunk
        count = _count_hits(sums, y, t, *y.shape, scalars(self.threshold), cursor)
        return [count], {"accuracy": 0}

    def to_onnx(self, graph: OnnxGraph, y: str) -> dict[str, OnnxOutput]:
        return onnx_outputs(graph, self.encoding, self._onnx_probabilities(graph, y))

    def to_pytorch(self) -> PyTorchCode:
        hits = "y.argmax(1) == t.argmax(1)"
        if self.outputs == 1:
            hits = f"(y > {self.threshold}) == (t == 1)"
        return PyTorchCode("accuracy", f"({hits}).float().mean()")

    def _probabilities(self, y: Numbers) -> Numbers:
        if self.outputs > 1:
            return softmax(y)
        return _shares(1 / (1 + np.exp(np.hstack([y, -y]).clip(max=700))))

    def _onnx_probabilities(self, graph: OnnxGraph, y: str) -> str:
        if self.outputs > 1:
            return graph.add("Softmax", y, axis=1)
        return graph.add("Sigmoid", graph.add("Concat", graph.add("Neg", y), y, axis=1))


class LogitHead(MarginHead):
    """Scores that cross-entropy trains to be log odds, so that the probabilities are true ones."""

    gives_probabilities = True

    @property
    def fixed_activation(self) -> str:
        return "sigmoid" if self.outputs == 1 else "softmax"

    @property
    def low(self) -> float:
        return 0.0


class SignHead(MarginHead):
    """The perceptron's output, of which only the sign counts."""

    stops_without_mistakes = True

    @staticmethod
    def refusal(task: Task, encoding: TargetEncoding) -> str:
        is_binary = len(encoding.classes) == 2
        return "" if is_binary else "tells two classes apart, and this data has more"

    @property
    def fixed_activation(self) -> str:
        return "step"

    def _probabilities(self, y: Numbers) -> Numbers:
        return np.hstack([y <= 0, y > 0]).astype(float)

    def _onnx_probabilities(self, graph: OnnxGraph, y: str) -> str:
        return _both_classes(graph, graph.add("Cast", graph.add("Greater", y, 0.0), to=FLOAT))


class IndicatorHead(MarginHead):
    """Classes learnt with a loss for numbers: each output is trained towards `low` or 1."""

    @property
    def low(self) -> float:
        activation = self.output_layer.activation
        is_signed = activation == "linear" and self.outputs == 1
        return -1.0 if is_signed or activation in _SIGNED_ACTIVATIONS else 0.0

    @property
    def threshold(self) -> float:
        return (self.low + 1) / 2

    def _probabilities(self, y: Numbers) -> Numbers:
        on = (y - self.low) / (1 - self.low)
        if self.outputs == 1:
            return np.hstack([1 - on, on]).clip(0, 1)
        return _shares(np.logaddexp(0, _SHARPNESS * on.clip(min=-30)))  # max(0, on), never level

    def _onnx_probabilities(self, graph: OnnxGraph, y: str) -> str:
        on = graph.add("Div", graph.add("Sub", y, self.low), 1 - self.low)
        if self.outputs == 1:
            return graph.add("Clip", _both_classes(graph, on), 0.0, 1.0)
        # The logarithm of a softplus, which is its own argument far below zero.
        logs = graph.expression(
            "Where(Less(u, -7), u, Log(Softplus(u)))", u=graph.add("Mul", on, _SHARPNESS)
        )
        return graph.add("Softmax", logs, axis=1)


def _shares(weights: Numbers) -> Numbers:
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _both_classes(graph: OnnxGraph, second: str) -> str:
    return graph.add("Concat", graph.add("Sub", 1.0, second), second, axis=1)
