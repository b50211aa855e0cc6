"""Named bars, longest first."""

from collections.abc import Mapping

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent

from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import draw_text, set_type, tip
from widgets.toolkit.theme import enlarged, theme

_ROW = 19


class Bars(Pictured):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(140, 100)
        self._full = 1.0
        self.bars: list[tuple[str, float, str]] = []

    def show_bars(self, lengths: Mapping[str, float], style: str, full: float = 0) -> None:
        """Show bars, with figures in the format `style`. Full width is `full`, or the longest."""
        longest = sorted(lengths.items(), key=lambda item: -item[1])
        self._full = full or max([1e-9, *lengths.values()])
        self.bars = [
            (name, length, format(length, style).replace("-", "−")) for name, length in longest
        ]
        self.update()

    def tooltip_at(self, point: QPointF) -> str:
        fit = self.height() // enlarged(_ROW)
        index = int(point.y() // enlarged(_ROW))
        if index < min(len(self.bars), fit - (len(self.bars) > fit)):
            return tip(self.bars[index][0], f"{self.accessibleName()}: {self.bars[index][2]}")
        if len(self.bars) <= fit:
            return ""
        return tip(self.accessibleName(), *(f"{name}: {text}" for name, _, text in self.bars[:40]))

    def paintEvent(self, event: QPaintEvent) -> None:
        style, pitch, line = theme(), enlarged(_ROW), enlarged(14)
        shown, room = self.bars[: self.height() // pitch], self.width()
        if len(self.bars) > len(shown) > 1:
            shown[-1] = f"and {len(self.bars) - len(shown) + 1:,} more", 0, ""
        align = Qt.AlignmentFlag
        with QPainter(self) as painter:
            set_type(painter, enlarged(11))
            for index, (name, length, figure) in enumerate(shown):
                top, share = index * pitch, max(length, 0) / self._full
                painter.fillRect(QRectF(0, top + line, room * share, 3), QColor(style.accent))
                end = self.width() - painter.fontMetrics().horizontalAdvance(figure) - 4
                draw_text(painter, QRectF(0, top, end, line), name, style.text, align.AlignLeft)
                beside = QRectF(end, top, self.width() - end, line)
                draw_text(painter, beside, figure, style.muted, align.AlignRight)
