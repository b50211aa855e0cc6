"""The ends of a model that sorts rows into groups. Its one layer only holds its parameters."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

import numpy as np

from engine.common.shapes import Shape
from engine.data.dataset import Dataset
from engine.experiments.experiment import Experiment
from engine.grouping.method import GroupingMethod, Parameters
from engine.grouping.rows import learnt, quietly
from engine.heads.ends import Chart, Ends
from engine.kernels.memory import Array, padded
from engine.kernels.rows import Rows
from engine.networks.architecture import Architecture, Weights
from engine.networks.layers import Dense, Layer
from engine.networks.layers.base import LayerWeights, Start

_STARTING_ROWS = 1000
_SILHOUETTE_HELP = (
    "How much nearer a row is to its own group than to the next, on average. Above 0.5 the groups "
    "are well apart, and below 0.25 they overlap widely."
)


class Groups(Layer):
    title = formula = help = "Groups"

    kind: Literal["groups"] = "groups"
    method: GroupingMethod

    def output_shape(self, shape: Shape) -> Shape:
        return (self.method.groups,)

    def block_shape(self, shape: Shape) -> tuple[int, int]:
        return 1, padded(sum(map(math.prod, self.method.shapes(math.prod(shape)).values())))

    def named_weights(self, block: Array, shape: Shape) -> LayerWeights:
        shapes = self.method.shapes(math.prod(shape))
        parts = np.split(block[0], list(accumulate(map(math.prod, shapes.values()))))
        return {name: part.reshape(shapes[name]) for name, part in zip(shapes, parts, strict=False)}

    def starting_weights(self, start: Start) -> LayerWeights:
        with quietly():
            parameters = self.method.starting(start.inputs().astype(float), start.random)
        return {name: values.astype(np.float32) for name, values in parameters.items()}


@dataclass(frozen=True, eq=False)
class GroupEnds(Ends):
    method: GroupingMethod

    metric, output_layer = "silhouette", Dense(activation="linear")
    lack_of_answers = (
        "This model finds groups, and has no target. `predict` gives each row's group and how "
        "unusual it is. To compare methods, race them or sweep method.kind."
    )

    @property
    def caption(self) -> str:
        return "groups"

    @property
    def output_names(self) -> Sequence[str]:
        return ()

    @property
    def loss_name(self) -> str:
        return self.method.loss_title

    @property
    def charts(self) -> tuple[Chart, Chart]:
        method, losses = self.method, {"train_loss": self.loss_name}
        return (
            Chart("Loss", method.loss_help, "loss", losses, may_be_negative=True),
            Chart(
                "Silhouette",
                _SILHOUETTE_HELP,
                self.metric,
                {"train_silhouette": self.metric},
                span=(0, 1),
            ),
        )

    def epoch_size(self, rows: int, batch_size: int) -> tuple[int, int]:
        return rows, 1

    def typical_inputs(self, dataset: Dataset, rows: Rows, architecture: Architecture) -> Array:
        return learnt(dataset, _STARTING_ROWS).astype(np.float32)

    def adapted(self, layers: Sequence[Layer], experiment: Experiment) -> Sequence[Layer]:
        return [Groups(method=self.method)]


def parameters_of(weights: Weights) -> Parameters:
    return {name: values.astype(float) for name, values in weights[0].items()}
