"""The two ends of a network: what goes in and what comes out. The user's layers go between."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from engine.common.errors import InputError
from engine.common.shapes import Shape
from engine.data.dataset import Dataset
from engine.experiments.experiment import Experiment, Output
from engine.kernels.memory import Array
from engine.kernels.rows import Rows
from engine.networks.architecture import Architecture
from engine.networks.blocks import unroll
from engine.networks.graph import LayerShapeError, ShapeError
from engine.networks.layers import Dense
from engine.networks.layers.base import Layer, LayerWeights


class Chart(NamedTuple):
    """A tab of the learning curves."""

    title: str
    help: str
    metric: str  # that other runs add to it, and that its axis is for
    curves: Mapping[str, str]  # each one's name in the history, and its label
    may_be_negative: bool = False
    span: tuple[float, float] | None = None  # of its axis, if that does not follow the curves


class Ends(ABC):
    output_layer: Dense

    metric: ClassVar[str]  # the score by which runs are ranked
    settings: ClassVar[tuple[str, ...]] = ()  # the keys of `output` that only these ends read
    lack_of_answers: ClassVar[str] = ""  # what to tell those who ask it to predict, if it cannot
    seeds: ClassVar[int] = 1  # that a comparison needs, if it is to prove anything
    chooses_batches: ClassVar[bool] = False  # so that they may be larger than the table

    @property
    @abstractmethod
    def caption(self) -> str:
        """What comes out, such as "3 classes"."""

    @property
    @abstractmethod
    def output_names(self) -> Sequence[str]: ...

    @property
    @abstractmethod
    def charts(self) -> tuple[Chart, Chart]: ...

    @property
    def input_groups(self) -> Mapping[str, Sequence[str]]:
        """The inputs' names in titled groups, or nothing if the inputs are the data's own."""
        return {}

    def grouped_units(self, architecture: Architecture) -> dict[int, list[tuple[str, list[int]]]]:
        """By depth, where the canvas needs telling: each unit's name and its values."""
        return {}

    def networks(self, architecture: Architecture) -> dict[str, range]:
        """If the layers are several networks: each one's name, and its depths."""
        return {}

    @property
    def target_columns(self) -> tuple[str, ...]:
        """The columns that it predicts, other than its inputs."""
        return ()

    @property
    def outputs(self) -> int:
        return self.output_layer.units

    @property
    def layout(self) -> object:
        """Equal for two ends if one can take over the other's trained output layer."""
        return None

    @property
    def fixed_activation(self) -> str:
        """What the loss itself applies to the outputs, if anything."""
        return ""

    @property
    def loss_name(self) -> str:
        return "loss"

    def epoch_size(self, rows: int, batch_size: int) -> tuple[int, int]:
        """How many rows and how many batches make an epoch, given so many training rows."""
        return rows, -(-rows // batch_size)

    def typical_inputs(self, dataset: Dataset, rows: Rows, architecture: Architecture) -> Array:
        """What the network is given for these rows."""
        return dataset.x[rows]

    def inherit(self, old: "Ends", weights: LayerWeights) -> LayerWeights:
        """The weights of the old ends' output layer, rearranged to mean the same to these."""
        return weights

    def architecture(self, experiment: Experiment, shape: Shape) -> Architecture:
        """The experiment's layers for rows of this shape, and then the output layer."""
        if experiment.layers and experiment.method.layers_refusal:
            raise ShapeError(experiment.method.layers_refusal)
        shape = (sum(map(len, self.input_groups.values())),) if self.input_groups else shape
        unrolled = unroll(experiment.layers, shape[0])
        layers = self.adapted((*unrolled.layers, self.output_layer), experiment)
        try:
            architecture = self.assembled(layers, shape)
        except LayerShapeError as error:
            raise unrolled.explain(error) from None
        architecture.graph.check_all_read()
        return architecture

    def adapted(self, layers: Sequence[Layer], experiment: Experiment) -> Sequence[Layer]:
        """The layers as they run between these ends."""
        if junction := next((each for each in layers if each.ends_network), None):
            raise InputError(
                f"A {junction.title} layer ends one of two networks, and the method here has one."
            )
        return layers

    def assembled(self, layers: Sequence[Layer], shape: Shape) -> Architecture:
        return Architecture(shape, layers)


def output_layer(output: Output, units: int) -> Dense:
    return Dense(units=units, **output.model_dump(exclude={"components"}))
