"""Compiling kernels in another process. In a thread, the compiler would make the window stutter."""

import os
import subprocess
import sys
import time
from collections.abc import Collection

from engine.common.progress import Progress
from engine.common.workers import usable_cores
from engine.kernels import cache
from engine.kernels.compiler import KERNELS, Kernel

_MOST_PROCESSES = 4
# It imports only what its kernels need. Collecting garbage as usual would slow it by a fifth.
_COMPILE = """
import gc, sys
gc.set_threshold(500_000)
from engine.kernels.compiler import named
for name in sys.argv[1:]:
    named(name).machine_code()
"""


def _start_compiling(kernels: Collection[Kernel]) -> "subprocess.Popen[bytes]":
    """Fill the cache. The caller ends the process, which is safe at any moment."""
    # -P keeps the working folder, which may hold someone's own engine.py, off the import path.
    command = [sys.executable, "-P", "-c", _COMPILE, *(kernel.name for kernel in kernels)]
    nowhere = subprocess.DEVNULL
    return subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere)


class BackgroundCompiler:
    """Compiles every kernel that is not cached yet, while the user gets on with other things."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        missing = [kernel for kernel in KERNELS.values() if not kernel.is_compiled]
        if missing and cache.is_writable():
            self._process = _start_compiling(missing)
            if sys.platform != "win32":
                os.setpriority(os.PRIO_PROCESS, self._process.pid, 19)

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()


def compile_elsewhere(kernels: Collection[Kernel], progress: Progress) -> None:
    """Wait until they are ready. Only with no cache to hand them over are they compiled here."""
    missing = sorted((kernel for kernel in kernels if not kernel.is_compiled), key=lambda k: k.name)
    if not missing:
        return
    if not cache.is_writable():
        for done, kernel in enumerate(missing):
            progress(done / len(missing))
            kernel.link()
        return
    count = min(max(usable_cores(), 2), _MOST_PROCESSES, len(missing))
    processes = [_start_compiling(missing[first::count]) for first in range(count)]
    try:
        while any(process.poll() is None for process in processes):
            progress(share := sum(kernel.is_compiled for kernel in missing) / len(missing))
            if share == 1:  # The processes would take a while yet to clear up.
                break
            time.sleep(0.02)
    finally:
        for process in processes:
            process.kill()
            process.wait()
