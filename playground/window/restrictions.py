"""Hiding and locking the window's controls as the preset asks, and finding them by name."""

from collections.abc import Iterator

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from engine.training.setup import Setup
from playground.window.menus import Menus
from playground.window.panels import Panels
from playground.window.toolbar import Toolbar

Control = QWidget | QAction

# These are hidden while another model is in use.
_OF_NETWORK = (
    *("layers", "training", "curves", "result.weights"),
    *("play", "step", "reset", "new_seed", "speed"),
)


class Restrictions:
    """The preset's hiding and locking of controls: lifted before the panels show and enable their
    own, and imposed afterwards. Edits that get past it are refused by the document."""

    def __init__(self, panels: Panels, menus: Menus, toolbar: Toolbar) -> None:
        self._named: dict[str, list[Control]] = {}
        for name, control in _named_controls(panels, menus, toolbar):
            self._named.setdefault(name, []).append(control)
        self._counter = toolbar.counter
        self._hidden: set[QWidget] = set()
        self._locked: set[Control] = set()

    def widgets(self, name: str) -> list[QWidget]:
        return [each for each in self._named.get(name, ()) if isinstance(each, QWidget)]

    def lift(self) -> None:
        while self._hidden:
            self._hidden.pop().show()
        while self._locked:
            self._locked.pop().setEnabled(True)

    def impose(self, setup: Setup) -> None:
        controls = setup.experiment.controls
        if not setup.is_live:
            controls = controls.changed(hide=controls.hide + _OF_NETWORK)
            self._hide(self._counter)
        if setup.experiment.method.layers_refusal:
            controls = controls.changed(
                hide=(*controls.hide, "layers.structure", "layers.activation")
            )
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


def _named_controls(
    panels: Panels, menus: Menus, toolbar: Toolbar
) -> Iterator[tuple[str, Control]]:
    palette = panels.palette
    yield from panels.data.named_controls()
    yield from panels.training.named_controls()
    groups: dict[str, tuple[Control, ...]] = {
        "data": (panels.data,),
        "layers": (palette, panels.stage.canvas.commands.menu.menuAction()),
        "layers.structure": (palette.layer_box,),
        "layers.activation": (palette.activation_box,),
        "training": (panels.training,),
        "play": (toolbar.buttons["play"], menus.play),
        "step": (toolbar.buttons["step"], menus.step, menus.step_batch),
        "reset": (toolbar.buttons["reset"], menus.reset),
        "new_seed": (toolbar.buttons["dice"], menus.new_seed),
        "speed": (toolbar.speed,),
        "curves": (panels.curves, *menus.winding),
        "data.split": tuple(panels.result.split_note.links.values()),
        "result": (panels.result,),
        "result.weights": (panels.result.which,),
        "result.test": (panels.result.test_button,),
        "pin": (toolbar.file_buttons["pin"], menus.pin),
        "presets": (toolbar.file_buttons["presets"], menus.gallery),
        "export": (toolbar.file_buttons["export"], menus.export_menu.menuAction()),
    }
    yield from ((name, control) for name, controls in groups.items() for control in controls)
