"""The members of an .nnp file, which is a zip file of TOML, JSON and plain arrays."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.common.errors import InputError, naming
from engine.data.reading.arrays import read_array
from engine.data.reading.content import DAMAGED, open_archive, read_content
from engine.networks.architecture import Architecture, Weights

MAX_RUN_BYTES = 4_000_000_000  # unpacked

_SIGNS_OF_DAMAGE = (
    LookupError,
    TypeError,
    ValueError,
    RuntimeError,
    EOFError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)


def named_arrays(weights: Weights, prefix: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    """`0.weight`, `0.bias` and so on, counting only the layers that have parameters."""
    for number, layer in enumerate(filter(None, weights)):
        for name, values in layer.items():
            yield f"{prefix}{number}.{name}", np.ascontiguousarray(values)


def write_arrays(archive: zipfile.ZipFile, folder: str, arrays: Mapping[str, NDArray[Any]]) -> None:
    size = sum(member.file_size for member in archive.infolist())
    if size + sum(values.nbytes for values in arrays.values()) > 0.99 * MAX_RUN_BYTES:
        raise InputError("This run is too large to save whole. Export it, or save a preset.")
    for name, values in arrays.items():
        with archive.open(f"{folder}{name}.npy", "w") as member:
            np.save(member, values, allow_pickle=False)


def require(condition: bool) -> None:
    if not condition:
        raise InputError(DAMAGED)


@dataclass(frozen=True)
class Members:
    """Those of one folder in the archive."""

    archive: zipfile.ZipFile
    folder: str = ""

    def __contains__(self, name: str) -> bool:
        return self.folder + name in self.archive.NameToInfo

    def within(self, folder: str) -> "Members":
        return Members(self.archive, folder)

    def content(self, name: str) -> bytes:
        return self.archive.read(self.folder + name)

    def array(
        self, name: str, kind: type | tuple[type, ...], shape: tuple[int, ...] | None = None
    ) -> NDArray[Any]:
        """Kernels check no bounds, so nothing from a file is trusted to have the right size."""
        values = self.any_shape(name, kind)
        require(values.shape == (shape or (values.size,)))
        return values

    def any_shape(self, name: str, kind: type | tuple[type, ...]) -> NDArray[Any]:
        values = read_array(self.archive, self.folder + name)
        require(issubclass(values.dtype.type, kind) and values.dtype.isnative)
        require(bool(np.isfinite(values).all()))
        return values

    def weights(self, prefix: str, architecture: Architecture) -> Weights:
        template = architecture.views(np.empty(architecture.size, np.float32))
        arrays = (self.array(key, np.float32, v.shape) for key, v in named_arrays(template, prefix))
        return tuple({name: next(arrays) for name in layer} for layer in template)


@contextmanager
def opened(path: Path) -> Iterator[Members]:
    with naming(path), open_archive(read_content(path, MAX_RUN_BYTES), MAX_RUN_BYTES) as archive:
        try:
            yield Members(archive)
        except _SIGNS_OF_DAMAGE:
            raise InputError(f"this is not a saved run, or {DAMAGED}") from None
