"""The bar across the top, whose buttons share the menus' actions."""

from playground.window.menus import Menus
from widgets.panels.transport import TransportBar
from widgets.toolkit.controls import button
from widgets.toolkit.text import tip


class Toolbar(TransportBar):
    def __init__(self, menus: Menus) -> None:
        save = button("Save", tip("Save", "The whole run, or just its settings as a preset."))
        save.setMenu(menus.save_menu)
        export = button(
            "Export", tip("Export", "Take the network or its pictures to other programs.")
        )
        export.setMenu(menus.export_menu)
        others = {
            "presets": button("Presets", menus.gallery.toolTip(), menus.gallery.trigger),
            "pin": button("Pin run", menus.pin.toolTip(), menus.pin.trigger),
            "open": button("Open", menus.open.toolTip(), menus.open.trigger),
            "save": save,
            "export": export,
        }
        super().__init__(menus.reset, menus.play, menus.step, menus.new_seed, [*others.values()])
        self.file_buttons = others
