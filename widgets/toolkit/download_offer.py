"""A button that stands in for a view whose download is not on this computer."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton

from engine.common.downloads import Downloadable
from widgets.toolkit.text import tip


class DownloadOffer(QPushButton):
    """The window's owner does the downloading, and then emits `arrived`."""

    requested = Signal(object)
    arrived = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._wanted: Downloadable | None = None
        self.clicked.connect(lambda: self.requested.emit(self._wanted))
        self.arrived.connect(self.hide)
        self.hide()

    def offer(self, wanted: Downloadable) -> None:
        self._wanted = wanted
        self.setText(f"Download {wanted.title} ({wanted.size / 1e6:.0f} MB) to see this")
        self.setToolTip(tip(wanted.title, f"It comes from {wanted.source}, and is then kept."))
        self.show()
