"""A world of cells, with what each is thought to be worth and where the policy leads."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy

from engine.analysis.acting.maps import PolicyMap
from engine.common.numerics import Numbers
from engine.worlds.grids import START, WAYS, Grid, Ground
from widgets.charts import colours
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import draw_text, set_type, tip
from widgets.toolkit.theme import faded, theme
from widgets.toolkit.wording import number

_LEAST_FOR_REWARDS, _LEAST_FOR_VALUES = 17, 40  # pixels in a cell's side


def cell_area(area: QRectF, grid: Grid, cell: int) -> QRectF:
    height, width = grid.shape
    side = min((area.width() - 2) / width, (area.height() - 2) / height)
    corner = area.center() - QPointF(width, height) * (side / 2)
    return QRectF(corner.x() + cell % width * side, corner.y() + cell // width * side, side, side)


def cell_at(area: QRectF, grid: Grid, point: QPointF) -> int | None:
    first, (height, width) = cell_area(area, grid, 0), grid.shape
    across, down = (
        int(offset // max(first.width(), 1e-9))
        for offset in (point.x() - first.x(), point.y() - first.y())
    )
    return down * width + across if 0 <= across < width and 0 <= down < height else None


def is_prize(ground: Ground) -> bool:
    return ground.title in ("Goal", "Prize", "Small prize")


def ground_colour(ground: Ground) -> QColor:
    if ground.effect == "blocks":
        return QColor(theme().muted)
    return theme().class_colour(2) if is_prize(ground) else QColor(theme().warning)


def value_reach(grid: Grid, values: Numbers) -> float:
    """The value that gets the strongest colour."""
    is_open = [not ground.effect for ground in grid.cells]
    return float(np.abs(values[is_open]).max(initial=1e-6))


def draw_ground(painter: QPainter, box: QRectF, ground: Ground, fill: QColor, letter: str) -> None:
    style = theme()
    painter.setPen(QPen(QColor(style.line), 1))
    painter.setBrush(ground_colour(ground) if ground.effect else fill)
    painter.drawRect(box)
    if ground.is_slippery:
        painter.fillRect(box, QBrush(faded(style.text, 0.35), Qt.BrushStyle.BDiagPattern))
    if letter == START:
        painter.setPen(QPen(QColor(style.accent), max(box.width() / 16, 1.2)))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(box.adjusted(1.5, 1.5, -1.5, -1.5))


def draw_grid(
    painter: QPainter,
    area: QRectF,
    grid: Grid,
    found: PolicyMap | None = None,
    fills: colours.Pixels | None = None,
) -> None:
    """The cells are coloured by the map's values, unless there are `fills`."""
    style, side = theme(), cell_area(area, grid, 0).width()
    if fills is None and found:
        fills = colours.signed_pixels(found.values / value_reach(grid, found.values), 0.6)
    policy, arrows = found.policy if found else np.full(len(grid.cells), -1), []
    has_values = found is not None and side >= _LEAST_FOR_VALUES
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    set_type(painter, round(min(max(side / 3.6, 9), 15)))
    for cell, (ground, letter) in enumerate(zip(grid.cells, "".join(grid.rows), strict=True)):
        box = cell_area(area, grid, cell)
        fill = QColor(style.card) if fills is None else QColor.fromRgb(int(fills[cell]))
        draw_ground(painter, box, ground, fill, letter)
        if ground.effect and ground.effect != "blocks" and ground.reward:
            text = f"{ground.reward:+g}".replace("-", "−").replace("+0.", ".")
            if side >= _LEAST_FOR_REWARDS and painter.fontMetrics().horizontalAdvance(text) < side:
                draw_text(painter, box, text, style.card)
        if not ground.effect and policy[cell] >= 0:
            middle = box.center() - QPointF(0, 0.12 * side * has_values)
            arrows += _arrow(middle, grid.actions[policy[cell]], 0.2 * side)
        if not ground.effect and found and has_values:
            foot = box.adjusted(0, 0.62 * side, 0, 0)
            draw_text(painter, foot, number(round(found.values[cell], 2)), style.text)
    painter.setPen(QPen(QColor(style.text), min(max(side / 20, 0.8), 2), c=Qt.PenCapStyle.RoundCap))
    if arrows:
        painter.drawLines(arrows)
    painter.restore()


def _arrow(middle: QPointF, way: str, reach: float) -> list[QLineF]:
    down, across = WAYS[way]
    ahead, side = QPointF(across, down) * reach, QPointF(down, across) * (0.6 * reach)
    tip, base = middle + ahead, middle + ahead * 0.3
    return [QLineF(middle - ahead, tip), QLineF(base + side, tip), QLineF(base - side, tip)]


def describe_cell(grid: Grid, cell: int, found: PolicyMap | None) -> str:
    ground = grid.cells[cell]
    if ground.effect == "blocks":
        return tip(ground.title)
    lines = [f"Stepping on to it gives {number(ground.reward)}."]
    if found and not ground.effect:
        scores = zip(grid.actions, found.scores[:, cell], strict=True)
        lines += [f"Value {number(found.values[cell])}", *(f"{a}: {number(s)}" for a, s in scores)]
    return tip(f"Cell {cell}: {ground.title.lower()}", *lines)


class GridMap(Pictured):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(90, 50)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.grid: Grid | None = None
        self.found: PolicyMap | None = None
        self.fills: colours.Pixels | None = None
        self.marks: Mapping[int, str] = {}

    def show_grid(
        self,
        grid: Grid,
        found: PolicyMap | None = None,
        fills: colours.Pixels | None = None,
        marks: Mapping[int, str] | None = None,
    ) -> None:
        """`marks` has a label for some cells."""
        self.grid, self.found, self.fills, self.marks = grid, found, fills, marks or {}
        self.update()

    def tooltip_at(self, point: QPointF) -> str:
        cell = cell_at(QRectF(self.rect()), self.grid, point) if self.grid else None
        return describe_cell(self.grid, cell, self.found) if self.grid and cell is not None else ""

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.grid is None:
            return
        with QPainter(self) as painter:
            draw_grid(painter, area := QRectF(self.rect()), self.grid, self.found, self.fills)
            for cell, text in self.marks.items():
                box = cell_area(area, self.grid, cell)
                painter.fillRect(box, QColor(theme().accent))
                set_type(painter, round(max(box.width() / 2.6, 9)), bold=True)
                draw_text(painter, box.adjusted(-6, 0, 6, 0), text, theme().on_accent)
