"""The cards that a network is shown as, and what each says."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from PySide6.QtCore import QRectF

from engine.common.shapes import FLAT, Shape, describe
from engine.common.words import counted
from engine.networks.blocks import Group, Occurrence
from engine.networks.layers import Layer
from engine.training.setup import Setup

LINE_LETTERS = 11  # as many as surely fit across a card


class StepSymbols(NamedTuple):
    """Of a text's example: the symbols that go in, and those that are predicted."""

    given: Sequence[int] = (0,)
    predicted: Sequence[int] = (0,)


NO_STEPS = StepSymbols()


@dataclass(eq=False)
class Column:
    """One card of the diagram: the input, one layer, or a folded block."""

    depth: int  # 0 for the input, then 1 for the first layer
    layer: Layer | None
    is_output: bool
    shape: Shape  # of its output
    title: str
    is_shaped: bool  # The data is images or sequences.
    sources: tuple[int, ...] = ()  # the depths that it reads
    part: Occurrence | None = None  # where it is written, if it is a hidden layer or a block
    members: Sequence[Sequence[int]] = ()  # for the input: the encoded values that each unit shows
    has_steps: bool = False  # Each unit is a step of a text, and its one member is that symbol.
    names: Sequence[str] = ()  # of its units, if they have any
    card: QRectF = field(default_factory=QRectF)
    units: range = range(0)  # those that are shown
    neurons: list[QRectF] = field(default_factory=list)
    filters: list[QRectF] = field(default_factory=list)  # to the left of the neurons
    controls: dict[str, QRectF] = field(default_factory=dict)
    lines: dict[str, str] = field(default_factory=dict)  # such as "amount" and "activation"

    @property
    def size(self) -> int:
        """The number of units, each a neuron or a whole channel."""
        return len(self.members) or self.shape[0]

    @property
    def is_pictured(self) -> bool:
        return self.layer is None or not self.passes_through or self.layer.is_pictured

    @property
    def is_block(self) -> bool:
        return isinstance(self.layer, Group)

    @property
    def has_filters(self) -> bool:
        return self.layer is not None and self.layer.has_filters

    @property
    def has_names_beside(self) -> bool:
        return self.is_output if self.is_shaped else self.depth == 0

    @property
    def index(self) -> int:
        """The index of its layer, or of a block's last, among the unrolled layers."""
        return self.depth - 1

    @property
    def is_hidden_layer(self) -> bool:
        return self.layer is not None and not self.is_output

    @property
    def passes_through(self) -> bool:
        """Whether the layer has no units of its own, like dropout."""
        return self.layer is not None and not self.layer.edges

    @property
    def has_long_names(self) -> bool:
        return any(len(name) > 6 for name in self.names)

    @property
    def wraps_names(self) -> bool:
        """Whether the names under its neurons need a second line."""
        return not self.has_names_beside and any(len(name) > LINE_LETTERS for name in self.names)

    def member(self, unit: int) -> int:
        """The first of the network's values that a unit stands for."""
        return self.members[unit][0] if self.members else unit

    def unit_name(self, unit: int) -> str:
        if self.has_steps:
            return f"{'Prediction' if self.is_output else 'Token'} {unit + 1}"
        if self.members and not self.names:
            return self.title
        owner = (
            f"Layer {self.depth}, {'neuron' if len(self.shape) == FLAT else 'map'}"
            if self.depth
            else "Channel"
        )
        return self.names[unit] if self.names else f"{owner} {unit + 1}"


def columns_of(setup: Setup, symbols: StepSymbols = NO_STEPS, *, compact: bool) -> list[Column]:
    dataset, ends, architecture = setup.dataset, setup.ends, setup.architecture
    shapes, is_shaped = architecture.shapes, dataset.is_shaped and not ends.input_groups
    first = Column(0, None, False, shapes[0], "Input", is_shaped)
    first.names = () if is_shaped else dataset.inputs.labels
    first.lines["amount"] = describe(shapes[0]) if is_shaped else counted(first.size, "feature")
    if (by_column := dataset.inputs.by_column) and not compact and len(by_column) < first.size:
        first.lines |= {
            "amount": counted(len(by_column), "column"),
            "note": f"as {first.size:,} inputs",
        }
        first.names, first.members = list(by_column), list(by_column.values())
    if (backbone := dataset.inputs.backbone) and not compact:
        first.title, first.names = backbone.title, ()
        first.lines = {"amount": counted(backbone.features, "feature"), "note": "frozen"}
    columns = [first]
    for depth, layer in enumerate(architecture.layers, 1):
        column = Column(
            depth, layer, depth == len(architecture.layers), shapes[depth], layer.title, is_shaped
        )
        column.sources = architecture.graph.sources[depth - 1]
        if is_shaped:
            count = sum(map(math.prod, architecture.parameter_shapes[depth - 1].values()))
            column.lines |= _facts(column.shape, count)
        column.lines["amount"] = layer.caption
        if activation := getattr(layer, "activation", ""):
            column.lines["activation"] = activation
        columns.append(column)
    for column, leaf in zip(columns[1:], setup.experiment.unrolled.leaves, strict=False):
        column.part = leaf
    last = columns[-1]
    last.title, last.names = "Output", ends.output_names
    last.lines["amount"] = ends.caption
    if ends.fixed_activation:
        last.lines["note"] = ends.fixed_activation if setup.predicts else ""
        last.lines.pop("activation", None)
    if ends.input_groups:
        main, *others = ends.input_groups
        first.lines = {"amount": main, "note": ", ".join(others)}
    for depth, units in ends.grouped_units(architecture).items():
        column, members = columns[depth], [values for _, values in units]
        column.names = [name for name, _ in units]
        column.members = () if len(members) == column.shape[0] else members
    if dataset.problem.text:
        show_steps(columns, symbols)
    return columns


def show_steps(columns: Sequence[Column], symbols: StepSymbols) -> None:
    """Give a text's input and output a unit for each of these symbols."""
    for column, own in zip((columns[0], columns[-1]), symbols, strict=True):
        column.has_steps, column.names, column.members = True, (), [[each] for each in own]
    columns[0].lines = {"amount": counted(len(symbols.given), "token")} if columns[0].lines else {}


def folded(setup: Setup, columns: list[Column]) -> list[Column]:
    """The columns with one in the place of all those of each folded block."""
    shapes = setup.architecture.parameter_shapes
    for part in setup.experiment.unrolled.blocks:
        if isinstance(block := part.layer, Group) and block.folded:
            last = next(each for each in columns if each.depth == part.indices.stop)
            card = Column(last.depth, block, False, last.shape, block.heading, last.is_shaped)
            card.sources, card.part = (part.source,), part
            card.lines = {"amount": block.caption, "contents": counted(len(part.indices), "layer")}
            if last.is_shaped:
                count = sum(math.prod(each) for n in part.indices for each in shapes[n].values())
                card.lines |= _facts(last.shape, count)
            kept = (each for each in columns if each.index not in part.indices)
            columns = sorted([*kept, card], key=lambda column: column.depth)
    return columns


def _facts(shape: Shape, parameters: int) -> dict[str, str]:
    return {
        "shape": f"→ {describe(shape)}",
        "parameters": f"{parameters:,} param." if parameters else "",
    }
