"""What can be done to the selected layers by menu, key, click or drop."""

import functools
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QCursor, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from engine.common.shapes import positions
from engine.experiments import layer_edits
from engine.experiments.editing import WeightAddress
from engine.networks.activations import ACTIVATIONS
from engine.networks.blocks import Path, written_layers
from engine.networks.layers import LAYERS, Layer
from engine.networks.layers.dense import MAX_UNITS
from engine.training.setup import Setup
from widgets.network.block_commands import BlockCommands, add_command
from widgets.network.dragging import DragItem
from widgets.network.dropping import RESIDUAL_TIP, Change, Dropping, Target
from widgets.network.selection import Selection
from widgets.network.skips import JOINS, Skip, depth_name, edit_refusal
from widgets.toolkit.forms import declared_tip
from widgets.toolkit.icons import activation_icon
from widgets.toolkit.text import tip

_MOST_SKIPPED = 64
_RESIZINGS = {
    "heads": ("&More Heads", "&Fewer Heads"),
    "units": ("&One More Neuron", "One &Fewer Neuron"),
    "filters": ("&One More Filter", "One &Fewer Filter"),
    "size": ("Lar&ger Size", "&Smaller Size"),
    "repeat": ("&One More Repeat", "One &Fewer Repeat"),
    "rate": ("&Higher Rate", "L&ower Rate"),
}
_SKIP_TITLES = {"add": "Add a S&kip From", "concatenate": "&Concatenate With"}


