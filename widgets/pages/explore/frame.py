"""A widget that shows one picture, enlarged."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy

from widgets.charts import maps
from widgets.toolkit.pictured import Pictured


class Frame(Pictured):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(60, 50)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.picture: QImage | None = None
        self._aspect: tuple[float, float] | None = None

    def show_picture(
        self, picture: QImage | None, aspect: tuple[float, float] | None = None
    ) -> None:
        """Show the picture in the proportions of `aspect`, or else stretched to fill the frame."""
        self.picture, self._aspect = picture, aspect
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.picture:
            area = QRectF(self.rect()).adjusted(0, 0, -1, -1)
            area = maps.fitted(area, *self._aspect) if self._aspect else area
            area.moveTo(0, 0)
            with QPainter(self) as painter:
                maps.draw_map(painter, area, self.picture)
