"""Running tasks on all the cores, or on a Dask cluster, through one kind of executor."""

import itertools
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from contextlib import ExitStack
from importlib import metadata
from multiprocessing.connection import Connection
from multiprocessing.reduction import ForkingPickler
from typing import Any, Self

import numpy as np

from engine.common.errors import InputError

WorkItem = Callable[[], Any]  # It is pickled, and so is its result.

_LOOK_UP_SECONDS, _GRACE_SECONDS, _CONNECT_SECONDS = 0.05, 0.3, 5
_PACKAGE = "nn-playground"
_MOST_ON_WINDOWS = 61  # It can wait for no more processes at once.

# Python runs between arrays, so that packing a large table does not keep the GIL from the window.
ForkingPickler.register(np.ndarray, lambda array: array.__reduce__())


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Workers:
    def __init__(self, executor: Executor, count: int, ending: ExitStack) -> None:
        self._executor, self._count, self._ending = executor, count, ending
        self.is_open, self.is_local = True, isinstance(executor, ProcessPoolExecutor)

    @classmethod
    def local(cls, jobs: int | None = None) -> Self:
        """Workers on this machine: processes, as threads would share the GIL between kernels."""
        context, count = multiprocessing.get_context("spawn"), jobs or usable_cores()
        count = min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count
        worker_end, parent_end = context.Pipe(duplex=False)
        executor = ProcessPoolExecutor(count, context, _start_worker, (worker_end,))
        ending = ExitStack()
        ending.callback(executor.shutdown, cancel_futures=True)
        ending.callback(parent_end.close)
        return cls(executor, count, ending)

    @classmethod
    def on_cluster(cls, address: str) -> Self:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                "A cluster needs Dask. In the playground's folder, run: pip install '.[cluster]'"
            ) from None
        ending = ExitStack()
        try:
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
            ending.callback(client.close)
            client.wait_for_workers(1, timeout=2 * _CONNECT_SECONDS)
            # Otherwise the first task fails deep in Dask, where it cannot be unpacked.
            client.run_on_scheduler(metadata.version, _PACKAGE)
            client.run(metadata.version, _PACKAGE)
        except ImportError:
            ending.close()
            raise InputError(
                f"The scheduler at {address} or one of its workers does not have nn-playground. "
                "Install this version on all of them."
            ) from None
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            ending.close()
            raise InputError(
                f"Found no Dask scheduler with workers at {address}: {error}"
            ) from None
        return cls(client.get_executor(pure=False), sum(client.nthreads().values()), ending)

    def each(
        self, tasks: Sequence[WorkItem], is_cancelled: Callable[[], bool] = lambda: False
    ) -> Iterator[tuple[int, Any]]:
        """Each task's index and result, as it finishes. Ending early closes these workers if any
        is still busy."""
        waiting = enumerate(tasks)
        running: dict[Future[Any], int] = {}
        try:
            while not is_cancelled():
                for index, task in itertools.islice(waiting, 3 * self._count - len(running)):
                    running[self._executor.submit(task)] = index
                if not running:
                    return
                for future in wait(running, _LOOK_UP_SECONDS, FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
        except (BrokenExecutor, CancelledError, ImportError, OSError) as error:
            self.close()
            raise InputError(
                f"A worker was lost ({error}). It may have run out of memory; on a cluster, each "
                "needs this version of nn-playground."
            ) from None
        finally:
            if self.is_open and wait(running, _GRACE_SECONDS).not_done:
                self.close()

    def close(self) -> None:
        self.is_open = False
        self._ending.close()


def _start_worker(worker_end: Connection) -> None:
    """Set up a worker. It ends when the pipe's parent end closes, as when the parent is killed."""
    from threadpoolctl import threadpool_limits

    def end_with_parent() -> None:
        multiprocessing.connection.wait([worker_end])
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Every core has a worker already. The variables reach the libraries that are not loaded yet.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    threadpool_limits(1)
    if sys.platform != "win32":
        os.nice(10)  # The window comes first.
