"""How slow work reports on itself. The listener may raise `Cancelled` to end the work."""

from collections.abc import Callable

Progress = Callable[[float], None]  # called with the share that is done, from 0 to 1


class Cancelled(Exception):
    """Raised to end work whose result the user no longer wants."""


def no_progress(done: float) -> None:
    """A progress listener that does nothing, for callers that do not watch."""


def within(progress: Progress, start: float, end: float) -> Progress:
    """The listener for a part of some work, which spans these shares of the whole."""
    return lambda done: progress(start + done * (end - start))
