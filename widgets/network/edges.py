"""Drawing weights: blue for positive and orange for negative, and stronger the larger they are."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from engine.common.numerics import Numbers
from engine.common.shapes import FLAT, Indices
from engine.kernels.memory import Array
from engine.networks.architecture import Weights
from widgets.network.diagram import Bundle, Diagram
from widgets.toolkit.text import draw_text, set_type
from widgets.toolkit.theme import faded, theme
from widgets.toolkit.wording import number

# A wide line costs about ten hairlines, so only the strongest edges are wide, and the weakest of
# a great many, which would be a haze, are not drawn.
_MOST_WIDE, _MOST_DRAWN, _MOST_WRITTEN = 32, 160, 6
_MOST_FOR_A_GAP = 32  # if that makes more, or a long network would seem to fall apart


def shown_weights(bundle: Bundle, weights: Weights) -> Numbers:
    """The weights between the shown units, as [to, from]. An edge of many has their norm."""
    layer = bundle.target.layer
    assert layer is not None
    every = layer.by_unit(weights[bundle.target.index][bundle.name], bundle.source.shape)
    return np.column_stack(
        [
            np.copysign(np.linalg.norm(each, axis=1), each.sum(axis=1))
            for each in _edges(bundle, every)
        ]
    )


def shown_spreads(bundle: Bundle, weights: Weights) -> Numbers:
    """Each shown weight's standard deviation, as [to, from]: zero unless it is variational."""
    layer, own = bundle.target.layer, weights[bundle.target.index]
    assert layer is not None
    if not layer.spreads:
        return np.zeros(bundle.points.shape[:2])
    every = layer.by_unit(own[layer.spreads[0]], bundle.source.shape)
    return np.column_stack(
        [np.exp(each.clip(max=50)).mean(axis=1) for each in _edges(bundle, every)]
    )


def _edges(bundle: Bundle, every: Array) -> Iterator[Numbers]:
    """For each shown source, the values that its edges stand for, as [to, value]."""
    source, targets = bundle.source, bundle.target.units
    shown = every[[*map(bundle.target.member, targets)]]
    for unit in source.units:
        values = shown[:, source.members[unit] if source.members else unit]
        yield values.reshape(len(targets), -1).astype(float)


@dataclass(frozen=True)
class Spotlight:
    """A neuron or a whole column, with the edges into it (or just one), out of it, or both."""

    column: int
    unit: int | None
    source: int | None = None
    outgoing: bool | None = None


class Edges:
    def __init__(self, diagram: Diagram) -> None:
        self._bundles = diagram.bundles
        points = np.concatenate(
            [b.points.reshape(-1, *b.points.shape[2:]) for b in diagram.bundles]
            or [np.zeros((0, 1, 2))]
        )
        self._line = functools.cache(lambda edge: pg.functions.arrayToQPolygonF(*points[edge].T))
        self._lefts, self._rights = points[:, 0, 0], points[:, -1, 0]
        self._ends = np.array(
            [
                (bundle.source.depth, source, bundle.target.depth, target)
                for bundle in diagram.bundles
                for target in bundle.target.units
                for source in bundle.source.units
            ]
        )

    def draw(
        self,
        painter: QPainter,
        weights: Weights,
        spotlight: Spotlight | None,
        hairline: float,
        within: QRectF,
    ) -> None:
        """Draw the edges that pass `within` an area, fading those outside a spotlight.

        A `hairline` of 0 is one device pixel, which is by far the fastest to draw.
        """
        if not self._bundles:
            return
        values = np.concatenate([shown_weights(b, weights).ravel() for b in self._bundles])
        strengths = np.tanh(np.abs(values) / max(2.0, float(np.quantile(np.abs(values), 0.9))))
        if spotlight:
            from_column, source, to_column, target = self._ends.T
            into = (
                (to_column == spotlight.column)
                & (target == spotlight.unit)
                & (not spotlight.outgoing)
            )
            into &= spotlight.source is None or source == spotlight.source
            out_of = (
                (from_column == spotlight.column)
                & (source == spotlight.unit)
                & (spotlight.outgoing is not False)
            )
            least = 0.12 if spotlight.outgoing is None else 0.5
            strengths = np.where(into | out_of, np.maximum(strengths, least), 0.1 * strengths)
        seen = np.flatnonzero((self._rights > within.left()) & (self._lefts < within.right()))
        most = max(_MOST_DRAWN, _MOST_FOR_A_GAP * len(np.unique(self._ends[seen, 0])))
        self._draw_spreads(painter, weights, seen)
        order = seen[np.argsort(strengths[seen])[-most:]]
        style, first_wide = theme(), len(order) - _MOST_WIDE
        colours = faded(style.negative, 1), faded(style.positive, 1)
        pen = QPen(Qt.PenStyle.SolidLine)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        for rank, edge in enumerate(order.tolist()):
            strength, colour = float(strengths[edge]), colours[bool(values[edge] > 0)]
            is_wide = rank >= first_wide and strength > 0.3
            colour.setAlphaF(0.5 + 0.35 * strength if is_wide else min(0.1 + 1.6 * strength, 0.8))
            pen.setColor(colour)
            pen.setWidthF(3.6 * strength if is_wide else hairline)
            painter.setPen(pen)
            painter.drawPolyline(self._line(edge))

    def write_weights(self, painter: QPainter, weights: Weights) -> None:
        """On their wires, where there are few, at the end where the wires lie further apart."""
        set_type(painter, 11)
        for bundle in self._bundles:
            if bundle.points[..., 0, 0].size > _MOST_WRITTEN or len(bundle.source.shape) > FLAT:
                continue
            targets, _, length, _ = bundle.points.shape
            along = length // 4 if targets == 1 else length * 2 // 3
            places = bundle.points[:, :, along].reshape(-1, 2)
            for (x, y), value in zip(places, shown_weights(bundle, weights).ravel(), strict=True):
                box = QRectF(x - 20, y - 7, 40, 14)
                painter.fillRect(box, faded(theme().card, 0.85))
                draw_text(painter, box, number(value), theme().text)

    def _draw_spreads(self, painter: QPainter, weights: Weights, seen: Indices) -> None:
        """Draw a haze along each variational weight, wider the less sure the weight is."""
        if not any(bundle.target.layer and bundle.target.layer.spreads for bundle in self._bundles):
            return
        spreads = np.concatenate([shown_spreads(b, weights).ravel() for b in self._bundles])
        pen = QPen(faded(theme().muted, 0.16), 1, c=Qt.PenCapStyle.FlatCap)
        for edge in seen[np.argsort(spreads[seen])[-_MOST_DRAWN:]].tolist():
            if (width := 10 * float(np.tanh(spreads[edge] / 1.5))) > 0.7:
                pen.setWidthF(width)
                painter.setPen(pen)
                painter.drawPolyline(self._line(edge))
