"""Opening files, links and pasted text in the window. A failure leaves the open work as it was."""

import hashlib
import re
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from engine.common.atomic import write_atomically
from engine.common.errors import InputError, MissingFile, naming
from engine.common.progress import Cancelled
from engine.data.reading.content import check_size
from engine.experiments.experiment import Experiment
from engine.files.preset import (
    MAX_PRESET_BYTES,
    outside_files,
    parse_preset,
)
from engine.files.saved_model import read_model
from engine.files.saved_run import Work, read_work
from engine.files.suffixes import is_data_file
from engine.files.tf_playground import experiment_of_link, is_link
from engine.models.predictor import Predictor
from engine.training.run import Run
from engine.training.setup import Setup
from playground.common.messages import ask, reporting
from playground.common.preferences import Preferences, settings_folder
from playground.common.tasks import run_task
from playground.document.autosave import Autosave
from playground.document.document import Document
from playground.files.dialogs import (
    DATA_FILTER,
    TEXT_FILTER,
    WORK_FILTER,
    choose_file,
    choose_folder,
)
from playground.files.downloading import run_with_downloads
from playground.files.importing import choose_columns, import_data
from playground.files.model_dialog import ModelDialog
from playground.files.saving import Saver
from playground.files.sources import locate, read_source, start_preset
from presets import SHIPPED_PRESETS

_SHORTEST_TEXT = 100  # characters
_PRESET_LINE = re.compile(
    r"(?m)^\s*(\[(data|training|output|\[layers\]|\[steps\])\]|(format|title|layers) *=)"
)


