"""The bar across the top: play, step, reset, the epoch, the speed and the title."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QToolButton, QWidget

from widgets.toolkit.icons import icon
from widgets.toolkit.layout import column, grow, holder, row
from widgets.toolkit.sliders import ValueSlider
from widgets.toolkit.text import ElidedLabel, label, tip
from widgets.toolkit.theme import theme

SPEEDS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 250, 500, 1000, 5000, math.inf)
USUAL_SPEED = 30


class TransportBar(QFrame):
    def __init__(
        self,
        reset: QAction,
        play: QAction,
        step: QAction,
        new_seed: QAction,
        others: Sequence[QWidget],
    ) -> None:
        super().__init__()
        self.setObjectName("bar")
        self._is_playing = False
        self.buttons = {
            name: self._button(action)
            for name, action in (
                ("reset", reset),
                ("play", play),
                ("step", step),
                ("dice", new_seed),
            )
        }
        self.buttons["play"].setObjectName("play")
        self.buttons["play"].setFixedSize(42, 42)
        self.epoch = label("0", "figure")
        self.epoch.setFixedSize(124, 24)
        self.epoch.setToolTip(
            tip("Epoch", "How many times the network has seen all the training rows.")
        )
        speed_tip = tip(
            "Speed",
            "Epochs a second, from slow motion to flat out. It never changes what is learnt.",
        )
        self.speed = ValueSlider("Epochs a second", speed_tip, SPEEDS, {math.inf: "flat out"})
        self.speed.setFixedWidth(176)
        self.speed.show_value(USUAL_SPEED)
        self.title = ElidedLabel("title")
        self.title.setAlignment(Qt.AlignmentFlag.AlignCenter)

        counter = column(None, label("Epoch", "muted"), self.epoch, None, spacing=0)
        counter.setContentsMargins(12, 0, 0, 0)
        self.counter = holder(counter)
        layout = row(
            *self.buttons.values(),
            self.counter,
            column(None, self.speed, None),
            grow(self.title),
            *others,
        )
        layout.setContentsMargins(12, 2, 10, 6)
        self.setLayout(layout)
        self.setFixedHeight(52)
        self._draw_icons()

    def show_playing(self, is_playing: bool) -> None:
        self._is_playing = is_playing
        self._draw_icons()

    def show_epoch(self, epochs: float, *, is_slow: bool) -> None:
        is_slow = is_slow or self.speed.value < 2 or not self._is_playing
        self.epoch.setText(
            f"{epochs:,.2f}" if is_slow and epochs % 1 and epochs < 1e5 else f"{int(epochs):,}"
        )

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.layout():
            self._draw_icons()
        super().changeEvent(event)

    def _draw_icons(self) -> None:
        for name, widget in self.buttons.items():
            widget.setIcon(icon(name))
        self.buttons["play"].setIcon(
            icon("pause" if self._is_playing else "play", theme().on_accent)
        )

    @staticmethod
    def _button(action: QAction) -> QToolButton:
        widget = QToolButton()
        widget.setObjectName("flat")
        widget.setIconSize(QSize(24, 24))
        widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        widget.setAccessibleName(action.iconText())
        widget.setToolTip(action.toolTip())
        widget.clicked.connect(action.trigger)
        return widget
