"""A copy of the unsaved work, kept up to date in case the program is killed."""

import contextlib
import secrets
import threading
import time
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from engine.errors import InputError
from engine.files.saved_run import RUN_SUFFIX, Work, save_run
from playground.document import Document
from playground.preferences import settings_folder

_SECONDS = 5
_LEISURE = 20  # A large run is saved less often: once in so many times what it takes.


def _lock_for(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # It is stale only when its process has ended.
    return lock


class Autosave(QObject):
    failed = Signal(str)  # once, until it has worked again

    def __init__(self, parent: QObject, document: Document) -> None:
        super().__init__(parent)
        self._document, self._folder = document, settings_folder() / "autosave"
        self.path = self._folder / f"{secrets.token_hex(8)}{RUN_SUFFIX}"
        self._lock = _lock_for(self.path)
        self._kept: Work | None = None
        self._thread: threading.Thread | None = None
        self._due, self._is_failing = 0.0, False
        self._timer = QTimer(self, interval=1000 * _SECONDS)
        self._timer.timeout.connect(self._keep_if_due)

    def start(self) -> None:
        self._timer.start()

    def keep(self) -> None:
        """It returns at once. A run never changes, so another thread can save it."""
        document = self._document
        work = document.work if document.is_unsaved else None
        if work != self._kept and not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._write, args=[work], name="autosave")
            self._thread.start()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def close(self) -> None:
        """The user has saved their work, or has chosen not to."""
        self._timer.stop()
        self.wait()
        self._write(None)
        self._lock.unlock()

    def orphans(self) -> list[Path]:
        """What copies of the program that are no longer running have left, newest first."""
        found = {}
        with contextlib.suppress(OSError):
            for path in self._folder.glob(f"*{RUN_SUFFIX}"):
                if path != self.path and (lock := _lock_for(path)).tryLock(0):
                    lock.unlock()
                    found[path] = path.stat().st_mtime
        return sorted(found, key=found.__getitem__, reverse=True)

    def take_over(self, orphan: Path) -> None:
        """It stays on the disk until this copy has saved over it."""
        self.wait()
        with contextlib.suppress(OSError):
            self._lock.tryLock(0)
            orphan.replace(self.path)

    def _keep_if_due(self) -> None:
        if time.monotonic() > self._due:
            self.keep()

    def _write(self, work: Work | None) -> None:
        began = time.monotonic()
        try:
            if work is None:
                self.path.unlink(missing_ok=True)
            else:
                self._folder.mkdir(parents=True, exist_ok=True)
                if not self._lock.isLocked():
                    self._lock.tryLock(0)
                save_run(work.run, self.path, work.pins, work.bookmark)
            self._kept, self._is_failing = work, False
        except (InputError, OSError, MemoryError) as error:
            if work and not self._is_failing:
                self._is_failing = True
                self.failed.emit(f"Autosave is not working, so save your work yourself. {error}")
        self._due = began + _LEISURE * (time.monotonic() - began)
