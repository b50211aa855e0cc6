"""Hiding and locking the window's controls as the preset asks, and finding them by name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from engine.teaching.controls import Controls

if TYPE_CHECKING:
    from playground.main_window import MainWindow

Control = QWidget | QAction


class Restrictions:
    """The panels show and enable their own controls. So this is lifted before they do, and imposed
    afterwards. Edits that get past it are refused by the document."""

    def __init__(self, window: MainWindow) -> None:
        self._named: dict[str, list[Control]] = {}
        for name, control in _named_controls(window):
            self._named.setdefault(name, []).append(control)
        self._hidden: set[QWidget] = set()
        self._locked: set[Control] = set()

    def widgets(self, name: str) -> list[QWidget]:
        return [each for each in self._named.get(name, ()) if isinstance(each, QWidget)]

    def lift(self) -> None:
        while self._hidden:
            self._hidden.pop().show()
        while self._locked:
            self._locked.pop().setEnabled(True)

    def impose(self, controls: Controls) -> None:
        if controls.hides("layers.structure") and controls.hides("layers.activation"):
            self._hide(self.widgets("layers")[0])  # The palette would be empty.
        for name in filter(controls.locks, self._named):
            for control in self._named[name]:
                if isinstance(control, QWidget) and controls.hides(name):
                    self._hide(control)
                elif control.isEnabled():
                    self._locked.add(control)
                    control.setEnabled(False)

    def _hide(self, widget: QWidget) -> None:
        if not widget.isHidden():
            self._hidden.add(widget)
            widget.hide()


def _named_controls(window: MainWindow) -> Iterator[tuple[str, Control]]:
    menus, transport, palette = window.menus, window.transport, window.layer_palette
    yield from window.data.named_controls()
    yield from window.training.named_controls()
    groups: dict[str, tuple[Control, ...]] = {
        "data": (window.data,),
        "layers": (palette, window.stage.canvas.commands.menu.menuAction()),
        "layers.structure": (palette.layer_box,),
        "layers.activation": (palette.activation_box,),
        "training": (window.training,),
        "play": (transport.buttons["play"], menus.play),
        "step": (transport.buttons["step"], menus.step, menus.step_batch),
        "reset": (transport.buttons["reset"], menus.reset),
        "new_seed": (transport.buttons["dice"], menus.new_seed),
        "speed": (transport.speed,),
        "curves": (window.curves, *menus.winding),
        "result": (window.result,),
        "result.weights": (window.result.which,),
        "result.test": (window.result.test_button,),
        "pin": (window.bar_buttons["pin"], menus.pin),
        "presets": (window.bar_buttons["presets"], menus.gallery),
        "export": (window.bar_buttons["export"], menus.export_menu.menuAction()),
    }
    yield from ((name, control) for name, controls in groups.items() for control in controls)
