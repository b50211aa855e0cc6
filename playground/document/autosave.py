"""Copies of the unsaved work, kept up to date in case the program is killed."""

import contextlib
import secrets
import threading
import time
from itertools import zip_longest
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from engine.common.errors import InputError
from engine.files.saved_run import Work, pack_data, save_run
from engine.files.suffixes import RUN_SUFFIX
from playground.common.preferences import settings_folder
from playground.document.document import Document

_SECONDS = 5
_LEISURE = 10  # Saves are at least this many times their own duration apart, for large networks.


def _lock_for(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # It is stale only when its process has ended.
    return lock


class _Copy:
    """One autosave file. Its lock tells other windows that it is not an orphan."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / f"{secrets.token_hex(8)}{RUN_SUFFIX}"
        self.lock = _lock_for(self.path)
        self.work: Work | None = None

    def write(self, work: Work | None) -> None:
        if work is None:
            self.path.unlink(missing_ok=True)
        elif work != self.work:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not self.lock.isLocked():
                self.lock.tryLock(0)
            save_run(work.run, self.path, work.pins, work.bookmark)
        self.work = work


class Autosave(QObject):
    failed = Signal(str)  # once, until it has worked again

    def __init__(self, parent: QObject, document: Document) -> None:
        super().__init__(parent)
        self._document, self._folder = document, settings_folder() / "autosave"
        self._copies = [_Copy(self._folder)]  # of the open work, then of what Undo has set aside
        self._kept: list[Work | None] = [None]
        self._thread: threading.Thread | None = None
        self._due, self._is_failing = 0.0, False
        self._timer = QTimer(self, interval=1000 * _SECONDS)
        self._timer.timeout.connect(self._keep_if_due)

    @property
    def path(self) -> Path:
        return self._copies[0].path

    def start(self) -> None:
        self._timer.start()

    def keep(self) -> None:
        """Start saving in another thread and return at once. That is safe: a run never changes."""
        document = self._document
        works = [document.work if document.is_unsaved else None, *document.set_aside]
        if works != self._kept and not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._write, args=[works], name="autosave")
            self._thread.start()

    def keep_now(self) -> None:
        self.wait()
        self.keep()
        self.wait()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def close(self) -> None:
        """Stop and delete the copies, as the user has saved their work or has chosen not to."""
        self._timer.stop()
        self.wait()
        self._write([None])
        for copy in self._copies:
            copy.lock.unlock()

    def orphans(self) -> list[Path]:
        """The autosave files left by instances that are no longer running, newest first."""
        found, own = {}, {copy.path for copy in self._copies}
        with contextlib.suppress(OSError):
            for path in self._folder.glob(f"*{RUN_SUFFIX}"):
                if path not in own and (lock := _lock_for(path)).tryLock(0):
                    lock.unlock()
                    found[path] = path.stat().st_mtime
        return sorted(found, key=found.__getitem__, reverse=True)

    def take_over(self, orphan: Path) -> None:
        """Make an orphan this window's autosave file, so it stays on disk until saved over."""
        self.wait()
        with contextlib.suppress(OSError):
            self._copies[0].lock.tryLock(0)
            orphan.replace(self.path)

    def _keep_if_due(self) -> None:
        if time.monotonic() > self._due:
            self.keep()

    def _write(self, works: list[Work | None]) -> None:
        self._copies += [_Copy(self._folder) for _ in works[len(self._copies) :]]
        try:
            if works[0]:
                pack_data(works[0])  # This is done only once, so it must not set the pace.
            began = time.monotonic()
            # Work that has moved to another copy is written there before its old copy goes.
            pairs = list(zip_longest(self._copies, works))[::-1]
            for copy, work in sorted(pairs, key=lambda pair: pair[1] is None):
                copy.write(work)
            self._kept, self._is_failing = works, False
            self._due = began + _LEISURE * (time.monotonic() - began)
        except (InputError, OSError, MemoryError) as error:
            if any(works) and not self._is_failing:
                self._is_failing = True
                self.failed.emit(f"Autosave is not working, so save your work yourself. {error}")
