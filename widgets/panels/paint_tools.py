"""Brushes, an eraser and a hand for the points on the plane."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QIcon, QPainter
from PySide6.QtWidgets import QButtonGroup, QPushButton, QWidget

from engine.training.painting import MAX_CLASSES, Point, Sketch, painted_classes
from engine.training.setup import Setup
from widgets.charts.plane_view import PlaneView
from widgets.toolkit.controls import button
from widgets.toolkit.icons import blank
from widgets.toolkit.layout import row
from widgets.toolkit.text import tip
from widgets.toolkit.theme import theme

_ERASE, _MOVE = -2, -3  # tools beside the classes' numbers; Qt keeps -1 for itself
# As shares of the plane's side:
_SPACING, _SPRAY, _ERASER, _GRIP = 0.014, 0.016, 0.06, 0.04
_EDIT_MILLISECONDS = 45  # Each edit plans training anew, so a stroke is sent in pieces.


class PaintTools(QWidget):
    edited = Signal(object)

    def __init__(self, view: PlaneView) -> None:
        super().__init__()
        self._view, self._random = view, np.random.default_rng()
        self._setup: Setup | None = None
        self._pending: list[Point] = []
        self._last: Point | None = None
        self._held: int | None = None
        self._group = QButtonGroup(self)
        self.brushes = [self._tool(number, "") for number in range(MAX_CLASSES)]
        self.eraser, self.hand = self._tool(_ERASE, "Erase"), self._tool(_MOVE, "Move")
        self.eraser.setToolTip(tip("Eraser", "Drag over points to remove them."))
        self.hand.setToolTip(tip("Move", "Drag a point somewhere else."))
        clear_tip = tip("Clear", "Remove all points but one of each class.")
        self.clear = button(
            "Clear", clear_tip, lambda: self._send("Clear points", Sketch.cleared), "small"
        )
        for brush in self.brushes:
            brush.setObjectName("chip")
            brush.setFixedWidth(24)
        self.brushes[0].setChecked(True)
        self.setLayout(row(*self.brushes, None, self.eraser, self.hand, self.clear, spacing=2))
        self._timer = QTimer(self, interval=_EDIT_MILLISECONDS, singleShot=True)
        self._timer.timeout.connect(self._apply)
        view.pressed.connect(self._press)
        view.dragged.connect(self._drag)
        view.released.connect(self._apply)

    def show_setup(self, setup: Setup) -> None:
        self._setup, classes = setup, painted_classes(setup)
        for number, brush in enumerate(self.brushes):
            is_new = number == len(classes) > 0
            brush.setVisible(number <= len(classes))
            brush.setText("+" if is_new else "")
            brush.setIcon(QIcon() if is_new else _dot(number if classes else 1))
            title = (
                "A new class"
                if is_new
                else f"Class {classes[number]}"
                if number < len(classes)
                else "Points"
            )
            brush.setAccessibleName(title)
            brush.setToolTip(tip(title, "Click or drag on the plane to paint. Training goes on."))
        if self._group.checkedId() > len(classes):
            self.brushes[0].setChecked(True)

    def _tool(self, number: int, text: str) -> QPushButton:
        tool = button(text, "", style="small")
        tool.setCheckable(True)
        self._group.addButton(tool, number)
        return tool

    @property
    def _spacing(self) -> float:
        """A generator needs more points, to learn a shape from and to be scored by."""
        return _SPACING if self._setup and self._setup.predicts else _SPACING / 5

    def _sketch(self) -> Sketch:
        assert self._setup is not None
        return Sketch.of(self._setup, self._setup.experiment.data.extent or self._view.extent)

    def _press(self, point: QPointF) -> None:
        if not self.isVisible():
            return
        self._last = point.x(), point.y()
        distances = self._sketch().distances(self._last)
        self._held = int(distances.argmin()) if distances.min() < _GRIP else None
        if self._group.checkedId() != _MOVE:
            self._add(self._last)

    def _drag(self, point: QPointF) -> None:
        if not self.isVisible() or self._last is None:
            return
        left, right, bottom, top = self._view.extent
        here, sides = np.array([point.x(), point.y()]), np.array([right - left, top - bottom])
        if self._group.checkedId() == _MOVE:
            self._add((point.x(), point.y()))
        elif steps := int(np.hypot(*((here - self._last) / sides)) / self._spacing):
            path = np.linspace(self._last, here, steps + 1)[1:]
            self._last = point.x(), point.y()
            for x, y in path + self._random.normal(0, _SPRAY, path.shape) * sides:
                self._add((min(max(x, left), right), min(max(y, bottom), top)))

    def _add(self, point: Point) -> None:
        self._pending.append(point)
        if not self._timer.isActive():
            self._timer.start()

    def _apply(self) -> None:
        points, self._pending, tool, held = self._pending, [], self._group.checkedId(), self._held
        if not points:
            return
        if tool == _ERASE:
            self._send("Erase points", lambda sketch: sketch.erased(points, _ERASER))
        elif tool != _MOVE:
            self._send("Paint points", lambda sketch: sketch.painted(points, tool))
        elif held is not None and held < len(self._sketch().points):
            self._send("Move a point", lambda sketch: sketch.moved(held, points[-1]))

    def _send(self, text: str, change: Callable[[Sketch], Sketch]) -> None:
        self.edited.emit(lambda _: change(self._sketch()).edit(text))


def _dot(number: int) -> QIcon:
    pixmap = blank(48)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme().class_colour(number))
        painter.drawEllipse(4, 4, 40, 40)
    return QIcon(pixmap)
