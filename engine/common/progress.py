"""How slow work reports on itself. The listener may raise `Cancelled` to end the work."""

from collections.abc import Callable

Progress = Callable[[float], None]  # called with the share that is done, from 0 to 1


class Cancelled(Exception):
    """The user no longer wants the result."""


def no_progress(done: float) -> None:
    """For callers that do not watch."""
