"""The contract of a generative method: its networks' ends, its losses and its sampling."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from engine.classical.method import SelfContainedMethod, Usual
from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.common.settings import stops
from engine.common.shapes import Indices
from engine.data.dataset import Dataset
from engine.data.formulas import subscripted
from engine.data.split import TRAIN
from engine.data.target_encoding import TargetEncoding
from engine.kernels.compiler import Kernel, Step
from engine.kernels.matrices import sum_each
from engine.kernels.memory import Array, allocate, scalars
from engine.kernels.noise import Noise
from engine.kernels.rows import Feed
from engine.kernels.vector import Floats, Ints
from engine.networks.architecture import Architecture
from engine.networks.layers import Dense
from engine.networks.layers.junctions import Junction
from engine.networks.losses import LOSSES
from engine.networks.network import Network
from engine.networks.tensor import Tensor

EPOCH_BATCHES = 200  # Rows are drawn at random, so an epoch is as long for ten as for a million.

_FEW_COLUMNS, _MANY_COLUMNS, _MORE_THAN_A_LAYER = 3, 32, 96


@dataclass(frozen=True)
class Space:
    """What samples are made of."""

    names: Sequence[str]  # of a sample's values
    classes: Sequence[str]  # that can be asked for
    is_picture: bool

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def is_plane(self) -> bool:
        """Whether it has so few columns that fine detail in them can be learnt."""
        return self.width <= _FEW_COLUMNS

    @property
    def is_wide(self) -> bool:
        return self.is_picture or self.width > _MANY_COLUMNS

    @property
    def is_large(self) -> bool:
        """Whether it has too many values for noise in each of them to pass through a layer."""
        return self.width > _MORE_THAN_A_LAYER


@Kernel
def _fade(out: Floats, course: Floats, updates: Ints) -> None:
    """`course` has the first value, the last, and the batches between them."""
    done = min(updates[0] / course[2], 1.0)
    out[0] = course[0] + done * (course[1] - course[0])


@dataclass(frozen=True)
class Batch:
    """What a method is lent to plan its learning with."""

    feed: Feed
    noise: Noise
    x: Array  # the chunk's real rows, as [value, lane]
    classes: Array  # their classes, one-hot
    updates: Indices  # Its first counts the batches since the optimizer's memory was cleared.
    is_learning: bool  # rather than measuring the losses

    def fade(self, out: Array, first: float, last: float, epochs: float) -> Step:
        """Move out[0] in a straight line from one value to another, over the first epochs."""
        return _fade(out, scalars(first, last, max(epochs * EPOCH_BATCHES, 1e-9)), self.updates)

    def loss(self, name: str, y: Tensor, targets: Array, tally: Numbers) -> Step:
        """The gradient of one of the usual losses or, when measuring, its sum."""
        form, weights = LOSSES[name].form(y.size), allocate(1, y.lanes)
        weights[...] = 1
        rest = y.values, targets, weights, y.gradient, y.size, y.lanes, scalars(0), self.feed.cursor
        return form.gradient(*rest) if self.is_learning else form.total(tally, *rest)


class Source(NamedTuple):
    """What a method is lent to plan its sampling with."""

    feed: Feed
    noise: Array  # what the chunk's samples start from, as [number, lane]
    classes: Array  # one-hot
    temperature: float  # the spread of that noise, and the factor for any more


@dataclass(frozen=True)
class Phase:
    """One update of some layers, from a batch of its own."""

    forward: list[Step]  # for each chunk, up to the losses
    backward: list[Step]
    layers: range  # the indices of those that learn
    pace: float = 1.0  # times the learning rate
    finish: list[Step] = field(default_factory=list)  # after the last chunk


class GenerativeMethod(SelfContainedMethod):
    by_class: bool = Field(
        True,
        title="By class",
        description="If the rows have classes, the networks are told them, so that samples of one "
        "class can be asked for.",
    )
    smoothing: float = Field(
        1.5,
        ge=0,
        le=100,
        title="Smoothing",
        description="Each training row is jogged by about so many times the usual distance to its "
        "nearest neighbour, so that a few rows are not simply learnt by heart. 0 is off.",
        json_schema_extra=stops(0, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10),
    )

    trainer, task = "generative", "generation"
    lesser = "by_class", "smoothing"
    networks: ClassVar[tuple[str, ...]]  # their names
    junction: ClassVar[type[Junction] | None] = None  # the layer between two
    rows_at: ClassVar[tuple[str, ...]]  # which of input, junction and output have a row's values
    losses: ClassVar[dict[str, str]]  # each curve's name and label. A tally has them in this order.
    loss_help: ClassVar[str]

    def refusal(self, dataset: Dataset) -> str:
        if dataset.targets.samples:
            return ""
        return f"needs data.task to be generation, and here it is {dataset.task.name}"

    def reason_unused(self, key: str, dataset: Dataset) -> str:
        return (
            "These rows have no classes." if key == "by_class" and not dataset.class_column else ""
        )

    def space(self, targets: TargetEncoding) -> Space:
        classes = targets.samples.classes if targets.samples and self.by_class else ()
        names = [subscripted(name) for name in targets.names]
        return Space(names, classes if len(classes) > 1 else (), targets.are_alike)

    def usual_for(self, dataset: Dataset, epochs: int | None) -> Usual:
        """A small table is soon learnt by heart, so its rate must have fallen before then."""
        space, rows = self.space(dataset.targets), len(dataset.rows(TRAIN))
        if epochs is None:
            epochs = (
                100 if space.is_plane else min(max(rows // 40, 5), 40 if space.is_wide else 100)
            )
        layers, training, method = self.usual(space, epochs)
        smoothing = {} if space.is_plane else {"smoothing": 0.0 if space.is_wide else 0.5}
        course = {"epochs": epochs, "schedule_epochs": epochs or 1}
        return Usual(layers, course | training, smoothing | method)

    @abstractmethod
    def usual(self, space: Space, epochs: int) -> Usual: ...

    @abstractmethod
    def inputs(self, space: Space) -> dict[str, Sequence[str]]:
        """The names of the first network's inputs before the class, in titled groups."""

    @abstractmethod
    def outputs(self, space: Space) -> tuple[str, Sequence[str]]:
        """What the last network gives, and each output's name."""

    @abstractmethod
    def network_inputs(
        self, x: Array, codes: Callable[[int], Array], architecture: Architecture
    ) -> list[Array]:
        """For each network, typical inputs before the class: of rows, or of codes so wide."""

    @abstractmethod
    def plan_learning(
        self, network: Network, batch: Batch, gradients: Array, tally: Numbers
    ) -> list[Phase]: ...

    @abstractmethod
    def noise_width(self, architecture: Architecture, space: Space) -> int:
        """How many normal numbers a sample starts from."""

    @abstractmethod
    def plan_sampling(self, network: Network, source: Source) -> tuple[list[Step], Array]:
        """The steps from a chunk's noise and classes to its samples, and where those end up."""

    @abstractmethod
    def sampling_in_onnx(
        self, graph: OnnxGraph, network: Network, noise: str, classes: list[str]
    ) -> str:
        """The same. `classes` has the name of the one-hot, if there is one."""


def one_hot(classes: Indices, count: int) -> Array:
    return np.asarray(classes[:, None] == np.arange(count), np.float32)


def fill(tensor: Tensor, *parts: Array) -> list[Step]:
    """Copy some rows of values, one part after another, into the end of a network's input."""
    steps, end = [], tensor.size
    for part in reversed(parts):
        steps += sum_each(tensor.values[end - len(part) : end], [part]) if len(part) else []
        end -= len(part)
    return steps


def junction_depth(architecture: Architecture) -> int:
    """How many layers the first of two networks has, or 0 if there is only one."""
    return next((n for n, each in enumerate(architecture.layers, 1) if each.ends_network), 0)


def halves(network: Network) -> tuple[Network, Network]:
    """The networks on either side of the junction. They share the whole one's weights."""
    whole = network.architecture
    *layers, junction = whole.layers[: (depth := junction_depth(whole))]
    assert isinstance(junction, Junction)
    first = replace(whole, layers=(*layers, junction.dense), is_watched=True)
    memory = network.memory
    return Network(first, memory[: first.size]), Network(whole.after(depth), memory[first.size :])


def hidden(count: int, units: int, activation: str = "leaky_relu") -> list[Any]:
    return [Dense(units=units, activation=activation)] * count
