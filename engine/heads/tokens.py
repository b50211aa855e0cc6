"""The head that predicts the next token at every step. Its outputs are [symbol, step]."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers, softmax
from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import Shape
from engine.data.target_encoding import TargetEncoding
from engine.data.text.form import TextForm
from engine.experiments.experiment import Experiment, Output
from engine.heads.ends import output_layer
from engine.heads.head import Chunk, Head, OnnxOutput, PyTorchCode, linear_output
from engine.heads.lengths import RowLengths, lengths_of
from engine.kernels.compiler import Kernel, Step
from engine.kernels.memory import Array, scalars
from engine.kernels.rows import Rows, real_lanes
from engine.kernels.vector import (
    LANES,
    Doubles,
    Floats,
    Ints,
    absolute,
    lane_sum,
    load,
    splat,
    where,
)
from engine.networks.architecture import Architecture
from engine.networks.graph import LayerShapeError
from engine.networks.layers.base import Layer
from engine.networks.layers.markov import Markov
from engine.networks.losses import TOKEN_CROSS_ENTROPY, Loss, LossForm
from engine.networks.tokens import TokenForm

UNSUITED_TO_TEXT = {
    "variational": (False, "Variational training is only for dense layers that see a whole row."),
    "input_noise": (0, "Noise cannot be added to tokens. Use dropout."),
    "class_weights": ("equal", "Every token counts the same in a text."),
}


@Kernel
def _count_right(
    tally: Doubles,
    y: Floats,
    t: Floats,
    symbols: int,
    steps: int,
    lanes: int,
    worth: Doubles,
    cursor: Ints,
) -> None:
    """Add up the tokens that are right and the rows that are wholly right, each at its worth."""
    tokens = rows = splat(0.0)
    for lane in range(0, lanes, LANES):
        is_faultless = splat(1.0)
        for at in range(lane, steps * lanes, lanes):
            largest, choice, target = load(y, at), splat(0.0), load(t, at)
            for k in range(1, symbols):
                score = load(y, k * steps * lanes + at)
                choice = where(score > largest, k, choice)
                largest = where(score > largest, score, largest)
            hit = where(absolute(choice - target) < 0.5, 1.0, 0.0)
            tokens += real_lanes(hit, lane, cursor)
            is_faultless *= where(target < 0.0, 1.0, hit)
        rows += real_lanes(is_faultless, lane, cursor)
    tally[0] += worth[0] * lane_sum(tokens) + worth[1] * lane_sum(rows)


class TokenHead(Head):
    metric = "loss"
    gives_probabilities, aims_at_close_fit = True, False

    @classmethod
    def build(cls, encoding: TargetEncoding, loss: Loss, output: Output) -> "TokenHead":
        assert encoding.text
        layer = output_layer(linear_output(output, loss), len(encoding.text.symbols))
        return (TranslationHead if encoding.text.has_source else TokenHead)(encoding, loss, layer)

    @property
    def text(self) -> TextForm:
        assert self.encoding.text
        return self.encoding.text

    @property
    def caption(self) -> str:
        return f"{self.outputs:,} symbols"

    @property
    def output_names(self) -> tuple[str, ...]:
        return self.text.symbols

    @property
    def layout(self) -> object:
        return self.text.symbols

    @property
    def fixed_activation(self) -> str:
        return "softmax"

    @property
    def form(self) -> LossForm:
        return TOKEN_CROSS_ENTROPY

    @property
    def constants(self) -> Array:
        return scalars(self.outputs, 1 / self.terms_a_row)

    @property
    def terms_a_row(self) -> float:
        return self.text.tokens_a_row

    def over(self, targets: Array, rows: Rows) -> Self:
        tokens = np.count_nonzero(targets[rows] >= 0)
        text = self.text.changed(tokens_a_row=int(tokens) / len(rows)) if tokens else self.text
        return replace(self, encoding=self.encoding.model_copy(update={"text": text}))

    def lengths(self, targets: Array) -> RowLengths:
        return lengths_of(targets >= 0)

    def architecture(self, experiment: Experiment, shape: Shape) -> Architecture:
        for key, (usual, reason) in UNSUITED_TO_TEXT.items():
            if getattr(experiment.training, key) != usual:
                raise InputError(f"training.{key}: {reason}")
        return super().architecture(experiment, (self.outputs, self.text.steps))

    def assembled(self, layers: Sequence[Layer], shape: Shape) -> Architecture:
        form = TokenForm(shape[0], shape[1], self.text.has_source)
        for index, layer in enumerate(layers):
            if reason := layer.tokens_refusal(form):
                raise LayerShapeError(index, f"In a text task, {layer.title} {reason}.")
        return Architecture(shape, [layer.for_tokens(form) for layer in layers], tokens=form)

    def answers(self, outputs: Array | Numbers) -> Numbers:
        """Each symbol's probability of coming next: [row, step, symbol]."""
        steps = math.prod(outputs.shape[1:]) // self.outputs
        scores = np.nan_to_num(outputs).reshape(len(outputs), self.outputs, steps).swapaxes(1, 2)
        return softmax(scores.astype(float, order="C").reshape(-1, self.outputs)).reshape(
            scores.shape
        )

    def plan_scores(
        self, chunk: Chunk, sums: Numbers, targets: Array, rows: Rows
    ) -> tuple[list[Step], dict[str, int]]:
        """A translation is right if every step is, as greedy decoding then follows its target."""
        y, t, cursor = chunk
        worth = np.array([0.0, 1.0] if self.text.has_source else [1 / self.terms_a_row, 0.0])
        sizes = self.outputs, len(y) // self.outputs, y.shape[1]
        return [_count_right(sums, y, t, *sizes, worth, cursor)], {"accuracy": 0}

    def to_onnx(self, graph: OnnxGraph, y: str) -> dict[str, OnnxOutput]:
        scores = graph.add("Transpose", y, perm=[0, 2, 1])
        probabilities = graph.add("Softmax", scores, axis=2)
        return {"probabilities": OnnxOutput(probabilities, ("steps", self.outputs))}

    def to_pytorch(self) -> PyTorchCode:
        if self.text.has_source:
            return PyTorchCode("accuracy", "((y.argmax(1) == t) | (t < 0)).all(1).float().mean()")
        return PyTorchCode("accuracy", "(y.argmax(1) == t).sum() / (t >= 0).sum()")


class TranslationHead(TokenHead):
    """It is ranked by the share of rows that are wholly right."""

    metric = "accuracy"


@dataclass(frozen=True, eq=False)
class MarkovHead(TokenHead):
    """A hidden Markov model takes the output layer's place."""

    states: int

    def epoch_size(self, rows: int, batch_size: int) -> tuple[int, int]:
        return rows, 1

    @property
    def layout(self) -> object:
        return self.text.symbols, self.states

    def adapted(self, layers: Sequence[Layer], experiment: Experiment) -> Sequence[Layer]:
        return [Markov(states=self.states, first=int(not self.text.is_running))]
