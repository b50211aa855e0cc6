"""Saving that either succeeds or leaves the old file whole."""

import os
import secrets
import shutil
import stat
from collections.abc import Iterable
from pathlib import Path

Stamp = tuple[int, int]  # a file's size, and when it was last written


def write_atomically(path: Path, content: bytes | Iterable[bytes]) -> None:
    pieces = [content] if isinstance(content, bytes) else content
    if is_stream(path):
        with path.open("wb") as stream:
            stream.writelines(pieces)
        return
    path = path.resolve()  # Write through a symbolic link instead of replacing it.
    temporary = temporary_beside(path)
    try:
        with temporary.open("xb") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            path.chmod(path.stat().st_mode | stat.S_IWUSR)  # Windows replaces no read-only file.
            shutil.copymode(path, temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def is_stream(path: Path) -> bool:
    """Whether the path is a pipe or a device, which is written to and never replaced."""
    return path.is_fifo() or path.is_char_device()


def temporary_beside(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(8)}.tmp")


def stamp_of(path: Path) -> Stamp | None:
    """The file's size and time, which change whenever it is written. None if it is missing."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
