"""The picture of what a network has learnt, in the form that suits the data."""

import functools

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.data.dataset import Dataset
from engine.views.snapshot import Snapshot
from widgets.charts.example_grid import ExampleGrid
from widgets.charts.forecast_plot import forecast_key
from widgets.charts.forecast_view import ForecastView
from widgets.charts.legend import Entry, Swatch
from widgets.charts.plane_view import PlaneView, colour_key
from widgets.charts.series_view import SeriesView, series_key
from widgets.toolkit.theme import theme


def result_key(dataset: Dataset, target: int = 0) -> list[Entry]:
    if not dataset.is_shaped:
        return colour_key(dataset, target)
    if dataset.problem.horizon:
        return forecast_key(dataset)
    if dataset.problem.series:
        return series_key()
    if dataset.has_classes:
        return [(Swatch.SQUARE, theme().warning, "a mistake, with the truth in brackets")]
    text = (
        "each input beside the network's output"
        if dataset.targets.are_alike
        else "the answer, with the truth in brackets"
    )
    return [(Swatch.NONE, "", text)]


class ResultView(QStackedWidget):
    picked = Signal(int)  # a row of images or of a series
    series_chosen = Signal(object)
    future_requested = Signal()  # to be saved
    chart_built = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Result")
        self.plane = PlaneView()
        self.addWidget(self.plane)

    @functools.cached_property
    def examples(self) -> ExampleGrid:
        self._adopt(view := ExampleGrid())
        return view

    @functools.cached_property
    def series(self) -> SeriesView:
        self._adopt(view := SeriesView())
        return view

    @functools.cached_property
    def forecast(self) -> ForecastView:
        self._adopt(view := ForecastView())
        view.series_chosen.connect(self.series_chosen)
        view.save_requested.connect(self.future_requested)
        return view

    def show_snapshot(self, snapshot: Snapshot, target: int = 0) -> None:
        shown: QWidget
        if (showcase := snapshot.showcase) is None:
            (shown := self.plane).show_snapshot(snapshot, target)
        elif showcase.trace:
            (shown := self.forecast).show_snapshot(snapshot, target)
        elif showcase.forecast:
            (shown := self.series).show_showcase(showcase, target)
        else:
            (shown := self.examples).show_showcase(showcase, target)
        self.setCurrentWidget(shown)

    def _adopt(self, view: ExampleGrid | SeriesView | ForecastView) -> None:
        view.picked.connect(self.picked)
        self.addWidget(view)
        self.chart_built.emit(view)
