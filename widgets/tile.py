"""A button with a picture, and a caption below it whenever the window is tall enough."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolButton

from widgets.theme import theme

_CAPTION_HEIGHT = 13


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
        area = self.rect().adjusted(3, 2, -3, -2)
        with QPainter(self) as painter:
            if self._picture.isNull() or area.height() >= self._side + _CAPTION_HEIGHT - 5:
                if not self._picture.isNull():
                    area.setBottom(area.bottom() - _CAPTION_HEIGHT)
                self._draw_caption(painter, area)
            self._picture.paint(painter, area)

    def _draw_caption(self, painter: QPainter, picture: QRect) -> None:
        font = self.font()
        font.setPixelSize(9)
        painter.setFont(font)
        painter.setPen(QColor(theme().accent if self.isChecked() else theme().muted))
        area = (
            self.rect()
            if self._picture.isNull()
            else QRect(0, picture.bottom(), self.width(), _CAPTION_HEIGHT)
        )
        caption = self.accessibleName().split()[0]
        caption = painter.fontMetrics().elidedText(
            caption, Qt.TextElideMode.ElideRight, self.width() - 3
        )
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, caption)
