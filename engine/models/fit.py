"""What a method that is fitted in one go comes to: a weighted mean of one model or more."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.heads.head import OnnxOutput
from engine.heads.onnx_outputs import onnx_outputs
from engine.kernels.memory import Array
from engine.models.classical import ClassicalModel
from engine.models.network import NetworkModel
from engine.models.predictor import Predictor

Member = NetworkModel | ClassicalModel


@dataclass(frozen=True, eq=False)
class Fit(Predictor):
    members: tuple[Member, ...]
    shares: tuple[float, ...]  # They add up to 1.

    def answers(self, x: Array) -> Numbers:
        return self._mean(each.answers(x) for each in self.members)

    def answerer(self) -> Callable[[Array], Numbers]:
        answerers = [each.answerer() for each in self.members]
        return lambda x: self._mean(each(x) for each in answerers)

    def features(self, x: Array, most: int) -> list[Array]:
        return self.members[int(np.argmax(self.shares))].features(x, most)

    def to_onnx(self, graph: OnnxGraph, x: str) -> dict[str, OnnxOutput]:
        if len(self.members) == 1 and not self.members[0].gives_distribution:
            return self.members[0].to_onnx(graph, x)
        answers = (next(iter(each.to_onnx(graph, x).values())).value for each in self.members)
        terms = [graph.add("Mul", *term) for term in zip(answers, self.shares, strict=True)]
        return onnx_outputs(graph, self.signature.targets, graph.add("Sum", *terms))

    def has_same_answers(self, other: Predictor) -> bool:
        return isinstance(other, Fit) and self.members is other.members

    @property
    def gives_probabilities(self) -> bool:
        return all(each.gives_probabilities for each in self.members)

    @property
    def parameters(self) -> int:
        return sum(each.parameters for each in self.members)

    @property
    def work(self) -> int:
        return sum(each.work for each in self.members)

    @property
    def holds_rows(self) -> bool:
        return any(each.holds_rows for each in self.members)

    @property
    def caveats(self) -> tuple[str, ...]:
        return tuple(caveat for each in self.members for caveat in each.caveats)

    def _mean(self, answers: Iterable[Numbers]) -> Numbers:
        return np.asarray(sum(s * each for s, each in zip(self.shares, answers, strict=True)))
