"""Where every card, neuron and edge of a network lies. It draws nothing."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF

from engine.analysis.walkthrough import MOST_UNITS
from engine.common.numerics import Numbers
from engine.common.shapes import FLAT, SEQUENCE, Shape, describe, positions
from engine.common.words import counted
from engine.experiments.controls import Controls
from engine.networks.blocks import Block, Occurrence, Path
from engine.networks.layers import Layer
from engine.training.setup import Setup
from engine.views.snapshot import PICTURED_UNITS

HEADER, BRACKET_PITCH = 62, 24
WIRE_PITCH, _MOST_LEVELS = 22, 4
_CARD_WIDTH, _NARROW_WIDTH, _NAMES_WIDTH = 92, 78, 74
_SMALLEST_GAP, _MARGIN, _PAGER_HEIGHT = 30, 2, 22
_SHORT_TITLE = 8  # the most letters that fit on a narrow card
_FACTS_HEIGHT = 26  # of the lines at the foot of a card
_LARGEST_NEURON, _SMALLEST_NEURON, _NEURON_GAP = 50, 22, 5

# An edge is a cubic Bézier curve that leaves and arrives level, sampled at these points.
_ALONG = np.linspace(0, 1, 14)
_ACROSS = 1.5 * _ALONG * (1 - _ALONG) + _ALONG**3
_DOWN = _ALONG**2 * (3 - 2 * _ALONG)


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
        return isinstance(self.layer, Block)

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

    def unit_name(self, unit: int) -> str:
        owner = (
            f"Layer {self.depth}, {'neuron' if len(self.shape) == FLAT else 'map'}"
            if self.depth
            else "Channel"
        )
        return self.names[unit] if self.names else f"{owner} {unit + 1}"


@dataclass(frozen=True)
class Bundle:
    """The edges into a column, as points indexed [to, from, along, x or y]."""

    source: Column
    target: Column
    points: Numbers

    @property
    def name(self) -> str:
        """The name of the weights that the edges stand for."""
        return self.target.layer.edges if self.target.layer else ""


@dataclass(frozen=True)
class Wire:
    """A connection between two columns that are not neighbours. It passes under the cards."""

    source: Column
    target: Column
    level: int  # from 0, next to the cards


@dataclass(frozen=True)
class Bracket:
    """The bar over the cards of one repeat of an unfolded block."""

    part: Occurrence
    text: str
    area: QRectF
    controls: dict[str, QRectF]


class Diagram:
    def __init__(
        self,
        setup: Setup,
        room: QSizeF,
        first_units: Sequence[int] = (),
        *,
        compact: bool = False,
        largest: float = 1.0,
    ) -> None:
        """Lay the network out. If it is too wide for the room, the diagram is 1 / `fit` larger."""
        self.by_depth = _columns(
            setup, compact=compact
        )  # with those that are folded away, which have no places
        self.columns = self.by_depth if compact else _folded(setup, self.by_depth)
        self._unrolled = setup.experiment.unrolled
        widths = [_width(column, compact=compact) for column in self.columns]
        self.fit = min(largest, room.width() / least_width(setup, compact=compact))
        self.size = QSizeF(room.width() / self.fit, room.height() / max(self.fit, 0.7))
        gap = (self.size.width() - sum(widths) - 2 * _MARGIN) / (len(widths) - 1)
        self.wires, left = _wires(self.columns), float(_MARGIN)
        levels = max((wire.level + 1 for wire in self.wires), default=0)
        nesting = max(len(each.part.path) - 1 if each.part else 0 for each in self.columns)
        top = _MARGIN + BRACKET_PITCH * nesting * (not compact)
        height = self.size.height() - top - _MARGIN - WIRE_PITCH * levels
        for column, width in zip(self.columns, widths, strict=True):
            column.card = QRectF(round(left), top, width, height)
            left += width + gap
            if compact:  # Its title, and which of the input's values is shown.
                has_room = column.depth == 0 and column.is_shaped and column.size <= 3
                spot = "middle step" if len(column.shape) == SEQUENCE else "middle pixel"
                column.lines = {"amount": spot} if has_room else {}
                if column.depth == 0 and setup.experiment.data.scaling != "none":
                    column.title = "Scaled input"
            else:
                _place_controls(column, setup.experiment.controls, len(self.by_depth))
            before = self.column_of(column.sources[0]) if column.sources else column
            is_mirror = column.passes_through and column.size == before.size
            if is_mirror and not (compact and column.is_pictured):
                _mirror_neurons(column, before)
            else:
                first = first_units[column.depth] if column.depth < len(first_units) else 0
                if compact:
                    _place_rows(column)
                else:
                    _place_neurons(column, first)
        self.bundles = [
            _bundle(source, target)
            for source, target in pairwise(self.columns)
            if not target.passes_through and source.depth in target.sources
        ]
        self.brackets = [] if compact else list(self._brackets(setup.experiment.controls))

    def column_of(self, depth: int) -> Column:
        """The card that shows this depth, or into which it is folded."""
        return self.columns[bisect_left(self.columns, depth, key=lambda column: column.depth)]

    def area_of(self, indices: range) -> QRectF:
        """The area of the cards of these unrolled layers."""
        return self.column_of(indices.start + 1).card | self.column_of(indices.stop).card

    def bracket_at(self, point: QPointF) -> Bracket | None:
        return next((each for each in self.brackets if each.area.contains(point)), None)

    def _brackets(self, controls: Controls) -> Iterator[Bracket]:
        for part in self._unrolled.blocks:
            block, first = part.layer, self.column_of(part.indices.start + 1).part
            if not (isinstance(block, Block) and first and len(first.path) > len(part.path)):
                continue
            length = len(part.indices) // block.repeat
            for repeat, start in enumerate(part.indices[::length], 1):
                area = self.area_of(range(start, start + length))
                area.setTop(_MARGIN + BRACKET_PITCH * (len(part.path) - 1))
                area.setHeight(BRACKET_PITCH - 3)
                spots = {"fold": area.left() + 2}
                if area.width() > 2 * _CARD_WIDTH and not controls.locks("layers.structure"):
                    spots |= {"fewer": area.left() + 24, "more": area.left() + 46}
                yield Bracket(
                    part,
                    block.heading + (f", {repeat} of {block.repeat}" if block.repeat > 1 else ""),
                    area,
                    {name: QRectF(x, area.top(), 20, area.height()) for name, x in spots.items()},
                )

    def links(self, column: Column) -> Iterator[tuple[QRectF, QRectF]]:
        """For a layer without units, each neuron of the card before with the one that it feeds."""
        before = self.columns[self.columns.index(column) - 1]
        if (
            column.layer
            and column.passes_through
            and before.depth in column.sources
            and not before.members
        ):
            earlier = column.sources[: column.sources.index(before.depth)]
            first = column.layer.offset([self.by_depth[n].shape for n in earlier])
            areas = dict(zip(column.units, column.neurons, strict=True))
            for unit, area in zip(before.units, before.neurons, strict=True):
                if target := areas.get(unit + first // positions(before.shape)):
                    yield area, target

    def column_at(self, point: QPointF) -> Column | None:
        return next((column for column in self.columns if column.card.contains(point)), None)

    def control_at(self, point: QPointF) -> str | None:
        owner = self.column_at(point) or self.bracket_at(point)
        controls = owner.controls.items() if owner else ()
        return next((name for name, area in controls if area.contains(point)), None)

    def neuron_at(self, point: QPointF) -> tuple[Column, int] | None:
        column = self.column_at(point)
        if column and column.is_pictured:
            for unit, area in zip(column.units, column.neurons, strict=True):
                if area.contains(point):
                    return column, unit
        return None

    def edge_at(self, point: QPointF, reach: float) -> tuple[Bundle, int, int] | None:
        """The nearest edge within reach: its bundle, and its two ends among the units shown."""
        for bundle in self.bundles:
            xs = bundle.points[0, 0, :, 0]
            if xs[0] < point.x() < xs[-1]:
                after = int(np.searchsorted(xs, point.x()))
                start, end = bundle.points[:, :, after - 1, 1], bundle.points[:, :, after, 1]
                slope = (end - start) / (xs[after] - xs[after - 1])
                distance = np.abs(
                    start + slope * (point.x() - xs[after - 1]) - point.y()
                ) / np.hypot(1, slope)
                if distance.min() <= reach:
                    to, source = divmod(int(distance.argmin()), distance.shape[1])
                    return bundle, to, source
        return None

    def gap_at(self, point: QPointF) -> tuple[Path, QRectF]:
        """The path that a layer dropped here would get, and the gap's area.

        At the edge of a block, a drop on one of its cards goes inside, and one beside them outside.
        """
        gap = sum(column.card.center().x() < point.x() for column in self.columns[1:-1])
        before, after = self.columns[gap : gap + 2]
        if after.part and point.x() > after.card.left():
            path = after.part.path
        elif part := before.part:
            # A residual block's add ends its repeat, so nothing can follow it in there.
            is_outside = point.x() > before.card.right() or self._unrolled.is_implied(part)
            ended = [
                b for b in self._unrolled.around(before.index) if b.indices.stop == before.depth
            ]
            path = (ended[0] if is_outside and ended else part).next_path
        else:
            path = (0,)
        area = self.gap_area(gap)
        if len(path) > 1:
            area.setTop(_MARGIN + BRACKET_PITCH * (len(path) - 2))
        return path, area

    def gap_area(self, gap: int) -> QRectF:
        before, after = self.columns[gap].card, self.columns[gap + 1].card
        return QRectF((before.right() + after.left()) / 2 - 11, before.top(), 22, before.height())


def least_width(setup: Setup, *, compact: bool) -> float:
    """The room that the diagram needs at full size."""
    columns = _columns(setup, compact=compact)
    columns = columns if compact else _folded(setup, columns)
    widths = [_width(column, compact=compact) for column in columns]
    return sum(widths) + _SMALLEST_GAP * (len(widths) - 1) + 2 * _MARGIN


def _columns(setup: Setup, *, compact: bool) -> list[Column]:
    dataset, objective, architecture = setup.dataset, setup.objective, setup.architecture
    shapes, is_shaped = architecture.shapes, dataset.is_shaped
    first = Column(0, None, False, shapes[0], "Input", is_shaped)
    first.names = () if is_shaped else dataset.inputs.labels
    first.lines["amount"] = describe(shapes[0]) if is_shaped else counted(first.size, "feature")
    if (by_column := dataset.inputs.by_column) and not compact and len(by_column) < first.size:
        first.lines |= {
            "amount": counted(len(by_column), "column"),
            "note": f"as {first.size:,} inputs",
        }
        first.names, first.members = list(by_column), list(by_column.values())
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
    last.title, last.names = "Output", objective.head.output_names
    last.lines["amount"] = objective.head.caption
    if objective.head.fixed_activation:
        last.lines["note"] = objective.head.fixed_activation
        del last.lines["activation"]
    return columns


def _folded(setup: Setup, columns: list[Column]) -> list[Column]:
    """The columns with one in the place of all those of each folded block."""
    shapes = setup.architecture.parameter_shapes
    for part in setup.experiment.unrolled.blocks:
        if isinstance(block := part.layer, Block) and block.folded:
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


def _wires(columns: list[Column]) -> list[Wire]:
    """Short wires lie nearest the cards, and those that overlap lie at different levels."""
    by_depth = {column.depth: column for column in columns}
    spans = {(n, b.depth) for a, b in pairwise(columns) for n in b.sources if n != a.depth}
    wires: list[Wire] = []
    for start, end in sorted(spans, key=lambda span: (span[1] - span[0], span)):
        taken = {w.level for w in wires if w.source.depth < end and start < w.target.depth}
        level = next((n for n in range(_MOST_LEVELS) if n not in taken), _MOST_LEVELS - 1)
        wires.append(Wire(by_depth[start], by_depth[end], level))
    return wires


def _width(column: Column, *, compact: bool) -> float:
    if column.is_block:
        return _CARD_WIDTH + 14
    if column.passes_through:
        holds_numbers = compact and column.is_pictured
        return _CARD_WIDTH if holds_numbers or len(column.title) > _SHORT_TITLE else _NARROW_WIDTH
    if column.has_filters:
        return _CARD_WIDTH + 14
    extra = _NAMES_WIDTH / (3 if column.is_shaped else 1)
    return _CARD_WIDTH + (extra if column.has_names_beside and column.has_long_names else 0)


def _place_controls(column: Column, controls: Controls, columns: int) -> None:
    card = column.card
    amount = "layers.dropout" if column.layer and column.layer.drops else "layers.width"
    if column.is_block:
        amount = "layers.structure"
        column.controls["unfold"] = QRectF(card.left() + 3, card.top() + 42, card.width() - 6, 18)
    has_amount = column.layer is not None and column.layer.main_setting
    if column.is_hidden_layer and has_amount and not controls.locks(amount):
        inset = 1 if column.passes_through and not column.is_block else 8
        column.controls["fewer"] = QRectF(card.left() + inset, card.top() + 23, 20, 19)
        column.controls["more"] = QRectF(card.right() - inset - 20, card.top() + 23, 20, 19)
    if column.is_hidden_layer and not controls.locks("layers.structure"):
        column.controls["delete"] = QRectF(card.center().x() - 10, card.bottom() - 21, 20, 19)
    if column.depth < columns - 2 and not controls.locks("layers.structure"):
        column.controls["skip"] = QRectF(card.right() - 24, card.bottom() - 21, 20, 19)
    if "activation" in column.lines and not controls.locks("layers.activation"):
        column.controls["activation"] = QRectF(
            card.left() + 3, card.top() + 42, card.width() - 6, 18
        )


def _place_neurons(column: Column, first: int) -> None:
    card, beside = column.card, column.has_names_beside and bool(column.names)
    gap = _NEURON_GAP + (16 if column.names and not beside else 0)
    foot = 22 + _FACTS_HEIGHT * column.is_shaped
    height = card.height() - HEADER - foot - (gap - _NEURON_GAP)
    smallest = _SMALLEST_NEURON if not column.is_shaped else 12 if beside else 30
    capacity = min(max(int((height + gap) // (smallest + gap)), 1), PICTURED_UNITS)
    if column.size > capacity:
        height -= _PAGER_HEIGHT
        capacity = min(max(int((height + gap) // (smallest + gap)), 1), PICTURED_UNITS)
        column.controls["page"] = QRectF(
            card.left() + 3, card.bottom() - foot - _PAGER_HEIGHT + 3, card.width() - 6, 18
        )
    column.units = range(column.size)[first if capacity < column.size > first else 0 :][:capacity]
    count, largest = min(capacity, column.size), 44 if beside else _LARGEST_NEURON
    largest = 80 if column.is_shaped and column.depth == 0 else largest
    side = max(min((height + gap) // count - gap, largest), 8)
    pitch = min((height + gap) // count, side + gap + 8)
    top = round(card.top() + HEADER + (height - pitch * (count - 1) - side) / 2)
    size = _picture_size(column, side)
    filter_side = min(side, 32) if column.has_filters else 0
    whole = size.width() + (filter_side + 4 if filter_side else 0)
    left = round(card.center().x() - whole / 2)
    if beside:  # The edges must not run through the names.
        left = round(card.left() + 7 if column.is_output else card.right() - whole - 7)
    for middle in top + side / 2 + pitch * np.arange(len(column.units)):
        corner = QPointF(left + whole - size.width(), round(middle - size.height() / 2))
        column.neurons.append(QRectF(corner, size))
        if filter_side:
            column.filters.append(
                QRectF(left, round(middle - filter_side / 2), filter_side, filter_side)
            )


def _picture_size(column: Column, side: float) -> QSizeF:
    if len(column.shape) == SEQUENCE:
        return QSizeF(80 if column.depth == 0 else 60, min(side, 44))
    height, width = column.shape[1:] or (1, 1)
    return QSizeF(
        max(round(side * min(width / height, 1)), 4), max(round(side * min(height / width, 1)), 4)
    )


def _place_rows(column: Column) -> None:
    """Lay out a compact column's neurons as wide, low boxes that hold a number each."""
    card, column.units = column.card, range(min(column.size, MOST_UNITS))
    pitch = min((card.height() - 26) / len(column.units), 34)
    top = card.top() + 23 + (card.height() - 26 - pitch * len(column.units)) / 2
    width = _CARD_WIDTH - (38 if column.depth == 0 and not column.has_long_names else 16)
    width = min(width, round(card.width()) - 16)
    column.neurons = [
        QRectF(card.right() - width - 8, round(top + pitch * row), width, min(pitch - 2, 22))
        for row in column.units
    ]
    column.names = column.names if column.depth == 0 else ()


def _mirror_neurons(column: Column, before: Column) -> None:
    column.units, column.names = before.units, ()
    if column.is_pictured:
        rows = [area.center().y() for area in before.neurons]
        size = _picture_size(column, min(np.diff(rows).min(initial=99) - _NEURON_GAP, 44))
    for area in before.neurons:
        column.neurons.append(QRectF(QPointF(), size if column.is_pictured else QSizeF(12, 12)))
        column.neurons[-1].moveCenter(QPointF(column.card.center().x(), area.center().y()))


def _bundle(source: Column, target: Column) -> Bundle:
    starts = np.array([area.center().y() for area in source.neurons])[None, :, None]
    ends = np.array([area.center().y() for area in target.neurons])[:, None, None]
    left, right = source.neurons[0].right(), (target.filters or target.neurons)[0].left()
    ys = starts + (ends - starts) * _DOWN
    xs = np.broadcast_to(left + (right - left) * _ACROSS, ys.shape)
    return Bundle(source, target, np.stack([xs, ys], axis=-1))
