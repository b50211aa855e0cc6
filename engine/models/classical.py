"""A fitted classical model."""

from dataclasses import dataclass

import numpy as np

from engine.classical.algorithm import Algorithm
from engine.classical.estimate import Estimate
from engine.common.numerics import Numbers
from engine.common.onnx_builder import FLOAT, OnnxGraph
from engine.heads.head import OnnxOutput
from engine.heads.onnx_outputs import onnx_outputs
from engine.kernels.memory import Array
from engine.models.predictor import Predictor


@dataclass(frozen=True, eq=False)
class ClassicalModel(Predictor):
    """Its experiment's method is the algorithm that it came from."""

    estimates: tuple[Estimate, ...]  # whose answers lie side by side
    shortfalls: tuple[str, ...] = ()  # such as "did not converge"

    def answers(self, x: Array) -> Numbers:
        values, targets = self.signature.inputs.one_a_number(x), self.signature.targets
        answers = np.hstack([each.answers(values) for each in self.estimates])
        return targets.decode(answers) if targets.scaler else answers

    def to_onnx(self, graph: OnnxGraph, x: str) -> dict[str, OnnxOutput]:
        values = self.signature.inputs.one_a_number_in_onnx(graph, x)
        pieces, targets = [e.to_onnx(graph, values) for e in self.estimates], self.signature.targets
        y = graph.add("Cast", graph.add("Concat", *pieces, axis=1), to=FLOAT)
        return onnx_outputs(
            graph, targets, targets.decode_in_onnx(graph, y) if targets.scaler else y
        )

    def has_same_answers(self, other: Predictor) -> bool:
        return isinstance(other, ClassicalModel) and self.estimates is other.estimates

    @property
    def gives_probabilities(self) -> bool:
        return bool(self.signature.targets.class_lists) and self._algorithm.gives_probabilities

    @property
    def parameters(self) -> int:
        return sum(each.function.parameters for each in self.estimates)

    @property
    def work(self) -> int:
        return sum(each.function.work for each in self.estimates) + 1

    @property
    def holds_rows(self) -> bool:
        return any(each.function.holds_rows for each in self.estimates)

    @property
    def caveats(self) -> tuple[str, ...]:
        return tuple(f"{self._algorithm.title} {each}." for each in self.shortfalls)

    @property
    def _algorithm(self) -> Algorithm:
        assert isinstance(self.experiment.method, Algorithm)
        return self.experiment.method
