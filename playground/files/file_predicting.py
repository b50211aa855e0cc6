"""What the Predict pages share: an open file whose predictions may be older than the weights."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from PySide6.QtCore import QObject

from engine.models.predictor import Predictor
from engine.training.run import Run
from playground.common.preferences import Preferences
from playground.files.dialogs import choose_file
from playground.files.exporting import final_model_of
from playground.files.saving import Saver
from widgets.pages.predict import PredictPage
from widgets.pages.text.predict import TextPredictPage

Source = Callable[[], Run | Predictor]


@dataclass(frozen=True)
class OpenFile:
    model: Predictor  # that it was predicted with
    path: Path | None  # None for the steps beyond a forecast's data


Page = TypeVar("Page", PredictPage, TextPredictPage)
File = TypeVar("File", bound=OpenFile)


class FilePredicting(QObject, Generic[Page, File]):
    def __init__(self, page: Page, source: Source, preferences: Preferences, saver: Saver) -> None:
        super().__init__(page)
        self.page: Page = page
        self._source, self._preferences, self._saver = source, preferences, saver
        self._file: File | None = None
        page.open_requested.connect(self._choose_file)
        page.close_requested.connect(self._forget_file)
        page.save_requested.connect(self._save)

    def refresh(self) -> None:
        raise NotImplementedError

    def open(self, path: Path | None) -> None:
        raise NotImplementedError

    def export(self) -> None:
        if self._file is None:
            self._choose_file()
        self._save()

    def predict_again(self) -> None:
        if (file := self._file) and self._is_stale(file):
            self._file = None
            self.open(file.path)
            self._show_file()

    def _file_filter(self) -> str:
        raise NotImplementedError

    def _show_file(self) -> None:
        raise NotImplementedError

    def _save_file(self, file: File) -> None:
        raise NotImplementedError

    def _choose_file(self) -> None:
        folder = self._preferences.folder
        if path := choose_file(self.page, "Predict for a file", folder, self._file_filter()):
            self.open(path)

    def _forget_file(self) -> None:
        self._file = None
        self._show_file()
        self.refresh()

    def _is_stale(self, file: File) -> bool:
        return not file.model.has_same_answers(final_model_of(self._source()))

    def _weights_of(self, file: File) -> str:
        return "earlier weights" if self._is_stale(file) else file.model.origin

    def _save(self) -> None:
        """Save predictions from the weights on screen, even if they are newer than the file's."""
        self.predict_again()
        if self._file:
            self._save_file(self._file)


def origin_of(source: Run | Predictor) -> str:
    """Which weights answer, and a hint if they have learnt nothing yet."""
    is_untrained = isinstance(source, Run) and not source.has_trained
    return final_model_of(source).origin + (": press Play first" if is_untrained else "")
