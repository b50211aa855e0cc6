"""A pad to draw on, and what the network makes of the drawing."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.analysis.strokes import drawn_example
from engine.data.dataset import Dataset
from engine.training.run import Run
from engine.views.snapshot import Snapshot
from widgets.charts import maps
from widgets.charts.bars import Bars
from widgets.pages.explore.frame import Frame
from widgets.pages.page import Page, captioned
from widgets.toolkit.controls import button
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.text import ElidedLabel
from widgets.toolkit.theme import theme


class Pad(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.strokes: list[list[QPointF]] = []
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def clear(self) -> None:
        self.strokes = []
        self.update()
        self.changed.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return self.clear()
        self.strokes.append([event.position()])
        return self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton and self.strokes:
            self.strokes[-1].append(event.position() + QPointF(0.01, 0))  # A dot needs a length.
            self.update()
            self.changed.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        style = theme()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(style.line))
            painter.setBrush(QColor(style.well))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            if not self.strokes:
                painter.setPen(QColor(style.muted))
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter, "Draw here, at any size"
                )
            painter.setPen(
                QPen(QColor(style.text), 12, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
            )
            for stroke in self.strokes:
                painter.drawPolyline(stroke)


class DrawView(Page):
    """Draw a digit, and watch the probabilities change. The Network tab follows it too."""

    def __init__(self) -> None:
        super().__init__()
        self._dataset: Dataset | None = None
        self.pad = Pad()
        self.seen = Frame()
        self.chances = Bars()
        self.answer = ElidedLabel("figure")
        self.clear_button = button(
            "Clear", "Wipe the pad. A right-click does so too.", self.pad.clear, "small"
        )
        self.pad.changed.connect(self._send)
        seen = captioned(
            self.seen,
            "What the network sees",
            "Your drawing, centred, sized and inked as the training images are.",
        )
        chances = captioned(self.chances, "Probabilities", "Of each class, the likeliest first.")
        middle = column(grow(seen), self.answer)
        pad = column(self.pad, row(self.clear_button, None))
        self.setLayout(row(grow(pad, 5), grow(middle, 3), grow(chances, 3), spacing=16))

    def show_run(self, run: Run) -> None:
        if run.dataset is not self._dataset:
            self._dataset, self.pad.strokes = run.dataset, []
            self.pad.update()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if showcase := snapshot.showcase:
            dataset = snapshot.run.dataset
            classes = dataset.targets.classes
            self.seen.show_picture(
                maps.example_picture(dataset, showcase.values[0]), maps.aspect(dataset)
            )
            self.chances.show_bars(
                dict(zip(classes, showcase.answer.tolist(), strict=True)), ".1%", full=1
            )
            guess = classes[showcase.answer.argmax()]
            self.answer.setText(guess if snapshot.run.has_trained else "Untrained")

    def _send(self) -> None:
        strokes = [
            np.array([(point.y(), point.x()) for point in each]) for each in self.pad.strokes
        ]
        drawn = (
            drawn_example(self._dataset, strokes).tobytes() if strokes and self._dataset else None
        )
        self.viewpoint_changed.emit({"example": drawn})
