"""Rows of small pictures, as large as fit, each row perhaps under a title."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy

from widgets.charts import maps
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import draw_text
from widgets.toolkit.theme import enlarged, theme

Row = tuple[str, Sequence[QImage]]

_TITLE, _GAP = 19, 0.14  # pixels, and a share of a cell


def untitled(pictures: Sequence[QImage], columns: int) -> list[Row]:
    return [("", pictures[first : first + columns]) for first in range(0, len(pictures), columns)]


class PictureRows(Pictured):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMinimumSize(120, 40)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.rows: Sequence[Row] = ()
        self.marked: int | None = None  # a column
        self._aspect = 1.0

    def show_rows(self, rows: Sequence[Row], aspect: tuple[float, float]) -> None:
        self.rows, self._aspect = rows, aspect[1] / aspect[0]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (columns := max((len(pictures) for _, pictures in self.rows), default=0)):
            return
        style, line = theme(), enlarged(_TITLE)
        room = self.height() - line * sum(bool(title) for title, _ in self.rows)
        across = max(int(min(self.width() / columns, room / len(self.rows) / self._aspect)), 3)
        down, left, top = int(across * self._aspect), (self.width() - across * columns) // 2, 0
        gap = max(round(_GAP * across), 2)
        with QPainter(self) as painter:
            for title, pictures in self.rows:
                if title:
                    area = QRectF(left, top, self.width() - left, line)
                    draw_text(painter, area, title, style.muted, Qt.AlignmentFlag.AlignLeft)
                    top += line
                for column, picture in enumerate(pictures):
                    painter.setOpacity(1 if self.marked in (None, column) else 0.55)
                    area = QRectF(left + column * across, top, across - gap, max(down - gap, 2))
                    maps.draw_map(painter, area, picture)
                painter.setOpacity(1)
                top += down
