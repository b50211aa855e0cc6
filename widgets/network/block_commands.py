"""The menu that groups the selected layers into a block, and repeats, folds and saves one."""

import functools
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from engine.experiments import layer_edits
from engine.experiments.editing import Edit
from engine.experiments.experiment import Experiment
from engine.networks.blocks import Block, Occurrence, Path
from engine.networks.layers import Transformer
from engine.networks.layers.add import Add
from engine.training.setup import Setup
from widgets.network.dropping import Change
from widgets.network.selection import Selection
from widgets.network.skips import Skip


def add_command(
    menu: QMenu, canvas: QWidget, title: str, keys: tuple[str, ...], run: Callable[[], None]
) -> QAction:
    """A menu item whose keys work while the canvas has the focus."""
    action = menu.addAction(title, run)
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
    canvas.addAction(action)
    return action


class BlockCommands(QObject):
    save_requested = Signal(object)  # the Block

    def __init__(
        self,
        canvas: QWidget,
        menu: QMenu,
        selection: Selection,
        edit: Callable[[Change, Path | None], None],
    ) -> None:
        super().__init__(canvas)
        self.menu, self._selection, self._edit = menu, selection, edit
        self._skip: Skip | None = None  # round the selection
        self._holder: Occurrence | None = None
        self._channels = 1  # of the network's input
        add = functools.partial(add_command, menu, canvas)
        self.actions = {
            "group": add("&Group", ("Ctrl+G",), self._group),
            "repeat": add("Re&peat", ("*",), self._repeat),
            "residual": add("Make &Residual", ("R",), self._switch_residual),
            "fold": add("&Fold", ("F",), self._switch_fold),
            "ungroup": add("&Ungroup", ("Ctrl+Shift+G",), self._ungroup),
            "save": add("&Save to the Palette…", (), self._save),
        }

    def show_setup(self, setup: Setup) -> None:
        parts, block = self._selection.parts, self._selection.block
        is_written = bool(parts) and not setup.experiment.unrolled.is_implied(parts[0])
        self._holder = self._block_at_hand(setup.experiment)
        for name, action in self.actions.items():
            needs_block = name in ("fold", "ungroup", "save")
            action.setEnabled(self._holder is not None if needs_block else is_written)
        self._channels = setup.architecture.input_shape[0]
        self.actions["fold"].setText("Un&fold" if block and block.folded else "&Fold")
        if self._transformer:
            self.actions["fold"].setText("Un&fold")
            self.actions["fold"].setEnabled(True)
        if parts:
            self._skip = Skip.between(setup, parts[0].source, parts[-1].indices.stop, Add())
            title = f"Make &Residual{self._skip.remark}"
            self.actions["residual"].setText("Not &Residual" if block and block.residual else title)
            if block and block.layers[-1].joins and self._skip.projection:  # It has one already.
                self.actions["residual"].setEnabled(False)

    @property
    def _transformer(self) -> Occurrence | None:
        """The transformer that is selected, if nothing else is."""
        parts = self._selection.parts
        return parts[0] if len(parts) == 1 and isinstance(parts[0].layer, Transformer) else None

    def _block_at_hand(self, experiment: Experiment) -> Occurrence | None:
        """The selected block, or else the one round the selection."""
        if not (parts := self._selection.parts) or self._selection.block:
            return parts[0] if parts else None
        around = experiment.unrolled.around(parts[0].indices.start)[: len(parts[0].path) - 1]
        return around[-1] if around else None

    def _group(self) -> None:
        path, count = self._selection.parts[0].path, len(self._selection.parts)
        self._edit(lambda e: layer_edits.group(e, path, count), path)

    def _as_block(self, change: Callable[[Experiment, Path], Edit]) -> None:
        """Change the selected block. Selected layers are first grouped into one."""
        path, count = self._selection.parts[0].path, len(self._selection.parts)
        if self._selection.block:
            self._edit(lambda e: change(e, path), path)
        else:
            self._edit(lambda e: change(layer_edits.group(e, path, count).experiment, path), path)

    def _repeat(self) -> None:
        repeat = (block.repeat if (block := self._selection.block) else 1) + 1
        self._as_block(lambda e, path: layer_edits.change_layer(e, path, repeat=repeat))

    def _switch_residual(self) -> None:
        if (block := self._selection.block) and block.residual:
            self._as_block(lambda e, path: layer_edits.change_layer(e, path, residual=False))
        else:
            projection = self._skip.projection if self._skip else None
            self._as_block(lambda e, path: layer_edits.make_residual(e, path, projection))

    def _switch_fold(self) -> None:
        if part := self._transformer:
            self._edit(
                lambda e: layer_edits.unfold_transformer(e, part.path, self._channels), part.path
            )
            return
        assert self._holder
        assert isinstance(self._holder.layer, Block)
        path, folded = self._holder.path, not self._holder.layer.folded

        def fold(experiment: Experiment) -> Edit:
            edit = layer_edits.change_layer(experiment, path, folded=folded)
            return replace(edit, text="Fold" if folded else "Unfold", gesture="")

        self._edit(fold, path)

    def _ungroup(self) -> None:
        assert self._holder
        path = self._holder.path
        self._edit(lambda e: layer_edits.ungroup(e, path), path)

    def _save(self) -> None:
        assert self._holder
        self.save_requested.emit(self._holder.layer)
