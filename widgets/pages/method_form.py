"""The settings of whichever method is on show."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.classical.method import MethodSettings
from widgets.toolkit.forms import SettingsForm
from widgets.toolkit.layout import column, grid, holder


class MethodForm(QWidget):
    changed = Signal(str, object)

    def __init__(self, columns: int) -> None:
        super().__init__()
        self._columns, self._layout = columns, column(spacing=0)
        self.forms: dict[str, SettingsForm] = {}  # by kind, built when first needed
        self._sheets: dict[str, QWidget] = {}
        self.setLayout(self._layout)

    def show_method(self, method: MethodSettings | None) -> None:
        if method and method.kind not in self.forms:
            self.forms[method.kind] = form = SettingsForm(type(method))
            form.changed.connect(self.changed)
            self._sheets[method.kind] = holder(grid(form.widgets, self._columns, (14, 4)))
            self._layout.addWidget(self._sheets[method.kind])
        for kind, sheet in self._sheets.items():
            sheet.setVisible(method is not None and kind == method.kind)
        if method:
            self.forms[method.kind].show_settings(method)
