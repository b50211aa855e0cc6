"""An agent's values and policy over the states."""

import numpy as np
from PySide6.QtWidgets import QBoxLayout, QStackedWidget

from engine.analysis.acting.maps import PolicyMap, best_choices
from engine.common.numerics import Numbers
from engine.views.acting import Maps, MapsQuery
from engine.views.snapshot import Snapshot
from engine.worlds.grids import Grid
from engine.worlds.world import World
from widgets.charts import colours
from widgets.charts.grid_map import GridMap, value_reach
from widgets.charts.legend import Legend, Swatch
from widgets.charts.plot_items import Backdrop, Specks
from widgets.charts.plots import Plot
from widgets.charts.policy_pictures import action_classes, policy_picture
from widgets.pages.page import Page, captioned
from widgets.toolkit.controls import Choice
from widgets.toolkit.layout import column, grow, holder, row
from widgets.toolkit.text import label
from widgets.toolkit.theme import faded, theme
from widgets.toolkit.wording import number

_VALUE_HELP = "The discounted sum of the rewards that it expects from there on."
_SLICE_HELP = "The variables that are on neither axis are at the middle of their range."


class _StatePlot(Plot):
    def __init__(self) -> None:
        super().__init__()
        self.backdrop, self.visited = Backdrop(), Specks()
        for item in (self.backdrop, self.visited):
            self.addItem(item)

    def show_axes(self, world: World, axes: tuple[int, ...]) -> None:
        across, up = (world.state[axis] for axis in axes)
        self.name_axis("bottom", across.name)
        self.name_axis("left", up.name)
        self.set_range(across[1:], up[1:], padding=0)


class ValuesView(Page):
    """See what the agent thinks each state is worth, what it does there, and where it has been."""

    def __init__(self) -> None:
        super().__init__()
        self.learnt, self.exact, self.visits = GridMap(), GridMap(), GridMap()
        self.verdict = label(style="muted", wrap=True)
        self._grids = row(
            grow(captioned(self.learnt, "Learnt", f"Each cell's value. {_VALUE_HELP}")),
            grow(
                captioned(self.exact, "Exact answer", "By value iteration, which knows the rules.")
            ),
            grow(captioned(self.visits, "Visited lately", "Darker cells were visited more often.")),
            spacing=8,
        )
        self.values, self.policy, self._key = _StatePlot(), _StatePlot(), Legend()
        self.across, self.up = Choice("Across", _SLICE_HELP), Choice("Up", _SLICE_HELP)
        for choice in (self.across, self.up):
            choice.chosen.connect(self._choose_axes)
            choice.setMinimumWidth(125)
        plots = row(
            grow(captioned(self.values, "Value, and the states visited lately", _VALUE_HELP)),
            grow(captioned(self.policy, "Policy", "The action that it takes in each state.")),
        )
        self._choices = holder(
            row(label("Across", "muted"), self.across, label("Up", "muted"), self.up, None)
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(holder(column(self._choices, grow(plots), self._key, spacing=3)))
        self._stack.addWidget(holder(column(grow(self._grids), self.verdict)))
        self.setLayout(column(self._stack))
        self._shown: tuple[World, tuple[int, ...]] | None = None

    @property
    def query(self) -> MapsQuery:
        return MapsQuery()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if not isinstance(found := snapshot.finding, Maps):
            return
        self._stack.setCurrentIndex(found.exact is not None)
        if isinstance(world := found.learnt.states.world, Grid) and found.exact:
            self._show_cells(world, found.learnt, found.exact, found.visited)
        else:
            self._show_slice(world, found.learnt, found.visited)

    def _show_cells(
        self, grid: Grid, learnt: PolicyMap, exact: PolicyMap, visited: Numbers
    ) -> None:
        way, (height, width) = QBoxLayout.Direction, grid.shape
        self._grids.setDirection(way.TopToBottom if width > 2 * height else way.LeftToRight)
        reach = value_reach(grid, exact.values)
        for view, each in ((self.learnt, learnt), (self.exact, exact)):
            view.show_grid(grid, each, colours.signed_pixels(each.values / reach, 0.6))
        cells = visited[:, 0].clip(0, len(grid.cells) - 1).astype(int)
        counts = np.bincount(cells, minlength=len(grid.cells))
        self.visits.show_grid(
            grid, fills=colours.shade_pixels(np.sqrt(counts / max(counts.max(), 1)))
        )
        (best, open_cells), start = best_choices(grid, learnt, exact), int(grid.starts[0][0])
        self.verdict.setText(
            f"It takes a best action in {best} of {open_cells} cells. It values the start at "
            f"{number(learnt.values[start])}, and the exact answer is "
            f"{number(exact.values[start])}. Where it seldom goes, it knows little."
        )

    def _show_slice(self, world: World, learnt: PolicyMap, visited: Numbers) -> None:
        style, axes = theme(), learnt.states.axes
        if self._shown != (world, axes):
            self._shown = world, axes
            self._choices.setVisible(len(world.state) > 2)
            for choice, axis in zip((self.across, self.up), axes, strict=True):
                choice.set_options({n: each.name for n, each in enumerate(world.state)})
                choice.show_value(axis)
            for plot in (self.values, self.policy):
                plot.show_axes(world, axes)
        low, high = float(learnt.values.min()), float(learnt.values.max())
        shades = colours.shade_pixels((learnt.values - low) / max(high - low, 1e-9), 0.8)
        self.values.backdrop.set_image(colours.image(learnt.states.picture(shades)))
        self.values.visited.set_groups([(visited[::2, list(axes)], faded(style.text, 0.45))], 2)
        self.policy.backdrop.set_image(policy_picture(learnt))
        inks = (style.class_colour(n).name() for n in action_classes(world))
        self._key.show_entries(
            [
                (Swatch.SQUARE, style.accent_soft, f"value {number(low)}"),
                (Swatch.SQUARE, style.accent, number(high)),
                (Swatch.DOT, style.text, "visited"),
                *(
                    (Swatch.SQUARE, ink, name)
                    for ink, name in zip(inks, world.actions, strict=True)
                ),
            ]
        )

    def _choose_axes(self) -> None:
        axes = self.across.value, self.up.value
        if self._shown:
            self.viewpoint_changed.emit(
                {"axes": self._shown[1][::-1] if axes[0] == axes[1] else axes}
            )
