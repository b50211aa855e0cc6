"""The network drives the simulated road by itself."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QHideEvent, QPainter, QPaintEvent, QPen, QShowEvent

from engine.analysis.driving import Drive
from engine.common.words import counted
from engine.data.builtin import road
from engine.training.run import Run
from engine.views.snapshot import Snapshot
from widgets.charts import maps
from widgets.pages.explore.frame import Frame
from widgets.pages.page import Page, captioned
from widgets.toolkit.controls import button
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import ElidedLabel
from widgets.toolkit.theme import theme

_BEHIND, _AHEAD, _DASH = 6.0, 30.0, 4.0  # metres
_TICK_MILLISECONDS = 33


class _Overhead(Pictured):
    """The road and the car, seen from above."""

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(120, 120)
        self.drive: Drive | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        if (drive := self.drive) is None:
            return
        style, scale = theme(), self.height() / (_BEHIND + _AHEAD)
        middle = [QPointF(x, y) for x, y in drive.road_around(2 * _BEHIND, 1.5 * _AHEAD).tolist()]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), QColor(style.well))
            painter.translate(self.width() / 2, _AHEAD * scale)
            painter.scale(scale, -scale)
            painter.setPen(QPen(QColor(style.line), 2 * road.HALF_WIDTH))
            painter.drawPolyline(middle)
            dashes = QPen(QColor(style.card), 0.2, c=Qt.PenCapStyle.FlatCap)
            dashes.setDashPattern([_DASH / 0.4, _DASH / 0.4])
            dashes.setDashOffset(drive.distance % _DASH / 0.2)
            painter.setPen(dashes)
            painter.drawPolyline(middle)
            has_just_crashed = drive.crashed_at and drive.distance - drive.crashed_at[-1] < 4
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(style.warning if has_just_crashed else style.accent))
            painter.drawRoundedRect(QRectF(-0.65, -1.3, 1.3, 2.6), 0.4, 0.4)


class DriveView(Page):
    """Let the network steer. It sees only the camera's picture, as ALVINN did."""

    def __init__(self) -> None:
        super().__init__()
        self.drive: Drive | None = None
        self._overhead = _Overhead()
        self._camera = Frame()
        self._outputs = Frame()
        self.log = ElidedLabel()
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS)
        self._timer.timeout.connect(self._advance)
        side = column(
            grow(
                captioned(
                    self._camera, "The camera", "All that the network is given: 30 by 32 pixels."
                ),
                3,
            ),
            grow(
                captioned(
                    self._outputs,
                    "Outputs, from hard left to hard right",
                    "The car steers to the middle of the hill.",
                )
            ),
        )
        charts = row(
            grow(
                captioned(self._overhead, "From above", "A car that leaves the road is put back.")
            ),
            grow(side),
            spacing=16,
        )
        footer = row(
            grow(self.log),
            button("Start again", "Go back to the start of the road.", self._restart, "small"),
        )
        self.setLayout(column(grow(charts), footer))

    def show_run(self, run: Run) -> None:
        self.drive = self._overhead.drive = None

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.drive = self._overhead.drive = self.drive or Drive(snapshot.run.setup)
        self.drive.load(snapshot.weights)

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _restart(self) -> None:
        if self.drive:
            self.drive.restart()

    def _advance(self) -> None:
        if (drive := self.drive) is None:
            return
        drive.advance()
        dataset = drive.setup.dataset
        self._camera.show_picture(maps.example_picture(dataset, drive.x), maps.aspect(dataset))
        self._outputs.show_picture(
            maps.upright(maps.bar_pixels(np.clip(drive.outputs, -1, 1), 96)[:56])
        )
        self._overhead.update()
        clean = drive.distance - max(drive.crashed_at, default=0)
        crashes = (
            f" Before that it left it {counted(len(drive.crashed_at), 'time')}."
            if drive.crashed_at
            else ""
        )
        self.log.setText(f"{clean:,.0f} m on the road.{crashes}")
