"""One line of coloured keys. It is painted rather than laid out, as it changes with every frame."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from widgets.toolkit.fitting import shortened
from widgets.toolkit.layout import column
from widgets.toolkit.pictured import Painted
from widgets.toolkit.text import draw_text, tip
from widgets.toolkit.theme import theme


class Swatch(Enum):
    NONE = auto()
    LINE = auto()
    DOT = auto()
    RING = auto()
    SQUARE = auto()
    CROSS = auto()


Entry = tuple[Swatch, str, str]  # a shape, its colour and its text

_SWATCH_WIDTH, _GAP, _LEAST_NAME = 15, 11, 64
_FIGURE = re.compile(r"(^| )[−+]?\d[\d.,e+−%-]{0,11}$")


class Legend(Painted):
    """A line of keys. Short of room, it first uses `abbreviation`: a word and its short form."""

    def __init__(
        self,
        side: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
        abbreviation: tuple[str, str] = ("", ""),
    ) -> None:
        super().__init__()
        self._side, self._abbreviation = side, abbreviation
        self.entries: Sequence[Entry] = ()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(18)

    def show_entries(self, entries: Sequence[Entry]) -> None:
        if entries != self.entries:
            self.entries = entries
            self.update()

    @property
    def is_cramped(self) -> bool:
        """Whether some name is cut or left out, even with the abbreviation."""
        entries, widths = self._fitted()
        advance = self.fontMetrics().horizontalAdvance
        return len(entries) != len(self.entries) or any(
            advance(text) >= width for (_, _, text), width in zip(entries, widths, strict=True)
        )

    def tooltip_at(self, point: QPointF) -> str:
        if not self.is_cramped:
            return self.toolTip()
        return tip("Key, in order", *(text for _, _, text in self.entries))

    def _fitted(self) -> tuple[list[Entry], list[int]]:
        """The entries that are drawn and their texts' widths. Those left over are counted."""
        entries, advance = list(self.entries), self.fontMetrics().horizontalAdvance
        if sum(advance(text) + 1 for _, _, text in entries) > self._room(len(entries)):
            entries = [
                (shape, ink, text.replace(*self._abbreviation)) for shape, ink, text in entries
            ]
        for count in range(len(entries), 0, -1):
            rest = len(entries) - count
            shown = [*entries[:count], *([(Swatch.NONE, "", f"+{rest}")] if rest else [])]
            widths, room = [advance(text) + 1 for _, _, text in shown], self._room(len(shown))
            least = _LEAST_NAME if count > 2 else _LEAST_NAME // 3
            floors = [advance(_parted(text)[1].lstrip()) + 1 for _, _, text in shown]
            for most in range(max(widths) - 4, least - 4, -4):  # Shorten the longest names first.
                if sum(widths) > room:
                    widths = [max(min(w, most), f) for w, f in zip(widths, floors, strict=True)]
            if sum(widths) <= room or count == 1:
                return shown, widths
        return [], []

    def _shortened(self, text: str, width: int) -> str:
        """The name gives way to the figure after it, as a cut figure would mislead."""
        (name, figure), metrics = _parted(text), self.fontMetrics()
        if not figure or metrics.horizontalAdvance(text) < width:
            return text
        shown = shortened(metrics, name, width - metrics.horizontalAdvance(figure) - 1) + figure
        return shown if metrics.horizontalAdvance(shown) < width else figure.lstrip()

    def _room(self, entries: int) -> int:
        return self.width() + _GAP - entries * (_SWATCH_WIDTH + _GAP)

    def paintEvent(self, event: QPaintEvent) -> None:
        (entries, widths), height = self._fitted(), self.height()
        spare = max(self._room(len(entries)) - sum(widths), 0)
        x = spare if self._side == Qt.AlignmentFlag.AlignRight else 0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for (swatch, colour, text), width in zip(entries, widths, strict=True):
                _draw_swatch(painter, swatch, QColor(colour), QPointF(x + 5.5, height / 2))
                area = QRectF(x + _SWATCH_WIDTH, 0, width, height)
                ink = colour if swatch is Swatch.LINE else theme().muted
                draw_text(
                    painter, area, self._shortened(text, width), ink, Qt.AlignmentFlag.AlignLeft
                )
                x += _SWATCH_WIDTH + width + _GAP


class LegendLines(QWidget):
    """A key that goes on to a second and a third line, rather than cut its names."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[Entry] = ()
        self.lines = Legend(), Legend(), Legend()
        self.setLayout(column(*self.lines, spacing=0))
        self._wrap()

    def show_entries(self, entries: Sequence[Entry]) -> None:
        if entries != self.entries:
            self.entries = entries
            self._wrap()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._wrap()

    def _wrap(self) -> None:
        lines: list[list[Entry]] = [[]]
        end = -_GAP
        for entry in self.entries:
            width = _GAP + _SWATCH_WIDTH + self.fontMetrics().horizontalAdvance(entry[2]) + 1
            if end + width > self.width() and lines[-1] and len(lines) < len(self.lines):
                lines.append([])
                end = -_GAP
            lines[-1].append(entry)
            end += width
        for index, legend in enumerate(self.lines):
            legend.show_entries(lines[index] if index < len(lines) else [])
            legend.setVisible(index < len(lines))


def _parted(text: str) -> tuple[str, str]:
    """A name, and the figure that ends it, if any."""
    found = _FIGURE.search(text)
    return (text[: found.start()], found[0]) if found else (text, "")


def _draw_swatch(painter: QPainter, swatch: Swatch, colour: QColor, centre: QPointF) -> None:
    painter.setPen(QPen(colour, 1.6))
    painter.setBrush(Qt.BrushStyle.NoBrush if swatch is Swatch.RING else colour)
    if swatch is Swatch.LINE:
        painter.drawLine(centre - QPointF(5, 0), centre + QPointF(5, 0))
    elif swatch is Swatch.SQUARE:
        painter.drawRoundedRect(QRectF(centre.x() - 4, centre.y() - 4, 8, 8), 1.5, 1.5)
    elif swatch is Swatch.CROSS:
        for corner in (QPointF(3, 3), QPointF(3, -3)):
            painter.drawLine(centre - corner, centre + corner)
    elif swatch is not Swatch.NONE:
        painter.drawEllipse(centre, 3.3, 3.3)
