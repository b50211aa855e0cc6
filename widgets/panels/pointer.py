"""A ring around the control that a lesson is talking about."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import QWidget

from widgets.toolkit.theme import theme

_MARGIN = 6


class Pointer(QWidget):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._targets: Sequence[tuple[QWidget, QRect | None]] = ()
        self._timer = QTimer(self, interval=150)  # The controls move when the window does.
        self._timer.timeout.connect(self._follow)
        self.hide()

    def point_at(self, targets: Sequence[tuple[QWidget, QRect | None]]) -> None:
        """Ring the targets: each a widget, and perhaps the part of it that is meant."""
        self._targets = targets
        self._timer.start() if targets else self._timer.stop()
        self._follow()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme().class_colour(2)), 2.5))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1.5, 1.5, -1.5, -1.5), 8, 8)

    def _follow(self) -> None:
        area = QRect()
        for widget, part in self._targets:
            seen = widget.visibleRegion().boundingRect() if widget.isVisible() else QRect()
            area |= (seen & part if part else seen).translated(
                widget.mapTo(self.window(), QPoint())
            )
        self.setVisible(not area.isEmpty())
        if (ring := area.adjusted(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN)) != self.geometry():
            self.setGeometry(ring)
            self.setMask(QRegion(self.rect()) - QRegion(self.rect().adjusted(6, 6, -6, -6)))
            self.raise_()
