"""A slim strip that shows the whole of a long network, and which part of it is in sight."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QWidget

from widgets.network.scrolling import ScrollingView
from widgets.toolkit.text import tip
from widgets.toolkit.theme import faded, theme

_HEIGHT, _GAP = 24, 4


class Overview(QWidget):
    """Each layer is a block, taller the more units it has. It hides while the network fits."""

    def __init__(self, view: ScrollingView) -> None:
        super().__init__()
        self._view = view
        self._grip = 0.0  # from the pointer to the middle of the frame, in the diagram
        self.setFixedHeight(_HEIGHT)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Whole network")
        self.setToolTip(tip("The whole network", "Click or drag to move the part in view."))
        self.hide()
        view.view_changed.connect(self._follow)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x, seen = event.position().x() / self._scale(), self._view.in_sight()
        self._grip = seen.center().x() - x if seen.left() <= x <= seen.right() else 0
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._view.centre_on(event.position().x() / self._scale() + self._grip)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._view.wheelEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        style, scale, view = theme(), self._scale(), self._view
        band = QRectF(self.rect()).adjusted(1.5, _GAP + 0.5, -1.5, -1.5)
        seen, most = view.in_sight(), max(column.size for column in view.diagram.columns)
        frame = band & QRectF(seen.left() * scale, 0, seen.width() * scale, self.height())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(style.line))
            painter.setBrush(QColor(style.well))
            painter.drawRoundedRect(band, 4, 4)
            painter.setPen(QPen(QColor(style.accent), 1))
            painter.setBrush(QColor(style.accent_soft))
            painter.drawRoundedRect(frame, 4, 4)
            painter.setPen(Qt.PenStyle.NoPen)
            for column in view.diagram.columns:
                share = (
                    0
                    if column.passes_through and not column.is_block
                    else (column.size / most) ** 0.5
                )
                width, height = 0.6 * column.card.width() * scale, 2 + share * (band.height() - 8)
                left, top = column.card.center().x() * scale - width / 2, band.center().y()
                is_selected = column.index in view.highlighted
                painter.setBrush(QColor(style.accent) if is_selected else faded(style.muted, 0.55))
                painter.drawRoundedRect(QRectF(left, top - height / 2, width, height), 2, 2)

    def _scale(self) -> float:
        return self.width() / self._view.diagram.size.width()

    def _follow(self) -> None:
        self.setVisible(self._view.overflows)
        self.update()
