"""Sliders over round values, and the bar that splits the rows."""

import math
import re
from collections.abc import Mapping, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QLineEdit, QSlider, QWidget

from widgets.toolkit.layout import column, row
from widgets.toolkit.text import label
from widgets.toolkit.theme import theme
from widgets.toolkit.wording import number

_GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3})+")  # as in 1,000 epochs


def decades(lowest: int, highest: int, digits: Sequence[int] = (1, 2, 3, 5)) -> list[float]:
    """Round numbers from 10 to the `lowest` up to 10 to the `highest`."""
    values = [float(f"{digit}e{power}") for power in range(lowest, highest) for digit in digits]
    return [*values, 10.0**highest]


class JumpingSlider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling a panel must not change its settings.

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:  # Jump to the click, then drag from there.
            self.setValue(round((event.position().x() - 7) / (self.width() - 14) * self.maximum()))
        super().mousePressEvent(event)


class ValueSlider(QWidget):
    """A slider over some round values, with a box to type any other."""

    chosen = Signal(float)

    def __init__(
        self,
        title: str,
        tooltip: str,
        values: Sequence[float],
        words: Mapping[float, str] | None = None,
        *,
        one_line: bool = False,
    ) -> None:
        super().__init__()
        self._values, self._words, self.value = values, words or {}, values[0]
        self.title, self.box = label(title, "muted"), QLineEdit()
        self.slider = JumpingSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, len(values) - 1)
        self.slider.setPageStep(3)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.setAccessibleName(title)
        self.box.setAccessibleName(f"{title} value")
        self.box.setObjectName("value")
        self.box.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.box.setFixedWidth(44 if one_line else 58)
        self.setToolTip(tooltip)
        self._heading = row(self.title, None, self.box, spacing=2)
        if one_line:
            self.title.setFixedWidth(48)
            self.setLayout(row(self.title, self.slider, self.box, spacing=4))
        else:
            self.setLayout(column(self._heading, self.slider, spacing=1))
        self.slider.valueChanged.connect(lambda index: self._choose(values[index]))
        self.box.editingFinished.connect(self._read_box)

    def replace_title(self, widget: QWidget) -> None:
        self._heading.replaceWidget(self.title, widget)
        self.title.hide()

    def show_value(self, value: float) -> None:
        self.value = value
        if not self.slider.isSliderDown():
            distances = [0 if each == value else abs(each - value) for each in self._values]
            self.slider.blockSignals(True)
            self.slider.setValue(distances.index(min(distances)))
            self.slider.blockSignals(False)
        self.box.setText(self._words.get(value) or number(value, 4).replace(",", ""))

    def _choose(self, value: float) -> None:
        self.show_value(value)
        self.chosen.emit(value)

    def _read_box(self) -> None:
        if not self.box.isModified():
            return
        text = self.box.text().strip().casefold()
        self.box.setModified(False)
        if self.box.hasFocus():
            self.slider.setFocus()  # Space plays again, and Tab goes on from here.
        named = {word.casefold(): value for value, word in self._words.items()}
        if _GROUPED.fullmatch(text) and self._values[-1] >= 100:
            text = text.replace(",", "")
        try:
            value = (
                named[text] if text in named else float(text.replace(",", ".").replace("−", "-"))
            )
        except ValueError:
            value = math.nan
        if math.isfinite(value) or text in named:
            self._choose(value)
        else:
            self.show_value(self.value)


class SplitBar(QWidget):
    """A bar that two handles cut into the training, validation and test shares."""

    chosen = Signal(tuple)

    _STEP, _INSET = 5, 7  # per cent, pixels

    def __init__(self) -> None:
        super().__init__()
        self._cuts, self._held = [60, 80], 0
        self.setFixedHeight(16)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def show_value(self, shares: Sequence[float]) -> None:
        self._cuts = [round(100 * shares[0]), round(100 * (shares[0] + shares[1]))]
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        percent, (first, second) = self._percent(event), self._cuts
        self._held = int(percent > (first + second) / 2 and first < 100)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._move(self._held, round(self._percent(event) / self._STEP) * self._STEP)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key
        moves = {
            key.Key_Left: (0, -1),
            key.Key_Right: (0, 1),
            key.Key_Down: (1, -1),
            key.Key_Up: (1, 1),
        }
        if move := moves.get(key(event.key())):
            self._move(move[0], self._cuts[move[0]] + move[1] * self._STEP)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        style, span = theme(), self.width() - 2 * self._INSET
        stops = [self._INSET + span * cut / 100 for cut in self._cuts]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for end, colour in (
                (self.width(), style.line),
                (stops[1], style.validation),
                (stops[0], style.accent),
            ):
                painter.setBrush(QColor(colour))
                painter.drawRoundedRect(QRectF(0, 6, end, 4), 2, 2)
            for stop, colour in ((stops[1], style.validation), (stops[0], style.accent)):
                painter.setBrush(QColor(colour))
                painter.setPen(QPen(QColor(style.text if self.hasFocus() else colour), 1))
                painter.drawEllipse(QPointF(stop, 8), 6.5, 6.5)

    def _percent(self, event: QMouseEvent) -> float:
        return 100 * (event.position().x() - self._INSET) / (self.width() - 2 * self._INSET)

    def _move(self, handle: int, position: int) -> None:
        position = min(max(position, self._STEP), 100)
        first, second = self._cuts
        cuts = [min(first, position), position] if handle else [position, max(position, second)]
        if cuts != self._cuts:
            self.chosen.emit((cuts[0] / 100, (cuts[1] - cuts[0]) / 100, (100 - cuts[1]) / 100))