class LayerCommands(QObject):
    edited = Signal(object)
    weight_picked = Signal(object)

    def __init__(self, canvas: QWidget, setup: Setup) -> None:
        super().__init__(canvas)
        self._setup, self.dropping = setup, Dropping(setup)
        self.selection = Selection(self, setup.experiment)
        self.menu = QMenu("&Layer", canvas)
        self.menu.setToolTipsVisible(True)
        add_menu = self.menu.addMenu("&Add")
        for name, kind in LAYERS.items():
            action = add_menu.addAction(
                kind.title, functools.partial(self.pick, DragItem("layer", name))
            )
            action.setToolTip(declared_tip(kind))
        action = add_menu.addAction("Residual Block", lambda: self.pick(DragItem("block")))
        action.setToolTip(RESIDUAL_TIP)
        add_menu.actions()[0].setShortcut(QKeySequence("Ctrl+L"))
        self.activation_menu = self.menu.addMenu("Acti&vation")
        for name, activation in ACTIVATIONS.items():
            action = self.activation_menu.addAction(
                activation.title, functools.partial(self.pick, DragItem("activation", name))
            )
            action.setToolTip(declared_tip(activation))
        for menu in (add_menu, self.activation_menu):
            menu.setToolTipsVisible(True)
        self.skip_menus = {join: self.menu.addMenu(_SKIP_TITLES[join.kind]) for join in JOINS}
        for join, menu in self.skip_menus.items():
            menu.aboutToShow.connect(functools.partial(self._list_sources, join))
        self.join_menu = QMenu(canvas)  # for a skip that has been dragged
        self.activation_menu.aboutToShow.connect(self._show_activations)
        self.menu.addSeparator()
        add = functools.partial(add_command, self.menu, canvas)
        self.actions = {
            "more": add("&Increase", ("Up", "+", "="), lambda: self._resize(1)),
            "fewer": add("D&ecrease", ("Down", "-"), lambda: self._resize(-1)),
            "left": add("Move &Left", ("Ctrl+Left",), lambda: self._shift(-1)),
            "right": add("Move &Right", ("Ctrl+Right",), lambda: self._shift(1)),
            "duplicate": add("D&uplicate", ("Ctrl+D",), self._duplicate),
            "delete": add("&Delete", ("Del", "Backspace"), self._delete),
        }
        self.blocks = BlockCommands(canvas, self.menu.addMenu("&Block"), self.selection, self._edit)
        self.menu.addSeparator()
        self._weight_action = add("Edit a &Weight…", ("W",), self._edit_weight)
        add("Select &Previous", ("Left",), lambda: self.selection.step(-1))
        add("Select &Next", ("Right",), lambda: self.selection.step(1))
        add("Select Previous &Too", ("Shift+Left",), lambda: self.selection.stretch(-1))
        add("Select Ne&xt Too", ("Shift+Right",), lambda: self.selection.stretch(1))
        self.selection.changed.connect(self._enable)

    def show_setup(self, setup: Setup) -> None:
        self._setup, self.dropping = setup, Dropping(setup)
        self.selection.show_experiment(setup.experiment)

    def takes_activation(self, path: Path) -> bool:
        experiment = self._setup.experiment
        if path == (len(experiment.layers),):
            return not self._setup.ends.fixed_activation
        return hasattr(dict(written_layers(experiment.layers)).get(path), "activation")

    def pick(self, drag_item: DragItem) -> None:
        """Apply a clicked item. A layer goes after the selected one, or as near as it can. An
        activation goes to the selected layer, or else to every layer."""
        parts, path = self.selection.parts, self.selection.path
        if drag_item.what != "activation":
            self.drop(drag_item, self.dropping.nearest(drag_item, parts[-1] if parts else None))
        elif path and self.takes_activation(path):
            self.drop(drag_item, Target(path, 0))
        else:
            self.edited.emit(lambda e: layer_edits.set_activations(e, drag_item.name))

    def drop(self, drag_item: DragItem, target: Target) -> None:
        if drag_item.what == "skip":
            skips = self.dropping.skips(drag_item, target)
            self._offer(self.join_menu, {skip: skip.join.title for skip in skips})
            self.join_menu.popup(QCursor.pos())
        elif change := self.dropping.change(drag_item, target):
            self._edit(*change)

    def _enable(self) -> None:
        parts, path = self.selection.parts, self.selection.path
        unrolled = self._setup.experiment.unrolled
        is_one = len(parts) == 1 and not unrolled.is_implied(parts[0])
        for action in self.actions.values():
            action.setEnabled(is_one)
        self.actions["delete"].setEnabled(bool(parts))
        for menu in self.skip_menus.values():
            menu.setEnabled(len(parts) == 1)
        if is_one and path:
            self.actions["left"].setEnabled(path != (0,))
            self.actions["right"].setEnabled(path != (len(self._setup.experiment.layers) - 1,))
            key = parts[0].layer.main_setting
            for name, title in zip(
                ("more", "fewer"), _RESIZINGS.get(key, _RESIZINGS["units"]), strict=True
            ):
                self.actions[name].setEnabled(bool(key))
                self.actions[name].setText(title)
        self.activation_menu.setEnabled(path is None or self.takes_activation(path))
        shapes, indices = self._setup.architecture.parameter_shapes, self.selection.indices
        self._weight_action.setEnabled(len(indices) == 1 and bool(shapes[indices[0]]))
        self.blocks.show_setup(self._setup)

    def _list_sources(self, join: Layer) -> None:
        experiment, target = self._setup.experiment, self.selection.indices.stop
        skips = (Skip.between(self._setup, n, target, join) for n in reversed(range(target)))
        titles = {skip: depth_name(skip.source) for skip in skips if skip.path(experiment)}
        self._offer(self.skip_menus[join], titles)

    def _offer(self, menu: QMenu, titles: dict[Skip, str]) -> None:
        menu.clear()
        menu.setToolTipsVisible(True)
        for skip, title in titles.items():
            make = functools.partial(self._edit, skip, skip.path(self._setup.experiment))
            action = menu.addAction(title + skip.remark, make)
            reason = edit_refusal(self._setup, skip)
            action.setEnabled(not reason)
            action.setToolTip(tip(title, reason or skip.join.help))

    def _edit(self, edit: Change, then_select: Path | None) -> None:
        before, parts = self._setup, self.selection.parts
        self.edited.emit(edit)
        if self._setup is not before or len(parts) < 2:  # A refused edit leaves several selected.
            self.selection.select(then_select, parts[0].repeats if parts else ())

    def pick_weight(self, layer: int, *index: int) -> None:
        """Pick an edge's weight by unit and input, or by a unit alone its bias or the like."""
        architecture = self._setup.architecture
        for name, shape in architecture.parameter_shapes[layer].items():
            if (len(shape) > 1) == (len(index) > 1):
                # The first of the weights that an edge from a whole channel stands for.
                run = (
                    positions(architecture.input_shapes[layer])
                    if architecture.layers[layer].flattens
                    else 1
                )
                full = (index[0], *(run * source for source in index[1:]), 0, 0)[: len(shape)]
                return self.weight_picked.emit(WeightAddress(layer, name, full))
        return None

    def _edit_weight(self) -> None:
        self.pick_weight(self.selection.indices[0], 0)

    def _resize(self, step: int) -> None:
        part = self.selection.parts[0]
        key = part.layer.main_setting
        now = getattr(part.layer, key)
        if isinstance(now, int):
            changes: dict[str, float] = {key: self._next_count(part.path, key, now, step)}
        else:
            changes = {key: min(max(round(now + 0.05 * step, 2), 0.0), 0.95)}
        self._edit(lambda e: layer_edits.change_layer(e, part.path, **changes), part.path)

    def _next_count(self, path: Path, key: str, now: int, step: int) -> int:
        """The nearest that works, as attention's heads must divide its width."""
        first = min(max(now + step, 1), MAX_UNITS)
        for count in range(first, max(first + step * _MOST_SKIPPED, 0), step):
            changes: dict[str, Any] = {key: count}
            change = functools.partial(layer_edits.change_layer, at=path, **changes)
            if not edit_refusal(self._setup, change):
                return count
        return first

    def _shift(self, step: int) -> None:
        """Past a neighbour, or at the edge of a block out of it."""
        *within, number = path = self.selection.parts[0].path
        if 0 <= number + step < len(self.selection.siblings()) or not within:
            to = *within, number + step
        else:
            to = *within[:-1], within[-1] + (step > 0)
        self._edit(lambda e: layer_edits.move_layer(e, path, to), to)

    def _duplicate(self) -> None:
        part = self.selection.parts[0]
        self._edit(lambda e: layer_edits.duplicate_layer(e, part.path), part.next_path)

    def _delete(self) -> None:
        *within, number = path = self.selection.parts[0].path
        count = len(self.selection.parts)
        last = len(self.selection.siblings()) - count - 1
        self._edit(lambda e: layer_edits.delete_layer(e, path, count), (*within, min(number, last)))

    def _show_activations(self) -> None:
        for action, activation in zip(
            self.activation_menu.actions(), ACTIVATIONS.values(), strict=True
        ):
            action.setIcon(activation_icon(activation))
