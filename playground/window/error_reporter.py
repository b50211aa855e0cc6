"""Reporting unexpected errors: each is logged, the work is autosaved, and the user is told."""

import contextlib
import faulthandler
import logging
import sys
import threading
import traceback
from importlib.metadata import version
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from playground.common.messages import ask
from playground.common.preferences import settings_folder
from playground.document.autosave import Autosave

_LOG_BYTES = 1_000_000


def log_path() -> Path:
    return settings_folder() / "errors.log"


class ErrorReporter(QObject):
    _happened = Signal(str)

    def __init__(self, window: QWidget, autosave: Autosave) -> None:
        super().__init__(window)
        self._window, self._autosave = window, autosave
        self._reported: set[object] = set()
        self._is_telling = False
        # Not at once: it may have happened in another thread, or in the middle of painting.
        self._happened.connect(self._tell, Qt.ConnectionType.QueuedConnection)

    def catch_all(self) -> None:
        sys.excepthook = lambda _, error, __: self.report(error)
        threading.excepthook = lambda failure: self.report(failure.exc_value or Exception())
        faulthandler.enable()

    def report(self, error: BaseException) -> None:
        """Log and show an error once per source line, as one in painting recurs every frame."""
        frames = traceback.extract_tb(error.__traceback__)
        origin = type(error), *((each.filename, each.lineno) for each in frames[-1:])
        if origin not in self._reported:
            self._reported.add(origin)
            self.log(error)
            self._happened.emit(f"{type(error).__name__}: {error}"[:300])

    def log(self, error: BaseException) -> None:
        traceback.print_exception(error)
        with contextlib.suppress(OSError):
            log_path().parent.mkdir(parents=True, exist_ok=True)
            handler = RotatingFileHandler(log_path(), "a", _LOG_BYTES, 1, "utf-8", errors="replace")
            handler.setFormatter(logging.Formatter("%(asctime)s nn-playground %(message)s"))
            failure = type(error), error, error.__traceback__
            with contextlib.closing(handler):
                handler.handle(
                    logging.makeLogRecord({"msg": version("nn-playground"), "exc_info": failure})
                )

    def _tell(self, summary: str) -> None:
        self._autosave.keep()
        if not self._is_telling:
            self._is_telling = True
            text = (
                f"Something went wrong that should not have:\n\n{summary}\n\nYour work is still "
                f"here, and can be saved. The details are in {log_path()}."
            )
            ask(self._window, "Unexpected error", text, "OK")
            self._is_telling = False
