"""Other runs' learning curves, for laying over a plot."""

from collections.abc import Mapping

import numpy as np

from engine.common.numerics import Numbers
from engine.data.split import PART_NAMES
from engine.training.history import History, extremes
from engine.training.run import Run
from widgets.charts.plot_items import Line
from widgets.charts.plots import Plot
from widgets.toolkit.theme import theme

_BINS = 200

Curve = tuple[Numbers, Numbers]  # epochs and values


def thinned(history: History, name: str, last_epoch: float) -> Curve:
    """As much of a curve as can be seen on an axis that ends at that epoch."""
    if name not in history.curves or not history:
        return np.zeros(0), np.zeros(0)
    bins, values = (history.epochs * (_BINS / last_epoch)).astype(np.int64), history.curves[name]
    kept = extremes(bins, [values]) & history.is_measured(name)
    return history.epochs[kept].astype(float), values[kept]


def judged_curves(runs: Mapping[int, Run], metric: str, last_epoch: float) -> dict[int, Curve]:
    """Each run's curve on its judged part, keyed like `runs` by the number of its colour."""
    return {
        n: thinned(run.state.history, f"{PART_NAMES[run.dataset.judged_part]}_{metric}", last_epoch)
        for n, run in runs.items()
    }


class RivalCurves:
    def __init__(self, plot: Plot) -> None:
        self._plot = plot
        self.lines: list[Line] = []

    def show(self, curves: Mapping[int, Curve], width: float) -> None:
        while len(self.lines) <= max(curves, default=-1):
            self.lines.append(Line())
            self.lines[-1].setZValue(-1)
            self._plot.addItem(self.lines[-1])
        for index, line in enumerate(self.lines):
            line.setVisible(index in curves)
            if index in curves:
                line.set_style(theme().rival_colour(index), width)
                line.set_points(*curves[index])
