"""What a classical model has learnt of one target, or of several numbers together."""

from dataclasses import dataclass

import numpy as np

from engine.classical.function import DecisionFunction, double
from engine.classical.instances import KernelMachine, Neighbours
from engine.classical.linear import Curves, Linear
from engine.classical.links import LINKS
from engine.classical.trees import Trees
from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph

# Saved runs hold these names.
FUNCTIONS: dict[str, type[DecisionFunction]] = {
    "linear": Linear,
    "curves": Curves,
    "trees": Trees,
    "kernel": KernelMachine,
    "neighbours": Neighbours,
}


@dataclass(frozen=True, eq=False)
class Estimate:
    """answers = link(function(features)) · placement

    The placement puts each class that the training rows had in its column of the answers.
    """

    function: DecisionFunction
    link: str
    placement: Numbers

    def answers(self, x: Numbers) -> Numbers:
        linked = LINKS[self.link].apply(self.function.scores(x), len(self.placement))
        return np.asarray(linked @ self.placement)

    def to_onnx(self, graph: OnnxGraph, x: str) -> str:
        scores = self.function.to_onnx(graph, x)
        linked = LINKS[self.link].to_onnx(graph, scores, len(self.placement))
        return graph.add("MatMul", linked, double(graph, self.placement))
