"""Keeps the Predict page up to date while it is open."""

import functools
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QTimer

from engine.errors import InputError
from engine.files.predictions import PredictedFile, predict_file, predict_row
from engine.files.saved_run import named_arrays
from engine.shapes import IMAGE
from engine.training.run import Run
from engine.uncertainty.intervals import Distribution, Interval, distribution
from playground.document import Document
from playground.exporting import write_output
from playground.file_dialogs import DATA_FILTER, IMAGE_FILTER
from playground.messages import reporting
from playground.opening import Opener
from playground.saving import Saver
from playground.tasks import run_task
from widgets.predict_page import PredictPage

_REFRESH_MILLISECONDS = 150


class Predicting(QObject):
    def __init__(self, page: PredictPage, document: Document, opener: Opener, saver: Saver) -> None:
        super().__init__(page)
        self._page, self._document, self._opener, self._saver = page, document, opener, saver
        self._file: tuple[Path, PredictedFile, str] | None = None
        self._known: tuple[Run, Distribution] | None = None
        self._timer = QTimer(self, interval=_REFRESH_MILLISECONDS, singleShot=True)
        self._timer.timeout.connect(self._answer)
        page.changed.connect(self._answer)
        page.threshold.chosen.connect(self._show_file)
        page.interval_requested.connect(self._update_interval)
        page.open_requested.connect(self._choose_file)
        page.close_requested.connect(self._forget_file)
        page.save_requested.connect(self._save)
        document.changed.connect(self._forget_file)

    def refresh_soon(self) -> None:
        if self._page.isVisible() and not self._timer.isActive():
            self._timer.start()

    def refresh(self) -> None:
        if self._page.isVisible():
            self._answer()

    def open(self, path: Path) -> None:
        run = self._document.run
        with reporting(self._page, "Cannot predict for this file"):
            interval = self._interval(run, may_wait=True)
            predicted = run_task(
                self._page,
                f"Reading {path.name}",
                lambda p: predict_file(run, path, None, interval, p),
            )
            weights = run.describe_weights() if run.has_trained else "untrained weights"
            self._file = (
                path,
                predicted,
                f"{path.name}, predicted at epoch {run.state.counters.epoch:,} with {weights}.",
            )
            self._show_file()

    def export(self) -> None:
        if self._file is None:
            self._choose_file()
        self._save()

    def _interval(self, run: Run, *, may_wait: bool) -> Interval | None:
        """Laplace takes a while, so it is worked out only when asked for."""
        if not self._page.share:
            return None
        if run.setup.objective.components:
            return Interval(distribution(run), self._page.share)
        if not (self._known and _predict_alike(self._known[0], run)):
            if not may_wait:
                return None
            work = functools.partial(distribution, run)
            self._known = run, run_task(self._page, "Working out the interval", work)
        return Interval(self._known[1], self._page.share)

    def _update_interval(self) -> None:
        with reporting(self._page, "Cannot give an interval"):
            self._interval(self._document.run, may_wait=True)
            if self._file:
                self.open(self._file[0])
        self._answer()

    def _answer(self) -> None:
        run, page = self._document.run, self._page
        page.show_dataset(run.dataset)
        page.show_weights(
            run.describe_weights() if run.has_trained else "untrained weights: press Play first"
        )
        try:
            if page.typed:
                page.show_answer(predict_row(run, page.typed, self._interval(run, may_wait=False)))
        except InputError as error:
            page.show_refusal(str(error))

    def _choose_file(self) -> None:
        kinds = IMAGE_FILTER if len(self._document.run.dataset.shape) == IMAGE else DATA_FILTER
        if path := self._opener.choose_file("Predict for a file", kinds):
            self.open(path)

    def _show_file(self) -> None:
        self._page.show_file(*(self._file[1:] if self._file else (None,)))

    def _forget_file(self) -> None:
        self._file = None
        self._show_file()
        self.refresh()

    def _save(self) -> None:
        if self._file is None:
            return
        (source, predicted, _) = self._file
        run = self._document.run
        threshold = self._page.threshold.value
        path = self._saver.choose_destination(
            "Save predictions", ".csv", f"{source.stem}-predictions"
        )
        # The byte order mark tells Excel that the text is UTF-8.
        if path and self._saver.write(
            path,
            lambda: write_output(
                run, path, predicted.csv_in_own_marks(threshold).encode("utf-8-sig"), source
            ),
        ):
            self._saver.done.emit(f"Saved {path.name}.")


def _predict_alike(one: Run, other: Run) -> bool:
    pairs = zip(named_arrays(one.weights()), named_arrays(other.weights()), strict=True)
    return one.setup is other.setup and all(np.array_equal(a, b) for (_, a), (_, b) in pairs)
