"""pyqtgraph plots in the program's own style."""

import html
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFontMetrics, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QApplication, QGraphicsGridLayout, QGraphicsItem, QSizePolicy

from engine.common.numerics import Numbers
from widgets.toolkit.fitting import shortened, two_lines
from widgets.toolkit.pictured import offer_picture
from widgets.toolkit.theme import enlarged, theme
from widgets.toolkit.wording import number

_CATEGORY, _LEAST_NAME = 76, 120  # pixels for a category's name on an axis, and for the axis's own
_CELLS = {"left": (0, 0), "bottom": (1, 1)}


class _Axis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, side: str) -> None:
        self._name = self._shown_name = ""
        super().__init__(side)
        self.geometryChanged.connect(self.fit_name)
        self.enableAutoSIPrefix(False)
        self.setZValue(0.5)  # over any image
        self.setStyle(
            tickLength=0, tickTextOffset=4, maxTickLevel=0, maxTextLevel=0, hideOverlappingLabels=30
        )

    def set_name(self, name: str) -> None:
        self._name = name
        self.fit_name()

    def fit_name(self) -> None:
        """The name is centred on the axis, and may reach to the nearer edge of the plot."""
        if (view := self.getViewWidget()) is None:
            return
        middle, is_upright = self.geometry().center(), self.orientation == "left"
        centre, whole = (middle.y(), view.height()) if is_upright else (middle.x(), view.width())
        room = max(2 * min(centre, whole - centre) - 4, _LEAST_NAME)
        shown = shortened(QFontMetrics(QApplication.font()), self._name, room)
        if shown != self._shown_name:
            self._shown_name = shown
            self.setLabel(html.escape(shown) or None)

    def generateDrawSpecs(self, painter: QPainter) -> Any:
        """Move a label at the plot's edge inwards, or 1000 would be cut to 100."""
        specs, view = super().generateDrawSpecs(painter), self.getViewWidget()
        if specs and view:
            whole = self.mapRectFromScene(QRectF(view.rect()))
            for area, _, _ in specs[2]:
                if self.orientation == "left":
                    area.moveTop(max(area.top(), whole.top()))
                else:
                    area.moveRight(min(area.right(), whole.right()))
        return specs

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        largest = max(map(abs, values), default=0)
        size, letter = (1e6, "M") if largest >= 1e6 else (1e3, "k")
        if not (1e5 <= largest < 1e10 and spacing >= size / 100):
            size, letter = 1, ""
        marks = (round(value / spacing) * spacing / size for value in values)
        digits = max(4, math.ceil(math.log10(largest / spacing + 1)) + 1)  # 2022.25 is not 2022
        return [number(mark, digits) + letter * bool(mark) for mark in marks]


