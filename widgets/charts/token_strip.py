"""Tokens in equal cells, to head a picture that has a column for each step."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from widgets.charts.passages import text_font
from widgets.toolkit.text import draw_text
from widgets.toolkit.theme import enlarged, theme


class TokenStrip(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(20)
        self.names: Sequence[str] = ()

    def show_names(self, names: Sequence[str]) -> None:
        self.names = names
        self.setAccessibleName(" ".join(names))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        width = (self.width() - 1) / max(len(self.names), 1)
        with QPainter(self) as painter:
            painter.setFont(text_font(int(np.clip(1.5 * width, 8, enlarged(13)))))
            for n, name in enumerate(self.names):
                draw_text(painter, QRectF(n * width, 0, width, self.height()), name, theme().text)
