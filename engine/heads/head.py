"""The contract of a head: an output layer, its targets, its scores, its answers and its exports."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import Indices
from engine.common.words import metric_name
from engine.data.target_encoding import TargetEncoding
from engine.data.task import Task
from engine.experiments.experiment import Experiment, Output
from engine.heads.ends import Chart, Ends
from engine.heads.gaussians import Gaussians
from engine.heads.lengths import RowLengths
from engine.kernels.compiler import Step
from engine.kernels.memory import Array, scalars
from engine.kernels.rows import Rows
from engine.networks.architecture import Architecture
from engine.networks.layers import Dense
from engine.networks.layers.base import Layer
from engine.networks.layers.variational import VariationalDense
from engine.networks.losses import Loss, LossForm

ClassWeights = tuple[tuple[float, ...], ...]  # [target][class]

_LOSS_HELP = (
    "The error that training makes small, epoch by epoch. A scaled loss is measured on the scaled "
    "targets, and not in their own units."
)
_SCORE_HELP = "The share of rows put in the right class, or of the variance explained."


class Chunk(NamedTuple):
    """Where the kernels find some rows' outputs and targets."""

    y: Array
    t: Array
    cursor: Indices


class OnnxOutput(NamedTuple):
    value: str
    shape: tuple[int | str, ...]  # of one row. A name stands for a length that may vary.
    is_text: bool = False


class PyTorchCode(NamedTuple):
    metric: str
    score: str  # of the answers `y` and the targets `t`
    answer: str = "network(x)"
    definitions: str = ""


@dataclass(frozen=True, eq=False)
class Head(Ends):
    encoding: TargetEncoding
    loss: Loss
    output_layer: Dense

    gives_distribution: ClassVar[bool] = False  # then its loss is a log density, and may be < 0
    gives_probabilities: ClassVar[bool] = False  # rather than scores squeezed into 0 to 1
    stops_without_mistakes: ClassVar[bool] = False
    aims_at_close_fit: ClassVar[bool] = True  # so that a low accuracy or R² is a fault

    @staticmethod
    def refusal(task: Task, encoding: TargetEncoding) -> str:
        """Why it cannot take these targets, in words that follow the loss's title, or nothing."""
        return ""

    @classmethod
    @abstractmethod
    def build(cls, encoding: TargetEncoding, loss: Loss, output: Output) -> Self: ...

    @abstractmethod
    def answers(self, outputs: Array | Numbers) -> Numbers:
        """For each row of outputs: each class's probability, or the targets in their own units.

        Each of several yes/no targets has one probability: that of its second class.
        """

    @abstractmethod
    def plan_scores(
        self, chunk: Chunk, sums: Numbers, targets: Array, rows: Rows
    ) -> tuple[list[Step], dict[str, int]]:
        """Steps that add a chunk of these rows to `sums`, and the index of each score's sum.

        The first sum is for accuracy or R². A score that is undefined or has no room is left out.
        """

    @abstractmethod
    def to_onnx(self, graph: OnnxGraph, y: str) -> dict[str, OnnxOutput]:
        """The exported model's outputs by name, starting with the same values as `answers`."""

    @abstractmethod
    def to_pytorch(self) -> PyTorchCode: ...

    def targets(self, y: Array) -> Array:
        """What the outputs are trained towards, given the data's encoded targets."""
        return y

    def distribution(self, outputs: Array) -> Gaussians:
        """The distribution of each row's targets, for a head that `gives_distribution`."""
        raise NotImplementedError

    def weighted(self, class_weights: ClassWeights) -> Self:
        """The head to train with. With one target, the weights go on whole rows instead."""
        return self

    def over(self, targets: Array, rows: Rows) -> Self:
        """The head that scores these rows, if its loss is a mean over something other than rows."""
        return self

    def lengths(self, targets: Array) -> RowLengths:
        """How many steps of each row matter to the loss."""
        return RowLengths()

    def outputs_of(self, target: int) -> slice:
        """The outputs that choose among this target's classes."""
        return slice(None)

    def encoder_depth(self, architecture: Architecture) -> int:
        """How many layers lead up to an autoencoder's code, or 0 if there is no code."""
        return 0

    @property
    def target_columns(self) -> tuple[str, ...]:
        return self.encoding.names

    @property
    def output_names(self) -> Sequence[str]:
        return () if self.encoding.are_alike else self.encoding.names

    @property
    def charts(self) -> tuple[Chart, Chart]:
        """Text is judged by its loss, and also has an accuracy."""
        metric = "accuracy" if self.encoding.class_lists or self.encoding.text else "r2"
        losses, scores = (
            {f"{part}_{name}": part for part in ("train", "validation")}
            for name in ("loss", metric)
        )
        return (
            Chart(self.loss_name.capitalize(), _LOSS_HELP, "loss", losses, self.gives_distribution),
            Chart(metric_name(metric).capitalize(), _SCORE_HELP, metric, scores),
        )

    @property
    def threshold(self) -> float:
        """A single output above this means the second class."""
        return 0.0

    @property
    def form(self) -> LossForm:
        return self.loss.form(self.outputs)

    @property
    def loss_factor(self) -> float:
        """The k for which the loss is k · ½ Σ (y − t)² or k · −log p(t), and otherwise 1."""
        return 2 / self.outputs if self.loss.is_mean_square else 1

    @property
    def terms_a_row(self) -> float:
        """How many of the terms that the loss is a mean of there are in an average row."""
        return 1

    @property
    def constants(self) -> Array:
        """The numbers that the loss's kernels need beside the outputs and the targets."""
        return scalars(0)

    def adapted(self, layers: Sequence[Layer], experiment: Experiment) -> Sequence[Layer]:
        layers, last = super().adapted(layers, experiment), len(layers) - 1
        return tuple(
            VariationalDense.of(each, has_noise=self.loss.is_squared and index == last)
            if each.is_affine and experiment.training.variational
            else each
            for index, each in enumerate(layers)
        )


def linear_output(output: Output, loss: Loss, *implied: str) -> Output:
    """The output made linear, as the loss applies its own activation: one of `implied`, if any."""
    if output.activation not in ("linear", *implied):
        raise InputError(
            f"output.activation must be linear with {loss.name}, which applies its own."
        )
    return output.changed(activation="linear")
