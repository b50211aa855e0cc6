"""Tokens in equal cells, to head a picture that has a column for each step."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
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
        self.setFixedHeight(enlarged(60 if self._has_words else 20))
        self.setAccessibleName(" ".join(names))
        self.update()

    @property
    def _has_words(self) -> bool:
        return max(map(len, self.names), default=0) > 2

    def paintEvent(self, event: QPaintEvent) -> None:
        width = (self.width() - 1) / max(len(self.names), 1)
        with QPainter(self) as painter:
            painter.setFont(text_font(int(np.clip(1.5 * width, 8, enlarged(13)))))
            for n, name in enumerate(self.names):
                box = QRectF(n * width, 0, width, self.height())
                if self._has_words:
                    draw_on_end(painter, box, name, theme().text, Qt.AlignmentFlag.AlignRight)
                else:
                    draw_text(painter, box, name, theme().text)


def draw_on_end(
    painter: QPainter, box: QRectF, text: str, ink: str, align: Qt.AlignmentFlag
) -> None:
    """Draw a word that reads upwards. Aligned left, it stands on the foot of the box."""
    painter.save()
    painter.translate(box.center().x(), box.bottom() - 1)
    painter.rotate(-90)
    draw_text(painter, QRectF(0, -10, box.height() - 2, 20), text, ink, align)
    painter.restore()
