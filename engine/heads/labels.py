"""The head for several yes/no targets: one logit for each, with binary cross-entropy."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.data.target_encoding import TargetEncoding
from engine.experiments.experiment import Output
from engine.heads.ends import output_layer
from engine.heads.head import (
    Chunk,
    ClassWeights,
    Head,
    OnnxOutput,
    PyTorchCode,
    linear_output,
)
from engine.heads.onnx_outputs import onnx_outputs
from engine.kernels.compiler import Kernel, Step
from engine.kernels.memory import Array, scalars
from engine.kernels.rows import Rows, real_lanes
from engine.kernels.vector import LANES, Doubles, Floats, Ints, lane_sum, load, splat, where
from engine.networks.losses import MULTI_LABEL_CROSS_ENTROPY, Loss, LossForm


@Kernel
def _share_of_hits(
    tally: Doubles, y: Floats, t: Floats, outputs: int, lanes: int, cursor: Ints
) -> None:
    for k in range(outputs):
        hits = splat(0.0)
        for lane in range(0, lanes, LANES):
            is_yes = load(t, k * lanes + lane)
            hit = where(load(y, k * lanes + lane) > 0.0, is_yes, 1.0 - is_yes)
            hits += real_lanes(hit, lane, cursor)
        tally[0] += lane_sum(hits) / outputs


@dataclass(frozen=True, eq=False)
class MultiLabelHead(Head):
    """Its loss and its accuracy are both means over the targets."""

    class_weights: ClassWeights

    metric = "accuracy"
    gives_probabilities = True

    @classmethod
    def build(cls, encoding: TargetEncoding, loss: Loss, output: Output) -> Self:
        output = linear_output(output, loss, "sigmoid")
        count = len(encoding.names)
        return cls(encoding, loss, output_layer(output, count), ((1.0, 1.0),) * count)

    def weighted(self, class_weights: ClassWeights) -> Self:
        return replace(self, class_weights=class_weights)

    @property
    def caption(self) -> str:
        return f"{self.outputs} yes/no"

    @property
    def fixed_activation(self) -> str:
        return "sigmoid"

    @property
    def form(self) -> LossForm:
        return MULTI_LABEL_CROSS_ENTROPY

    @property
    def constants(self) -> Array:
        return scalars(*np.ravel(self.class_weights))

    @property
    def loss_factor(self) -> float:
        return 1 / self.outputs

    def outputs_of(self, target: int) -> slice:
        return slice(target, target + 1)

    def answers(self, outputs: Array | Numbers) -> Numbers:
        return np.asarray(1 / (1 + np.exp(-np.nan_to_num(outputs).astype(float).clip(min=-700))))

    def plan_scores(
        self, chunk: Chunk, sums: Numbers, targets: Array, rows: Rows
    ) -> tuple[list[Step], dict[str, int]]:
        y, t, cursor = chunk
        return [_share_of_hits(sums, y, t, *y.shape, cursor)], {"accuracy": 0}

    def to_onnx(self, graph: OnnxGraph, y: str) -> dict[str, OnnxOutput]:
        return onnx_outputs(graph, self.encoding, graph.add("Sigmoid", y))

    def to_pytorch(self) -> PyTorchCode:
        no, yes = np.transpose(self.class_weights).tolist()
        weights = f"torch.where(t == 1, torch.tensor({yes}), torch.tensor({no}))"
        return PyTorchCode(
            "accuracy",
            "((y > 0) == (t == 1)).float().mean()",
            definitions=f"def class_weights(t):\n    return {weights}\n\n\n",
        )
