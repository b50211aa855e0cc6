"""pyqtgraph plots in the program's own look."""

import html
from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QGraphicsItem

from widgets.text import number
from widgets.theme import theme


class _Axis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, side: str) -> None:
        super().__init__(side)
        self.enableAutoSIPrefix(False)
        self.setStyle(
            tickLength=0, tickTextOffset=4, maxTickLevel=0, maxTextLevel=0, hideOverlappingLabels=30
        )
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [number(round(value / spacing) * spacing, 6) for value in values]


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """It does not zoom or pan by itself, and it reports the point under the mouse."""

    hovered = Signal(object)  # a QPointF in the data's units, or None
    restyled = Signal()

    def __init__(self) -> None:
        axes = {side: _Axis(side) for side in ("left", "bottom")}
        super().__init__(axisItems=axes, enableMenu=False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.disableAutoRange()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.setAcceptDrops(False)
        self.setMinimumSize(120, 80)
        self._restyle()

    def name_axis(self, side: str, name: str, categories: Sequence[str] | None = None) -> None:
        axis = self.getAxis(side)
        shortened = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 240)
        axis.setLabel(html.escape(shortened) or None)
        if side == "left":
            axis.setWidth(92 if categories else 50)
        else:
            axis.setHeight(34)
        names = [
            self.fontMetrics().elidedText(c, Qt.TextElideMode.ElideRight, 70)
            for c in categories or ()
        ]
        axis.setTicks([list(enumerate(names))[:: len(names) // 10 + 1]] if names else None)

    def data_point(self, event: QMouseEvent) -> QPointF | None:
        """Where the mouse is in the data's units, if it is over the data."""
        box, place = self.getViewBox(), self.mapToScene(event.position().toPoint())
        return box.mapSceneToView(place) if box.sceneBoundingRect().contains(place) else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.hovered.emit(self.data_point(event))

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.__dict__.get("plotItem") is not None:
            self._restyle()
            self.restyled.emit()
        super().changeEvent(event)

    def _restyle(self) -> None:
        self.setBackground(theme().card)
        font = self.font()
        font.setPixelSize(11)
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.setPen(theme().line)
            axis.setTextPen(theme().muted)
            axis.setTickFont(font)
