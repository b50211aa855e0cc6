"""The selected layer, and what can be done to it by menu, key, click or drop."""

import functools
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QCursor, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from engine.common.shapes import positions
from engine.experiments import editing
from engine.experiments.editing import Edit, WeightAddress
from engine.experiments.experiment import Experiment
from engine.networks.activations import ACTIVATIONS
from engine.networks.layers import LAYERS, Dense, Layer
from engine.networks.layers.dense import MAX_UNITS
from engine.training.setup import Setup
from widgets.network.dragging import DragItem
from widgets.network.skips import JOINS, Skip, depth_name, edit_refusal
from widgets.toolkit.forms import declared_tip
from widgets.toolkit.icons import activation_icon
from widgets.toolkit.text import tip

_Change = Callable[[Experiment], Edit]

_RESIZINGS = {
    "units": ("&One More Neuron", "One &Fewer Neuron"),
    "filters": ("&One More Filter", "One &Fewer Filter"),
    "size": ("Lar&ger Size", "&Smaller Size"),
    "rate": ("&Higher Rate", "L&ower Rate"),
}
_SKIP_TITLES = {"add": "Add a S&kip From", "concatenate": "&Concatenate With"}


class LayerCommands(QObject):
    edited = Signal(object)
    selection_changed = Signal()
    weight_picked = Signal(object)

    def __init__(self, canvas: QWidget) -> None:
        super().__init__(canvas)
        self.selected: int | None = None  # counts the layers, with the output layer last
        self._setup: Setup | None = None
        self.menu = QMenu("&Layer", canvas)
        self.menu.setToolTipsVisible(True)
        add_menu = self.menu.addMenu("&Add")
        for name, kind in LAYERS.items():
            action = add_menu.addAction(
                kind.title, functools.partial(self.pick, DragItem("layer", name))
            )
            action.setToolTip(declared_tip(kind))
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

        def add(title: str, keys: tuple[str, ...], run: Callable[[], None]) -> QAction:
            action = self.menu.addAction(title, run)
            action.setShortcuts([QKeySequence(key) for key in keys])
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            canvas.addAction(action)
            return action

        self.actions = {
            "more": add("&Increase", ("Up", "+", "="), lambda: self._resize(1)),
            "fewer": add("D&ecrease", ("Down", "-"), lambda: self._resize(-1)),
            "left": add("Move &Left", ("Ctrl+Left",), lambda: self._shift(-1)),
            "right": add("Move &Right", ("Ctrl+Right",), lambda: self._shift(1)),
            "duplicate": add("D&uplicate", ("Ctrl+D",), self._duplicate),
            "delete": add("&Delete", ("Del", "Backspace"), self._delete),
        }
        self.menu.addSeparator()
        self._weight_action = add("Edit a &Weight…", ("W",), self._edit_weight)
        add("Select &Previous", ("Left",), lambda: self._select_next(-1))
        add("Select &Next", ("Right",), lambda: self._select_next(1))

    def show_setup(self, setup: Setup) -> None:
        self._setup = setup
        self.select(self.selected)

    def select(self, index: int | None) -> None:
        count = len(self._layers)
        self.selected = index if index is not None and 0 <= index <= count else None
        for action in self.actions.values():
            action.setEnabled(self.selected is not None and self.selected < count)
        for menu in self.skip_menus.values():
            menu.setEnabled(self.selected is not None and self.selected < count)
        if self.selected is not None and self.selected < count:
            self.actions["left"].setEnabled(self.selected > 0)
            self.actions["right"].setEnabled(self.selected < count - 1)
            key = self._layers[self.selected].main_setting
            for name, title in zip(
                ("more", "fewer"), _RESIZINGS.get(key, _RESIZINGS["units"]), strict=True
            ):
                self.actions[name].setEnabled(bool(key))
                self.actions[name].setText(title)
        self.activation_menu.setEnabled(
            self.selected is None or self.takes_activation(self.selected)
        )
        shapes = self._setup.architecture.parameter_shapes if self._setup else []
        self._weight_action.setEnabled(self.selected is not None and bool(shapes[self.selected]))
        self.selection_changed.emit()

    def takes_activation(self, index: int) -> bool:
        if index == len(self._layers):
            return self._setup is not None and not self._setup.head.fixed_activation
        return index >= 0 and hasattr(self._layers[index], "activation")

    def pick(self, drag_item: DragItem) -> None:
        """Apply a clicked item. A layer goes after the selected one, or as near as it can. An
        activation goes to the selected layer, or else to every layer."""
        count = len(self._layers)
        if drag_item.what == "layer":
            wanted = count if self.selected is None else min(self.selected + 1, count)
            gaps = (gap for gap in range(wanted, -1, -1) if not self.refusal(drag_item, gap))
            self.drop(drag_item, next(gaps, wanted))
        elif self.selected is not None and self.takes_activation(self.selected):
            self.drop(drag_item, self.selected)
        else:
            self.edited.emit(lambda experiment: editing.set_activations(experiment, drag_item.name))

    def refusal(self, drag_item: DragItem, gap: int) -> str:
        """Why a layer cannot go in this gap, or nothing if it can."""
        assert self._setup is not None
        if drag_item.what == "skip":
            reasons = [edit_refusal(self._setup, skip) for skip in self._skips(drag_item, gap)]
            return reasons[0] if all(reasons) else ""
        change = self._rearrangement(drag_item, gap)
        return edit_refusal(self._setup, change[0]) if change else ""

    def refusals(self) -> dict[str, str]:
        """For each kind of layer, why it can go in no gap at all, or nothing."""
        assert self._setup is not None
        shapes = self._setup.architecture.shapes[:-1]
        # Gaps with the same shape are alike, and a deep network has many.
        gaps = {shape if len(shape) > 1 else (): gap for gap, shape in enumerate(shapes)}.values()
        return {
            name: self.refusal(DragItem("layer", name), 0)
            if all(self.refusal(DragItem("layer", name), gap) for gap in gaps)
            else ""
            for name in LAYERS
        }

    def drop(self, drag_item: DragItem, index: int) -> None:
        """Apply a dropped item. `index` is a gap, or for an activation a layer."""
        if drag_item.what == "skip":
            skips = self._skips(drag_item, index)
            self._offer(self.join_menu, {skip: skip.join.title for skip in skips})
            self.join_menu.popup(QCursor.pos())
        elif drag_item.what != "activation":
            if change := self._rearrangement(drag_item, index):
                self._edit(*change)
        elif index == len(self._layers):
            self._edit(lambda e: editing.change(e, "output", activation=drag_item.name), index)
        else:
            self._edit(lambda e: editing.change_layer(e, index, activation=drag_item.name), index)

    @property
    def _layers(self) -> tuple[Layer, ...]:
        return self._setup.experiment.layers if self._setup else ()

    def _rearrangement(self, drag_item: DragItem, gap: int) -> tuple[_Change, int] | None:
        """The edit that puts a new or moved layer in the gap, and its index there."""
        assert self._setup is not None
        if drag_item.what == "layer":
            if (layer := self._new_layer(drag_item.name)).joins:
                return (skip := Skip.nearest(self._setup, gap, layer)), skip.index
            return lambda e: editing.insert_layer(e, gap, layer), gap
        index = gap - (gap > drag_item.index)
        if drag_item.what != "move" or index == drag_item.index:
            return None
        return lambda e: editing.move_layer(e, drag_item.index, index), index

    def _skips(self, drag_item: DragItem, target: int) -> list[Skip]:
        assert self._setup is not None
        return [Skip.between(self._setup, drag_item.index + 1, target, join) for join in JOINS]

    def _list_sources(self, join: Layer) -> None:
        assert self._setup is not None
        target = min((self.selected or 0) + 1, len(self._layers))
        skips = (Skip.between(self._setup, n, target, join) for n in reversed(range(target)))
        self._offer(self.skip_menus[join], {skip: depth_name(skip.source) for skip in skips})

    def _offer(self, menu: QMenu, titles: dict[Skip, str]) -> None:
        assert self._setup is not None
        menu.clear()
        menu.setToolTipsVisible(True)
        for skip, title in titles.items():
            action = menu.addAction(
                title + skip.remark, functools.partial(self._edit, skip, skip.index)
            )
            reason = edit_refusal(self._setup, skip)
            action.setEnabled(not reason)
            action.setToolTip(tip(title, reason or skip.join.help))

    def _new_layer(self, kind: str) -> Layer:
        """A new layer of this kind. A dense one takes the last dense layer's activation."""
        layer = LAYERS[kind]()
        others = [each for each in self._layers if isinstance(each, Dense)]
        return (
            layer.changed(activation=others[-1].activation)
            if others and isinstance(layer, Dense)
            else layer
        )

    def _edit(self, edit: _Change, then_select: int | None) -> None:
        self.edited.emit(edit)
        self.select(then_select)

    def pick_weight(self, layer: int, *index: int) -> None:
        """Pick an edge's weight by unit and input, or by a unit alone its bias or the like."""
        assert self._setup is not None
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
        self.pick_weight(self.selected or 0, 0)

    def _resize(self, step: int) -> None:
        index = self.selected or 0
        key = self._layers[index].main_setting
        now = getattr(self._layers[index], key)
        if isinstance(now, int):
            changes: dict[str, float] = {key: min(max(now + step, 1), MAX_UNITS)}
        else:
            changes = {key: min(max(round(now + 0.05 * step, 2), 0.0), 0.95)}
        self._edit(lambda e: editing.change_layer(e, index, **changes), index)

    def _shift(self, step: int) -> None:
        index = self.selected or 0
        self._edit(lambda e: editing.move_layer(e, index, index + step), index + step)

    def _duplicate(self) -> None:
        index = self.selected or 0
        self._edit(lambda e: editing.duplicate_layer(e, index), index + 1)

    def _delete(self) -> None:
        index, count = self.selected or 0, len(self._layers)
        self._edit(lambda e: editing.delete_layer(e, index), min(index, count - 2))

    def _select_next(self, step: int) -> None:
        start = (-1 if step > 0 else 0) if self.selected is None else self.selected
        self.select((start + step) % (len(self._layers) + 1))

    def _show_activations(self) -> None:
        for action, activation in zip(
            self.activation_menu.actions(), ACTIVATIONS.values(), strict=True
        ):
            action.setIcon(activation_icon(activation))
