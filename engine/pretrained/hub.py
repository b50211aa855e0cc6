"""One file on the Hugging Face Hub, at a fixed revision and checksum."""

import hashlib
import io
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.common.errors import InputError, naming
from engine.common.progress import Cancelled, Progress


@dataclass(frozen=True)
class HubFile:
    repository: str
    name: str
    revision: str
    size: int
    checksum: str  # SHA-256

    @property
    def endpoint(self) -> str:
        return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")

    @property
    def source(self) -> str:
        return f"{self.endpoint}/{self.repository}"

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.checksum

    def fetch(self, folder: Path, progress: Progress) -> None:
        """Download it into the folder. It is kept only once it is whole and its checksum right."""
        with naming(path := folder / self.name):
            if path.is_file() and self.matches(path.read_bytes()):
                return
            folder.mkdir(parents=True, exist_ok=True)
            scratch = tempfile.TemporaryDirectory(dir=folder, ignore_cleanup_errors=True)
        with scratch:
            received = self._receive(Path(scratch.name), folder, progress)
            if not self.matches(received.read_bytes()):
                raise InputError(
                    f"{self.name} from {self.source} does not have the right checksum, so it was "
                    "thrown away. Try again, or on another network."
                )
            with naming(path):
                received.replace(path)

    def _receive(self, scratch: Path, folder: Path, progress: Progress) -> Path:
        # Read on import. Otherwise the client also reports what is installed and who runs it.
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        import huggingface_hub as hub
        from huggingface_hub.errors import HfHubHTTPError
        from tqdm import tqdm

        size = self.size

        class Bar(tqdm):  # type: ignore[misc]
            def __init__(self, **settings: Any) -> None:
                super().__init__(**settings | {"file": io.StringIO(), "disable": False})

            def update(self, n: float = 1) -> None:
                super().update(n)
                progress(min(self.n / size, 1))

        where: dict[str, Any] = {"revision": self.revision, "endpoint": self.endpoint}
        try:
            # The download itself would go on trying for half a minute if we are offline.
            address = hub.hf_hub_url(self.repository, self.name, **where)
            hub.get_hf_file_metadata(address, token=False, endpoint=self.endpoint)
            return Path(
                hub.hf_hub_download(
                    self.repository,
                    self.name,
                    local_dir=scratch,
                    token=False,
                    tqdm_class=Bar,
                    **where,
                )
            )
        except Cancelled:
            raise
        except Exception as error:  # The client and its two transports raise a dozen kinds.
            if isinstance(error, HfHubHTTPError):
                reason, advice = f"HTTP {error.response.status_code}", "Try again later."
            else:
                reason, advice = str(error).partition("\n")[0][:160], "Are you offline?"
            raise InputError(
                f"{self.name} could not be fetched from {self.source} ({reason}). {advice} "
                f"You can also put that file in {folder} yourself."
            ) from None
