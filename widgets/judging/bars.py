"""Named bars, longest first."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent

from widgets.pictured import Pictured
from widgets.theme import theme

_ROW, _FIGURE = 19, 40


class Bars(Pictured):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(140, 100)
        self.bars: list[tuple[str, float, str]] = []

    def show_bars(self, lengths: Mapping[str, float], style: str) -> None:
        """`style` formats the figures."""
        longest = sorted(lengths.items(), key=lambda item: -item[1])[:60]
        self.bars = [
            (name, length, format(length, style).replace("-", "−")) for name, length in longest
        ]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        look, shown = theme(), self.bars[: self.height() // _ROW]
        with QPainter(self) as painter:
            font = self.font()
            font.setPixelSize(11)
            painter.setFont(font)
            room, metrics = self.width() - _FIGURE - 6, painter.fontMetrics()
            for place, (name, length, figure) in enumerate(shown):
                top = place * _ROW
                painter.fillRect(
                    QRectF(0, top + 14, room * max(length, 0) / max(shown[0][1], 1e-9), 3),
                    QColor(look.accent),
                )
                painter.setPen(QColor(look.text))
                painter.drawText(
                    QRectF(0, top, room, 14),
                    metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, room),
                )
                painter.setPen(QColor(look.muted))
                painter.drawText(
                    QRectF(room, top, _FIGURE + 6, 14), Qt.AlignmentFlag.AlignRight, figure
                )
