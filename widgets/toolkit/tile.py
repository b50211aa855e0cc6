"""A button with a picture above its caption."""

import re

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolButton

from widgets.toolkit.text import draw_text, set_type
from widgets.toolkit.theme import enlarged, theme

_CAPTION_HEIGHT = 14


class Tile(QToolButton):
    def __init__(self, picture_side: int) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(picture_side + _CAPTION_HEIGHT)
        self.setMaximumHeight(picture_side + _CAPTION_HEIGHT + 26)

    def picture(self) -> QIcon:
        """The tile's picture, which is asked for only while the tile is in sight."""
        raise NotImplementedError

    def set_caption(self, caption: str, tooltip: str) -> None:
        self.setAccessibleName(caption)
        self.setToolTip(tooltip)
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(self.minimumHeight(), self.minimumHeight())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        style, foot = theme(), enlarged(_CAPTION_HEIGHT) + 2
        below = QRectF(2, self.height() - foot, self.width() - 4, foot - 3)
        with QPainter(self) as painter:
            painter.setOpacity(1 if self.isEnabled() else 0.35)
            self.picture().paint(painter, self.rect().adjusted(3, 3, -3, -foot))
            set_type(painter, enlarged(10))
            caption = self.accessibleName()
            if painter.fontMetrics().horizontalAdvance(caption) + 1 > below.width():
                caption = re.split("[ -]", caption)[0]
            draw_text(painter, below, caption, style.accent if self.isChecked() else style.muted)
