"""Compiled kernels on disk. A missing, damaged or unwritable cache costs only time."""

import contextlib
import functools
import hashlib
from pathlib import Path

import llvmlite
import numba

from engine.common.atomic import write_atomically
from engine.common.folders import cache_folder
from engine.kernels.target import CPU_FEATURES, CPU_NAME

_DIGEST_SIZE = hashlib.sha256().digest_size


def read(name: str) -> bytes | None:
    try:
        content = (_folder() / name).read_bytes()
    except OSError:
        return None
    digest, code = content[:_DIGEST_SIZE], content[_DIGEST_SIZE:]
    return code if digest == hashlib.sha256(code).digest() else None


def write(name: str, code: bytes) -> None:
    with contextlib.suppress(OSError):
        _folder().mkdir(parents=True, exist_ok=True)
        write_atomically(_folder() / name, hashlib.sha256(code).digest() + code)


def is_writable() -> bool:
    write("probe", b"")
    return read("probe") is not None


@functools.cache
def _folder() -> Path:
    """The cache's folder, named after all that shapes machine code, so none found is stale."""
    versions = f"{numba.__version__} {llvmlite.__version__} {CPU_NAME} {CPU_FEATURES}"
    key = hashlib.sha256(versions.encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        source = path.read_bytes()
        if b"engine.kernels" in source or path.parent.name == "kernels":
            key.update(source)
    return cache_folder() / "kernels" / key.hexdigest()[:16]