class Plot(pg.GraphicsView):  # type: ignore[misc]
    """A plot that reports the point under the mouse, and does not zoom or pan by itself.

    It is no `PlotWidget`, whose hidden menu of sixty widgets is slow to build and to restyle.
    """

    hovered = Signal(object)  # a QPointF in the data's units, or None
    pressed = Signal(object)
    dragged = Signal(object)
    released = Signal()
    restyled = Signal()
    picture_requested = Signal(object, str)

    def __init__(self) -> None:
        self.is_square = False  # Then it is padded to a square, so that circles look round.
        super().__init__()
        self._uncached: list[QGraphicsItem] = []
        self._margins: dict[str, int] = {}
        self.view_box = pg.ViewBox(enableMenu=False, enableMouse=False)
        self.view_box.disableAutoRange()
        self.axes = {side: _Axis(side) for side in _CELLS}
        self._grid = QGraphicsGridLayout(frame := pg.GraphicsWidget())
        self._grid.setContentsMargins(1, 1, 1, 1)
        self._grid.setSpacing(0)
        self._grid.addItem(self.view_box, 0, 1)
        for side, axis in self.axes.items():
            axis.linkToView(self.view_box)
            self._grid.addItem(axis, *_CELLS[side])
        self.setCentralItem(frame)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.setAcceptDrops(False)
        self.setMinimumSize(120, 80)
        self._restyle()

    def addItem(self, item: QGraphicsItem) -> None:
        self.view_box.addItem(item)

    def set_range(self, across: ArrayLike, up: ArrayLike, padding: float | None = None) -> None:
        self.view_box.setRange(xRange=across, yRange=up, padding=padding)

    def name_axis(self, side: str, name: str, categories: Sequence[str] | None = None) -> None:
        axis, metrics = self.axes[side], self.fontMetrics()
        shown = list(enumerate(categories or ()))[:: len(categories or ()) // 10 + 1]
        widest = min(max((metrics.horizontalAdvance(c) for _, c in shown), default=0), _CATEGORY)
        axis.set_name(name)
        if side == "left":
            self.set_margin(side, 36 + widest if categories else 50)
        else:
            self.set_margin(side, 34)
        axis.resizeEvent()  # centres the new name
        room = enlarged(_CATEGORY)
        ticks = [(index, "\n".join(two_lines(metrics, text, room))) for index, text in shown]
        axis.setTicks([ticks] if ticks else None)
        if self.is_square:
            self.keep_square()

    def set_margin(self, side: str, pixels: int) -> None:
        """Set the room for an axis."""
        self._margins[side], axis = pixels, self.axes[side]
        (axis.setWidth if side == "left" else axis.setHeight)(enlarged(pixels))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None and self.is_square:
            self.keep_square()

    def keep_square(self) -> None:
        left, bottom = self.axes["left"].width(), self.axes["bottom"].height()
        spare = int(self.width() - left - self.height() + bottom) if self.is_square else 0
        across, up = max(spare, 0) // 2, max(-spare, 0) // 2
        self._grid.setContentsMargins(across, up, across, up)

    def data_point(self, event: QMouseEvent) -> QPointF | None:
        """Where the mouse is in the data's units, if it is over the data."""
        box, position = self.view_box, self.mapToScene(event.position().toPoint())
        return box.mapSceneToView(position) if box.sceneBoundingRect().contains(position) else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.hovered.emit(point := self.data_point(event))
        if point is not None and event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit(point)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (
            event.button() == Qt.MouseButton.LeftButton
            and (point := self.data_point(event)) is not None
        ):
            self.pressed.emit(point)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.released.emit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        offer_picture(self, event.globalPos(), self.picture_requested)

    def set_sharp(self, is_sharp: bool) -> None:
        modes = QGraphicsItem.CacheMode
        for item in self.scene().items():
            if is_sharp and item.cacheMode() != modes.NoCache:
                self._uncached.append(item)
                item.setCacheMode(modes.NoCache)
        while not is_sharp and self._uncached:
            self._uncached.pop().setCacheMode(modes.DeviceCoordinateCache)

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)

    def changeEvent(self, event: QEvent) -> None:
        is_restyled = event.type() == QEvent.Type.StyleChange
        if is_restyled and self.__dict__.get("_style") not in (None, (theme(), enlarged(11))):
            self._restyle()
            self.restyled.emit()
        super().changeEvent(event)

    def _restyle(self) -> None:
        self._style = theme(), enlarged(11)
        self.setBackground(theme().card)
        font = self.font()
        font.setPixelSize(enlarged(11))
        for side in ("left", "bottom"):
            axis = self.axes[side]
            axis.setPen(theme().line)
            axis.setTextPen(theme().muted)
            axis.setTickFont(font)
            axis.label.setFont(QApplication.font())
        for side, pixels in self._margins.items():
            self.set_margin(side, pixels)


def round_up(value: float, digits: tuple[float, ...] = (1, 1.5, 2, 3, 4, 5, 6, 8, 10)) -> float:
    """The next round number. Axes grow in such steps, so they are seldom redrawn."""
    decade = 10 ** math.floor(math.log10(max(value, 1e-30)))
    return float(next(d * decade for d in digits if d * decade >= value * (1 - 1e-9)))


def half_steps(curves: Iterable[Numbers]) -> tuple[float, float]:
    """The narrowest range in steps of a half that holds the curves, and is 1 high at least."""
    values = np.concatenate([*curves])
    low, high = math.floor(2 * values.min()) / 2, math.ceil(2 * values.max()) / 2
    return low, max(high, low + 1)
