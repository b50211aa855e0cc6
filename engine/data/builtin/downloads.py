"""Large sets of images. Nothing is fetched until the user asks for it."""

import hashlib
import os
from dataclasses import dataclass, replace
from pathlib import Path

from engine.common.atomic import write_atomically
from engine.common.downloads import NotDownloaded
from engine.common.errors import InputError, naming
from engine.common.folders import cache_folder
from engine.common.progress import Progress
from engine.data.builtin.base import Builtin, GeneratorSettings, Group
from engine.data.reading import read_table
from engine.data.reading.settings import Reading
from engine.data.table import Table

FILES = tuple(
    f"{part}-{kind}-ubyte.gz"
    for part in ("train", "t10k")
    for kind in ("images-idx3", "labels-idx1")
)

_PATIENCE_SECONDS, _PIECE_BYTES = 20, 1 << 16


@dataclass(frozen=True)
class Download(Builtin):
    address: str
    files: tuple[tuple[int, str], ...]  # the size and SHA-256 of each of FILES
    labels: tuple[str, ...] | None = None

    @property
    def group(self) -> Group:
        return "images"

    @property
    def folder(self) -> Path:
        return cache_folder() / "data" / self.name

    @property
    def source(self) -> str:
        mirror = os.environ.get("PLAYGROUND_MIRROR")
        return f"{mirror.rstrip('/')}/{self.name}/" if mirror else self.address

    @property
    def size(self) -> int:
        return sum(size for size, _ in self.files)

    def table(self, generator_settings: GeneratorSettings) -> Table:
        if not all((self.folder / name).is_file() for name in FILES):
            raise NotDownloaded(self)
        table = read_table(self.folder, Reading())
        *pixels, label = table.columns
        if self.labels:
            label = replace(label, kind="category", labels=self.labels)
        return replace(table, columns=(*pixels, label))

    def fetch(self, progress: Progress) -> None:
        """Download the missing files. Each is kept only once it is whole and its checksum right."""
        done = 0
        for name, (size, checksum) in zip(FILES, self.files, strict=True):
            path = self.folder / name
            if not (path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == checksum):
                content = self._receive(name, size, done, progress)
                if hashlib.sha256(content).hexdigest() != checksum:
                    raise InputError(
                        f"{name} from {self.source} does not have the right checksum, so it was "
                        "thrown away. Try again, or on another network."
                    )
                with naming(path):
                    self.folder.mkdir(parents=True, exist_ok=True)
                    write_atomically(path, content)
            done += size

    def _receive(self, name: str, size: int, done: int, progress: Progress) -> bytes:
        import ssl
        from http.client import HTTPException
        from urllib.request import urlopen

        import truststore

        # Python's own list of authorities is empty or stale on many Macs and Windows computers.
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        content = bytearray()
        try:
            with urlopen(
                self.source + name, timeout=_PATIENCE_SECONDS, context=context
            ) as response:
                while len(content) <= size and (piece := response.read1(_PIECE_BYTES)):
                    content += piece
                    progress((done + min(len(content), size)) / self.size)
        except (OSError, HTTPException, ValueError) as error:
            reason = getattr(error, "reason", error)
            advice = "Are you offline?"
            if isinstance(reason, ssl.SSLCertVerificationError):
                advice = (
                    "This computer does not trust the server's certificate. Check its clock, and "
                    "whether a proxy or a virus scanner stands in between."
                )
            raise InputError(
                f"{self.title} could not be fetched from {self.source} ({reason}). {advice} "
                f"You can also put its four files in {self.folder} yourself."
            ) from None
        return bytes(content)


DOWNLOADS = {
    download.name: download
    for download in (
        Download(
            "mnist",
            "MNIST",
            "Real data: 70,000 handwritten digits of 28 by 28 pixels. It is downloaded once.",
            "classification",
            "https://storage.googleapis.com/cvdf-datasets/mnist/",
            (
                (9_912_422, "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609"),
                (28_881, "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c"),
                (1_648_877, "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6"),
                (4_542, "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6"),
            ),
        ),
        Download(
            "fashion_mnist",
            "Fashion-MNIST",
            "Real data: 70,000 pictures of clothes, 28 by 28 pixels. It is downloaded once.",
            "classification",
            "https://storage.googleapis.com/tensorflow/tf-keras-datasets/",
            (
                (26_421_880, "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84"),
                (29_515, "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845"),
                (4_422_102, "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073"),
                (5_148, "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5"),
            ),
            (
                "T-shirt",
                "trouser",
                "pullover",
                "dress",
                "coat",
                "sandal",
                "shirt",
                "sneaker",
                "bag",
                "boot",
            ),
        ),
    )
}
