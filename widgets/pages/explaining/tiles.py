"""The profiler's inputs: for each, its name, a box with its value, and its curve."""

import functools
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from engine.analysis.explaining.factors import Factor
from engine.common.errors import InputError
from widgets.charts.profile_chart import ProfileChart
from widgets.toolkit.layout import column, grid, grow, row
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import ElidedLabel, tip
from widgets.toolkit.theme import enlarged

_WIDTH, _HEIGHT = 190, 100


class ProfileTile(QWidget):
    moved = Signal(float)
    refused = Signal(str)

    def __init__(self, factor: Factor, parent: QWidget) -> None:
        super().__init__(parent)
        self.factor, self.chart, self.box = factor, ProfileChart(factor), QLineEdit()
        self._name = ElidedLabel()
        self._name.setText(factor.name)
        self._name.setToolTip(tip(factor.name))
        self.box.setObjectName("value")
        self.box.setAccessibleName(f"Value of {factor.name}")
        self.box.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.box.editingFinished.connect(self._take_typed)
        self.chart.moved.connect(self.moved)
        self.setMinimumHeight(enlarged(_HEIGHT))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.setLayout(column(row(grow(self._name), self.box), grow(self.chart), spacing=1))

    def show_cell(self, cell: float, prediction: float) -> None:
        self.chart.show_cell(cell, prediction)
        if not self.box.isModified() and (text := self.factor.spell(cell)) != self.box.text():
            self.box.setText(text)
            self.box.setCursorPosition(0)
            self.box.setToolTip(tip(self.factor.name, text, "Type a value, and press Enter."))
            self._share_width()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_width()

    def _share_width(self) -> None:
        """The name gets all that the value does not need, and at least half if it needs that."""
        metrics = self.fontMetrics()
        name, value = (metrics.horizontalAdvance(e.text()) + 10 for e in (self._name, self.box))
        self.box.setFixedWidth(max(self.width() - name, min(max(value, 36), self.width() // 2)))

    def _take_typed(self) -> None:
        if not self.box.isModified():
            return
        self.box.setModified(False)
        try:
            self.moved.emit(self.factor.parse(self.box.text()))
        except InputError as error:
            self.box.setText(self.factor.spell(self.chart.cell))
            self.refused.emit(str(error))


class ProfileGrid(Pictured):
    """As many tiles to a line as fit."""

    moved = Signal(int, float)  # a column, and its new cell
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Profiler")
        self.tiles: dict[int, ProfileTile] = {}  # by column, in the order shown
        self._placed: object = None
        self._layout = grid((), 1, spacing=(12, 4))
        self._layout.setContentsMargins(0, 0, 4, 0)
        self.setLayout(self._layout)

    def show_factors(self, factors: Sequence[Factor], columns: Sequence[int]) -> None:
        old, self.tiles = self.tiles, {}
        for index in columns:
            is_new = index not in old
            self.tiles[index] = self._new_tile(index, factors[index]) if is_new else old.pop(index)
        for tile in old.values():
            tile.hide()
            tile.deleteLater()
        self._place()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def _new_tile(self, index: int, factor: Factor) -> ProfileTile:
        tile = ProfileTile(factor, self)
        tile.moved.connect(functools.partial(self.moved.emit, index))
        tile.refused.connect(self.refused)
        tile.show()
        return tile

    def _place(self) -> None:
        across = max(min(self.width() // enlarged(_WIDTH), len(self.tiles)), 1)
        if (placed := (across, list(self.tiles.values()))) == self._placed:
            return
        self._placed = placed
        for tile in self.tiles.values():
            self._layout.removeWidget(tile)
        for place, tile in enumerate(self.tiles.values()):
            self._layout.addWidget(tile, *divmod(place, across))
        for index in range(self._layout.columnCount()):
            self._layout.setColumnStretch(index, index < across)
