"""Telling whether a data file is still the same, whenever and wherever it was copied."""

import hashlib
from pathlib import Path

from engine.data.reading.content import MAX_BYTES


def fingerprint(path: Path) -> str | None:
    """A hash of a file's content, or of the names and sizes of the files in a folder.

    None for what is missing, unreadable, too large, or neither a file nor a folder.
    """
    try:
        if path.is_dir():
            from engine.data.reading.formats import files_in

            sizes = [(f.relative_to(path).as_posix(), f.stat().st_size) for f in files_in(path)]
            return hashlib.sha256(ascii(sorted(sizes)).encode()).hexdigest()
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None
