"""Keeps a Predict page up to date while it is open."""

import codecs
import functools
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from engine.common.errors import InputError
from engine.common.progress import Progress
from engine.models.predictor import Predictor
from engine.predicting.series import latest_window
from engine.training.run import Run
from engine.uncertainty.intervals import Interval, Uncertainty
from playground.common.messages import reporting
from playground.common.preferences import Preferences
from playground.common.tasks import run_task
from playground.files.dialogs import DATA_FILTER, IMAGE_FILTER, choose_folder
from playground.files.downloading import run_with_downloads
from playground.files.exporting import final_model_of
from playground.files.file_predicting import FilePredicting, OpenFile, Source, origin_of
from playground.files.forecasting import forecast_row, forecast_table
from playground.files.saving import Saver
from widgets.charts.forecast_plot import BAND_SHARE
from widgets.pages.photos.answers import predicted_pictures
from widgets.pages.predict import PredictPage

if TYPE_CHECKING:  # It loads Polars, so it is imported when it is first used.
    from engine.predicting.files import PredictedFile
    from engine.predicting.saved_columns import Results

_REFRESH_MILLISECONDS = 150


@dataclass(frozen=True)
class _OpenTable(OpenFile):
    predicted: "PredictedFile"
    kept: tuple[str, ...] = ()  # of its own columns, if not all
    results: "Results | None" = None  # if not all, under their usual headings

    @property
    def narrowed(self) -> "PredictedFile":
        predicted = self.predicted.keeping(self.kept) if self.kept else self.predicted
        return predicted.with_results(self.results) if self.results else predicted


