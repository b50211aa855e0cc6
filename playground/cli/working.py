"""Handing a command's tasks to the workers."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing
from typing import Any

import click

from engine.common.workers import Workers, WorkItem
from playground.cli.console import notify, progress_bar


def worker_options(command: Callable[..., None]) -> Callable[..., None]:
    jobs = click.option(
        "--jobs", metavar="N", type=click.IntRange(1, 256), help="By default, one for each core."
    )
    cluster = click.option("--scheduler", metavar="ADDRESS", help="Use this Dask cluster.")
    return jobs(cluster(command))


def finish(tasks: Sequence[WorkItem], jobs: int | None, scheduler: str | None) -> dict[int, Any]:
    with started(jobs, scheduler) as workers:
        return finish_on(workers, tasks)


def started(jobs: int | None, scheduler: str | None) -> AbstractContextManager[Workers]:
    return closing(Workers.on_cluster(scheduler) if scheduler else Workers.local(jobs))


def finish_on(workers: Workers, tasks: Sequence[WorkItem]) -> dict[int, Any]:
    """Run the tasks and return their results by index: after Ctrl-C, only the finished ones."""
    results: dict[int, Any] = {}
    try:
        with progress_bar("Training") as progress:
            for index, result in workers.each(tasks):
                results[index] = result
                progress(len(results) / len(tasks))
    except KeyboardInterrupt:
        notify(f"Interrupted: {len(results):,} of {len(tasks):,} had finished.")
    return dict(sorted(results.items()))
