"""Every head of attention as a small matrix, with what the loss would gain without it."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen

from engine.common.numerics import Numbers
from widgets.charts import maps
from widgets.charts.attention_map import share_picture
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import draw_text, set_type, tip
from widgets.toolkit.theme import enlarged, faded, theme

_ACROSS, _GAP, _LINE = 4, 5, 16


@dataclass(frozen=True, eq=False)
class HeadItem:
    """A head, or with no shares the heading of a block's heads."""

    title: str
    shares: Numbers | None = None
    figure: str = ""
    note: str = ""
    is_off: bool = False


class HeadGrid(Pictured):
    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Heads")
        self.setToolTip(tip("Heads", "Click one, or use Left and Right."))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.items: Sequence[HeadItem] = ()
        self.selected = 0

    def show_items(self, items: Sequence[HeadItem], selected: int) -> None:
        self.items, self.selected = items, selected
        self.setMinimumHeight(round(self.cells()[-1].bottom()) if items else 0)
        self.update()

    def cells(self) -> list[QRectF]:
        pitch, line = (self.width() - 2 + _GAP) / _ACROSS, enlarged(_LINE)
        cells, top, place = list[QRectF](), 0.0, 0
        for item in self.items:
            if item.shares is None:
                cells.append(QRectF(1, cells[-1].bottom() if cells else 0, self.width() - 2, line))
                top, place = cells[-1].bottom() + 2, 0
            else:
                down, across = divmod(place, _ACROSS)
                height = pitch - _GAP + line
                cells.append(QRectF(1 + across * pitch, top + down * height, pitch - _GAP, height))
                place += 1
        return cells

    def paintEvent(self, event: QPaintEvent) -> None:
        style = theme()
        with QPainter(self) as painter:
            set_type(painter, enlarged(11))
            for index, (item, cell) in enumerate(zip(self.items, self.cells(), strict=True)):
                is_selected = index == self.selected
                if not cell.intersects(QRectF(event.rect())):
                    continue
                if item.shares is None:
                    painter.fillRect(cell, faded(style.accent, 0.15 * is_selected))
                    ink = style.accent if is_selected else style.text
                    draw_text(painter, cell, item.title, ink, Qt.AlignmentFlag.AlignLeft)
                    draw_text(painter, cell, item.figure, style.accent, Qt.AlignmentFlag.AlignRight)
                    continue
                area = QRectF(cell.left(), cell.top(), cell.width(), cell.width())
                maps.draw_map(painter, area, share_picture(item.shares))
                if item.is_off:
                    painter.fillRect(area, faded(style.card, 0.6))
                    painter.setPen(QPen(QColor(style.warning), 1.4))
                    painter.drawLine(area.topLeft(), area.bottomRight())
                    painter.drawLine(area.bottomLeft(), area.topRight())
                if is_selected:
                    painter.setPen(QPen(QColor(style.text if self.hasFocus() else style.accent), 2))
                    painter.drawRect(area)
                below = cell.adjusted(-2, cell.width(), 2, 0)
                draw_text(
                    painter, below, item.figure, style.warning if item.is_off else style.muted
                )

    def tooltip_at(self, point: QPointF) -> str:
        found = zip(self.items, self.cells(), strict=True)
        return next((tip(i.title, i.note) for i, c in found if c.contains(point)), self.toolTip())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for index, cell in enumerate(self.cells()):
            if event.button() == Qt.MouseButton.LeftButton and cell.contains(event.position()):
                self.picked.emit(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if step and self.items:
            self.picked.emit((self.selected + step) % len(self.items))
        else:
            super().keyPressEvent(event)
