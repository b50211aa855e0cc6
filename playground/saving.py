"""Saving and exporting from the window. A failure leaves any old file as it was."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from engine.files.preset import (
    preset_text,
    save_preset,
)
from engine.files.saved_run import RUN_SUFFIX, save_run
from engine.words import counted
from playground.document import Document
from playground.exporting import ALL_EXPORTS, PICTURES, OnScreen, export_content, write_output
from playground.file_dialogs import choose_destination
from playground.messages import ask, reporting
from playground.preferences import Preferences
from playground.sources import PRESET_SUFFIX
from playground.tasks import run_drawing, run_task
from widgets.capture import capture


class Saver(QObject):
    done = Signal(str)  # a line for the status bar

    def __init__(self, window: QWidget, document: Document, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._document, self._preferences = window, document, preferences
        self.screen: OnScreen | None = None

    def copy(self) -> None:
        QGuiApplication.clipboard().setText(preset_text(self._document.preset, None))
        what = "the lesson" if self._document.bookmark else "the experiment"
        self.done.emit(f"Copied {what} as text. Paste it into a message, or another window.")

    def save_run(self, *, choose: bool = False) -> bool:
        """All of it, even while an earlier moment is shown."""
        path = (not choose and self._document.path) or self.choose_destination(
            "Save run", RUN_SUFFIX
        )
        work = self._document.work  # Training goes on behind the dialog.
        run = work.run
        if path and self.write(path, lambda: save_run(run, path, work.pins, work.bookmark)):
            self._document.mark_saved(run, path, work.pins)
            self._preferences.note_file(path)
            epoch = run.state.counters.epoch
            self.done.emit(f"Saved {path.name}, with its data and its training to epoch {epoch:,}.")
            return True
        return False

    def save_preset(self) -> None:
        run, preset = self._document.run, self._document.preset
        path = self.choose_destination("Save preset", PRESET_SUFFIX)
        if path and self.write(path, lambda: save_preset(preset, path)):
            self._document.mark_saved(run, None)
            self._preferences.note_file(path)
            if preset is not run.setup:
                self.done.emit(
                    f"Saved the lesson in {path.name}, as it starts. To keep this step's settings, "
                    "save the run, or leave the lesson first."
                )
                return
            self.done.emit(f"Saved the settings in {path.name}.")
            if edits := len(run.state.marks):
                text = (
                    f"A preset holds only the final settings. You made {counted(edits, 'change')} "
                    "during this run, so it will train differently. Save the run to keep it all."
                )
                ask(self._window, "Preset saved", text, "OK")

    def export(self, suffix: str) -> None:
        path = self.choose_destination(f"Export: {ALL_EXPORTS[suffix][0]}", suffix)
        run, preset = self._document.run, self._document.preset
        if path is None:
            return
        screen = self.screen and replace(self.screen, pins=self._document.pins)
        if suffix == PRESET_SUFFIX and preset is not run.setup:
            run = preset.start()
        with reporting(self._window, "Cannot export this"):
            perform = run_drawing if suffix in PICTURES else run_task
            content = perform(
                self._window,
                "Exporting",
                lambda progress: export_content(run, path, progress, screen),
            )
            if self.write(path, lambda: write_output(run, path, content)):
                which = screen.which if screen and suffix in PICTURES else None
                has_weights = suffix not in (".csv", ".toml", ".gif")
                weights = f", with {run.describe_weights(which)}" * has_weights
                self.done.emit(f"Exported {path.name}{weights}.")

    def save_picture(self, view: QWidget, suffix: str) -> None:
        run, content = self._document.run, capture(view, suffix)
        path = self.choose_destination("Save picture", suffix, view.accessibleName())
        if path and self.write(path, lambda: write_output(run, path, content)):
            self.done.emit(f"Saved {path.name}.")

    def offer_to_save(self) -> bool:
        """Whether it is all right to let go of the open work."""
        document, title = self._document, f"“{self._document.run.experiment.title}”"
        unsaved = {
            f"Your changes to {title}": document.has_unsaved_edits,
            f"The trained weights of {title}": document.has_unsaved_training,
        }
        what = next(filter(unsaved.get, unsaved), "")
        if document.has_unsaved_pins:  # They may be from other data.
            what = f"{what} and your pinned runs" if what else "Your pinned runs"
        text = f"{what} have not been saved."
        answer = ask(self._window, "Unsaved work", text, "Save…", "Don't save", "Cancel")
        return self.save_run() if answer == "Save…" else answer != "Cancel"

    def write(self, path: Path, write: Callable[[], None]) -> bool:
        with reporting(self._window, "Cannot save this"):
            run_task(self._window, f"Saving {path.name}", lambda _: write(), can_cancel=False)
            return True
        return False

    def choose_destination(self, title: str, suffix: str, name: str = "") -> Path | None:
        stem = re.sub(r"\W+", "-", name or self._document.run.experiment.title).strip("-").lower()
        start = self._preferences.folder / f"{stem[:60] or 'network'}{suffix}"
        return choose_destination(self._window, title, start)