class Predicting(FilePredicting[PredictPage, _OpenTable]):
    def __init__(
        self, page: PredictPage, source: Source, preferences: Preferences, saver: Saver
    ) -> None:
        super().__init__(page, source, preferences, saver)
        self._kept: tuple[str, ...] = ()
        self._results: dict[object, Results | None] = {}  # the last choice from each offer
        self._known: Uncertainty | None = None
        self._timer = QTimer(self, interval=_REFRESH_MILLISECONDS, singleShot=True)
        self._timer.timeout.connect(self._answer)
        page.changed.connect(self._answer)
        page.threshold.chosen.connect(self._show_file)
        page.interval_requested.connect(self._update_interval)
        page.folder_requested.connect(self._choose_folder)
        page.future_requested.connect(lambda: self.open(None))
        page.columns_requested.connect(self._choose_columns)

    def refresh_soon(self) -> None:
        if self.page.isVisible() and not self._timer.isActive():
            self._timer.start()

    def refresh(self) -> None:
        if self.page.isVisible():
            self._answer()
            QTimer.singleShot(0, self, self._offer_future)

    def open(self, path: Path | None) -> None:
        """Predict for a file, or with none, for the steps beyond a forecast's data."""
        from engine.predicting.files import predict_file

        source, page = self._source(), self.page
        with reporting(page, "Cannot predict for this file" if path else "Cannot forecast"):
            if (model := final_model_of(source)).signature.problem.series:
                predict = functools.partial(forecast_table, source, path, page.share)
            else:
                assert path
                predict = functools.partial(predict_file, model, path, None, self._interval(source))
            title = f"Reading {path.name}" if path else "Forecasting"

            def work(progress: Progress) -> "PredictedFile":
                predicted = predict(progress)
                predicted.scores  # noqa: B018  (Or the window's thread would work them out.)
                return predicted

            predicted = run_with_downloads(page, title, work)
            kept = self._kept if set(self._kept) <= set(predicted.names) else ()
            self._file = _OpenTable(
                model, path, predicted, kept, self._results.get(_offer(predicted))
            )
            self._show_file()

    def save_future(self) -> None:
        """Save what the chart draws of a forecast's future, for every series."""
        with reporting(self.page, "Cannot forecast"):
            work = functools.partial(forecast_table, self._source(), None, BAND_SHARE)
            self._write(run_task(self.page.window(), "Forecasting", work), None)

    def follow_change(self) -> None:
        """Refresh after an edit. The open file is closed if the edit changes the columns read."""
        file, model = self._file, final_model_of(self._source())
        if file and file.model.signature is not model.signature:
            self._file = None
            self._show_file()
        elif file and file.predicted.prediction.decision != model.decision:
            self._file = replace(file, predicted=file.predicted.decided(model.decision))
            self._show_file()
        self.refresh()

    def _offer_future(self) -> None:
        """A forecast on a calendar has no row to type, so its future takes that place."""
        run, file = self._source(), self._file
        is_due = not file or (not file.path and self._is_stale(file))
        is_free = self.page.isVisible() and not QApplication.activeModalWidget()
        if (
            is_due
            and is_free
            and isinstance(run, Run)
            and run.has_trained
            and run.dataset.problem.framing
        ):
            self.open(None)

    def _interval(self, source: Run | Predictor) -> Interval | None:
        if not self.page.share:
            return None
        judged = source.model() if isinstance(source, Run) else source
        if not (self._known and self._known.model.has_same_answers(judged)):
            self._known = (
                Uncertainty.of_run(source)
                if isinstance(source, Run)
                else Uncertainty.of_model(source)
            )
        return Interval(self._known, self.page.share)

    def _update_interval(self) -> None:
        if self._file:
            self.open(self._file.path)
        self._answer()

    def _answer(self) -> None:
        from engine.predicting.files import predict_row

        source, page = self._source(), self.page
        model, run = final_model_of(source), source if isinstance(source, Run) else None
        problem = model.signature.problem
        if model.signature is not page.signature:
            is_typed = problem.series and not problem.framing
            page.show_signature(
                model.signature, latest_window(run.dataset) if run and is_typed else {}
            )
        page.offer_interval(bool(run or (model.gives_distribution and not problem.series)))
        page.future_button.setVisible(bool(run and problem.series))
        page.show_weights(origin_of(source))
        try:
            if page.typed and problem.series:
                page.show_answer(forecast_row(source, page.typed, page.share))
            elif page.typed:
                interval = self._interval(source)
                page.show_answer(predict_row(model, page.typed, interval))
        except InputError as error:
            page.show_refusal(str(error))
        self._show_note()

    def _file_filter(self) -> str:
        inputs = final_model_of(self._source()).signature.inputs
        return IMAGE_FILTER if inputs.takes_pictures else DATA_FILTER

    def _choose_folder(self) -> None:
        if path := choose_folder(self.page, "Predict for a folder", self._preferences.folder):
            self.open(path)

    def _choose_columns(self) -> None:
        from widgets.dialogs.kept_columns import KeptColumnsDialog  # It loads Polars.

        if (file := self._file) is None:
            return
        names = file.predicted.names
        dialog = KeptColumnsDialog(self.page, file.predicted, file.kept or names, file.results)
        if dialog.exec():
            self._kept = () if dialog.kept == names else tuple(dialog.kept)
            results = None if dialog.results == file.predicted.results else dialog.results
            self._results[_offer(file.predicted)] = results
            self._file = self._file and replace(self._file, kept=self._kept, results=results)
            self._show_file()
        dialog.deleteLater()

    def _show_file(self) -> None:
        file, threshold = self._file, self.page.threshold.value
        self.page.show_pictures(
            predicted_pictures(file.model, file.predicted, threshold) if file else None
        )
        self.page.show_file(self._file.narrowed if self._file else None)
        self._show_note()

    def _show_note(self) -> None:
        if file := self._file:
            weights = self._weights_of(file)
            framing = file.model.signature.problem.framing
            if file.path:
                self.page.show_file_note(f"{file.path.name}, predicted with {weights}.")
            else:
                refitted = ", fitted further on all the rows" if framing else ""
                self.page.show_file_note(f"the future, from {weights}{refitted}.")
                self.page.close_button.setVisible(not framing)

    def _save_file(self, file: _OpenTable) -> None:
        self._write(file.narrowed, file.path)

    def _write(self, predicted: "PredictedFile", source: Path | None) -> None:
        title = self._source().experiment.title
        name = f"{source.stem}-predictions" if source else f"{title} forecast"
        if path := self._saver.choose_destination("Save predictions", ".csv", name):
            rows = predicted.csv_in_own_marks(self.page.threshold.value)
            # As `for_excel` does, but without holding all the rows at once.
            mark = b"" if predicted.is_ascii else codecs.BOM_UTF8
            self._saver.save_output(path, chain([mark], rows), *filter(None, [source]))


def _offer(predicted: "PredictedFile") -> object:
    """A key that is equal for two files with the same results to choose from."""
    return predicted.prediction.signature.targets.names, tuple(predicted.results)
