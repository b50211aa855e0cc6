"""Where every card, neuron and edge of a network lies. It draws nothing."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF

from engine.analysis.walkthrough import walked_units
from engine.common.numerics import Numbers
from engine.common.shapes import SEQUENCE, positions
from engine.experiments.controls import Controls
from engine.networks.blocks import Block, Occurrence, Path
from engine.training.setup import Setup
from widgets.network.columns import NO_STEPS, Column, StepSymbols, columns_of, folded
from widgets.network.placing import (
    CARD_WIDTH,
    card_width,
    mirror_neurons,
    place_controls,
    place_neurons,
    place_rows,
    place_steps,
)

BRACKET_PITCH, WIRE_PITCH, _MOST_LEVELS = 24, 22, 4
_SMALLEST_GAP, _TEXT_GAP, _MARGIN, _NAME_PITCH = 21, 11, 2, 21

# An edge is a cubic Bézier curve that leaves and arrives level, sampled at these points.
_ALONG = np.linspace(0, 1, 14)
_ACROSS = 1.5 * _ALONG * (1 - _ALONG) + _ALONG**3
_DOWN = _ALONG**2 * (3 - 2 * _ALONG)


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
        symbols: StepSymbols = NO_STEPS,
        *,
        compact: bool = False,
        largest: float = 1.0,
    ) -> None:
        """Lay the network out. If it is too wide for the room, the diagram is 1 / `fit` larger."""
        self.by_depth = columns_of(
            setup, symbols, compact=compact
        )  # with those that are folded away, which have no places
        self.columns = self.by_depth if compact else folded(setup, self.by_depth)
        self._unrolled = setup.experiment.unrolled
        widths = [card_width(column, compact=compact) for column in self.columns]
        self.fit = min(largest, room.width() / least_width(setup, compact=compact))
        self.size = QSizeF(room.width() / self.fit, room.height() / max(self.fit, 0.7))
        gap = (self.size.width() - sum(widths) - 2 * _MARGIN) / (len(widths) - 1)
        self.wires, left = _wires(self.columns), float(_MARGIN)
        levels = max((wire.level + 1 for wire in self.wires), default=0)
        nesting = max(len(each.part.path) - 1 if each.part else 0 for each in self.columns)
        top = _MARGIN + BRACKET_PITCH * nesting * (not compact)
        networks = setup.ends.networks(setup.architecture)
        foot = self.size.height() - _MARGIN - _NAME_PITCH * bool(networks)
        height = foot - top - WIRE_PITCH * levels
        for column, width in zip(self.columns, widths, strict=True):
            column.card = QRectF(round(left), top, width, height)
            left += width + gap
            if compact:  # Its title, and which of the input's values is shown.
                has_room = column.depth == 0 and column.is_shaped and column.shape[0] <= 3
                spot = "middle step" if len(column.shape) == SEQUENCE else "middle pixel"
                column.lines = {"amount": spot} if has_room else {}
                if (
                    column.depth == 0
                    and setup.experiment.data.scaling != "none"
                    and not column.has_steps
                ):
                    column.title = "Scaled input"
            else:
                place_controls(column, setup.experiment.controls, len(self.by_depth))
            before = self.column_of(column.sources[0]) if column.sources else column
            is_mirror = (
                column.passes_through and column.size == before.size and not before.has_steps
            )
            if is_mirror and not (compact and column.is_pictured):
                mirror_neurons(column, before)
            else:
                first = first_units[column.depth] if column.depth < len(first_units) else 0
                if compact:
                    place_rows(column, walked_units(setup))
                elif column.has_steps:
                    place_steps(column, first)
                else:
                    place_neurons(column, first)
        self.bundles = [
            _bundle(source, target)
            for source, target in pairwise(self.columns)
            if not target.passes_through and source.depth in target.sources
        ]
        self.networks = {}  # the area of each one's name, if there are several
        for name, depths in networks.items():
            cards = self.column_of(depths[0]).card | self.column_of(depths[-1]).card
            self.networks[name] = QRectF(cards.left(), foot + 3, cards.width(), _NAME_PITCH - 3)
        self.brackets = [] if compact else list(self._brackets(setup.experiment.controls))

    def column_of(self, depth: int) -> Column:
        """The card that shows this depth, or into which it is folded."""
        return self.columns[bisect_left(self.columns, depth, key=lambda column: column.depth)]

    def area_of(self, indices: range) -> QRectF:
        """The area of the cards of these unrolled layers."""
        return self.column_of(indices.start + 1).card | self.column_of(indices.stop).card

    def wire_at(self, point: QPointF) -> Wire | None:
        def area(wire: Wire) -> QRectF:
            left, right = wire.source.card.center().x(), wire.target.card.center().x()
            top = wire.source.card.bottom() + WIRE_PITCH * wire.level
            return QRectF(left, top, right - left, WIRE_PITCH)

        return next((wire for wire in self.wires if area(wire).contains(point)), None)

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
                if area.width() > 2 * CARD_WIDTH and not controls.locks("layers.structure"):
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
    columns = columns_of(setup, compact=compact)
    columns = columns if compact else folded(setup, columns)
    widths = [card_width(column, compact=compact) for column in columns]
    gap = _TEXT_GAP if columns[0].has_steps else _SMALLEST_GAP
    return sum(widths) + gap * (len(widths) - 1) + 2 * _MARGIN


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


def _bundle(source: Column, target: Column) -> Bundle:
    starts = np.array([area.center().y() for area in source.neurons])[None, :, None]
    ends = np.array([area.center().y() for area in target.neurons])[:, None, None]
    left, right = source.neurons[0].right(), (target.filters or target.neurons)[0].left()
    ys = starts + (ends - starts) * _DOWN
    xs = np.broadcast_to(left + (right - left) * _ACROSS, ys.shape)
    return Bundle(source, target, np.stack([xs, ys], axis=-1))
