"""The walk-through of backpropagation."""

import functools

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QSlider

from engine.analysis.walkthrough import MOST_UNITS, Walkthrough
from engine.data.split import TRAIN
from engine.training.run import Run
from engine.views.queries import BackpropQuery, Query
from engine.views.snapshot import Snapshot
from widgets.network.columns import StepSymbols
from widgets.network.edges import Spotlight
from widgets.network.overview import Overview
from widgets.network.scrolling import ScrollingView
from widgets.pages.page import Page
from widgets.toolkit.controls import Choice, button
from widgets.toolkit.formulas import Formulas
from widgets.toolkit.layout import column, grow, holder, row
from widgets.toolkit.text import ElidedLabel, tip
from widgets.toolkit.wording import number

_FEW_LAYERS = 6
_PHASES = {
    "Forward": "Each neuron finds its output, from left to right.",
    "Loss": "The output is compared with the target.",
    "Backward": "The loss's gradient is passed back, from right to left.",
    "Update": "Each weight gets its gradient and its new value.",
}


class BackpropView(Page):
    """Follow one row forward and back, with the real numbers. It changes nothing."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.row, self._run, self._shown_step = 0, run, 0
        self.walk: Walkthrough | None = None
        self._phase: str | None = None
        self._is_at_phase = False
        self.diagram = ScrollingView(run, compact=True)
        self.formulas = Formulas()
        self.words = ElidedLabel()
        self.diagram.setMinimumHeight(110)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Step")
        self.slider.setToolTip(
            tip("Step", f"The walk visits up to {MOST_UNITS} neurons of each layer.")
        )
        self.slider.valueChanged.connect(self._show_step)
        self.back = button("‹ Back", "The step before.", lambda: self._move(-1), "small")
        self.next = button("Next ›", "The next step.", lambda: self._move(1), "small")
        self._row_button = button(
            "",
            "Take the next training row, or click a point on the result's plane.",
            self._next_row,
            "link",
        )
        self.phases, group = {}, QButtonGroup(self)
        for phase, help in _PHASES.items():
            self.phases[phase] = chip = button(
                phase, help, functools.partial(self._jump, phase), "small"
            )
            chip.setCheckable(True)
            group.addButton(chip)
        self.layer = Choice("Layer", "Go to where the walk reaches this layer.")
        self.layer.setFixedWidth(120)
        self.layer.chosen.connect(self._jump_to_layer)
        self._layer_titles: dict[int, str] = {}
        self.context = ElidedLabel("muted")
        words = row(grow(self.words), self._row_button)
        controls = row(
            *self.phases.values(), self.layer, self.slider, self.back, self.next, spacing=4
        )
        diagram = column(grow(self.diagram), Overview(self.diagram), spacing=0)
        self.setLayout(
            column(grow(holder(diagram)), controls, self.context, words, self.formulas, spacing=3)
        )

    @property
    def query(self) -> Query:
        return BackpropQuery(self.row)

    def show_run(self, run: Run) -> None:
        is_fresh = run.setup is not self._run.setup and not run.has_trained
        if is_fresh or run.dataset is not self._run.dataset:
            self.slider.setValue(0)
        self._run, parts = run, run.dataset.parts
        if self.row >= len(parts) or parts[self.row] != TRAIN:
            self.pick(int(run.dataset.rows(TRAIN)[0]))

    def lead(self, phase: str | None) -> None:
        """Let a lesson's own Next and Back go through this phase, in place of the walk's."""
        self._phase, self._is_at_phase = phase, False
        for each in (self.back, self.next):
            each.setVisible(phase is None)
        self._go_to_phase()

    def move_within_phase(self, steps: int) -> bool:
        """Whether the phase that a lesson leads through had a step left that way."""
        place = self.slider.value() + steps
        walk_steps = self.walk.steps if self.walk else ()
        if is_left := 0 <= place < len(walk_steps) and walk_steps[place].phase == self._phase:
            self.slider.setValue(place)
        return is_left

    def _go_to_phase(self) -> None:
        if self._phase and self.walk and not self._is_at_phase:
            self._is_at_phase = True
            self._jump(self._phase)

    def pick(self, row: int) -> None:
        self.row = row
        self.query_changed.emit()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if not isinstance(walk := snapshot.finding, Walkthrough):
            return
        self.walk = walk
        self.diagram.show_run(snapshot.run)
        if walk.text:
            self.diagram.show_symbols(StepSymbols([walk.text.token], walk.text.outputs))
        self.context.setVisible(walk.text is not None)
        self.context.setText(walk.text.context if walk.text else "")
        layers = enumerate(snapshot.run.setup.architecture.layers, 1)
        if (titles := {n: f"{n}. {layer.title}" for n, layer in layers}) != self._layer_titles:
            self._layer_titles = titles
            self.layer.set_options(titles)
            self.layer.setVisible(len(titles) > _FEW_LAYERS)
        self._row_button.setText(f"Row {snapshot.run.dataset.row_number(walk.row):,} ›")
        self.slider.setMaximum(len(walk.steps) - 1)
        self._go_to_phase()
        self._show_step()

    def _next_row(self) -> None:
        rows = self._run.dataset.rows(TRAIN)
        self.pick(int(rows[(rows.searchsorted(self.row) + 1) % len(rows)]))

    def _move(self, steps: int) -> None:
        self.slider.setValue(self.slider.value() + steps)

    def _jump(self, phase: str) -> None:
        if self.walk:
            phases: list[str] = [step.phase for step in self.walk.steps]
            self.slider.setValue(phases.index(phase))

    def _jump_to_layer(self, depth: int) -> None:
        """In the phase that is on show. The loss has no layers, so from there it goes forward."""
        if self.walk:
            steps = self.walk.steps
            found = [n for n, step in enumerate(steps) if step.column == depth]
            now = steps[self.slider.value()].phase
            self.slider.setValue(next((n for n in found if steps[n].phase == now), found[0]))

    def _show_step(self) -> None:
        if (walk := self.walk) is None:
            return
        index = min(self.slider.value(), len(walk.steps) - 1)
        walk_step = walk.steps[index]
        self.phases[walk_step.phase].setChecked(True)
        if index != self._shown_step:  # Between steps, the user is free to scroll.
            self._shown_step = index
            self.diagram.bring_into_sight(self.diagram.diagram.columns[walk_step.column].card)
        if not self.layer.view().isVisible():
            self.layer.show_value(walk_step.column)
        self.words.setText(walk_step.words)
        self.formulas.show_lines(walk_step.formulas())
        # Each neuron shows the latest number that the walk has found for it.
        units = self.diagram.diagram.columns[0].units
        figures = {(0, unit): number(float(walk.traces[0].x[walk.spot(0, unit)])) for unit in units}
        figures |= {(0, 0): walk.text.token_name} if walk.text else {}
        for earlier in walk.steps[: index + 1]:
            if earlier.unit is not None and earlier.phase != "Update":
                trace, is_forward = walk.traces[earlier.column - 1], earlier.phase == "Forward"
                value = number(
                    float(
                        (trace.y if is_forward else trace.dz)[
                            walk.spot(earlier.column, earlier.unit)
                        ]
                    ),
                    3 if is_forward else 2,
                )
                value = value if is_forward else f"δ {value}"
                if walk.text and earlier.column == len(walk.traces):
                    value = f"{walk.text.output_names[earlier.unit]}: {value}"
                figures[earlier.column, earlier.unit] = value
        spotlight = Spotlight(
            walk_step.column,
            walk_step.unit,
            walk_step.source,
            outgoing=walk_step.phase == "Backward",
        )
        self.diagram.annotate(spotlight, figures, walk.dropped)
