"""Right-click a chart to save it as a picture."""

from PySide6.QtCore import QPoint, Qt, Signal, SignalInstance
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QMenu, QWidget


def offer_picture(chart: QWidget, place: QPoint, request: SignalInstance) -> None:
    menu = QMenu(chart)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for suffix in (".png", ".svg"):
        action = menu.addAction(f"Save as {suffix[1:].upper()}…")
        action.triggered.connect(lambda _=False, suffix=suffix: request.emit(chart, suffix))
    menu.popup(place)


class Pictured(QWidget):
    """A chart that paints itself."""

    picture_requested = Signal(object, str)  # the chart, and the file's ending

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        offer_picture(self, event.globalPos(), self.picture_requested)
