"""Each column's real values beside its generated ones."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy

from engine.analysis.generating.verdict import Spread
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import draw_text, set_type
from widgets.toolkit.theme import enlarged, faded, theme
from widgets.toolkit.wording import number

_LINE, _GAP = 15, 14


class Histograms(Pictured):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Each column, real and generated")
        self.setMinimumSize(200, 80)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.spreads: Sequence[Spread] = ()

    def show_spreads(self, spreads: Sequence[Spread]) -> None:
        self.spreads = spreads
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        count = len(self.spreads)
        rows = min(math.ceil(count / 3), max(self.height() // enlarged(70), 1))
        if not rows:
            return
        columns = math.ceil(count / rows)
        width, height = (self.width() + _GAP) / columns, self.height() / rows
        with QPainter(self) as painter:
            set_type(painter, enlarged(11))
            for index, spread in enumerate(self.spreads):
                down, across = divmod(index, columns)
                _draw(painter, QRectF(across * width, down * height, width - _GAP, height), spread)


def _draw(painter: QPainter, cell: QRectF, spread: Spread) -> None:
    style, line, align = theme(), enlarged(_LINE), Qt.AlignmentFlag
    area = cell.adjusted(0, line + 1, 0, -line - 3)
    draw_text(painter, QRectF(cell.left(), cell.top(), cell.width(), line), spread.name, style.text)
    for end, side in zip(spread.span, (align.AlignLeft, align.AlignRight), strict=True):
        foot = QRectF(area.left(), area.bottom(), area.width(), line)
        draw_text(painter, foot, number(end), style.muted, side)
    edges = np.linspace(area.left(), area.right(), len(spread.real) + 1)
    scale = area.height() / max(spread.real.max(), spread.made.max(), 1e-9)
    for left, right, share in zip(edges, edges[1:], spread.real, strict=False):
        bar = QRectF(QPointF(left, area.bottom() - scale * share), QPointF(right, area.bottom()))
        painter.fillRect(bar, faded(style.muted, 0.35))
    outline = zip(edges.repeat(2)[1:-1], area.bottom() - scale * spread.made.repeat(2), strict=True)
    painter.setPen(QPen(QColor(style.accent), 1.6))
    painter.drawPolyline([QPointF(*point) for point in outline])
