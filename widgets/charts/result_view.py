"""The picture of what a network has learnt, in the form that suits the data."""

import functools

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.analysis.acting.maps import PolicyMap
from engine.analysis.judging import Judgement
from engine.common.words import counted
from engine.data.dataset import Dataset
from engine.data.split import TEST, TRAIN, VALIDATION
from engine.views.generating import MOST_SHEET_CLASSES, SampleScene
from engine.views.showcase import TextShowcase
from engine.views.snapshot import Snapshot
from engine.worlds.grids import Grid
from widgets.charts import maps
from widgets.charts.confusion import MOST_CLASSES, ConfusionMatrix
from widgets.charts.example_grid import ExampleGrid
from widgets.charts.forecast_plot import forecast_key
from widgets.charts.forecast_view import ForecastView
from widgets.charts.judgement_charts import ScatterChart, drawn_rows
from widgets.charts.legend import Entry, Swatch
from widgets.charts.picture_rows import PictureRows, untitled
from widgets.charts.plane_view import PlaneView, colour_key
from widgets.charts.samples_view import SamplesView, samples_key
from widgets.charts.series_view import SeriesView, series_key
from widgets.charts.world_view import WorldView
from widgets.toolkit.theme import theme
from widgets.toolkit.wording import class_name

_ROW_NOUNS = {TRAIN: "training row", VALIDATION: "validation row", TEST: "test row"}


def describe_rows(judgement: Judgement, part: int) -> str:
    """Which rows a chart of the errors shows, such as “292 validation rows”."""
    shown, there = len(judgement.rows), len(judgement.dataset.rows(part))
    shown = shown if judgement.classes else len(drawn_rows(shown))
    text = counted(there, _ROW_NOUNS[part])
    text = text if shown == there else f"{shown:,} of {text}"
    return (
        f"{text}, first {MOST_CLASSES} classes" if len(judgement.classes) > MOST_CLASSES else text
    )


def _generated_key(dataset: Dataset, scene: SampleScene) -> list[Entry]:
    style, form = theme(), dataset.targets.samples
    assert form
    if dataset.is_shaped:
        has_columns = scene.classes is not None and len(form.classes) <= MOST_SHEET_CLASSES
        order = f", from {form.classes[0]} to {form.classes[-1]}" if has_columns else ""
        return [(Swatch.NONE, "", f"all generated{order}")]
    key = [(Swatch.DOT, style.accent, "generated")]
    if scene.classes is not None:
        names = enumerate(map(class_name, form.classes[:10]))
        key = [(Swatch.DOT, style.class_colour(n).name(), name) for n, name in names]
    key.append((Swatch.NONE, "", "faint: real"))
    if scene.opinion is not None:
        key += [
            (Swatch.SQUARE, style.positive, "seems real"),
            (Swatch.SQUARE, style.negative, "fake"),
        ]
    return key


def _world_key(policy: PolicyMap) -> list[Entry]:
    style, grid = theme(), policy.states.world
    if not isinstance(grid, Grid):
        return [(Swatch.NONE, "", "the arrow is the action that it takes")]
    return [
        (Swatch.DOT, style.accent, "agent"),
        (Swatch.SQUARE, style.negative, "value below 0"),
        (Swatch.SQUARE, style.positive, "above"),
    ]


def result_key(snapshot: Snapshot, target: int = 0) -> list[Entry]:
    dataset = snapshot.run.dataset
    if snapshot.policy:
        return _world_key(snapshot.policy)
    if scene := snapshot.groups:
        style, word = theme(), "group " if scene.count < 5 else ""
        key = [
            (Swatch.DOT, style.class_colour(n).name(), f"{word}{n + 1}") for n in range(scene.count)
        ]
        return key[:10] + [(Swatch.CROSS, style.text, "centre")] * bool(len(scene.centres))
    if snapshot.samples:
        return _generated_key(dataset, snapshot.samples)
    if form := dataset.problem.text:
        return samples_key(form)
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
    picked = Signal(object)  # an example: a row, or a sample of text
    rows_picked = Signal(object, str)  # a cell of the confusion matrix: its rows, and their title
    series_chosen = Signal(object)
    future_requested = Signal()  # to be saved
    chart_built = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Result")
        self.plane = PlaneView()
        self.addWidget(self.plane)
        self._judgement: Judgement | None = None

    @functools.cached_property
    def examples(self) -> ExampleGrid:
        self._adopt(view := ExampleGrid())
        return view

    @functools.cached_property
    def samples(self) -> SamplesView:
        self._add(view := SamplesView())
        view.example_picked.connect(self.picked)
        return view

    @functools.cached_property
    def sheet(self) -> PictureRows:
        self._add(view := PictureRows("Samples"))
        return view

    @functools.cached_property
    def world(self) -> WorldView:
        self._add(view := WorldView())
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

    @functools.cached_property
    def confusion(self) -> ConfusionMatrix:
        self._add(view := ConfusionMatrix())
        view.opened.connect(self._pick_cell)
        return view

    @functools.cached_property
    def scatter(self) -> ScatterChart:
        self._add(view := ScatterChart("Predicted against actual"))
        return view

    def show_judgement(self, judgement: Judgement, target: int = 0) -> None:
        """Show the confusion matrix, or predicted against actual."""
        self._judgement = judgement = judgement.of_target(target)
        if judgement.dataset.has_classes:
            self.confusion.show_judgement(judgement)
            self.setCurrentWidget(self.confusion)
        else:
            name = judgement.dataset.targets.names[target]
            self.scatter.show_fit(name, judgement.actual[:, target], judgement.answers[:, target])
            self.scatter.name_rows(judgement)
            self.setCurrentWidget(self.scatter)

    def show_snapshot(self, snapshot: Snapshot, target: int = 0) -> None:
        shown: QWidget
        if policy := snapshot.policy:
            world, architecture = policy.states.world, snapshot.run.setup.architecture
            (shown := self.world).show_agent(world, architecture, snapshot.weights, policy)
        elif (scene := snapshot.samples) and (dataset := snapshot.run.dataset).is_shaped:
            pictures = untitled(maps.row_pictures(dataset.signature, scene.x), scene.columns)
            (shown := self.sheet).show_rows(pictures, maps.aspect(dataset))
        elif (showcase := snapshot.showcase) is None:
            (shown := self.plane).show_snapshot(snapshot, target)
        elif isinstance(showcase, TextShowcase):
            (shown := self.samples).show_showcase(showcase, snapshot.viewpoint.example)
        elif showcase.trace:
            (shown := self.forecast).show_snapshot(snapshot, target)
        elif showcase.forecast:
            (shown := self.series).show_showcase(showcase, target)
        else:
            (shown := self.examples).show_showcase(showcase, target)
        self.setCurrentWidget(shown)

    def _adopt(self, view: ExampleGrid | SeriesView | ForecastView) -> None:
        view.picked.connect(self.picked.emit)
        self._add(view)

    def _add(self, view: QWidget) -> None:
        self.addWidget(view)
        self.chart_built.emit(view)

    def _pick_cell(self) -> None:
        if (judgement := self._judgement) and (cell := self.confusion.cell):
            self.confusion.choose(None)
            actual, predicted = (class_name(judgement.classes[number]) for number in cell)
            rows = judgement.rows[judgement.worst_first(cell=cell)]
            self.rows_picked.emit(rows, f"{actual} taken for {predicted}")
