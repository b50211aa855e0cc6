"""The rows that a forecast learns from, and the profiles fitted to the earliest of them."""

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.data.reading.content import check_shape
from engine.data.series.framing import Framing
from engine.data.series.panel import Panel
from engine.data.series.plain import past_names
from engine.data.series.profile import Profile
from engine.data.series.windows import Windows
from engine.data.settings import Data
from engine.data.split import Parts
from engine.data.table import Column, Table
from engine.kernels.rows import Rows

_MOST_VALUES = 40_000_000


def most_examples(window: int, channels: tuple[str, ...]) -> int:
    """Long windows overlap so much that a sample of them holds nearly all that they could teach."""
    return max(_MOST_VALUES // (window * len(channels)), 1)


def table_of_examples(
    source: Table, panel: Panel, channels: tuple[str, ...], window: int
) -> tuple[Table, Rows]:
    """A row for each step with a window before it, oldest first, and where it is in the source.

    Its windows and its targets are departures.
    """
    entries = panel.learnable(window)
    is_test = panel.rows[entries] >= len(source) - source.test_rows
    if is_test.all():
        longest = np.bincount(panel.series[panel.is_known], minlength=1).max()
        raise InputError(
            f"A window of {window:,} needs more than {window:,} rows, and there are {longest:,}."
        )
    _check_test_comes_last(panel, entries, is_test)
    if len(entries) > (most := most_examples(window, channels)):
        # At random, as every so-manyth step could miss whole parts of a season.
        kept = np.sort(np.random.default_rng(0).permutation(len(entries))[:most])
        entries, is_test = entries[kept], is_test[kept]
    check_shape(len(entries), window * len(channels))
    entries = entries[np.lexsort((panel.moments[entries], is_test))]
    inputs, targets = Windows(panel, window).examples(entries)
    rows, names = panel.rows[entries], (*past_names(channels, window), *channels[: panel.targets])
    numbers = (
        Column(name, "number", values)
        for name, values in zip(names, (*inputs.T, *targets.T), strict=True)
    )
    places = (source[name].take(rows) for name in panel.framing.columns)
    shape = window, len(channels)
    return Table((*numbers, *places), int(is_test.sum()), shape=shape, format=source.format), rows


def cut_between_moments(parts: Parts, moments: Numbers, is_open: np.ndarray) -> Parts:
    """Parts that are in order of time, with all the open rows of one moment in the same."""
    if np.any(parts[1:] < parts[:-1]):
        return parts
    moved = parts.copy()
    moved[is_open] = parts[is_open][np.searchsorted(moments[is_open], moments[is_open])]
    return moved


def with_profiles(panel: Panel, training: Rows, window: int, data: Data) -> Framing:
    """Fit each series up to the last of these entries. A later one has only its first window."""
    framing, profiles = panel.framing, []
    is_seen = panel.moments <= panel.moments[training].max()
    is_seen |= panel.steps - panel.first_steps < window
    for series in range(len(framing.names)):
        entries, own = panel.entries_of(series), []
        entries = entries[is_seen[entries]]
        for column in panel.values[entries].T:
            values, steps = column[~np.isnan(column)], panel.steps[entries][~np.isnan(column)]
            if data.scaling == "none":
                own.append(Profile.as_it_is(values))
            elif data.coding == "rich":
                own.append(Profile.fit(values, steps, framing.calendar, window))
            else:
                own.append(Profile.standard(values))
        profiles.append(tuple(own))
    return framing.changed(profiles=tuple(profiles))


def _check_test_comes_last(panel: Panel, entries: Rows, is_test: np.ndarray) -> None:
    if np.any((np.diff(panel.series[entries]) == 0) & is_test[:-1] & ~is_test[1:]):
        raise InputError(
            "Some test rows are earlier than training rows of their series, which would give their "
            "future away. Give the latest rows as the test file."
        )
