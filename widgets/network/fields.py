"""The pixel of a feature map under the mouse: what it sees of earlier layers, and its sum."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from engine.common.shapes import IMAGE, Indices
from engine.networks.activations import ACTIVATIONS
from engine.networks.architecture import Weights
from engine.views.showcase import Showcase
from widgets.network.columns import Column
from widgets.network.diagram import Diagram
from widgets.toolkit.wording import number


class HoveredPixel:
    def __init__(self, diagram: Diagram, column: Column, unit: int, point: QPointF) -> None:
        self._column, self._unit = column, unit
        area, sides = column.neurons[unit - column.units.start], np.array(column.shape[1:])
        shares = (point.y() - area.top()) / area.height(), (point.x() - area.left()) / area.width()
        self.position = (sides * shares[-len(sides) :]).astype(np.int64).clip(0, sides - 1)
        # By depth: the corners of the box that it depends on, and whether in every channel.
        boxes = {column.depth: (self.position, self.position, False)}
        for later in diagram.by_depth[column.depth : 0 : -1]:
            if later.layer and later.depth in boxes:
                for depth in later.sources:
                    low, high, is_mixed = boxes[later.depth]
                    low, high = later.layer.reach(diagram.by_depth[depth].shape, low, high)
                    known = boxes.get(depth, (low, high, False))
                    is_mixed |= known[2] or later.layer.mixes_channels
                    boxes[depth] = np.minimum(low, known[0]), np.maximum(high, known[1]), is_mixed
        self.fields = [
            area if earlier.has_steps else _box(area, earlier, low, high)
            for earlier in reversed(diagram.columns)
            if earlier.is_pictured and earlier.depth in boxes
            for low, high, is_mixed in [boxes[earlier.depth]]
            for other, area in zip(earlier.units, earlier.neurons, strict=True)
            if (low[0] <= other <= high[0] if earlier.has_steps else is_mixed or other == unit)
        ]
        self._seen = boxes[0][1] - boxes[0][0] + 1

    def describe(self, showcase: Showcase, weights: Weights) -> list[str]:
        column, unit, at = self._column, self._unit, (self._unit, *self.position)
        where = "row {}, column {}" if len(column.shape) == IMAGE else "step {}"
        lines = [f"{column.unit_name(unit)}: {where.format(*self.position + 1)}"]
        layer = column.layer
        value = number(float(showcase.values[column.depth][at]))
        sums = showcase.sums[column.depth]
        if layer and layer.has_filters and sums is not None:
            before, own = showcase.values[column.sources[0]], weights[column.index]
            x = layer.window_at(before, self.position)
            w = own["weight"][unit].ravel()
            terms = [
                f"{number(float(w[k]), 2)}×{number(float(x[k]), 2)}"
                for k in np.unique([0, len(w) - 1])
            ]
            lines += [
                f"{(' + … + ' if len(w) > 2 else ' + ').join(terms)} = {number(float(w @ x))}",
                f"with the bias {number(float(own['bias'][unit]))}, the sum is "
                f"{number(float(sums[at]))}",
                f"{ACTIVATIONS[column.lines['activation']].title} gives {value}",
            ]
        else:
            lines.append(f"Value {value}" + (" once scaled" if layer is None else ""))
        if layer:
            lines.append(f"It sees {'×'.join(map(str, self._seen))} of the input")
        return lines


def _box(area: QRectF, column: Column, low: Indices, high: Indices) -> QRectF:
    """The part of a map's area from pixel `low` to `high`. A sequence counts as one row."""
    (top, left), (bottom, right) = (
        (fill, *(each / column.shape[1:]))[-2:] for fill, each in ((0, low), (1, high + 1))
    )
    width, height = area.width(), area.height()
    return QRectF(
        area.left() + left * width,
        area.top() + top * height,
        (right - left) * width,
        (bottom - top) * height,
    )
