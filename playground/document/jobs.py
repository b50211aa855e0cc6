"""Running the views' jobs behind the window, each in a thread that waits for the workers."""

import threading
from collections.abc import Iterator, Sequence
from typing import Any

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from engine.common.errors import InputError
from engine.common.jobs import CANCELLING, Job
from engine.common.progress import Cancelled
from engine.common.workers import Workers, WorkItem
from widgets.toolkit.job_slot import JobSlot

_POLL_MILLISECONDS = 60


class _Depot:
    """Keeps one set of local workers between jobs, as starting them takes a second or two."""

    def __init__(self) -> None:
        self.scheduler = ""
        self._spare: Workers | None = None
        self._lock = threading.Lock()

    def take(self) -> Workers:
        if self.scheduler:
            return Workers.on_cluster(self.scheduler)
        return self._swap(None) or Workers.local()

    def put_back(self, workers: Workers | None) -> None:
        if workers and not (workers.is_open and workers.is_local):
            workers.close()
        elif surplus := self._swap(workers):
            surplus.close()

    def _swap(self, workers: Workers | None) -> Workers | None:
        with self._lock:
            old, self._spare = self._spare, workers
        return old


class _Errand(threading.Thread):
    def __init__(self, job: Job, depot: _Depot, previous: "_Errand | None") -> None:
        super().__init__(name="job", daemon=True)
        self._job, self._depot, self._previous = job, depot, previous
        self.cancelled = threading.Event()
        self.latest: tuple[float, Any] | None = None
        self.shown: tuple[float, Any] | None = None
        self.error: Exception | None = None

    def run(self) -> None:
        if self._previous:  # It is ending, and its workers may then be used again.
            self._previous.join()
            self._previous = None
        CANCELLING.set(self.cancelled)
        try:
            for update in self._job(self._each):
                self.latest = update
                if self.cancelled.is_set():
                    break
        except Cancelled:
            pass
        except Exception as error:
            self.error = error

    def _each(self, tasks: Sequence[WorkItem]) -> Iterator[tuple[int, Any]]:
        if self.cancelled.is_set() or not tasks:
            return
        workers = self._depot.take()
        try:
            yield from workers.each(tasks, self.cancelled.is_set)
        finally:
            self._depot.put_back(workers)


class Jobs(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.depot = _Depot()
        self._errands: dict[JobSlot, _Errand] = {}
        self._forgotten: list[_Errand] = []
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._deliver)

    def serve(self, widget: QWidget) -> None:
        for slot in widget.findChildren(JobSlot):
            slot.requested.connect(self._start)
            slot.cancel_requested.connect(self._cancel)

    def forget(self, widget: QWidget) -> None:
        """Cancel the jobs of a widget that is about to be deleted, and tell it nothing more."""
        for slot in widget.findChildren(JobSlot):
            self._cancel(slot)
            if errand := self._errands.pop(slot, None):
                self._forgotten = [errand, *filter(_Errand.is_alive, self._forgotten)]

    def close(self) -> None:
        self._timer.stop()
        for slot in self._errands:
            self._cancel(slot)
        for errand in (*self._errands.values(), *self._forgotten):
            errand.join()
        self.depot.put_back(None)

    def _start(self, slot: JobSlot, job: Job) -> None:
        self._cancel(slot)
        self._errands[slot] = errand = _Errand(job, self.depot, self._errands.get(slot))
        errand.start()
        self._timer.start()

    def _cancel(self, slot: JobSlot) -> None:
        if slot in self._errands:
            self._errands[slot].cancelled.set()

    def _deliver(self) -> None:
        for slot, errand in list(self._errands.items()):
            has_ended, latest = not errand.is_alive(), errand.latest
            if has_ended:
                del self._errands[slot]
            if latest is not None and latest is not errand.shown:
                errand.shown = latest
                slot.updated.emit(*latest)
            if has_ended:
                slot.ended.emit(str(errand.error or ""))
                if errand.error and not isinstance(errand.error, InputError):
                    raise errand.error
        if not self._errands:
            self._timer.stop()
