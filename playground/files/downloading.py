"""Asking before a built-in data set or a pretrained network is fetched."""

import functools
from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from engine.common.downloads import Downloadable, NotDownloaded
from engine.common.progress import Cancelled, Progress
from playground.common.messages import ask, reporting
from playground.common.tasks import Result, run_task
from widgets.toolkit.download_offer import DownloadOffer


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
    download(window, wanted)
    return run_task(window, title, work)


def download(window: QWidget, wanted: Downloadable) -> None:
    run_task(window, f"Downloading {wanted.title}", wanted.fetch)


def serve_downloads(page: QWidget) -> None:
    """Make the page's buttons that offer a download do it."""

    def accept(offer: DownloadOffer, wanted: Downloadable) -> None:
        with reporting(page, f"Cannot download {wanted.title}"):
            download(page, wanted)
            offer.arrived.emit()

    for offer in page.findChildren(DownloadOffer):
        offer.requested.connect(functools.partial(accept, offer))
