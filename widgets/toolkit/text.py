"""Showing text. Qt reads `<` as HTML and `&` as a shortcut, and users' names must stay as typed."""

import html

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from widgets.toolkit.fitting import shortened, two_lines


def tip(title: str, *paragraphs: str) -> str:
    """A tooltip: a bold title over plain paragraphs."""
    lines = [f"<b>{html.escape(title)}</b>", *(html.escape(text) for text in paragraphs if text)]
    return "<qt>" + "<br>".join(lines) + "</qt>"


def for_button(text: str) -> str:
    return text.replace("&", "&&")


def label(text: str = "", style: str = "", *, wrap: bool = False) -> QLabel:
    """A plain-text label. `style` is a name in the theme's style sheet, such as muted."""
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setObjectName(style)
    widget.setWordWrap(wrap)
    return widget


class ElidedLabel(QLabel):
    """One line of plain text that ends in … rather than push its neighbours aside."""

    def __init__(self, style: str = "") -> None:
        super().__init__()
        self.setObjectName(style)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = shortened(self.fontMetrics(), self.text(), self.width())
        QPainter(self).drawText(self.rect(), self.alignment(), shown)


def draw_text(
    painter: QPainter,
    area: QRectF,
    text: str,
    colour: str,
    align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignHCenter,
) -> None:
    """Draw one line of text, shortened to fit."""
    shown = shortened(painter.fontMetrics(), text, area.width())
    painter.setPen(QColor(colour))
    painter.drawText(area, align | Qt.AlignmentFlag.AlignVCenter, shown)


def draw_name(
    painter: QPainter,
    area: QRectF,
    name: str,
    colour: str,
    align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignHCenter,
) -> None:
    """Draw a name, on two lines if it needs them and the area is tall enough."""
    pitch = painter.font().pixelSize() + 1
    is_tall = area.height() >= 2 * pitch
    lines = two_lines(painter.fontMetrics(), name, area.width()) if is_tall else [name]
    for index, line in enumerate(lines):
        shift = pitch * (index - (len(lines) - 1) / 2)
        draw_text(painter, area.translated(0, shift), line, colour, align)


def set_type(painter: QPainter, pixels: int, *, bold: bool = False) -> None:
    font = painter.font()
    font.setPixelSize(pixels)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    painter.setFont(font)


def set_style(widget: QWidget, style: str) -> None:
    if style != widget.objectName():  # Polishing is slow.
        widget.setObjectName(style)
        widget.style().polish(widget)
