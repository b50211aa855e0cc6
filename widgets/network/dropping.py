"""What dropping an item on the network would change, and why it cannot go somewhere."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from engine.experiments import editing, layer_edits
from engine.experiments.editing import Edit
from engine.experiments.experiment import Experiment
from engine.networks.blocks import Occurrence, Path
from engine.networks.layers import LAYERS, Layer
from engine.training.setup import Setup
from widgets.network.dragging import DragItem
from widgets.network.skips import JOINS, Skip, edit_refusal
from widgets.toolkit.text import tip

Change = Callable[[Experiment], Edit]

_FOR_PLAIN_ROWS = ("dense", "fourier", "dropout", "layer_norm")
_FOR_TEXT = ("embedding", "attention", "transformer", "dense", "gru", "dropout")

RESIDUAL_TIP = tip(
    "Residual block",
    "y = x + f(x)",
    "Two layers with a skip round them. It starts by changing nothing, so many can be stacked.",
)


class Target(NamedTuple):
    """A gap with the depth that flows through it, or a layer with that of its output."""

    path: Path
    depth: int


@dataclass(frozen=True)
class Dropping:
    setup: Setup

    def change(self, drag_item: DragItem, target: Target) -> tuple[Change, Path | None] | None:
        """The edit, if there is any to make, and the path to select after it."""
        path, experiment = target.path, self.setup.experiment
        if drag_item.what == "move":
            return self._move(drag_item.path, path)
        if drag_item.what == "activation":
            if path == (len(experiment.layers),):
                return lambda e: editing.change(e, "output", activation=drag_item.name), path
            return lambda e: layer_edits.change_layer(e, path, activation=drag_item.name), path
        if (layer := self._new_layer(drag_item, target)).joins:
            skip = Skip.nearest(self.setup, target.depth, layer)
            return skip, skip.path(experiment)
        return lambda e: layer_edits.insert_layer(e, path, layer), path

    def skips(self, drag_item: DragItem, target: Target) -> list[Skip]:
        return [Skip.between(self.setup, drag_item.depth, target.depth, join) for join in JOINS]

    def refusal(self, drag_item: DragItem, target: Target) -> str:
        """Why the item cannot go there, or nothing if it can."""
        if drag_item.what == "skip":
            reasons = [edit_refusal(self.setup, skip) for skip in self.skips(drag_item, target)]
            return reasons[0] if all(reasons) else ""
        change = self.change(drag_item, target)
        return edit_refusal(self.setup, change[0]) if change else ""

    def refusals(self) -> dict[str, str]:
        """For each kind of layer, why it can go in no gap at all, or nothing."""
        shapes, gaps = self.setup.architecture.shapes, self._gaps()
        # Gaps with the same shape are alike, and a deep network has many.
        unlike = {shapes[gap.depth] if len(shapes[gap.depth]) > 1 else (): gap for gap in gaps}
        return {
            name: self.refusal(DragItem("layer", name), gaps[0])
            if all(self.refusal(DragItem("layer", name), gap) for gap in unlike.values())
            else ""
            for name in LAYERS
        }

    def usual_layers(self) -> tuple[str, ...]:
        """The kinds that the folded palette offers for this data, if they fit."""
        if self.setup.dataset.problem.text:
            return _FOR_TEXT
        if not self.setup.predicts:
            return _FOR_PLAIN_ROWS
        common = tuple(name for name, kind in LAYERS.items() if kind.is_common)
        if not self.setup.dataset.inputs.shape:
            return common
        # An embedding opens the way to attention. It has the place of RBF, which is for tables.
        others = tuple(name for name in common if name != "rbf")
        has_embedding = any(layer.looks_up for layer in self.setup.architecture.layers)
        return _FOR_TEXT[:3] + others if has_embedding else others + _FOR_TEXT[:1]

    def nearest(self, drag_item: DragItem, after: Occurrence | None) -> Target:
        """The gap after a layer or at the end, or else the last before it that takes the item."""
        gaps, unrolled = self._gaps(), self.setup.experiment.unrolled
        if after and not unrolled.is_implied(after):
            gaps.append(Target(after.next_path, after.indices.stop))
        earlier = [gap for gap in reversed(gaps) if not after or gap.depth <= after.indices.stop]
        return next((gap for gap in earlier if not self.refusal(drag_item, gap)), earlier[0])

    def _gaps(self) -> list[Target]:
        """Those outside every block."""
        unrolled = self.setup.experiment.unrolled
        outer = (part for part in (*unrolled.leaves, *unrolled.blocks) if len(part.path) == 1)
        return sorted([Target((0,), 0), *(Target(p.next_path, p.indices.stop) for p in outer)])

    def _move(self, path: Path, gap: Path) -> tuple[Change, Path] | None:
        level, to = len(path) - 1, list(gap)
        if gap[: len(path)] == path:  # just before it, or inside it
            return None
        if gap[:level] == path[:level] and len(gap) > level and gap[level] > path[level]:
            to[level] -= 1  # Taking it out closes up the layers after it.
        if tuple(to) == path:
            return None
        return lambda e: layer_edits.move_layer(e, path, tuple(to)), tuple(to)

    def _new_layer(self, drag_item: DragItem, target: Target) -> Layer:
        """A new dense layer takes the activation of the last that has one, as a block's does."""
        shape = self.setup.architecture.shapes[target.depth]
        if drag_item.block:
            return layer_edits.fitted(drag_item.block, shape)
        layers = self.setup.experiment.unrolled.layers
        layer = LAYERS[drag_item.name or ("dense" if len(shape) == 1 else "conv")]()
        bent = (each for each in reversed(layers) if each.kind == layer.kind and not each.is_linear)
        if layer.edges and (last := next(bent, None)) and hasattr(last, "activation"):
            layer = layer.changed(activation=last.activation)
        if heads := getattr(layer, "heads", 0):  # They must share the width equally.
            layer = layer.changed(heads=math.gcd(heads, shape[0]))
        return layer_edits.residual_block(layer, shape) if drag_item.what == "block" else layer
