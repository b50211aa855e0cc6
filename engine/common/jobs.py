"""Work whose results are shown as they come in, and that can be left off at any point."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any

from engine.common.progress import Cancelled
from engine.common.workers import WorkItem

Each = Callable[[Sequence[WorkItem]], Iterator[tuple[int, Any]]]  # as `Workers.each`
Updates = Iterator[tuple[float, Any]]  # the share that is done, and the result so far
Job = Callable[[Each], Updates]

# Whoever runs a job sets it, in the job's thread.
CANCELLING: ContextVar[threading.Event | None] = ContextVar("cancelling", default=None)


def end_if_cancelled() -> None:
    """For long work that has no result to yield on the way. Outside a job it does nothing."""
    if (event := CANCELLING.get()) and event.is_set():
        raise Cancelled


def gather(tasks: Sequence[WorkItem]) -> Job:
    """A job whose result maps each finished task's index to that task's result."""

    def job(each: Each) -> Updates:
        results: dict[int, Any] = {}
        for index, result in each(tasks):
            results = results | {index: result}
            yield len(results) / len(tasks), results

    return job
