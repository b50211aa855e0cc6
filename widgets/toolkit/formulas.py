"""Typeset formulas."""

import functools
import importlib
import threading
from collections.abc import Sequence

from PySide6.QtCore import QByteArray, QPointF, QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from widgets.toolkit.theme import enlarged, theme

_LINE = 38


def load_typesetter() -> None:
    """In a thread, as it reads a font on import, and the first formula would hold the window."""
    threading.Thread(target=importlib.import_module, args=["ziamath"], name="typesetter").start()


@functools.lru_cache(maxsize=64)
def typeset(latex: str, colour: str, size: int = 16) -> QSvgRenderer:
    import ziamath

    ziamath.config.svg2 = False  # QtSvg does not know SVG 2's symbols.
    return QSvgRenderer(QByteArray(ziamath.Latex(latex, size=size, color=colour).svg().encode()))


class Formulas(QWidget):
    """Two lines of LaTeX, each made smaller if it would not fit."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(2 * _LINE)
        self.lines: Sequence[str] = ()

    def show_lines(self, lines: Sequence[str]) -> None:
        self.lines = lines
        self.setAccessibleName("; ".join(lines))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for index, line in enumerate(self.lines):
                picture, height = typeset(line, theme().text, enlarged(16)), self.height() / 2
                size = picture.viewBoxF().size()
                size *= min(1.0, self.width() / size.width(), height / size.height())
                corner = QPointF(0, height * (index + 0.5) - size.height() / 2)
                picture.render(painter, QRectF(corner, size))
