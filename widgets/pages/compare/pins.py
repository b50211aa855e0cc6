"""The pinned runs beside the present one."""

from PySide6.QtCore import Signal

from engine.comparing.differences import differences
from engine.training.run import Run
from engine.views.queries import PinsLook
from engine.views.snapshot import Snapshot
from widgets.charts.summary_grid import Exhibit, PortraitGrid
from widgets.pages.page import Page
from widgets.toolkit.controls import button
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.text import ElidedLabel, tip
from widgets.toolkit.text_table import TextTable
from widgets.toolkit.theme import theme
from widgets.toolkit.wording import METRIC_TITLES, judged_title, score_text


def pin_name(place: int) -> str:
    return f"Pin {place + 1}"


class PinsView(Page):
    """Pin a run, change something, and see the two side by side with what differs."""

    pin_requested = Signal()
    restore_requested = Signal(int)
    unpin_requested = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.pins: tuple[Run, ...] = ()
        self._chosen = 0
        self.grid, self.table = PortraitGrid("Pinned runs"), TextTable("What differs")
        self.grid.picked.connect(lambda place: self._choose(place - 1))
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
    def look(self) -> PinsLook:
        return PinsLook(self.pins)

    def show_pins(self, pins: tuple[Run, ...]) -> None:
        self.pins = pins
        self._choose(len(pins) - 1)
        for widget in (self.restore_button, self.unpin_button, self.table):
            widget.setVisible(bool(pins))
        self.look_changed.emit()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        assert isinstance(snapshot.finding, list)
        exhibits, runs = [], (snapshot.run, *self.pins)
        for place, (run, (plane, portrait)) in enumerate(zip(runs, snapshot.finding, strict=True)):
            name, metric = pin_name(place - 1) if place else "Now", run.setup.objective.metric
            figure = f"{METRIC_TITLES[metric]} {score_text(metric, portrait.score)}"
            tooltip = tip(name, run.experiment.title, judged_title(run.dataset, metric))
            colour = theme().rival_colour(place - 1) if place else ""
            exhibits.append(Exhibit(name, figure, plane, portrait, "", tooltip, colour))
        vacancy = [] if self.pins else [Exhibit(pin_name(0), "Nothing is pinned yet")]
        self.grid.show_exhibits(exhibits + vacancy)
        self._message.setText(
            "Pins on this data also have a curve below."
            if self.pins
            else "Train, pin the run, change something, and train again."
        )
        found = differences([snapshot.run, *self.pins]) or {"Nothing yet": [""] * len(exhibits)}
        rows = [[title, *values] for title, values in found.items()]
        headings = ["What differs", *(each.title for each in exhibits)]
        self.table.show_rows(headings, len(rows), lambda row, column: rows[row][column])

    def _choose(self, place: int) -> None:
        if 0 <= place < len(self.pins) or not self.pins:
            self._chosen = place
            self.grid.select(place + 1 if self.pins else None)
