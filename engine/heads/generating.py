"""The ends of a generative method's networks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.common.errors import InputError
from engine.common.shapes import FLAT, Shape
from engine.data.dataset import Dataset
from engine.data.target_encoding import TargetEncoding
from engine.experiments.experiment import Experiment
from engine.generative.fidelity import SCORES
from engine.generative.method import EPOCH_BATCHES, GenerativeMethod, Space, junction_depth, one_hot
from engine.heads.ends import Chart, Ends, output_layer
from engine.kernels.memory import Array
from engine.kernels.rows import Rows
from engine.networks.architecture import Architecture
from engine.networks.graph import LayerShapeError, ShapeError
from engine.networks.layers import Dense, Layer
from engine.networks.layers.junctions import Junction


@dataclass(frozen=True, eq=False)
class GeneratorEnds(Ends):
    method: GenerativeMethod
    space: Space
    output_layer: Dense

    metric, chooses_batches = "quality", True
    lack_of_answers = (
        "This model generates rows, and does not predict for any. Draw samples with `playground "
        "generate`, or on the Generate tab. To compare methods, race them or sweep method.kind."
    )

    @classmethod
    def build(cls, method: GenerativeMethod, experiment: Experiment, of: TargetEncoding) -> Self:
        if experiment.output.activation != "linear":
            raise InputError(f"output.activation must be linear for {method.in_a_sentence}.")
        space = method.space(of)
        return cls(method, space, output_layer(experiment.output, len(method.outputs(space)[1])))

    @property
    def caption(self) -> str:
        return self.method.outputs(self.space)[0]

    @property
    def output_names(self) -> Sequence[str]:
        names = self.method.outputs(self.space)[1]
        return () if self.space.is_wide and len(names) > 1 else names

    @property
    def input_groups(self) -> Mapping[str, Sequence[str]]:
        classes = {"class": self.space.classes} if self.space.classes else {}
        return self.method.inputs(self.space) | classes

    @property
    def layout(self) -> object:
        return self.method.kind, self.caption

    @property
    def fixed_activation(self) -> str:
        return "linear"

    @property
    def charts(self) -> tuple[Chart, Chart]:
        losses = {f"train_{name}": label for name, label in self.method.losses.items()}
        losses |= {"validation_loss": "validation"} if len(losses) == 1 else {}
        # A run with no validation rows is scored on its training rows.
        scores = {f"{part}_{name}": name for part in ("validation", "train") for name in SCORES}
        about = " ".join(f"{name.capitalize()}: {help}" for name, help in SCORES.items())
        return (
            Chart("Scores", about, "quality", scores),
            Chart("Loss", self.method.loss_help, "loss", losses, may_be_negative=True),
        )

    def networks(self, architecture: Architecture) -> dict[str, range]:
        cut, end = junction_depth(architecture) + 1, len(architecture.shapes)
        return (
            dict(zip(self.method.networks, (range(cut), range(cut, end)), strict=True))
            if cut > 1
            else {}
        )

    def epoch_size(self, rows: int, batch_size: int) -> tuple[int, int]:
        return EPOCH_BATCHES * batch_size, EPOCH_BATCHES

    def typical_inputs(self, dataset: Dataset, rows: Rows, architecture: Architecture) -> Array:
        random = np.random.default_rng(0)

        def codes(width: int) -> Array:
            return random.standard_normal((len(rows), width), np.float32)

        inputs = self.method.network_inputs(dataset.x[rows], codes, architecture)[0]
        return np.hstack([inputs, one_hot(dataset.sample_classes[rows], len(self.space.classes))])

    def picture_depths(self, architecture: Architecture) -> list[int]:
        """The depths at which the first values are a whole picture."""
        places = {"input": 0, "junction": junction_depth(architecture)}
        last, rows_at = len(architecture.layers), self.method.rows_at
        return [places.get(place, last) for place in rows_at if self.space.is_picture]

    def grouped_units(self, architecture: Architecture) -> dict[int, list[tuple[str, list[int]]]]:
        depth, last = junction_depth(architecture), len(architecture.layers)
        names = {0: [name for group in self.input_groups.values() for name in group]}
        if depth and isinstance(junction := architecture.layers[depth - 1], Junction):
            codes = [f"z{n + 1}" for n in range(junction.width)]
            names[depth] = [*self.space.names] if "junction" in self.method.rows_at else codes
        units = {at: [(name, [n]) for n, name in enumerate(each)] for at, each in names.items()}
        for at in self.picture_depths(architecture):
            title = {0: "image", last: self.caption.partition(",")[0]}.get(at, "image")
            units[at] = [
                (title, [*range(self.space.width)]),
                *units.get(at, [])[self.space.width :],
            ]
        return units

    def adapted(self, layers: Sequence[Layer], experiment: Experiment) -> Sequence[Layer]:
        for index, layer in enumerate(layers):
            if FLAT not in layer.takes:
                reason = f"{layer.title} cannot be used: a generator's rows are plain lists."
                raise LayerShapeError(index, reason)
        if not (kind := self.method.junction):
            return super().adapted(layers, experiment)
        if [type(each) for each in layers if each.ends_network] != [kind]:
            raise ShapeError(
                f"A {self.method.title} needs exactly one {kind.title} layer, between its "
                f"{' and its '.join(self.method.networks)}."
            )
        sizes = self.space.width, len(self.space.classes)
        return [each.for_data(*sizes) if isinstance(each, Junction) else each for each in layers]

    def assembled(self, layers: Sequence[Layer], shape: Shape) -> Architecture:
        architecture = Architecture(shape, layers)
        if not architecture.graph.is_cut(junction_depth(architecture)):
            first, second = self.method.networks
            raise ShapeError(f"No skip can lead from the {first} into the {second}.")
        return architecture
