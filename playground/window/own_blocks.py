"""The user's own blocks, which stay in the palette from one start to the next."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from engine.networks.blocks import Block
from playground.common.preferences import Preferences
from playground.window.panels import Panels
from widgets.dialogs.block_name import BlockNameDialog


class OwnBlocks(QObject):
    def __init__(self, window: QWidget, panels: Panels, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._panels, self._preferences = window, panels, preferences
        panels.stage.canvas.commands.blocks.save_requested.connect(self._save)
        panels.palette.block_removed.connect(self._remove)
        panels.palette.show_blocks(preferences.own_blocks)

    def _save(self, block: Block) -> None:
        taken = [each.label for each in self._preferences.own_blocks]
        dialog = BlockNameDialog(self._window, block.label, taken)
        if dialog.exec():
            saved = block.changed(label=dialog.text, name=None, inputs=None, folded=True)
            self._keep([*self._others(saved), saved])
            self._panels.palette.grown.emit()
            self._panels.status.say(f"“{saved.label}” is in the palette now, in every network.")
        dialog.deleteLater()

    def _remove(self, block: Block) -> None:
        self._keep(self._others(block))

    def _others(self, block: Block) -> list[Block]:
        return [each for each in self._preferences.own_blocks if each.label != block.label]

    def _keep(self, blocks: list[Block]) -> None:
        self._preferences.own_blocks = blocks
        self._panels.palette.show_blocks(blocks)
