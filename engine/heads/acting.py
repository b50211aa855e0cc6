"""The ends of an agent's network: what it sees, and a score for each action."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from engine.agents.method import AgentMethod
from engine.common.errors import InputError
from engine.common.shapes import FLAT
from engine.data.dataset import Dataset
from engine.experiments.experiment import Experiment
from engine.heads.ends import Chart, Ends, output_layer
from engine.kernels.memory import Array
from engine.kernels.rows import Rows
from engine.networks.architecture import Architecture
from engine.networks.graph import LayerShapeError
from engine.networks.layers import Dense, Layer
from engine.worlds.grids import Grid
from engine.worlds.world import World

_RETURN_HELP = (
    "An episode's return is the sum of its rewards. Each dot is an episode of training, with its "
    "exploring, and the train curve is their mean. For validation it always takes its best action."
)


@dataclass(frozen=True, eq=False)
class AgentEnds(Ends):
    method: AgentMethod
    world: World
    output_layer: Dense

    metric, chooses_batches, seeds = "return", True, 3
    lack_of_answers = (
        "This model is an agent, and does not predict for rows. Watch it in the window, or export "
        "it as .onnx. To compare methods, race them or sweep method.kind."
    )

    @classmethod
    def build(cls, method: AgentMethod, experiment: Experiment, world: World) -> Self:
        if experiment.output.activation != "linear":
            raise InputError(f"output.activation must be linear for {method.in_a_sentence}.")
        units = len(world.actions) + method.has_critic
        return cls(method, world, output_layer(experiment.output, units))

    @property
    def caption(self) -> str:
        return "policy, value" if self.method.has_critic else "Q-values"

    @property
    def output_names(self) -> Sequence[str]:
        return (*self.world.actions, "value")[: self.outputs]

    @property
    def input_groups(self) -> Mapping[str, Sequence[str]]:
        return {"its cell" if isinstance(self.world, Grid) else "it sees": self.world.input_names}

    @property
    def layout(self) -> object:
        return self.method.kind, self.world.name

    @property
    def fixed_activation(self) -> str:
        return "linear"

    @property
    def loss_name(self) -> str:
        return self.method.loss_title

    @property
    def charts(self) -> tuple[Chart, Chart]:
        returns = {"train_return": "train", "validation_return": "validation"}
        return (
            Chart("Return", _RETURN_HELP, "return", returns, span=self.world.returns),
            Chart("Loss", self.method.loss_help, "loss", {"train_loss": self.loss_name}),
        )

    def grouped_units(self, architecture: Architecture) -> dict[int, list[tuple[str, list[int]]]]:
        return {0: [(name, [n]) for n, name in enumerate(self.world.input_names)]}

    def epoch_size(self, rows: int, batch_size: int) -> tuple[int, int]:
        steps = self.method.copies * self.method.turns
        return (batches := -(-self.world.epoch_steps // steps)) * steps, batches

    def typical_inputs(self, dataset: Dataset, rows: Rows, architecture: Architecture) -> Array:
        return self.world.inputs(self.world.observations(dataset.raw_inputs(rows)))

    def adapted(self, layers: Sequence[Layer], experiment: Experiment) -> Sequence[Layer]:
        for index, layer in enumerate(layers):
            reason = ""
            if FLAT not in layer.takes:
                reason = "what an agent sees is a plain list of numbers"
            elif layer.needs_whole_batch:
                reason = "an agent would act by other statistics than it learns by. Use layer norm"
            if reason:
                raise LayerShapeError(index, f"{layer.title} cannot be used: {reason}.")
        return super().adapted(layers, experiment)
