"""The signals that ask a program to end."""

import signal

# A closed terminal sends SIGHUP, or SIGBREAK on Windows.
_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")


def stop_signals() -> list[int]:
    """The signals to end on: SIGINT, and any other that is not ignored (as under `nohup`)."""
    numbers = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]
    return [n for n in numbers if n == signal.SIGINT or signal.getsignal(n) != signal.SIG_IGN]
