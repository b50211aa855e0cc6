"""Switches for the features that the network gets: the inputs, and formulas of them."""

import functools

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from engine.data.encoding import InputEncoding
from engine.data.formulas import Formula
from widgets.dialogs.formula import FormulaDialog, name_inputs
from widgets.toolkit.controls import button
from widgets.toolkit.layout import column, grid, row
from widgets.toolkit.text import label, tip

_OFFERED = {
    1: ("x1", "x1^2", "x1^3", "sin(x1)"),
    2: ("x1", "x2", "x1^2", "x2^2", "x1*x2", "sin(x1)", "sin(x2)"),
}
_COLUMNS, _COLUMN_WIDTH = 4, 54


class FeatureChips(QWidget):
    chosen = Signal(object)  # the formulas

    def __init__(self) -> None:
        super().__init__()
        self.chips: dict[str, QPushButton] = {}
        self._names: list[str] = []
        self._on: tuple[str, ...] = ()
        self._grid = grid((), _COLUMNS)
        add_tip = tip(
            "A feature of your own", "Type a formula of the inputs, such as sqrt(x1^2 + x2^2)."
        )
        self.add_button = button("Add a formula…", add_tip, self._add_formula, "link")
        self.setLayout(
            column(
                row(label("Input features", "muted"), None, self.add_button), self._grid, spacing=3
            )
        )

    def show_inputs(self, encoding: InputEncoding) -> None:
        names = [encoding.inputs[index].name for index in encoding.numeric]
        plain = tuple(f"x{i + 1}" for i in range(len(names)))
        self._on = encoding.features or plain
        # A table's many plain inputs are chosen in its preview, not here.
        inputs = set(plain)
        own = (text for text in self._on if text not in inputs)
        texts = list(dict.fromkeys((*_OFFERED.get(len(names), ()), *own)))
        if texts != list(self.chips) or names != self._names:
            self._names = names
            self._rebuild(texts, plain)
        for text, chip in self.chips.items():
            chip.setChecked(text in self._on)
        self.setVisible(bool(names))

    def _rebuild(self, texts: list[str], plain: tuple[str, ...]) -> None:
        for chip in self.chips.values():
            chip.hide()
            chip.deleteLater()
        self.chips, index, metrics = {}, 0, self.fontMetrics()
        for text in texts:
            title = Formula(text, self._names).label
            span = min(-(-(metrics.horizontalAdvance(title) + 14) // _COLUMN_WIDTH), _COLUMNS)
            if index % _COLUMNS + span > _COLUMNS:
                index += -index % _COLUMNS
            shown = metrics.elidedText(title, Qt.TextElideMode.ElideRight, 200)
            tooltip = tip(
                title,
                "Click to give this to the network, or to take it away.",
                f"Inputs: {name_inputs(self._names)}.",
            )
            self.chips[text] = chip = button(
                shown, tooltip, functools.partial(self._toggle, text), "chip"
            )
            chip.setCheckable(True)
            chip.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self._grid.addWidget(chip, *divmod(index, _COLUMNS), 1, span)
            index += span

    def _toggle(self, toggled: str) -> None:
        texts = dict.fromkeys((*(text for text in self._on if text not in self.chips), *self.chips))
        if features := tuple(text for text in texts if (text in self._on) != (text == toggled)):
            self.chosen.emit(features)
        else:
            self.chips[toggled].setChecked(True)  # A network needs at least one.

    def _add_formula(self) -> None:
        dialog = FormulaDialog(self, self._names)
        if dialog.exec():
            self.chosen.emit(tuple(dict.fromkeys((*self._on, dialog.box.text().strip()))))
        dialog.deleteLater()
