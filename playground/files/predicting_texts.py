"""Keeps the Predict page of a model of text up to date while it is open."""

import functools
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer

from engine.analysis.continuing import Continuation, continuation
from engine.analysis.writing import GREEDY, USUAL_LENGTH, Sampling, Writer
from engine.common.jobs import Each, Updates
from engine.common.progress import Progress
from engine.data.text.examples import unpacked
from engine.models.predictor import Predictor
from engine.training.run import Run
from playground.common.messages import reporting
from playground.common.preferences import Preferences
from playground.common.tasks import run_task
from playground.files.dialogs import TEXT_FILTER
from playground.files.exporting import final_model_of
from playground.files.file_predicting import FilePredicting, OpenFile, Source, origin_of
from playground.files.saving import Saver, for_excel
from widgets.charts.spans import plain
from widgets.pages.text.predict import TextPredictPage

if TYPE_CHECKING:  # It loads Polars, so it is imported when it is first used.
    from engine.predicting.texts import PredictedTexts

_REFRESH_MILLISECONDS = 1000
_SHOWN_LINES, _SHOWN_PASSAGES, _SHOWN_LENGTH = 32, 3, 100


@dataclass(frozen=True)
class _OpenTexts(OpenFile):
    path: Path
    predicted: "PredictedTexts"


class TextPredicting(FilePredicting[TextPredictPage, _OpenTexts]):
    """It answers in a job, as writing takes a pass through the network for every token."""

    def __init__(
        self, page: TextPredictPage, source: Source, preferences: Preferences, saver: Saver
    ) -> None:
        super().__init__(page, source, preferences, saver)
        self.is_busy = self._is_due = False
        self._timer = QTimer(self, interval=_REFRESH_MILLISECONDS, singleShot=True)
        self._timer.timeout.connect(self._catch_up)
        page.changed.connect(self.refresh)
        page.slot.updated.connect(lambda _, result: page.show_answer(*result))
        page.slot.ended.connect(self._end)
        page.samples_requested.connect(self._save_samples)

    def refresh_soon(self) -> None:
        self._is_due = True
        if self.page.isVisible() and not (self._timer.isActive() or self.is_busy):
            self._timer.start()

    def refresh(self) -> None:
        source, page = self._source(), self.page
        model = final_model_of(source)
        if not (form := model.signature.problem.text):
            return
        if form != page.form:
            self._file = None
            page.show_form(form, _first_source(source) if isinstance(source, Run) else "")
        page.show_weights(origin_of(source))
        self._show_file()
        if page.isVisible() and not self._file:
            self.is_busy, self._is_due = True, False
            page.slot.start(functools.partial(_answers, model, page.box.value, page.sampling.value))

    def follow_change(self) -> None:
        self.refresh()

    def open(self, path: Path | None) -> None:
        from engine.data.reading.settings import Reading
        from engine.predicting.texts import predict_texts

        assert path
        model = final_model_of(self._source())
        with reporting(self.page, "Cannot predict for this file"):
            work = functools.partial(predict_texts, model, path, Reading())
            self._file = _OpenTexts(model, path, run_task(self.page, f"Reading {path.name}", work))
            self._show_file()

    def _catch_up(self) -> None:
        if self._is_due and not self.is_busy:
            self.refresh()

    def _end(self, error: str) -> None:
        self.is_busy = False
        if error:
            self.page.show_refusal(error)
        if self._is_due:
            self.refresh_soon()

    def _show_file(self) -> None:
        if file := self._file:
            weights = self._weights_of(file)
            self.page.show_file(file.predicted, f"{file.path.name}, predicted with {weights}.")
        else:
            self.page.show_file(None, "")

    def _file_filter(self) -> str:
        return TEXT_FILTER

    def _save_file(self, file: _OpenTexts) -> None:
        name = f"{file.path.stem}-predictions"
        if path := self._saver.choose_destination("Save predictions", ".csv", name):
            self._saver.save_output(path, [for_excel(b"".join(file.predicted.csv()))], file.path)

    def _save_samples(self) -> None:
        page, model = self.page, final_model_of(self._source())
        name = f"{model.experiment.title} samples"
        if (path := self._saver.choose_destination("Save samples", ".txt", name)) is None:
            return
        with reporting(page, "Cannot write samples"):
            settings = page.box.value, page.sampling.value, page.count.value
            text = run_task(page, "Writing", functools.partial(_samples, model, *settings))
            self._saver.save_output(path, [text.encode()])


def _first_source(run: Run) -> str:
    dataset, form = run.dataset, run.dataset.problem.text
    assert form
    row = dataset.rows(dataset.judged_part)[0]
    return plain(form, unpacked(form, dataset.x[row], dataset.y[row])[0])


def _answers(model: Predictor, typed: str, sampling: Sampling, _: Each) -> Updates:
    """What the model makes of the text, and the samples as they grow."""
    writer = Writer(model)
    form, context = writer.form, writer.context(typed)
    if form.has_source:
        yield 1, _translations(writer, typed, sampling) if typed.strip() else (None, [])
        return
    found = continuation(writer, typed)
    count, length = (
        (_SHOWN_PASSAGES, _SHOWN_LENGTH) if form.is_running else (_SHOWN_LINES, form.steps)
    )
    for step, each in enumerate(writer.writing([context] * count, sampling, length, 0)):
        yield step / length, (found, [writer.spell(typed, tokens) for tokens in each])


def _translations(
    writer: Writer, source: str, sampling: Sampling
) -> tuple[Continuation, list[str]]:
    """The likeliest, and how often each of some that are drawn at random came up."""
    form, context = writer.form, writer.context(source)
    likeliest = writer.write([context], GREEDY, form.steps)[0][: form.steps - len(context)]
    drawn = writer.write([context] * _SHOWN_LINES, sampling, form.steps)
    counts = Counter(plain(form, each) for each in drawn).most_common()
    lines = [f"{count:>2} × {text}" for text, count in counts]
    return continuation(writer, plain(form, likeliest), source), lines


def _samples(
    model: Predictor, prompt: str, sampling: Sampling, count: int, progress: Progress
) -> str:
    """A line for each, or for running text, with an empty line between them."""
    writer, written = Writer(model), list[list[int]]()
    length = USUAL_LENGTH if writer.form.is_running else writer.form.steps
    steps = writer.writing([writer.context(prompt)] * count, sampling, length, 0)
    for step, written in enumerate(steps):  # noqa: B007
        progress(step / length)
    end = "\n\n" if writer.form.is_running else "\n"
    return "".join(writer.spell(prompt, each) + end for each in written)
