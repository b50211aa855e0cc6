"""The data panel's part for a text: some of it, and how it is cut into tokens and rows."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.data.settings import Data
from engine.data.text.tokens import UNKNOWN
from engine.training.setup import Setup
from widgets.charts.excerpt import TOKEN_TITLES, Excerpt
from widgets.toolkit.forms import field_choice, field_tip
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.sliders import ValueSlider

_WINDOWS, _VOCABULARIES = (2, 4, 8, 16, 32, 64, 128, 256), (100, 200, 500, 1000, 2000, 4000)


class TextSettings(QWidget):
    changed = Signal(str, object)  # a key of the data's settings, and its value

    def __init__(self) -> None:
        super().__init__()
        self.excerpt = Excerpt()
        self.excerpt.type_size = 12
        self.excerpt.setMinimumHeight(54)
        self.tokens = field_choice(Data, "tokens", TOKEN_TITLES)
        self.lines = field_choice(Data, "lines", {True: "Lines", False: "Running text"})
        self.sliders = {
            key: ValueSlider(title, field_tip(Data, key), values, one_line=True)
            for key, title, values in (
                ("window", "Window", _WINDOWS),
                ("vocabulary", "Words", _VOCABULARIES),
            )
        }
        self.tokens.chosen.connect(lambda value: self.changed.emit("tokens", value))
        self.lines.chosen.connect(lambda value: self.changed.emit("lines", value))
        for key, slider in self.sliders.items():
            slider.slider.setTracking(False)  # Each change cuts the whole text again.
            slider.chosen.connect(lambda value, key=key: self.changed.emit(key, round(value)))
        choices = row(grow(self.tokens), grow(self.lines))
        self.setLayout(column(grow(self.excerpt), choices, *self.sliders.values(), spacing=5))

    def show_setup(self, setup: Setup) -> None:
        if (form := setup.dataset.problem.text) is None:
            return
        self.excerpt.show_dataset(setup.dataset)
        self.tokens.show_value(form.tokens)
        self.lines.show_value(not form.is_running)
        self.lines.setVisible(not form.has_source)
        window, vocabulary = self.sliders.values()
        window.setVisible(form.is_running)
        window.show_value(form.steps)
        limit = setup.experiment.data.vocabulary
        vocabulary.setVisible(form.tokens == "words" and bool(limit or UNKNOWN in form.numbers))
        vocabulary.show_value(limit or len(form.symbols) - 2 + form.is_running)
