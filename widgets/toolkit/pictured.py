"""Widgets that paint themselves. A right-click on a chart saves it as a picture."""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal, SignalInstance
from PySide6.QtGui import QContextMenuEvent, QHelpEvent
from PySide6.QtWidgets import QMenu, QToolTip, QWidget


def offer_picture(chart: QWidget, position: QPoint, request: SignalInstance) -> None:
    menu = QMenu(chart)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for suffix in (".png", ".svg"):
        action = menu.addAction(f"Save as {suffix[1:].upper()}…")
        action.triggered.connect(lambda _=False, suffix=suffix: request.emit(chart, suffix))
    menu.popup(position)


class Painted(QWidget):
    """A widget that paints itself, and may have a tooltip for each of its parts."""

    def tooltip_at(self, point: QPointF) -> str:
        return self.toolTip()

    def event(self, event: QEvent) -> bool:
        is_asked = event.type() == QEvent.Type.ToolTip
        if (
            is_asked
            and isinstance(event, QHelpEvent)
            and (text := self.tooltip_at(QPointF(event.pos())))
        ):
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().event(event)


class Pictured(Painted):
    """A painted chart that a right-click saves as a picture."""

    picture_requested = Signal(object, str)  # the chart, and the file's ending

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        offer_picture(self, event.globalPos(), self.picture_requested)
