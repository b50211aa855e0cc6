"""The errors that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(Exception):
    """Something the user gave cannot be used. The message says what, why and what to do."""


class Absent(InputError):
    """An error about something missing that the user can still go and get."""


class MissingFile(Absent):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path}: there is no such file. Has it been moved or renamed?")
        self.path = path


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name in any error raised inside, whether about its content or the disk."""
    try:
        yield
    except Absent:
        raise
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}.") from None
