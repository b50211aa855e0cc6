"""The contract of a method that learns by acting in a world."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from engine.agents.experience import Experience
from engine.classical.method import SelfContainedMethod, Usual
from engine.common.numerics import Numbers
from engine.common.settings import stops
from engine.common.shapes import Indices
from engine.data.dataset import Dataset
from engine.kernels.compiler import Kernel, Step
from engine.kernels.memory import Array, allocate
from engine.kernels.program import Program
from engine.kernels.rows import Feed
from engine.kernels.vector import Doubles, Floats, Ints
from engine.networks.layers import Dense
from engine.networks.network import Network, Passes
from engine.worlds.rollout import Rollout
from engine.worlds.world import RECORD, TRANSITION, World

LOSS, LOSS_ROWS = range(2)  # the start of a tally

Tuning = Mapping[str, Mapping[str, Any]]  # by world, with "" for all: values of any usual key


@Kernel
def _remember(table: Floats, capacity: int, stored: Ints, records: Doubles, count: int) -> None:
    for copy in range(count):
        row = stored[0] % capacity
        stored[0] += 1
        for k in range(TRANSITION):
            table[row * TRANSITION + k] = records[copy * RECORD + k]


class Transitions:
    """The latest steps that were taken, each as a row. A new one replaces the oldest."""

    def __init__(self, capacity: int) -> None:
        self.table, self.stored = allocate(capacity, TRANSITION), np.zeros(1, np.int64)

    def remember(self, records: Numbers) -> Step:
        return _remember(self.table, len(self.table), self.stored, records, len(records))


@dataclass(frozen=True)
class Kit:
    """What a method is lent to plan its learning with."""

    world: World
    network: Network
    rollout: Rollout
    experience: Experience
    batch_size: int
    gradients: Array
    update: Program  # the optimizer's step
    updates: Indices  # Its first counts those since the optimizer's memory was cleared.
    key: int
    tally: Numbers

    def plan_pass(
        self, feed: Feed, seen: Array, network: Network | None = None, *, learns: bool = False
    ) -> Passes:
        """From some of a transition's rows, which start with observations, through a network."""
        passes = (network or self.network).plan(None, feed, self.gradients if learns else None)
        passes.forward.insert(0, self.world.plan_inputs(passes.tensors[0].values, seen))
        return passes


class AgentMethod(SelfContainedMethod):
    discount: float = Field(
        0.99,
        ge=0,
        le=1,
        title="Discount γ",
        description="A reward counts for this much less with each step that it lies ahead. Near 1 "
        "the agent is patient. Near 0 it cares only for the next reward.",
        json_schema_extra=stops(0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999, 1),
    )
    exploration: float

    trainer, task = "acting", "reinforcement"
    has_critic: ClassVar[bool] = False  # a last output, which is the state's value
    loss_title: ClassVar[str]
    loss_help: ClassVar[str]
    tuning: ClassVar[Tuning]

    def refusal(self, dataset: Dataset) -> str:
        return "" if dataset.problem.world else "needs a world to act in: set data.environment"

    def usual_for(self, dataset: Dataset, epochs: int | None) -> Usual:
        world = dataset.problem.world
        assert world
        values = {**self.tuning[""], **self.tuning.get(world.name, {})}
        layers = [Dense(units=units, activation=values["activation"]) for units in values["widths"]]
        epochs = values["epochs"] if epochs is None else epochs
        method = {key: value for key, value in values.items() if key in type(self).model_fields}
        rest = values.keys() - {*method, "activation", "widths"}
        training = {key: values[key] for key in rest} | {"epochs": epochs}
        return Usual(layers, {"schedule_epochs": epochs or 1} | training, method)

    @property
    def in_a_sentence(self) -> str:
        return self.title

    @property
    def copies(self) -> int:
        """How many copies of the world it acts in at once."""
        return 1

    @property
    def turns(self) -> int:
        """How many turns it takes in each before it learns. That is a batch."""
        return 1

    @abstractmethod
    def plan_exploring(self, scores: Array, feed: Feed, epochs: Numbers) -> list[Step]:
        """Disturb the actions' scores, of which the highest is then taken, after so many epochs."""

    @abstractmethod
    def plan_learning(self, kit: Kit) -> tuple[Transitions, list[Step]]:
        """Where each turn is to be remembered, and what follows the turns."""

    def values(self, world: World, outputs: NDArray[Any]) -> Numbers:
        """What each state is thought to be worth, from the outputs as [output, ...]."""
        return np.asarray(
            outputs[-1] * world.value_scale if self.has_critic else outputs.max(axis=0)
        )
