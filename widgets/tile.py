"""A button with a picture, and a caption below it whenever the window is tall enough."""

import re

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolButton

from widgets.theme import theme

_CAPTION_HEIGHT = 13
_SMALL_PICTURE = 30  # says too little by itself, so it keeps its caption in a corner


class Tile(QToolButton):
    def __init__(self, caption: str, tooltip: str, picture_side: int) -> None:
        super().__init__()
        self._picture, self._side = QIcon(), picture_side
        self.setAccessibleName(caption)
        self.setToolTip(tooltip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(picture_side + 2)
        self.setMaximumHeight(picture_side + _CAPTION_HEIGHT + 14)

    def set_picture(self, picture: QIcon) -> None:
        self._picture = picture
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(self._side, self.minimumHeight())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        area, font = self.rect().adjusted(3, 2, -3, -2), self.font()
        font.setPixelSize(9)
        with QPainter(self) as painter:
            painter.setFont(font)
            painter.setPen(QColor(theme().accent if self.isChecked() else theme().muted))
            caption, align = re.split("[ -]", self.accessibleName())[0], Qt.AlignmentFlag
            if area.height() >= self._side + _CAPTION_HEIGHT - 5:
                painter.drawText(
                    self.rect().adjusted(0, 0, 0, -3),
                    align.AlignHCenter | align.AlignBottom,
                    caption,
                )
                area.setBottom(area.bottom() - _CAPTION_HEIGHT)
            elif self._side < _SMALL_PICTURE:
                painter.drawText(
                    area.adjusted(0, -1, 3, 0), align.AlignLeft | align.AlignTop, caption
                )
                area = QRect(
                    area.right() - area.height() + 6,
                    area.top() + 7,
                    area.height() - 5,
                    area.height() - 6,
                )
            self._picture.paint(painter, area)
