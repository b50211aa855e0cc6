"""The page on which samples are asked for and saved. A controller draws them."""

from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from widgets.charts.picture_rows import PictureRows, untitled
from widgets.toolkit.controls import Choice, button
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.sliders import ValueSlider
from widgets.toolkit.text import ElidedLabel, tip
from widgets.toolkit.text_table import TextTable
from widgets.toolkit.wording import class_name

_SHEET_COLUMNS = 12


class GeneratePage(QWidget):
    """Draw new samples, and save them."""

    changed = Signal()
    save_requested = Signal(str)  # the file's ending

    def __init__(self) -> None:
        super().__init__()
        self.seed = 0
        self._classes: Sequence[str] | None = None
        self.class_choice = Choice("Class", "Which class to make.")
        self.class_choice.setMaximumWidth(150)
        self.temperature = ValueSlider(
            "Temperature",
            tip("Temperature", "The spread of the noise. Below 1, samples are more typical."),
            [n / 10 for n in range(16)],
            one_line=True,
        )
        self.temperature.title.setFixedWidth(self.temperature.title.sizeHint().width() + 4)
        self.temperature.show_value(1)
        self.count = Choice(
            "How many to save", options={n: f"{n:,} samples" for n in (100, 1000, 10_000, 100_000)}
        )
        self.again = button("Others", "Draw other samples, from new noise.", self._reseed, "small")
        self.sheet_button = button(
            "Save a sheet…",
            "The pictures, as one PNG file.",
            lambda: self.save_requested.emit(".png"),
        )
        self.save_button = button(
            "Save as CSV…", "A row for each sample.", lambda: self.save_requested.emit(".csv")
        )
        self.table, self.sheet = TextTable("Samples"), PictureRows("Samples")
        self.origin = ElidedLabel("muted")
        for control in (self.class_choice, self.temperature):
            control.chosen.connect(self.changed)
        controls = row(self.class_choice, grow(self.temperature), self.again, spacing=12)
        footer = row(grow(self.origin), self.count, self.sheet_button, self.save_button)
        self.setLayout(column(controls, grow(self.table), grow(self.sheet), footer))

    def offer(self, classes: Sequence[str], *, has_sheet: bool) -> None:
        if classes != self._classes:
            self._classes = classes
            names: dict[int | None, str] = dict(enumerate(map(class_name, classes)))
            self.class_choice.set_options({None: "Every class"} | names)
        self.class_choice.setVisible(bool(classes))
        self.sheet_button.setVisible(has_sheet)

    def show_columns(self, columns: Mapping[str, np.ndarray]) -> None:
        values = list(columns.values())
        self.table.show_rows(list(columns), len(values[0]), lambda r, c: str(values[c][r]))
        self.sheet.hide()
        self.table.show()

    def show_pictures(self, pictures: Sequence[QImage], aspect: tuple[float, float]) -> None:
        self.sheet.show_rows(untitled(pictures, _SHEET_COLUMNS), aspect)
        self.table.hide()
        self.sheet.show()

    def _reseed(self) -> None:
        self.seed += 1
        self.changed.emit()
