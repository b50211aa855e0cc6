"""The rest of the window as a place to drop a layer, which removes it."""

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDragMoveEvent, QDropEvent, QRegion
from PySide6.QtWidgets import QFrame, QWidget

from widgets.toolkit.layout import row
from widgets.toolkit.text import label

_MARGIN = 28  # round the canvas, in which a drop that just misses it does nothing
_CLEARANCE = 22  # between the pointer and the sign, for the dragged layer's tag


class RemovalZone(QWidget):
    """Covers the window but for the canvas during a drag. Only a real drop removes the layer,
    because a drag's own result does not tell Esc from letting go over nothing."""

    aimed = Signal(bool)  # whether letting go would now remove the layer
    dropped = Signal()

    def __init__(self, canvas: QWidget, *, is_locked: bool) -> None:
        super().__init__(window := canvas.window())
        self._is_locked = is_locked
        text = "This preset has locked removing it." if is_locked else "Let go to remove it."
        self._sign = QFrame(window)
        self._sign.setObjectName("banner")
        self._sign.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._sign.setLayout(layout := row(label(text)))
        layout.setContentsMargins(10, 6, 10, 6)
        self._sign.adjustSize()
        self.destroyed.connect(self._sign.deleteLater)
        spared = canvas.rect().translated(canvas.mapTo(window, QPoint()))
        spared.adjust(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN)
        self.setGeometry(window.rect())
        self.setMask(QRegion(self.rect()) - QRegion(spared))
        self.setAcceptDrops(True)
        self.show()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.accept()

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        pointer, area = event.position().toPoint(), QRect(self._sign.rect())
        area.moveTop(pointer.y() + _CLEARANCE)
        if area.bottom() > self.height():
            area.moveBottom(pointer.y() - _CLEARANCE)
        left = min(max(pointer.x() - area.width() // 2, 0), self.width() - area.width())
        self._sign.move(left, area.top())
        self._show_sign(is_over=True)
        event.setAccepted(not self._is_locked)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._show_sign(is_over=False)

    def dropEvent(self, event: QDropEvent) -> None:
        self._show_sign(is_over=False)
        if not self._is_locked:
            event.accept()
            self.dropped.emit()

    def _show_sign(self, *, is_over: bool) -> None:
        self._sign.setVisible(is_over)
        self.aimed.emit(is_over and not self._is_locked)
