"""Switches for the features that the network gets: the inputs, and formulas of them."""

import functools

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from engine.data.encoding import InputEncoding
from engine.data.formulas import Formula
from widgets.controls import button, column, grid
from widgets.text import label, tip

_OFFERED = {
    1: ("x1", "x1^2", "x1^3", "sin(x1)"),
    2: ("x1", "x2", "x1^2", "x2^2", "x1*x2", "sin(x1)", "sin(x2)"),
}
_COLUMNS = 4


class FeatureChips(QWidget):
    chosen = Signal(object)  # the formulas, or None for the plain inputs

    def __init__(self) -> None:
        super().__init__()
        self.chips: dict[str, QPushButton] = {}
        self._names: list[str] = []
        self._on: tuple[str, ...] = ()
        self._grid = grid((), _COLUMNS)
        self.setLayout(column(label("Input features", "muted"), self._grid, spacing=4))

    def show_inputs(self, encoding: InputEncoding) -> None:
        names = [encoding.inputs[place].name for place in encoding.numeric]
        offered = _OFFERED.get(len(names), ())
        self._on = encoding.features or offered[: len(names)]
        texts = list(dict.fromkeys((*offered, *self._on)))
        if texts != list(self.chips) or names != self._names:
            self._names = names
            self._rebuild(texts)
        for text, chip in self.chips.items():
            chip.setChecked(text in self._on)
        self.setVisible(bool(texts))

    def _rebuild(self, texts: list[str]) -> None:
        for chip in self.chips.values():
            chip.hide()
            chip.deleteLater()
        self.chips, place = {}, 0
        meaning = ", ".join(
            f"x{i} is {name}" for i, name in enumerate(self._names[:12], 1) if name != f"x{i}"
        )
        numbered = [f"x{i + 1}" for i in range(len(self._names))]
        for text in texts:
            title = Formula(text, numbered if text in numbered else self._names).label
            span = min(-(-(self.fontMetrics().horizontalAdvance(title) + 14) // 54), _COLUMNS)
            if place % _COLUMNS + span > _COLUMNS:
                place += -place % _COLUMNS
            shown = self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, 200)
            tooltip = tip(title, "Click to give this to the network, or to take it away.", meaning)
            self.chips[text] = chip = button(
                shown, tooltip, functools.partial(self._toggle, text), "chip"
            )
            chip.setCheckable(True)
            chip.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self._grid.addWidget(chip, *divmod(place, _COLUMNS), 1, span)
            place += span

    def _toggle(self, toggled: str) -> None:
        self.chosen.emit(tuple(t for t in self.chips if (t in self._on) != (t == toggled)))
