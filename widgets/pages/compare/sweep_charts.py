"""A sweep's results: a curve along one setting, and a heat map of little pictures."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPen

from engine.analysis.plane import Plane, padded_range
from engine.common.numerics import Numbers
from engine.common.words import counted, spelled
from engine.comparing.summaries import Summary
from engine.comparing.sweeps import Cell, Outcomes, Sweep
from engine.data.dataset import Dataset
from widgets.charts.legend import Entry, Swatch
from widgets.charts.plot_items import DotGroup, Dots, Line
from widgets.charts.plots import Plot
from widgets.charts.summary_grid import GridItem, HeatMap
from widgets.toolkit.text import tip
from widgets.toolkit.theme import faded, theme
from widgets.toolkit.wording import judged_title, number, score_text

_PARTS = ("train", "validation")


def part_key(dataset: Dataset) -> list[Entry]:
    key = [(Swatch.LINE, theme().text, "train"), (Swatch.LINE, theme().validation, "validation")]
    return key[: dataset.judged_part + 1]


class SweepCurve(Plot):
    """A plot of a score against one setting: a line through the means, and a dot for each seed."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.lines, self._dots, self._mark = [Line(), Line()], Dots(), Line()
        self._span = (0.0, 1.0)
        for item in (self._mark, *self.lines, self._dots):
            self.addItem(item)

    def show_cells(
        self,
        cells: Sequence[Cell],
        score: str,
        convert: Callable[[Numbers], Numbers] = lambda values: values,
    ) -> None:
        series = [[convert(np.array(cell.scores(score, p))) for cell in cells] for p in _PARTS]
        self.show_series(series, (theme().text, theme().validation))

    def show_series(self, series: Sequence[Sequence[Numbers]], colours: Sequence[str]) -> None:
        groups = []
        for line, values, colour in zip(self.lines, series, colours, strict=False):
            line.set_style(colour, 1.8)
            line.set_points(range(len(values)), [v.mean() if v.size else np.nan for v in values])
            points = np.array([(x, y) for x, each in enumerate(values) for y in each]).reshape(
                -1, 2
            )
            groups.append(DotGroup(points, 2.4, QPen(Qt.PenStyle.NoPen), faded(colour, 0.55)))
        self._dots.set_groups(groups)
        self._span = padded_range(np.concatenate([group.points[:, 1] for group in groups]), 0.12)
        self.set_range((-0.5, len(series[0]) - 0.5), self._span, padding=0)

    def mark(self, index: int | None) -> None:
        self._mark.set_style(QColor(theme().accent), 1.4, dashed=True)
        self._mark.set_segments(np.c_[[] if index is None else [index]], self._span)


def show_heat(
    heat: HeatMap, sweep: Sweep, outcomes: Outcomes, plane: Plane, best: int | None
) -> None:
    *down, across = ([spelled(value) for value in each] for each in sweep.values.values())
    heat.set_headings(across, down[0] if down else ())
    cells, dataset = sweep.cells(outcomes), sweep.setup.dataset
    merits = list(map(sweep.merit, cells))
    known = [
        max(each, 0.0) if sweep.metric == "r2" else each for each in merits if each is not None
    ]
    span = min(known, default=0.0) - 1e-9, max(known, default=1.0)
    items = []
    for index, (cell, merit) in enumerate(zip(cells, merits, strict=True)):
        settings = sweep.settings[index * sweep.seeds]
        title = ", ".join(spelled(settings[key]) for key in sweep.values)
        if cell.failure:
            note = "diverged" if cell.failure == "diverged" else "refused"
            items.append(GridItem(note=note, tooltip=tip(title, cell.failure)))
        elif cell.outcomes:
            figure = score_text(sweep.metric, cell.mean(sweep.metric)).replace("100.0", "100")
            seeds = counted(len(cell.outcomes), "seed")
            if sweep.setup.ends.seeds > 1 and (spread := cell.spread(sweep.metric)) is not None:
                figure += f" ± {number(round(spread, 2), 2)}"
            score = f"{judged_title(dataset, sweep.metric)} {figure}, over {seeds}."
            typical = cell.outcomes[cell.typical]
            items.append(
                GridItem(
                    figure=figure,
                    plane=plane,
                    summary=Summary(
                        surface=typical.surface, samples=typical.samples, drawn=typical.drawn
                    ),
                    tooltip=tip(title, score, "Click to take its settings and weights."),
                    shade=None if merit is None else float(np.interp(merit, span, (0, 1))),
                    is_best=index == best,
                )
            )
        else:
            items.append(GridItem())
    heat.show_items(items)
