"""Other runs' learning curves, for laying over a plot."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.common.numerics import Numbers
from engine.data.split import PART_NAMES
from engine.training.history import History, extremes
from engine.training.run import Run
from widgets.charts.plot_items import Band, Line
from widgets.charts.plots import Plot
from widgets.toolkit.theme import faded, theme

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


def over_seeds(runs: Sequence[Run], metric: str, last_epoch: float) -> Numbers:
    """The epochs that all have reached, and there the mean, the lowest and the highest."""
    name = f"{PART_NAMES[runs[0].dataset.judged_part]}_{metric}"
    histories = [run.state.history for run in runs if name in run.state.history.curves]
    end = min((history.epochs[-1] for history in histories), default=-1)
    epochs = np.arange(0, end + 1, max(last_epoch // _BINS, 1))
    values = np.array([np.interp(epochs, each.epochs, each.curves[name]) for each in histories])
    if not values.size:
        return np.zeros((4, 0))
    return np.array([epochs, values.mean(axis=0), values.min(axis=0), values.max(axis=0)])


class RivalCurves:
    def __init__(self, plot: Plot) -> None:
        self._plot = plot
        self.lines: list[Line] = []
        self.bands: list[Band] = []

    def show_bands(self, bands: Sequence[Numbers]) -> None:
        """Each has the epochs, the lows and the highs."""
        while len(self.bands) < len(bands):
            self.bands.append(Band())
            self.bands[-1].setZValue(-2)
            self._plot.addItem(self.bands[-1])
        for index, band in enumerate(self.bands):
            epochs, low, high = bands[index] if index < len(bands) else np.zeros((3, 0))
            band.set_curves(epochs, low, high, faded(theme().rival_colour(index), 0.18))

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
