"""The head of a mixture density network, whose answer is the most probable value."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from string import Template
from typing import Self

import numpy as np

from engine.common.numerics import Numbers, softmax
from engine.common.onnx_builder import OnnxGraph
from engine.common.words import counted
from engine.data.target_encoding import TargetEncoding
from engine.data.task import Task
from engine.experiments.experiment import Output
from engine.heads.ends import output_layer
from engine.heads.gaussians import Gaussians
from engine.heads.head import Chunk, OnnxOutput, PyTorchCode, linear_output
from engine.heads.numbers import NumberHead
from engine.kernels.compiler import Step
from engine.kernels.memory import Array, scalars
from engine.kernels.rows import Rows
from engine.networks import mixture
from engine.networks.losses import Loss

_MOST_TARGETS = 100


@dataclass(frozen=True, eq=False)
class MixtureHead(NumberHead):
    """Its outputs are each component's logit, then all the means, then all the log spreads."""

    components: int

    metric = "loss"  # The most probable value does not aim at R².
    settings = ("components",)
    gives_distribution, aims_at_close_fit = True, False

    @staticmethod
    def refusal(task: Task, encoding: TargetEncoding) -> str:
        if not task.is_supervised or len(encoding.names) > _MOST_TARGETS:
            return f"takes no reconstruction, and {_MOST_TARGETS} targets at most"
        return ""

    @classmethod
    def build(cls, encoding: TargetEncoding, loss: Loss, output: Output) -> Self:
        units = output.components * (1 + 2 * len(encoding.names))
        layer = output_layer(linear_output(output, loss), units)
        return cls(encoding, loss, layer, output.components)

    @property
    def caption(self) -> str:
        return counted(self.components, "Gaussian")

    @property
    def output_names(self) -> Sequence[str]:
        parts, targets = range(1, self.components + 1), self.encoding.names
        of = [f" ({name})" if len(targets) > 1 else "" for name in targets]
        rest = (f"{kind} {k}{name}" for kind in ("mean", "log σ") for k in parts for name in of)
        return [*(f"logit {k}" for k in parts), *rest]

    @property
    def layout(self) -> object:
        return self.components

    @property
    def fixed_activation(self) -> str:
        return "mixture"

    @property
    def loss_name(self) -> str:
        return "loss"  # The density is in the targets' own units.

    @cached_property
    def constants(self) -> Array:
        return scalars(self.components, np.log(self.scaler.spread).sum())

    def answers(self, outputs: Array | Numbers) -> Numbers:
        return super().answers(mixture.most_probable(outputs, self.components))

    def distribution(self, outputs: Array) -> Gaussians:
        count, values = self.components, outputs.astype(float)
        means, logs = values[:, count:].reshape(len(values), 2, count, -1).swapaxes(0, 1)
        spreads = np.exp(logs.clip(max=80)) + mixture.FLOOR
        return Gaussians.unscaled(self.scaler, softmax(values[:, :count]), means, spreads)

    def plan_scores(
        self, chunk: Chunk, sums: Numbers, targets: Array, rows: Rows
    ) -> tuple[list[Step], dict[str, int]]:
        find_modes, modes = mixture.plan_modes(chunk.y, self.components)
        steps, indices = super().plan_scores(chunk._replace(y=modes), sums, targets, rows)
        return [find_modes, *steps], indices

    def to_onnx(self, graph: OnnxGraph, y: str) -> dict[str, OnnxOutput]:
        count, shape = self.components, (self.components, len(self.encoding.names))
        logits, means, logs = (
            graph.add("Gather", y, graph.constant(indices, np.int64), axis=1)
            for indices in (np.arange(count), *np.arange(count, self.outputs).reshape(2, *shape))
        )
        spreads = graph.add("Add", graph.add("Exp", logs), mixture.FLOOR)
        return super().to_onnx(graph, _onnx_mode(graph, logits, means, spreads)) | {
            "weights": OnnxOutput(graph.add("Softmax", logits, axis=1), (count,)),
            "means": OnnxOutput(self.scaler.unscale_in_onnx(graph, means), shape),
            "spreads": OnnxOutput(graph.add("Mul", spreads, self.scaler.spread), shape),
        }

    def to_pytorch(self) -> PyTorchCode:
        template = Template(Path(__file__).with_name("mixture_pytorch.txt").read_text("utf-8"))
        definitions = template.substitute(
            components=self.components,
            floor=mixture.FLOOR,
            climbs=mixture.CLIMBS,
            log_spread=float(self.constants[mixture.LOG_SPREAD]),
        )
        code = super().to_pytorch()
        return code._replace(answer="most_probable(network(x))", definitions=definitions)


def _onnx_mode(graph: OnnxGraph, logits: str, means: str, spreads: str) -> str:
    """The most probable targets, found as in `mixture.plan_modes`."""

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
    for _ in range(mixture.CLIMBS):
        r = graph.add("Softmax", weigh(point), axis=2)
        point = graph.expression("Div(MatMul(r, a), MatMul(r, b))", r=r, a=pulls, b=precisions)
    return graph.add("Squeeze", point, axes(1))
