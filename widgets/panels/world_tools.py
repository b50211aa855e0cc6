"""Beside the world: taking the controls, and the brushes of a grid that can be painted."""

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QColor, QIcon, QPainter
from PySide6.QtWidgets import QButtonGroup, QPushButton, QWidget

from engine.experiments import editing
from engine.worlds.grids import GROUNDS, Grid
from engine.worlds.world import World
from widgets.charts.grid_map import draw_ground
from widgets.charts.world_view import WorldView
from widgets.toolkit.controls import button
from widgets.toolkit.icons import blank
from widgets.toolkit.layout import grow, holder, row
from widgets.toolkit.text import ElidedLabel, tip
from widgets.toolkit.theme import theme
from widgets.toolkit.wording import number


class WorldTools(QWidget):
    edited = Signal(object)

    def __init__(self, view: WorldView, *, may_paint: bool = True) -> None:
        super().__init__()
        self._view, self._may_paint = view, may_paint
        self._shown: object = None
        self._world: World | None = None
        self._hint, self._group = ElidedLabel("muted"), QButtonGroup(self)
        help = "Play an episode yourself with the arrow keys or the mouse, and try to beat it."
        self.controls = button(
            "Your turn", tip("Take the controls", help), self._hand_over, "small"
        )
        self.controls.setCheckable(True)
        self.brushes = {letter: self._brush(letter) for letter in GROUNDS}
        self.brushes["#"].setChecked(True)
        self._palette = holder(row(*self.brushes.values(), spacing=2))
        self.setLayout(row(self._palette, grow(self._hint), self.controls))
        view.cell_touched.connect(self._paint)

    def show_world(self, world: World) -> None:
        if self._world and self._world.name != world.name:
            self.give_back()
        self._world, is_by_hand = world, self.controls.isChecked()
        if (shown := (world.name, is_by_hand, theme())) == self._shown:
            return
        self._shown, can_paint = shown, world.name == "grid" and self._may_paint and not is_by_hand
        self._palette.setVisible(can_paint)
        for letter, brush in self.brushes.items() if can_paint else ():
            brush.setIcon(_icon(letter))
        if is_by_hand:
            self._hint.setText(
                "Press the arrow keys." if isinstance(world, Grid) else "Press ← or →."
            )
        else:
            self._hint.setText("Click on a side to push it." if world.nudge else "")

    def give_back(self) -> None:
        """Let the agent play again."""
        if self.controls.isChecked():
            self.controls.click()

    def _brush(self, letter: str) -> QPushButton:
        ground = GROUNDS[letter]
        ending = f"It gives {number(ground.reward)}, and ends the episode."
        effect = ending if ground.effect == "ends" else ""
        effect = "From it, two steps in three go sideways." if ground.is_slippery else effect
        brush = button(
            "", tip(ground.title, effect, "Click or drag on the grid to paint."), style="chip"
        )
        brush.setAccessibleName(ground.title)
        brush.setCheckable(True)
        brush.setFixedWidth(26)
        self._group.addButton(brush)
        return brush

    def _hand_over(self) -> None:
        self._view.set_by_hand(self.controls.isChecked())
        if self._world:
            self.show_world(self._world)

    def _paint(self, cell: int) -> None:
        if self._palette.isVisible():
            letter = next(letter for letter, brush in self.brushes.items() if brush.isChecked())
            self.edited.emit(lambda experiment: editing.paint_cell(experiment, cell, letter))


def _icon(letter: str) -> QIcon:
    pixmap = blank(16)
    with QPainter(pixmap) as painter:
        box = QRectF(3, 3, 10, 10) if letter == "g" else QRectF(0, 0, 15, 15)
        draw_ground(painter, box, GROUNDS[letter], QColor(theme().card), letter)
    return QIcon(pixmap)