class Opener(QObject):
    opening = Signal(object)  # the run
    opened = Signal(object)
    kept_setup = Signal()  # for a data file with the same columns
    done = Signal(str)  # a line for the status bar

    def __init__(
        self, window: QWidget, document: Document, preferences: Preferences, saver: Saver
    ) -> None:
        super().__init__(window)
        self._window, self._document, self._preferences = window, document, preferences
        self._saver = saver

    @property
    def recent_files(self) -> list[Path]:
        return self._preferences.recent_files

    def choose_and_open(self, *, data: bool = False) -> None:
        if path := self.choose_file(
            "Open data" if data else "Open", DATA_FILTER if data else WORK_FILTER
        ):
            self.open(str(path))

    def choose_file(self, title: str, kinds: str) -> Path | None:
        return choose_file(self._window, title, self._preferences.folder, kinds)

    def choose_folder(self) -> None:
        if path := choose_folder(self._window, "Open a folder of images", self._preferences.folder):
            self.open(str(path))

    def choose_text(self) -> None:
        if path := self.choose_file("Open text", TEXT_FILTER):
            self.open(str(path), as_text=True)

    def open(self, source: str, *, as_text: bool = False) -> None:
        with reporting(self._window, "Cannot open this"):
            if is_link(source):
                self.take(Work(Run.start(Setup.load(experiment_of_link(source)))), "the link")
                return
            path = locate(source).absolute()
            if as_text or is_data_file(path):
                run, is_kept = import_data(self._window, path, self._document.run, as_text=as_text)
                self.take(Work(run), path.name)
                if is_kept:
                    self.kept_setup.emit()
            else:
                opened = run_task(self._window, f"Opening {path.name}", lambda _: read_source(path))
                if isinstance(opened, Work):
                    self.take(opened, path.name, path)
                elif isinstance(opened, Predictor):
                    ModelDialog(self._window, opened, path, self._preferences, self._saver)
                else:
                    self._open_preset(opened, path)
            if path not in SHIPPED_PRESETS.values():
                self._preferences.note_file(path)

    def offer_recovery(self, autosave: Autosave) -> bool:
        """Whether autosaved work was recovered. After the newest, the rest wait for next time."""
        for path in autosave.orphans():
            with reporting(self._window, "Cannot recover this"), naming(path):
                when = datetime.fromtimestamp(path.stat().st_mtime).strftime("%d %B at %H:%M")
                text = f"The program ended on {when.lstrip('0')} before {_named(path)} was saved."
                answers = "Recover", "Discard", "Not now"
                answer = ask(self._window, "Recover your work?", text, *answers)
                if answer == "Discard":
                    path.unlink()
                    continue
                if answer == "Recover":
                    self._recover(path, autosave)
                return answer == "Recover"
        return False

    def paste(self) -> None:
        """Open a copied file, or whatever text has been copied."""
        copied = QGuiApplication.clipboard().mimeData()
        if copied and copied.hasUrls() and copied.urls()[0].isLocalFile():
            return self.open(copied.urls()[0].toLocalFile())
        return self.open_text(QGuiApplication.clipboard().text())

    def open_text(self, text: str) -> None:
        """Open a link, preset, table or plain text. Data goes in a file, for a preset to name."""
        from engine.data.reading.verbatim import kind_of_text

        if is_link(text):
            return self.open(text)
        if _PRESET_LINE.search(text[:100_000]):
            with reporting(self._window, "Cannot paste this"):
                content = text.encode(errors="replace")
                check_size(len(content), MAX_PRESET_BYTES)
                self._open_preset(parse_preset(content, self._preferences.folder), None)
            return None
        is_plain = len(text) >= _SHORTEST_TEXT and bool(kind_of_text(text))
        if "\n" not in text.strip() and not is_plain:
            return self.done.emit(
                "There is nothing to paste. Copy some rows of a spreadsheet, a text, a preset or "
                "a TensorFlow Playground link first."
            )
        content = text.encode("utf-8-sig", errors="replace")
        path = (
            settings_folder()
            / "pasted"
            / hashlib.sha256(content).hexdigest()[:12]
            / ("Pasted text.txt" if is_plain else "Pasted data.tsv")
        )
        with reporting(self._window, "Cannot paste this"), naming(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, content)
            self.open(str(path))
        return None

    def choose_columns(self) -> None:
        with reporting(self._window, "Cannot use these columns"):
            edit = choose_columns(self._window, self._document.run)
            self._document.edit(lambda _: edit)

    def _recover(self, path: Path, autosave: Autosave) -> None:
        work = run_task(self._window, "Recovering", lambda _: read_work(path))
        self.opening.emit(work.run)
        self._document.recover(work)
        autosave.take_over(path)
        self.opened.emit(work.run)
        more = " More unsaved work waits for the next start." if autosave.orphans() else ""
        self.done.emit(f"Recovered. It has not been saved yet.{more}")

    def _open_preset(self, experiment: Experiment, path: Path | None) -> None:
        """Open a preset, asking before it reads outside its folder. A pasted one has no path."""
        named = path or Path("The pasted preset")
        if outside := outside_files(experiment, path and path.parent):
            where = " from outside its own folder" if path else ""
            text = "\n\n".join([f"{named.name} wants to read data{where}:", *outside, "Allow it?"])
            answers = "Read it", "Cancel"
            if ask(self._window, "Read this data?", text, *answers, default=-1) == "Cancel":
                raise Cancelled
        self.take(Work(self._start(experiment, named)), named.name, as_saved=experiment)

    def take(
        self, work: Work, name: str, path: Path | None = None, as_saved: Experiment | None = None
    ) -> None:
        """Replace the open work, after offering to save it. `path` is given for a saved run."""
        loses_pins = path and self._document.has_unsaved_pins
        if (self._document.is_worth_keeping or loses_pins) and not self._saver.offer_to_save():
            raise Cancelled
        self.opening.emit(work.run)
        self._document.open(work, path, as_saved)
        self.opened.emit(self._document.run)
        self.done.emit(work.run.experiment.description or f"Opened {name}.")

    def _start(self, experiment: Experiment, path: Path) -> Run:
        try:
            return run_with_downloads(
                self._window, "Reading the data", lambda p: start_preset(experiment, path, p)
            )
        except MissingFile as missing:
            text = f"{path.name} needs the data file {missing.path}, which is not there."
            if ask(self._window, "The data has moved", text, "Locate…", "Cancel") == "Cancel":
                raise Cancelled from None
            found = self.choose_file(f"Locate {missing.path.name}", DATA_FILTER)
            if found is None:
                raise Cancelled from None
            key = "file" if Path(experiment.data.file or "") == missing.path else "test_file"
        return self._start(
            experiment.changed(data=experiment.data.changed(**{key: str(found)})), path
        )


def _named(autosaved: Path) -> str:
    try:
        model = read_model(autosaved)
    except InputError:  # It can still be discarded.
        return "some work"
    return f"“{model.experiment.title}”, with {model.origin},"
