"""Naming the row behind a point of a plot, when it is clicked."""

import numpy as np
from PySide6.QtCore import QObject, QPointF, QTimer
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QToolTip

from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.data.row_names import row_title, row_values
from engine.kernels.rows import Rows
from widgets.charts.plots import Plot
from widgets.toolkit.text import tip

_REACH = 9  # pixels


class Naming(QObject):
    def __init__(self, plot: Plot) -> None:
        super().__init__(plot)
        self._plot, self.text = plot, ""
        self._shown: tuple[Dataset, Rows, Numbers] | None = None
        plot.pressed.connect(self._find)
        # Letting go of the button would hide a tooltip, so it waits for that.
        plot.released.connect(lambda: QTimer.singleShot(0, self, self._tell))

    def show_points(self, dataset: Dataset, rows: Rows, points: Numbers) -> None:
        self._shown = (dataset, rows, points) if len(rows) else None

    def _find(self, point: QPointF) -> None:
        self.text = ""
        if self._shown:
            (dataset, rows, points), pixel = self._shown, self._plot.view_box.viewPixelSize()
            away = np.hypot(*((points - (point.x(), point.y())) / pixel).T)
            if away.min() <= _REACH:
                row = int(rows[away.argmin()])
                self.text = tip(f"Row {row_title(dataset, row)}", *row_values(dataset, row))

    def _tell(self) -> None:
        if self.text:
            QToolTip.showText(QCursor.pos(), self.text, self._plot)
