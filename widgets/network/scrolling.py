"""The network view at its full size, with scrolling and zooming."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QTransform, QWheelEvent

from engine.training.run import Run
from widgets.network.diagram import least_width
from widgets.network.view import NetworkView
from widgets.toolkit.theme import enlarged

_LEAST_ZOOM, _MOST_ZOOM = 0.5, 5.0
_CONTEXT = 60  # of the diagram that is shown on each side of what is brought into sight


class ScrollingView(NetworkView):
    """A view that shows part of a long network, where its base class shrinks it to fit."""

    view_changed = Signal()  # The diagram, or the part of it that is in sight.

    def __init__(self, run: Run, *, compact: bool = False) -> None:
        self._zoom, self._pan = 1.0, QPointF()
        super().__init__(run, compact=compact)

    @property
    def is_zoomed(self) -> bool:
        return abs(self._zoom - 1) > 1e-6

    @property
    def overflows(self) -> bool:
        """Whether the network is wider than the view."""
        return self._extent().width() > self.width() + 1

    def to_screen(self) -> QTransform:
        scale = self._zoom * self.diagram.fit
        return QTransform(scale, 0, 0, scale, round(self._pan.x()), round(self._pan.y()))

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """Zoom about a point. Zooming out can always go far enough to show the whole network."""
        about = QRectF(self.rect()).center() if about is None else about
        least = min(_LEAST_ZOOM, self._zoom * self.width() / self._extent().width())
        zoom = min(max(self._zoom * factor, least), _MOST_ZOOM)
        shift = (about - self._pan) * (1 - zoom / self._zoom)
        self._zoom = zoom
        self.pan(shift)

    def reset_zoom(self) -> None:
        self.zoom(1 / self._zoom)

    def pan(self, shift: QPointF) -> None:
        """Move the network, but no further than its ends."""
        spare, pan = QSizeF(self.size()) - self._extent(), self._pan + shift
        self._pan = QPointF(
            sorted((0, pan.x(), spare.width()))[1], sorted((0, pan.y(), spare.height()))[1]
        )
        self.view_changed.emit()
        self.update()

    def centre_on(self, x: float) -> None:
        """Scroll sideways to a place in the diagram."""
        self.pan(QPointF(self.width() / 2 - self.to_screen().map(QPointF(x, 0)).x(), 0))

    def bring_into_sight(self, area: QRectF) -> None:
        shown = self.to_screen().mapRect(area.adjusted(-_CONTEXT, 0, _CONTEXT, 0))
        self.pan(QPointF(max(-shown.left(), 0) + min(self.width() - shown.right(), 0), 0))

    @contextmanager
    def held_still(self) -> Iterator[None]:
        """Take back any scrolling that happens within this block."""
        before = self._pan
        yield
        self.pan(before - self._pan)

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn, keys = QPointF(event.angleDelta()), event.modifiers()
        if keys & Qt.KeyboardModifier.ControlModifier:
            self.zoom(1.0015 ** turn.y(), event.position())
        elif self._extent().height() > self.height() + 1 and not keys:
            self.pan(turn)
        else:
            self.pan(QPointF(max(turn.x(), turn.y(), key=abs), 0))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        whole, half = self._extent().width(), self.width() / 2
        shifts: dict[int, float] = {
            Qt.Key.Key_Home: whole,
            Qt.Key.Key_End: -whole,
            Qt.Key.Key_Left: half,
            Qt.Key.Key_Right: -half,
        }
        if event.key() in shifts:
            self.pan(QPointF(shifts[event.key()], 0))
        else:
            super().keyPressEvent(event)

    def _extent(self) -> QSizeF:
        return self.diagram.size * self._zoom * self.diagram.fit

    def _room(self) -> QSizeF:
        least = enlarged(least_width(self._setup, compact=self._is_compact))
        return QSizeF(max(self.width(), least), self.height())

    def _lay_out(self) -> None:
        super()._lay_out()
        self.pan(QPointF())
