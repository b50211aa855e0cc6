"""The page with a curve for each input, whose values can be set while the prediction follows."""

import functools
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from engine.analysis.explaining.profiler import Profiler
from engine.common.jobs import Each, Job, Updates
from engine.common.numerics import Numbers
from engine.common.words import counted
from engine.views.snapshot import Snapshot
from widgets.pages.explaining.scenario import Scenario
from widgets.pages.explaining.tiles import ProfileGrid
from widgets.pages.explaining.view import ExplainingView
from widgets.toolkit.controls import button
from widgets.toolkit.layout import column, grow, row, scrolled
from widgets.toolkit.text import ElidedLabel, label, tip

_MOST_CURVES = 100
_FOUND = "The best found. No real row need have all these values."


@dataclass(frozen=True, eq=False)
class Profile:
    profiler: Profiler
    asked: Numbers  # the cells that the job was given
    cells: Numbers  # the same, or those that a search found
    prediction: float
    curves: dict[int, Numbers]  # by column, the most important first
    span: tuple[float, float]  # that the curves share


class ProfilerView(ExplainingView):
    """What if? A curve for each input. Drag its value, and the prediction follows."""

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self.profile: Profile | None = None
        self._found: Numbers | None = None  # by the last search
        self._sign = 0  # of the search that is waiting its turn, if any
        self.grid, self.prediction = ProfileGrid(), label(style="figure")
        self._title = ElidedLabel("muted")
        self.highest_button, self.lowest_button = (
            button(
                f"Find {word}",
                tip(
                    f"Find the {word} prediction",
                    "Each input stays within the range of the training rows. Together they may be "
                    "unlike any real row, so check the result before you rely on it.",
                ),
                functools.partial(self._search, sign),
                "small",
            )
            for word, sign in (("highest", 1), ("lowest", -1))
        )
        self.grid.moved.connect(self._move)
        self.grid.refused.connect(self.message.setText)
        answer = row(self.prediction, grow(self._title), self.highest_button, self.lowest_button)
        curves = grow(scrolled(self.grid))
        self.setLayout(
            column(self.heading(), answer, self.progress, curves, self.message, spacing=2)
        )

    def plan(self, snapshot: Snapshot) -> Job:
        asked, sign, self._sign = self.scenario.cells, self._sign, 0
        profiler = Profiler(
            self.model, snapshot.run.dataset, self.scenario.factors, self.outcome.value
        )
        if (known := self.profile and self.profile.profiler) and (
            known.model is profiler.model and known.outcome == profiler.outcome
        ):
            profiler = known  # It has ranked the columns already.

        def job(each: Each) -> Updates:
            cells = asked
            for done, cells in profiler.search(asked, sign) if sign else ():  # noqa: B007
                yield done, None
            yield 1, _profile(profiler, asked, cells)

        return job

    def show_result(self, result: Profile | None) -> None:
        if result is None:
            return
        self.profile, scenario = result, self.scenario
        # A search gives way to whatever the user has set meanwhile.
        if result.cells is not result.asked and scenario.cells is result.asked:
            scenario.edit(result.cells)
            self._found = result.cells
        outcome, columns = result.profiler.outcome, list(result.curves)
        is_held = QApplication.mouseButtons() != Qt.MouseButton.NoButton
        if not (
            is_held and set(columns) == set(self.grid.tiles)
        ):  # Or it would slip from the hand.
            self.grid.show_factors(scenario.factors, columns)
        for index, curve in result.curves.items():
            self.grid.tiles[index].chart.show_curve(
                curve, result.span, functools.partial(self.spell, outcome)
            )
        self._title.setText(self.title_of(outcome))
        rest = len(scenario.factors) - len(columns)
        hidden = f" {counted(rest, 'lesser input')} not shown." if rest else ""
        is_found = self._found is scenario.cells
        advice = (
            _FOUND if is_found else "Drag a line or type a value. The most important come first."
        )
        self.message.setText(f"{advice}{hidden} {self.weights_note()}")
        self.show_scenario()

    def show_scenario(self) -> None:
        super().show_scenario()
        if profile := self.profile:
            prediction = _followed(profile, self.scenario.cells)
            self.prediction.setText(self.spell(profile.profiler.outcome, prediction))
            for index, tile in self.grid.tiles.items():
                tile.show_cell(self.scenario.cells[index], prediction)

    def clear(self) -> None:
        self.profile, self._sign = None, 0
        self.grid.show_factors([], [])
        self.prediction.setText("–")
        self._title.clear()

    def _move(self, index: int, cell: float) -> None:
        cells = self.scenario.cells.copy()
        cells[index] = cell
        self.scenario.edit(cells)
        self.catch_up()

    def _search(self, sign: int) -> None:
        self._sign = sign
        self.refresh()


def _profile(profiler: Profiler, asked: Numbers, cells: Numbers) -> Profile:
    columns = np.argsort(-profiler.importance, kind="stable")[:_MOST_CURVES].tolist()
    curves, prediction = profiler.curves(cells, columns), float(profiler.predict(cells[None])[0])
    every = np.concatenate([*curves, [0, 1] if profiler.dataset.has_classes else [prediction]])
    span = float(every.min()), float(every.max())
    return Profile(
        profiler, asked, cells, prediction, dict(zip(columns, curves, strict=True)), span
    )


def _followed(profile: Profile, cells: Numbers) -> float:
    """The prediction, read off the curve if one value has moved, so that a drag need not wait."""
    moved = np.flatnonzero(~np.isclose(cells, profile.cells, 0, 0, equal_nan=True)).tolist()
    if len(moved) == 1 and moved[0] in profile.curves:
        levels = profile.profiler.factors[moved[0]].levels
        if (places := np.flatnonzero(levels == cells[moved[0]])).size:
            return float(profile.curves[moved[0]][places[0]])
    return profile.prediction
