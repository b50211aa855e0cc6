"""One Q update, with its numbers."""

from engine.analysis.acting.last_update import Update
from engine.common.numerics import Numbers
from engine.training.run import Run
from engine.views.acting import UpdateQuery
from engine.views.snapshot import Snapshot
from engine.worlds.grids import Grid
from engine.worlds.world import World
from widgets.charts.grid_map import GridMap
from widgets.pages.page import Page
from widgets.toolkit.controls import button
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.text import label
from widgets.toolkit.text_table import TextTable
from widgets.toolkit.theme import enlarged
from widgets.toolkit.wording import number

_WAITING = "Take a step to see the next update, number by number."


class UpdateView(Page):
    """Follow one update of a Q-value, with the real numbers."""

    def __init__(self) -> None:
        super().__init__()
        self.found: Update | None = None
        self.grid, self.table, self.working = GridMap(), TextTable("Q-values"), label(wrap=True)
        self.step_button = button(
            "Take one step", "Act, and make one update (Ctrl+,).", self.step_requested.emit, "small"
        )
        self.story = label(wrap=True)
        top = row(grow(self.story), self.step_button)
        self.setLayout(column(top, self.table, self.working, grow(self.grid, 100), None))

    @property
    def query(self) -> UpdateQuery:
        return UpdateQuery()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if not (policy := snapshot.policy):
            return
        world = policy.states.world
        self.found = found = snapshot.finding if isinstance(snapshot.finding, Update) else None
        self.grid.setVisible(isinstance(world, Grid))
        if isinstance(world, Grid):
            places = ((found.after[0], "s′"), (found.before[0], "s")) if found else ()
            self.grid.show_grid(world, policy, marks={int(cell): name for cell, name in places})
        self.story.setText(_story(world, found) if found else _WAITING)
        self.working.setText("\n".join(_working(snapshot.run, found)) if found else "")
        titles = "Q(s, ·) before", "Q(s′, ·)", "Q(s, ·) after"
        rows = [[title, *["–"] * len(world.actions)] for title in titles]
        for line, values in zip(
            rows, (found.here, found.ahead, found.now) if found else (), strict=False
        ):
            line[1:] = map(_figure, values)
        self.table.show_rows(["", *world.actions], len(rows), lambda row, at: rows[row][at])
        for index in range(len(world.actions) + 1):
            self.table.setColumnWidth(index, enlarged(84 if index else 110))
        self.table.setFixedHeight(enlarged(20) * len(rows) + enlarged(28))


def _figure(value: float) -> str:
    """To four places, so that a difference of two large values can be followed."""
    return number(round(float(value), 4), 7)


def _factor(value: float) -> str:
    return f"({_figure(value)})" if value < 0 else _figure(value)


def _story(world: World, found: Update) -> str:
    def named(seen: Numbers) -> str:
        return (
            f"cell {seen[0]:.0f}"
            if len(seen) == 1
            else f"({', '.join(number(v, 2) for v in seen)})"
        )

    ending = ", where the episode ended" if found.has_ended else ""
    ending = ". Time was up, which is no end" if found.is_cut_off else ending
    return (
        f"In s = {named(found.before)} it chose a = {world.actions[found.action]}, got "
        f"r = {_figure(found.reward)}, and reached s′ = {named(found.after)}{ending}."
    )


def _working(run: Run, found: Update) -> list[str]:
    old, new, target = found.here[found.action], found.now[found.action], _figure(found.target)
    future = f"{_figure(found.reward)} + {_figure(found.discount)} × {_factor(found.ahead.max())}"
    change = f"Q(s, a) went from {_figure(old)} to {_figure(new)}"
    training, method = run.experiment.training, run.experiment.method
    if method.kind == "dqn":
        change += ", in one step of the optimizer on a whole batch of such errors."
    elif training.optimizer == "sgd" and abs(old + found.rate * found.error - new) < 1e-4 * (
        1 + abs(new)
    ):
        step = f"{_figure(old)} + {_figure(found.rate)} × {_factor(found.error)}"
        change = f"Q(s, a) ← Q(s, a) + α × error = {step} = {_figure(new)}, for a learning rate α"
    return [
        f"target = r = {target}"
        if found.has_ended
        else f"target = r + γ max Q(s′, ·) = {future} = {target}",
        f"error = target − Q(s, a) = {target} − {_factor(old)} = {_figure(found.error)}",
        change,
    ]
