"""Slow work in a thread, with progress and a Cancel button, called like an ordinary function."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Protocol, TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QProgressDialog, QWidget

from engine.common.progress import Cancelled, Progress, no_progress
from widgets.toolkit.text import label

Result = TypeVar("Result")

_HELD_SECONDS, _PATIENCE_SECONDS = 0.04, 0.25


class RunTask(Protocol):
    def __call__(self, title: str, work: Callable[[Progress], Result]) -> Result: ...


def run_here(title: str, work: Callable[[Progress], Result]) -> Result:
    return work(no_progress)


def run_task(
    parent: QWidget, title: str, work: Callable[[Progress], Result], *, can_cancel: bool = True
) -> Result:
    """Return the work's result or raise its error. Raise Cancelled at once if the user cancels."""
    outcome: Future[Result] = Future()
    cancelled, share_done = threading.Event(), [0.0]

    def report(done: float) -> None:
        share_done[0] = done
        if cancelled.is_set():
            raise Cancelled

    def work_and_tell() -> None:
        try:
            outcome.set_result(work(report))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work_and_tell, name="task", daemon=True).start()
    # Until a dialog is worth showing, the window paints, and keeps the user's input for later.
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not wait([outcome], _HELD_SECONDS).done and time.monotonic() < deadline:
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    if outcome.done():
        return outcome.result()

    dialog, waiting = _progress_dialog(parent, title), QEventLoop()
    if can_cancel:
        dialog.canceled.connect(cancelled.set)
    else:
        dialog.setCancelButton(None)

    def check() -> None:
        dialog.setRange(0, 100 if share_done[0] else 0)
        if bar := dialog.findChild(QProgressBar):  # The dialog's own setValue runs an event loop.
            bar.setValue(round(100 * share_done[0]))
        if outcome.done() or cancelled.is_set():
            waiting.quit()

    timer = QTimer(dialog, interval=30)
    timer.timeout.connect(check)
    timer.start()
    dialog.show()
    waiting.exec()
    timer.stop()
    dialog.hide()
    dialog.deleteLater()
    if cancelled.is_set():
        raise Cancelled
    return outcome.result()


def run_drawing(parent: QWidget, title: str, work: Callable[[Progress], Result]) -> Result:
    """Like `run_task`, but in this thread, for work that draws widgets. It should report often."""
    dialog = _progress_dialog(parent, title)
    dialog.setMinimumDuration(round(1000 * _PATIENCE_SECONDS))

    def report(done: float) -> None:
        dialog.setValue(round(99 * done))
        if dialog.wasCanceled():
            raise Cancelled

    try:
        return work(report)
    finally:
        dialog.reset()
        dialog.deleteLater()


def _progress_dialog(parent: QWidget, title: str) -> QProgressDialog:
    dialog = QProgressDialog(parent)
    dialog.setBar(QProgressBar(textVisible=False))
    dialog.setLabel(label(f"{title}…"))
    dialog.setWindowTitle(title)
    dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
    dialog.setMinimumWidth(320)
    return dialog
