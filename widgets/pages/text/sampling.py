"""The controls that Write and Predict share: a box for a text, and how tokens are drawn."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.analysis.continuing import Continuation
from engine.analysis.writing import Sampling
from engine.data.text.form import MAX_SYMBOLS
from engine.data.text.tokens import MARK, visible
from widgets.charts.spans import chance_text
from widgets.charts.token_bars import TokenBar
from widgets.toolkit.layout import row
from widgets.toolkit.sliders import ValueSlider
from widgets.toolkit.text import tip

_TEMPERATURES = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.2, 1.5, 2, 3, 5)
_FEWEST_BARS, _MOST_BARS, _NEGLIGIBLE = 5, 27, 0.001
_HOTTEST, _MOST_LETTERS = 100, 10_000
_SHORTEST_SCALE = 0.25  # so that even chances do not look like certainty
_BREAK = visible("\n")


class TextBox(QLineEdit):
    """One line to type in, in which a sign stands for each line break."""

    def __init__(self, name: str, help: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tip(name, help))
        self.setMaxLength(_MOST_LETTERS)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.returnPressed.connect(self.clearFocus)  # Space then plays again.

    @property
    def value(self) -> str:
        return self.text().replace(_BREAK, "\n")

    def show_value(self, text: str) -> None:
        self.setText(text.replace("\n", _BREAK))


class SamplingControls(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        heat = tip(
            "Temperature",
            "Below 1, likely tokens get likelier still, and at 0 the likeliest is always taken. "
            "Above 1, the chances even out.",
        )
        most = tip("Top-k", "Only so many of the likeliest tokens can be drawn.")
        self.temperature = ValueSlider("Temperature", heat, _TEMPERATURES, one_line=True)
        self.top_k = ValueSlider(
            "Top-k", most, (0, 1, 2, 3, 5, 10, 20, 50), {0: "off"}, one_line=True
        )
        self.temperature.title.setFixedWidth(78)
        self.top_k.title.setFixedWidth(36)
        self.temperature.show_value(1)
        self.top_k.show_value(0)
        for slider in (self.temperature, self.top_k):
            slider.box.setFixedWidth(30)
            slider.chosen.connect(self._settle)
        self.setLayout(row(self.temperature, self.top_k, spacing=18))

    @property
    def value(self) -> Sampling:
        return Sampling(self.temperature.value, int(self.top_k.value))

    def _settle(self) -> None:
        self.temperature.show_value(min(max(self.temperature.value, 0), _HOTTEST))
        self.top_k.show_value(min(max(round(self.top_k.value), 0), MAX_SYMBOLS))
        self.changed.emit()


def next_bars(found: Continuation, sampling: Sampling) -> list[TokenBar]:
    """The likeliest tokens' chances of being drawn., with the model's own as outlines."""
    own, form = found.chances, found.form
    drawn, bars = sampling.shaped(own[None])[0], []
    count = int(np.clip(np.sum(np.maximum(own, drawn) >= _NEGLIGIBLE), _FEWEST_BARS, _MOST_BARS))
    full = max(own.max(), drawn.max(), _SHORTEST_SCALE)
    for symbol in np.argsort(-own, kind="stable")[:count].tolist():
        what = "This ends the text. " if form.symbols[symbol] == MARK else ""
        note = f"{what}The model gives it {chance_text(own[symbol])}."
        mark = None if sampling == Sampling() else float(own[symbol] / full)
        label = form.labels([symbol])[0] + (" end" if what else "")
        figure = chance_text(drawn[symbol]) if drawn[symbol] else "0"
        bars.append(TokenBar(symbol, label, float(drawn[symbol] / full), figure, note, mark))
    return bars
