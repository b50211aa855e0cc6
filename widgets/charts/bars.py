"""Named bars, longest first."""

from collections.abc import Mapping

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent

from widgets.toolkit.fitting import two_lines
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import draw_text, set_type, tip
from widgets.toolkit.theme import enlarged, theme

_ROW, _LINE = 19, 12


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
        rows = self._rows()
        for bar, (area, _) in zip(self.bars, rows, strict=False):
            if area.contains(point):
                return tip(bar[0], f"{self.accessibleName()}: {bar[2]}")
        if len(rows) == len(self.bars):
            return ""
        return tip(self.accessibleName(), *(f"{name}: {text}" for name, _, text in self.bars[:40]))

    def _rows(self) -> list[tuple[QRectF, list[str]]]:
        """Each bar that there is room for: its area, and its name on one line or two."""
        rows: list[tuple[QRectF, list[str]]] = []
        font, top = self.font(), 0
        font.setPixelSize(enlarged(11))
        metrics = QFontMetrics(font)
        for index, (name, _, figure) in enumerate(self.bars):
            lines = two_lines(metrics, name, self.width() - metrics.horizontalAdvance(figure) - 4)
            height = enlarged(_ROW + _LINE * (len(lines) - 1))
            for_the_rest = enlarged(_LINE) if index < len(self.bars) - 1 else 0
            if rows and top + height + for_the_rest > self.height():
                break
            rows.append((QRectF(0, top, self.width(), height), lines))
            top += height
        return rows

    def paintEvent(self, event: QPaintEvent) -> None:
        style, rows, pitch, align = theme(), self._rows(), enlarged(_LINE), Qt.AlignmentFlag
        with QPainter(self) as painter:
            set_type(painter, enlarged(11))
            for (_, length, figure), (area, lines) in zip(self.bars, rows, strict=False):
                for index, text in enumerate(lines):
                    line = QRectF(0, area.top() + index * pitch, area.width(), pitch + 2)
                    draw_text(painter, line, text, style.text, align.AlignLeft)
                draw_text(painter, line, figure, style.muted, align.AlignRight)
                width = area.width() * max(length, 0) / self._full
                painter.fillRect(QRectF(0, line.bottom(), width, 3), QColor(style.accent))
            if rest := len(self.bars) - len(rows):
                line = QRectF(0, rows[-1][0].bottom(), self.width(), pitch)
                draw_text(painter, line, f"and {rest:,} more", style.muted, align.AlignLeft)
