"""The world, with the agent or the user playing in it at a speed that can be watched."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QSizePolicy

from engine.analysis.acting.maps import PolicyMap
from engine.analysis.acting.player import Player
from engine.networks.architecture import Architecture, Weights
from engine.worlds.grids import Grid
from engine.worlds.world import World
from widgets.charts.grid_map import cell_area, cell_at, describe_cell
from widgets.charts.policy_pictures import draw_moment
from widgets.toolkit.pictured import Pictured
from widgets.toolkit.text import draw_text, set_type
from widgets.toolkit.theme import enlarged, theme
from widgets.toolkit.wording import number

_WAYS = {
    Qt.Key.Key_Left: "left",
    Qt.Key.Key_Right: "right",
    Qt.Key.Key_Up: "up",
    Qt.Key.Key_Down: "down",
}
_LINE, _REST_MILLISECONDS = 17, 600
_FASTEST_BY_HAND = 10  # steps a second, where no action is to do nothing


class WorldView(Pictured):
    cell_touched = Signal(int)  # by a click or a drag, while the agent plays

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The world")
        self.setMinimumSize(160, 110)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.player: Player | None = None
        self.is_by_hand = False
        self.last_return: float | None = None  # the agent's
        self.best_by_hand: float | None = None
        self._found: PolicyMap | None = None
        self._held: int | None = None  # the action that the user is asking for
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.advance)

    def show_agent(
        self, world: World, architecture: Architecture, weights: Weights, found: PolicyMap | None
    ) -> None:
        """An episode goes on under new weights, layers or paint."""
        old = self.player
        if old is None or old.world is not world or old.network.architecture is not architecture:
            self.player = Player(world, architecture)
            if old and (old.world.name, old.world.state) == (world.name, world.state):
                self.player.carry_on_from(old)
            else:
                self.last_return = self.best_by_hand = self._held = None
                self.player.start_episode()
        assert self.player
        self.player.network.load(weights)
        self._found = found
        if isinstance(world, Grid):
            self.update()
        if not self._timer.isActive():
            self._plan_step()

    def set_by_hand(self, is_by_hand: bool) -> None:
        self.is_by_hand, self._held = is_by_hand, None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if is_by_hand else Qt.FocusPolicy.NoFocus)
        (self.setFocus if is_by_hand else self.clearFocus)()
        self.restart()

    def restart(self) -> None:
        if self.player:
            self.player.start_episode()
            self._plan_step()
            self.update()

    def play_to_end(self) -> None:
        """For a still picture."""
        while self.player and not self.player.is_over:
            self.player.step()

    def advance(self) -> None:
        """Take a step, or start the next episode."""
        if (player := self.player) is None:
            return
        if player.is_over:
            self._held = None
            player.start_episode()
        elif not self.is_by_hand:
            player.step()
            self.last_return = player.total if player.is_over else self.last_return
        else:
            player.step(player.world.idle if self._held is None else self._held)
            if player.is_over and (self.best_by_hand is None or player.total > self.best_by_hand):
                self.best_by_hand = player.total
        self._plan_step()
        self.update()

    def _plan_step(self) -> None:
        """By hand, an episode waits for the first key, and a grid for every one."""
        self._timer.stop()
        if (player := self.player) is None or not self.isVisible():
            return
        world = player.world
        if player.is_over:
            self._timer.start(_REST_MILLISECONDS * (1 + self.is_by_hand))
        elif not self.is_by_hand:
            self._timer.start(round(1000 / world.pace))
        elif player.steps and not isinstance(world, Grid):
            self._timer.start(
                round(1000 / (_FASTEST_BY_HAND if world.idle is None else world.pace))
            )

    def _ask_for(self, way: str) -> None:
        if (player := self.player) and way in player.world.actions and not player.is_over:
            self._held = player.world.actions.index(way)
            if not self._timer.isActive():
                self.advance()

    def _let_go(self, way: str = "") -> None:
        """Of one key, or of any. With no action that does nothing, the last one goes on."""
        if self.player and self._held is not None and self.player.world.idle is not None:
            self._held = None if way in ("", self.player.world.actions[self._held]) else self._held

    @property
    def _area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(0, enlarged(_LINE), 0, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (player := self.player) is None:
            return
        style, line = theme(), QRectF(0, 0, self.width(), enlarged(_LINE))
        now = f"Step {player.steps}, return {number(round(player.total, 2))}"
        if player.is_over and not player.has_ended:
            now = f"Time is up: {number(round(player.total, 2))}"
        totals = {
            "agent" if self.is_by_hand else "last episode": self.last_return,
            "your best": self.best_by_hand,
        }
        earlier = [f"{who} {number(round(n, 2))}" for who, n in totals.items() if n is not None]
        with QPainter(self) as painter:
            draw_moment(painter, self._area, player.world, player.state, player.action, self._found)
            set_type(painter, enlarged(11))
            draw_text(painter, line, now, style.text, Qt.AlignmentFlag.AlignLeft)
            line.setLeft(painter.fontMetrics().horizontalAdvance(now) + 8)
            draw_text(painter, line, ", ".join(earlier), style.muted, Qt.AlignmentFlag.AlignRight)

    def tooltip_at(self, point: QPointF) -> str:
        if self.player and isinstance(grid := self.player.world, Grid):
            cell = cell_at(self._area, grid, point)
            return "" if cell is None else describe_cell(grid, cell, self._found)
        return ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (player := self.player) is None or event.button() != Qt.MouseButton.LeftButton:
            return
        world, centre = player.world, self._area.center()
        if isinstance(world, Grid):
            centre = cell_area(self._area, world, int(player.state[0])).center()
        across, down = (event.position() - centre).x(), (event.position() - centre).y()
        if self.is_by_hand and isinstance(world, Grid) and abs(down) > abs(across):
            self._ask_for("down" if down > 0 else "up")
        elif self.is_by_hand:
            self._ask_for("right" if across > 0 else "left")
        else:
            player.push(1 if across > 0 else -1)
            self.mouseMoveEvent(event)

    mouseDoubleClickEvent = mousePressEvent

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        grid = self.player.world if self.player and not self.is_by_hand else None
        cell = cell_at(self._area, grid, event.position()) if isinstance(grid, Grid) else None
        if cell is not None and event.buttons() & Qt.MouseButton.LeftButton:
            self.cell_touched.emit(cell)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._let_go()

    def event(self, event: QEvent) -> bool:
        """Claim the arrows, which are also shortcuts of the network's canvas."""
        if not (self.is_by_hand and isinstance(event, QKeyEvent) and event.key() in _WAYS):
            return super().event(event)
        way = _WAYS[Qt.Key(event.key())]
        if event.type() == QEvent.Type.KeyPress:
            self._ask_for(way)
        elif event.type() == QEvent.Type.KeyRelease and not event.isAutoRepeat():
            self._let_go(way)
        event.accept()
        return True

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._let_go()

    def showEvent(self, event: QShowEvent) -> None:
        self._plan_step()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()
