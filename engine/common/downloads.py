"""What is too large to ship, and is fetched only when the user asks for it."""

from typing import Protocol

from engine.common.errors import Absent
from engine.common.progress import Progress


class Downloadable(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def title(self) -> str: ...

    @property
    def size(self) -> int:
        """In bytes."""

    @property
    def source(self) -> str:
        """The address that it comes from."""

    def fetch(self, progress: Progress) -> None: ...


class NotDownloaded(Absent):
    def __init__(self, download: Downloadable) -> None:
        super().__init__(
            f"{download.title} has not been downloaded yet. Fetch its {download.size / 1e6:.0f} MB "
            f"with: playground download {download.name}"
        )
        self.download = download
