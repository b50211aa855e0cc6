"""Compiled kernels on disk. A missing, damaged or unwritable cache costs only time."""

import contextlib
import functools
import hashlib
import importlib.util
import shutil
from pathlib import Path

import llvmlite

from engine.common.atomic import write_atomically
from engine.common.folders import cache_folder
from engine.kernels.target import CPU_FEATURES, CPU_NAME

_DIGEST_SIZE = hashlib.sha256().digest_size
_KEPT_FOLDERS = 4


def read(name: str) -> bytes | None:
    try:
        content = (_folder() / name).read_bytes()
    except OSError:
        return None
    digest, code = content[:_DIGEST_SIZE], content[_DIGEST_SIZE:]
    return code if digest == hashlib.sha256(code).digest() else None


def write(name: str, code: bytes) -> None:
    with contextlib.suppress(OSError):
        if not _folder().is_dir():
            _folder().mkdir(parents=True, exist_ok=True)
            _prune()
        write_atomically(_folder() / name, hashlib.sha256(code).digest() + code)


def is_writable() -> bool:
    write("probe", b"")
    return read("probe") is not None


def _prune() -> None:
    """Each version leaves a folder. A few stay, as two versions may be in use side by side."""
    folders = sorted(_folder().parent.iterdir(), key=lambda each: each.stat().st_mtime)
    for old in folders[:-_KEPT_FOLDERS]:
        shutil.rmtree(old, ignore_errors=True)


@functools.cache
def _folder() -> Path:
    """The cache's folder, named after all that shapes machine code, so none found is stale."""
    key = hashlib.sha256(f"{llvmlite.__version__} {CPU_NAME} {CPU_FEATURES}".encode())
    numba = importlib.util.find_spec("numba")
    assert numba
    key.update(Path(str(numba.origin)).with_name("_version.py").read_bytes())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        source = path.read_bytes()
        if b"engine.kernels" in source or path.parent.name == "kernels":
            key.update(source)
    return cache_folder() / "kernels" / key.hexdigest()[:16]
