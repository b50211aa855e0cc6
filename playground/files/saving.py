"""Saving and exporting from the window. A failure leaves any old file as it was."""

import codecs
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from engine.analysis.plane import Axes
from engine.common.atomic import write_atomically
from engine.common.errors import InputError, naming
from engine.common.progress import Cancelled
from engine.common.words import counted
from engine.files.outputs import Kind, check_writable, is_read_only, objection_to_replacing
from engine.files.preset import preset_text, save_preset
from engine.files.saved_run import Work, save_run
from engine.files.suffixes import PRESET_SUFFIX, RUN_SUFFIX
from engine.training.run import Run
from playground.common.messages import ask, reporting
from playground.common.preferences import Preferences
from playground.common.tasks import run_drawing, run_task
from playground.document.document import Document
from playground.files.dialogs import choose_destination
from playground.files.downloading import run_with_downloads
from playground.files.exporting import (
    ALL_EXPORTS,
    PICTURES,
    data_files,
    describe_export,
    export_files,
    write_files,
)
from widgets.dialogs.title import TitleDialog
from widgets.toolkit.capture import capture


class Saver(QObject):
    done = Signal(str)  # a line for the status bar

    def __init__(self, window: QWidget, document: Document, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._document, self._preferences = window, document, preferences
        self.axes: Axes | None = None  # of the result on screen

    def copy(self) -> None:
        preset = self._document.preset
        QGuiApplication.clipboard().setText(preset_text(preset, None))
        what = "the lesson" if preset.experiment.steps else "the experiment"
        self.done.emit(f"Copied {what} as text. Paste it into a message, or another window.")

    def save_run(self, *, choose: bool = False) -> bool:
        """Save the whole run, even while an earlier moment is shown. Return whether it saved."""
        path = None if choose else self._document.path
        if path and (doubt := self._doubt_about_own_file(path)):
            answers = "Save As…", "Replace it", "Cancel"
            if (answer := ask(self._window, "Save run", doubt, *answers)) == "Cancel":
                return False
            path = path if answer == "Replace it" else None
        path = path or self.choose_destination("Save run", RUN_SUFFIX)
        work = self._document.work  # Training goes on behind the dialog.
        if path and self._write_work(work, path):
            self._document.mark_saved(work.run, path, work.pins)
            epoch = work.run.state.counters.epoch
            self.done.emit(f"Saved {path.name}, with its data and its training to epoch {epoch:,}.")
            return True
        return False

    def save_preset(self) -> None:
        """Save the settings that are on screen as a preset."""
        run, preset = self._document.run, self._document.preset
        path = self.choose_destination("Save preset", PRESET_SUFFIX)
        if path and self.write(path, lambda: save_preset(preset, path)):
            self._document.mark_saved(run, None)
            self._preferences.note_file(path)
            aside = "" if preset is run.setup else " Save Lesson keeps the steps too."
            self.done.emit(f"Saved the settings in {path.name}.{aside}")
            if edits := len(run.state.marks):
                text = (
                    f"A preset holds only the final settings. You made {counted(edits, 'change')} "
                    "during this run, so it will train differently. Save the run to keep it all."
                )
                ask(self._window, "Preset saved", text, "OK")

    def has_named_lesson(self) -> bool:
        """Ask for a title if the lesson was begun here, and return whether it now has one."""
        document = self._document
        if not (document.bookmark and document.bookmark.needs_title):
            return True
        dialog = TitleDialog(
            self._window, document.run.experiment.changed(title="", description="")
        )
        dialog.setWindowTitle("Name the lesson")
        if is_named := bool(dialog.exec()):
            document.edit(dialog.edit)
        dialog.deleteLater()
        return is_named

    def save_lesson(self) -> None:
        """Save the lesson from its first step, with any new title and hidden or locked controls."""
        if not self.has_named_lesson() or (bookmark := self._document.bookmark) is None:
            return
        start = bookmark.start_to_save(run := self._document.run)
        path = self.choose_destination("Save lesson", PRESET_SUFFIX)
        if path and self.write(path, lambda: save_preset(start, path)):
            self._document.mark_lesson_saved(run)
            self._preferences.note_file(path)
            self.done.emit(f"Saved the lesson in {path.name}, as it starts.")

    def export(self, suffix: str) -> None:
        export, document = ALL_EXPORTS[suffix], self._document
        name = f"{document.run.experiment.title} model" if export.kind == Kind.MODEL else ""
        if (path := self.choose_destination(f"Export: {export.title}", suffix, name)) is None:
            return
        run = Run.start(document.preset) if suffix == PRESET_SUFFIX else document.run
        with reporting(self._window, "Cannot export this"):
            for each, kind in export.files(path).items():
                check_writable(each, filter(None, [*data_files(run), document.path]))
                # The file dialog has asked about the first, but without saying what it is.
                if each != path or kind == Kind.MODEL:
                    self._confirm(each, objection_to_replacing(each, kind))
            perform = run_drawing if suffix in PICTURES else run_with_downloads
            files = perform(
                self._window,
                "Exporting",
                lambda p: export_files(run, path, p, self.axes, document.pins),
            )
            if self.write(path, lambda: write_files(files)):
                self.done.emit(f"Exported {describe_export(run, files)}")

    def save_picture(self, view: QWidget, suffix: str) -> None:
        content = capture(view, suffix)
        if path := self.choose_destination("Save picture", suffix, view.accessibleName()):
            self.save_output(path, [content])

    def save_table(self, name: str, content: bytes, *sources: Path) -> None:
        if path := self.choose_destination(f"Save {name}", ".csv", name):
            self.save_output(path, [for_excel(content)], *sources)

    def save_output(self, path: Path, content: Iterable[bytes], *sources: Path) -> None:
        def write() -> None:
            check_writable(path, [*sources, *data_files(self._document.run)])
            with naming(path):
                write_atomically(path, content)

        if self.write(path, write):
            self.done.emit(f"Saved {path.name}.")

    def offer_to_save(self) -> bool:
        """Offer to save the open work, and return whether it may now be dropped."""
        document, title = self._document, f"“{self._document.run.experiment.title}”"
        unsaved = {
            f"Your changes to {title}": document.has_unsaved_edits,
            f"The trained weights of {title}": document.has_unsaved_training,
        }
        what = next(filter(unsaved.get, unsaved), "")
        if document.has_unsaved_pins:  # They may be from other data.
            what = f"{what} and your pinned runs" if what else "Your pinned runs"
        answer = self._ask_to_save(f"{what} have not been saved.")
        return self.save_run() if answer == "Save…" else answer != "Cancel"

    def offer_to_save_set_aside(self) -> bool:
        """Offer to save the work taken off the screen, and return whether it may be dropped."""
        for work in self._document.set_aside:
            title, epoch = work.run.experiment.title, work.run.state.counters.epoch
            answer = self._ask_to_save(
                f"“{title}”, which you left at epoch {epoch:,}, has not been saved."
            )
            if answer == "Save…":
                path = self.choose_destination("Save run", RUN_SUFFIX, title)
                if not (path and self._write_work(work, path)):
                    return False
                self._document.forget_set_aside(work)
            elif answer == "Cancel":
                return False
        return True

    def write(self, path: Path, write: Callable[[], None]) -> bool:
        with reporting(self._window, "Cannot save this"):
            run_task(self._window, f"Saving {path.name}", lambda _: write(), can_cancel=False)
            return True
        return False

    def choose_destination(self, title: str, suffix: str, name: str = "") -> Path | None:
        stem = re.sub(r"\W+", "-", name or self._document.run.experiment.title).strip("-").lower()
        start = self._preferences.folder / f"{stem[:60] or 'network'}{suffix}"
        path = choose_destination(self._window, title, start)
        with reporting(self._window, "Cannot save this"), naming(path or start):
            if path and is_read_only(path):
                raise InputError("it is read-only. Choose another name.")
            return path
        return None

    def _write_work(self, work: Work, path: Path) -> bool:
        if is_saved := self.write(path, lambda: save_run(work.run, path, work.pins, work.bookmark)):
            self._preferences.note_file(path)
        return is_saved

    def _doubt_about_own_file(self, path: Path) -> str:
        if self._document.has_changed_on_disk:
            return (
                f"Another window or program has saved {path.name} since you opened or saved it. "
                "Replacing it would lose that work."
            )
        if self._document.would_lose_saved_training:
            return (
                f"Training has started again, so the trained weights in {path.name} would be lost."
            )
        return f"{path.name} is read-only." if is_read_only(path) else ""

    def _ask_to_save(self, text: str) -> str:
        return ask(self._window, "Unsaved work", text, "Save…", "Don't save", "Cancel")

    def _confirm(self, path: Path, objection: str) -> None:
        text, answers = f"{path.name}: {objection}", ("Replace it", "Cancel")
        if objection and ask(self._window, "Replace?", text, *answers, default=-1) == "Cancel":
            raise Cancelled


def for_excel(csv: bytes) -> bytes:
    """Excel needs a byte order mark to read UTF-8, but many programs take it for part of the first
    column's name. So it is added only where it makes a difference."""
    return csv if csv.isascii() else codecs.BOM_UTF8 + csv
