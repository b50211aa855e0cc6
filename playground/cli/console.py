"""Results on standard output, and progress and notices on standard error."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from engine.common.errors import InputError
from engine.common.progress import Progress, no_progress

INTERRUPTED = 130  # the exit status after Ctrl-C


def notify(message: str) -> None:
    with suppress(OSError):  # The terminal may have been closed.
        click.echo(message, err=True)


def figure(value: float | None) -> str:
    """A cell in a table of scores."""
    return f"{'-' if value is None else format(value, 'z.4f'):>12}"


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich.console import Console
    from rich.progress import Progress as Bars

    bars = Bars(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bars.add_task(label, total=1)
    bars.start()
    try:
        yield lambda done: bars.update(task, completed=done)
    finally:
        with suppress(OSError):
            bars.stop()


class _StandardOutput(io.FileIO):
    """Standard output that turns a failed write into a plain error, and then writes no more."""

    def write(self, content: "bytes | memoryview", /) -> int:  # type: ignore[override]
        try:
            return super().write(content)
        except BrokenPipeError:
            raise  # Its reader, such as `head`, has had enough, and click ends quietly.
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            raise InputError(f"the output is incomplete: {error.strerror}.") from None


def _supply_missing_streams() -> None:
    """Started from a Windows shortcut, Python has none, and whatever uses one would fail."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115


@contextmanager
def checked_output() -> Iterator[None]:
    """Make redirected output UTF-8 on every platform, and an incomplete write an error.

    Unbuffered, Python would drop the rest of a write that the disk took only a part of.
    """
    _supply_missing_streams()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    usual = sys.stdout
    if usual is sys.__stdout__ and not sys.stdout.isatty():
        raw = _StandardOutput(sys.stdout.fileno(), "w", closefd=False)
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(raw), "utf-8", "replace")
    try:
        yield
    finally:
        sys.stdout = usual
