"""A recurrent layer drawn once for each step, with one neuron's gates and state."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy

from engine.common.numerics import Numbers
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import draw_text, set_type
from widgets.toolkit.theme import enlarged, faded, theme

_LEFT, _RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight
_SIGNED = "new gate", "cell state", "hidden state"
_TITLES = {
    "forget gate": "keep f",
    "update gate": "keep u",
    "reset gate": "reset r",
    "input gate": "write i",
    "new gate": "new",
    "cell state": "cell c",
    "output gate": "read o",
    "hidden state": "state h",
}


class UnrolledLayer(Pictured):
    """As many steps as fit from a chosen one, and then the last."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The layer, unrolled")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(260, 130)
        self.values: Mapping[str, Numbers] = {}
        self.inputs: Sequence[str] = ()
        self._first = 0

    def show_steps(self, values: Mapping[str, Numbers], inputs: Sequence[str], first: int) -> None:
        self.values = {name: values[name] for name in _TITLES if name in values}
        self.inputs, self._first = inputs, first
        self.update()

    @property
    def steps(self) -> list[int]:
        count, fitting = len(self.inputs), max(self.width() // enlarged(126), 2)
        first = max(min(self._first, count - fitting), 0)
        return [*range(first, min(first + fitting, count) - 1), count - 1] if count else []

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (steps := self.steps):
            return
        style, line, pitch = theme(), enlarged(17), self.width() / len(steps)
        tall = min(self.height() - 3.6 * line, enlarged(22) * max(len(self.values), 2)) - 8
        top = (self.height() - tall - 1.4 * line) / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            set_type(painter, enlarged(12))
            for place, step in enumerate(steps):
                box = QRectF(place * pitch + 1, top, min(pitch - 22, enlarged(130)), tall)
                self._draw_cell(painter, box, step)
                above = QRectF(box.left(), box.top() - line - 2, box.width(), line)
                draw_text(painter, above, f"step {step + 1}", style.muted)
                below = above.translated(0, tall + 2.2 * line)
                draw_text(painter, below, f"x = {self.inputs[step]}", style.text)
                middle = box.center()
                _arrow(painter, QPointF(middle.x(), below.top()), QPointF(middle.x(), box.bottom()))
                start, end = (
                    QPointF(box.right(), middle.y()),
                    QPointF((place + 1) * pitch, middle.y()),
                )
                if step + 1 in steps or step == steps[-1]:
                    _arrow(painter, start, end)
                else:
                    gap = QRectF(start - QPointF(0, line), end + QPointF(0, line / 2))
                    draw_text(painter, gap, "…", style.text)

    def _draw_cell(self, painter: QPainter, box: QRectF, step: int) -> None:
        style, inner = theme(), box.adjusted(4, 3, -4, -3)
        painter.setPen(QColor(style.muted))
        painter.setBrush(QColor(style.well))
        painter.drawRoundedRect(box, 6, 6)
        height = inner.height() / len(self.values)
        for n, (name, values) in enumerate(self.values.items()):
            line = QRectF(inner.left(), inner.top() + n * height, inner.width(), height)
            value = float(values[step])
            signed = style.positive if value > 0 else style.negative
            colour = signed if name in _SIGNED else style.accent
            bar = line.adjusted(0, 1, -(1 - min(abs(value), 1)) * line.width(), -1)
            painter.fillRect(bar, faded(colour, 0.3))
            line.adjust(2, 0, -2, 0)
            draw_text(painter, line, _TITLES[name], style.text, _LEFT)
            draw_text(painter, line, f"{value:z.2f}".replace("-", "−"), style.text, _RIGHT)


def _arrow(painter: QPainter, start: QPointF, end: QPointF) -> None:
    way = end - start
    back = way * (-5 / max(way.manhattanLength(), 1))
    aside = QPointF(back.y(), -back.x()) * 0.7
    painter.setPen(QPen(QColor(theme().text), 1.4))
    painter.drawLine(start, end)
    painter.drawPolyline([end + back + aside, end, end + back - aside])
