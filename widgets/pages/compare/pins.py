"""The pinned runs beside the present one."""

from PySide6.QtCore import Signal

from engine.comparing.differences import differences
from engine.training.run import Run
from engine.views.queries import PinsQuery
from engine.views.snapshot import Snapshot
from widgets.charts.summary_grid import GridItem, SummaryGrid
from widgets.pages.page import Page
from widgets.toolkit.controls import button
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.text import ElidedLabel, tip
from widgets.toolkit.text_table import TextTable
from widgets.toolkit.theme import theme
from widgets.toolkit.wording import METRIC_TITLES, judged_title, score_text


def pin_name(index: int) -> str:
    return f"Pin {index + 1}"


class PinsView(Page):
    """Pin a run, change something, and see the two side by side with what differs."""

    pin_requested = Signal()
    restore_requested = Signal(int)
    unpin_requested = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.pins: tuple[Run, ...] = ()
        self._chosen = 0
        self.grid, self.table = SummaryGrid("Pinned runs"), TextTable("What differs")
        self.grid.picked.connect(lambda index: self._choose(index - 1))
        self.pin_button = button(
            "Pin this run",
            "Keep it as it is now, to compare with.",
            self.pin_requested.emit,
            "small",
        )
        self.restore_button = button(
            "Restore",
            "Go back to the selected run, with its weights. Undo returns here.",
            lambda: self.restore_requested.emit(self._chosen),
            "small",
        )
        self.unpin_button = button(
            "Unpin",
            "Drop the selected run.",
            lambda: self.unpin_requested.emit(self._chosen),
            "small",
        )
        self._message = ElidedLabel("muted")
        buttons = row(grow(self._message), self.pin_button, self.restore_button, self.unpin_button)
        self.setLayout(column(buttons, grow(self.grid, 3), grow(self.table, 2)))
        self.show_pins(())

    @property
    def query(self) -> PinsQuery:
        return PinsQuery(self.pins)

    def show_pins(self, pins: tuple[Run, ...]) -> None:
        self.pins = pins
        self._choose(len(pins) - 1)
        for widget in (self.restore_button, self.unpin_button, self.table):
            widget.setVisible(bool(pins))
        self.query_changed.emit()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        assert isinstance(snapshot.finding, list)
        items, runs = [], (snapshot.run, *self.pins)
        for index, (run, (plane, summary)) in enumerate(zip(runs, snapshot.finding, strict=True)):
            name, metric = pin_name(index - 1) if index else "Now", run.setup.metric
            figure = f"{METRIC_TITLES[metric]} {score_text(metric, summary.score)}"
            tooltip = tip(name, run.experiment.title, judged_title(run.dataset, metric))
            colour = theme().rival_colour(index - 1) if index else ""
            items.append(GridItem(name, figure, plane, summary, "", tooltip, colour))
        vacancy = [] if self.pins else [GridItem(pin_name(0), "Nothing is pinned yet")]
        self.grid.show_items(items + vacancy)
        self._message.setText(
            "Pin a model, and compare it with the next."
            if not snapshot.run.setup.is_live
            else "Pins on this data also have a curve below."
            if self.pins
            else "Train, pin the run, change something, and train again."
        )
        found = differences([snapshot.run, *self.pins]) or {"Nothing yet": [""] * len(items)}
        rows = [[title, *values] for title, values in found.items()]
        headings = ["What differs", *(each.title for each in items)]
        self.table.show_rows(headings, len(rows), lambda row, column: rows[row][column])

    def _choose(self, index: int) -> None:
        if 0 <= index < len(self.pins) or not self.pins:
            self._chosen = index
            self.grid.select(index + 1 if self.pins else None)
