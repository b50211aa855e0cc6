"""One line of coloured keys. It is painted rather than laid out, as it changes with every frame."""

from collections.abc import Sequence
from enum import Enum, auto

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from widgets.toolkit.text import draw_text
from widgets.toolkit.theme import theme


class Swatch(Enum):
    NONE = auto()
    LINE = auto()
    DOT = auto()
    RING = auto()
    SQUARE = auto()
    CROSS = auto()


Entry = tuple[Swatch, str, str]  # a shape, its colour and its text

_SWATCH_WIDTH, _GAP = 15, 11


class Legend(QWidget):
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

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, height = self.fontMetrics(), self.height()
        texts = [text for _, _, text in self.entries]
        room = self.width() + _GAP - len(texts) * (_SWATCH_WIDTH + _GAP)
        if sum(metrics.horizontalAdvance(text) + 1 for text in texts) > room:
            texts = [text.replace(*self._abbreviation) for text in texts]
        widths = [metrics.horizontalAdvance(text) + 1 for text in texts]
        while sum(widths) > room and max(widths) > 24:  # Shorten the longest names first.
            widths = [min(width, max(widths) - 4) for width in widths]
        x = max(room - sum(widths), 0) if self._side == Qt.AlignmentFlag.AlignRight else 0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for (swatch, colour, _), text, width in zip(self.entries, texts, widths, strict=True):
                _draw_swatch(painter, swatch, QColor(colour), QPointF(x + 5.5, height / 2))
                area = QRectF(x + _SWATCH_WIDTH, 0, width, height)
                ink = colour if swatch is Swatch.LINE else theme().muted
                draw_text(painter, area, text, ink, Qt.AlignmentFlag.AlignLeft)
                x += _SWATCH_WIDTH + width + _GAP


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
