"""Asking before a built-in data set is fetched."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from engine.common.progress import Cancelled, Progress
from engine.data.builtin.downloads import NotDownloaded
from playground.common.messages import ask
from playground.common.tasks import Result, run_task


def run_with_downloads(window: QWidget, title: str, work: Callable[[Progress], Result]) -> Result:
    """Like `run_task`, for work that may need data which is not here yet."""
    try:
        return run_task(window, title, work)
    except NotDownloaded as absent:
        wanted = absent.download
    question = (
        f"{wanted.title} is {wanted.size / 1e6:.0f} MB. Fetch it from {wanted.source}? It is then "
        "kept for next time."
    )
    if ask(window, f"Download {wanted.title}", question, "Download", "Cancel") == "Cancel":
        raise Cancelled
    run_task(window, f"Downloading {wanted.title}", wanted.fetch)
    return run_task(window, title, work)
