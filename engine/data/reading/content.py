"""A file's bytes, within the limits on size."""

import gzip
import io
import zipfile
import zlib
from pathlib import Path

from engine.common.errors import InputError, MissingFile

MAX_BYTES = 1_000_000_000
MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000

DAMAGED = "the file is damaged or cut off. Save or download it again."


def read_content(path: Path, limit: int = MAX_BYTES) -> bytes:
    """The file's bytes, unpacked if it is gzipped."""
    if not path.exists():
        raise MissingFile(path)
    if not path.is_file():
        raise InputError("this is not a file.")
    check_size(path.stat().st_size, limit)
    content = path.read_bytes()
    return _gunzip(content, limit) if content.startswith(b"\x1f\x8b") else content


def open_archive(content: bytes, limit: int = MAX_BYTES) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise InputError(DAMAGED) from None
    check_size(sum(member.file_size for member in archive.infolist()), limit)
    return archive


def read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    try:
        return archive.read(name)
    except MemoryError:
        raise
    except Exception as error:  # The unpackers raise half a dozen kinds between them.
        is_locked = "encrypted" in str(error)
        raise InputError(
            "it needs a password. Unpack it first." if is_locked else DAMAGED
        ) from None


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"it holds more than {limit / 1e6:,.0f} MB, which is the limit.")


def check_shape(rows: int, columns: int) -> None:
    for count, limit, what in ((rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns")):
        if count > limit:
            raise InputError(f"it has more than {limit:,} {what}, which is the limit.")


def _gunzip(content: bytes, limit: int) -> bytes:
    try:
        with gzip.open(io.BytesIO(content)) as file:
            # Measure first, without keeping anything: a tiny file can unpack to a huge one.
            size = file.seek(limit + 1)
        check_size(size, limit)
        return gzip.decompress(content)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise InputError(DAMAGED) from None
