"""Wild cells: numbers so far from the rest of their column that they cannot be taken as written."""

import re
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.common.numerics import Numbers
from engine.common.settings import Settings
from engine.data.table import LARGEST_NUMBER, Table, number_label

Span = tuple[float, float]

_WILD, _ABSURD = 10, 100  # times the whole range of the other cells
_SHARE, _FEWEST = 0.002, 10  # So much of each end may be wild, or one cell in ten up to three.
_NINES = re.compile(r"-?9{2,}(\.9*)?")  # as in -999, which many instruments write for a gap
_HIGHEST_MARKER = -9  # A −1 beside small shares may well be meant.
EVERYTHING: Span = (-LARGEST_NUMBER * 10, LARGEST_NUMBER * 10)


class Limits(Settings):
    """Beyond `tame`, a cell counts as the nearer end of `usual`. Beyond `possible`, it is a gap."""

    usual: Span = EVERYTHING
    tame: Span = EVERYTHING
    possible: Span = EVERYTHING

    @classmethod
    def fit(cls, values: Numbers) -> Self:
        """A constant column allows only its own value."""
        ordered, unmarked = _without_markers(values)
        low, high = _usual_span(ordered, np.full(2, np.inf))
        slack = 1e-6 * abs(high)  # for float32's rounding
        tame, possible = (_widened((low, high), n * (high - low) + slack) for n in (_WILD, _ABSURD))
        possible = _within(possible, unmarked) if high > low else unmarked
        return cls(usual=(low, high), tame=_within(tame, possible), possible=possible)

    @property
    def numbers(self) -> Numbers:
        return np.array([*self.usual, *self.tame, *self.possible])


def tamed(cells: Numbers, limits: Numbers) -> Numbers:
    """The cells within their limits: `Limits.numbers`, each perhaps for many columns."""
    low, high, tame_low, tame_high, least, most = limits
    cells = np.where((cells < least) | (cells > most), np.nan, cells)
    return np.where(cells < tame_low, low, np.where(cells > tame_high, high, cells))


def target_bounds(values: Numbers) -> Span:
    """The bounds beyond which a target is wild. After a short tail, a shorter leap is enough."""
    ordered, unmarked = _without_markers(values)
    inner = np.quantile(ordered, (0.05, 0.95))
    return _within(_usual_span(ordered, inner), unmarked) if np.ptp(inner) else unmarked


def far_out(values: Numbers) -> NDArray[np.bool_]:
    """The values that lie more than twice the others' range beyond them."""
    ordered = np.sort(values[~np.isnan(values)])
    if len(ordered) < 2 * _FEWEST:
        return np.zeros(len(values), bool)
    spare = len(ordered) // 100 + 1
    low, high = _widened((ordered[spare], ordered[-spare - 1]), 2 * np.ptp(ordered[spare:-spare]))
    return np.asarray(((values < low) | (values > high)) & (high > low))


def shared_marker(table: Table) -> str:
    """A number such as -200 that stands for a gap, or nothing.

    One column could mean it. It must be the lowest in three, and far below the rest in two.
    """
    lowest: dict[float, list[Numbers]] = {}
    for column in table.columns if not table.has_whole_rows else ():
        if column.labels is None and (values := column.present).size and values.min() < 0:
            lowest.setdefault(float(values.min()), []).append(values)
    for marker, columns in lowest.items():
        if marker > _HIGHEST_MARKER or marker % 1 or len(columns) < 3:
            continue
        rests = [np.unique(values)[1:] for values in columns]
        if sum(len(rest) > _FEWEST and rest[0] - marker > np.ptp(rest) for rest in rests) >= 2:
            return number_label(marker)
    return ""


def _usual_span(ordered: Numbers, inner: Numbers) -> Span:
    """From the bulk outwards: a long tail is reached step by step, and a leap is not."""
    most = max(int(_SHARE * len(ordered)), min(len(ordered) // _FEWEST, 3))
    low, high = ordered[most], ordered[-1 - most]
    if low == high:  # Its few other values are all that it has to say.
        return float(ordered[0]), float(ordered[-1])
    while True:
        tails = np.abs([low, high] - inner)
        below, above = np.clip(3 * _WILD * tails, 3 * (high - low), _WILD * (high - low))
        reached = ordered[(ordered >= low - below) & (ordered <= high + above)]
        if (reached[0], reached[-1]) == (low, high):
            return float(low), float(high)
        low, high = reached[0], reached[-1]


def _without_markers(values: Numbers) -> tuple[Numbers, Span]:
    """The sorted values, less a run of nines far out at either end, and bounds that shut it out."""
    ordered, (least, most) = (
        np.sort(values).astype(float) if values.size else np.zeros(1),
        EVERYTHING,
    )
    for end, reach in ((ordered[0], 1), (ordered[-1], 3)):  # A high one is more often meant.
        if (
            _NINES.fullmatch(number_label(end))
            and len(np.unique(rest := ordered[ordered != end])) > 2
        ):
            edge = rest[0] if end < rest[0] else rest[-1]
            if abs(end - edge) > reach * np.ptp(rest):
                middle, ordered = float(end + edge) / 2, rest
                least, most = (middle, most) if end < edge else (least, middle)
    return ordered, (least, most)


def _widened(span: Span, by: float) -> Span:
    return span[0] - by, span[1] + by


def _within(span: Span, outer: Span) -> Span:
    return max(span[0], outer[0]), min(span[1], outer[1])
