"""Lists, counts and values, for people to read."""

from collections.abc import Sequence


def listed(names: Sequence[str], most: int = 12) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def joined(names: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def spelled(value: object) -> str:
    """A setting's value, for people to read."""
    if isinstance(value, tuple | list):
        return ", ".join(map(spelled, value))
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:g}" if isinstance(value, float) else str("default" if value is None else value)


def metric_name(metric: str) -> str:
    """A metric's name as it is written within a sentence."""
    return "R²" if metric == "r2" else metric


def rounded(value: float) -> str:
    """To three significant digits, in plain notation."""
    return f"{float(f'{value:.3g}'):z,.12g}"
