"""Work whose results are shown as they come in, and that can be left off at any point."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from engine.common.workers import WorkItem

Each = Callable[[Sequence[WorkItem]], Iterator[tuple[int, Any]]]  # as `Workers.each`
Updates = Iterator[tuple[float, Any]]  # the share that is done, and the result so far
Job = Callable[[Each], Updates]


def gather(tasks: Sequence[WorkItem]) -> Job:
    """A job whose result maps each finished task's index to that task's result."""

    def job(each: Each) -> Updates:
        results: dict[int, Any] = {}
        for index, result in each(tasks):
            results = results | {index: result}
            yield len(results) / len(tasks), results

    return job
