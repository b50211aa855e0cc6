"""Finding columns that add up to another, such as total = guests + members."""

from collections.abc import Sequence

import numpy as np

from engine.common.numerics import Numbers
from engine.data.table import Column

_SAMPLE, _MOST_TERMS, _SPARE_ROWS = 400, 60, 8


def rounding(values: Numbers) -> float:
    """The size of the last decimal place that the values were written to."""
    digits = next((n for n in range(12) if np.array_equal(values, values.round(n))), 12)
    return max(10.0**-digits, 1e-7 * float(np.abs(values).max()))


def find_sum(columns: Sequence[Column], total: Column) -> dict[str, int]:
    """The sign of each column in a sum that gives the total but for rounding, or nothing."""
    count = len(total.values)
    if count < _SPARE_ROWS + 2 or len(columns) < 2:
        return {}
    rows = np.random.default_rng(0).choice(count, min(count, _SAMPLE), replace=False)
    x, y = np.array([c.values[rows] for c in columns], float).T, total.values[rows].astype(float)
    gaps = np.isnan(x)
    is_complete = ~gaps[:, gaps.mean(axis=0) < 0.3].any(axis=1)
    # A gap is either unknown, or a blank that stands for 0.
    for kept in (is_complete, slice(None)) if gaps.any() else (slice(None),):
        if signs := _signs(np.nan_to_num(x[kept]), y[kept]):
            return {columns[index].name: sign for index, sign in sorted(signs.items())}
    return {}


def spell_sum(total: str, signs: dict[str, int]) -> str:
    terms = sorted(signs, key=lambda name: -signs[name])
    text = " ".join(f"{'+' if signs[name] > 0 else '−'} {name}" for name in terms)
    return f"{total} = {text.removeprefix('+ ')}"


def _signs(x: Numbers, y: Numbers) -> dict[int, int]:
    if len(y) < _SPARE_ROWS + 2 or not np.ptp(y):
        return {}
    for _ in range(2):
        chosen, misses = _forward_selection(x, y)
        if np.median(np.abs(misses)) > 0.1 * y.std():
            return {}
        terms = x[:, chosen] - x[:, chosen].mean(axis=0)
        effects = np.abs(np.linalg.lstsq(terms, y - y.mean())[0]) * terms.std(axis=0)
        chosen = [n for n, effect in zip(chosen, effects, strict=True) if effect > misses.std()]
        weights = np.linalg.lstsq(x[:, chosen], y)[0]
        signs = {n: round(w) for n, w in zip(chosen, weights, strict=True) if round(w)}
        if len(signs) > 1 and set(signs.values()) <= {-1, 1} and _adds_up(x, y, signs):
            return signs
        # A few mistyped rows would bend the fit, so try again without the worst.
        kept = np.argsort(np.abs(misses))[: len(y) - len(y) // 50]
        x, y = x[kept], y[kept]
    return {}


def _forward_selection(x: Numbers, y: Numbers) -> tuple[list[int], Numbers]:
    """The columns that fit y, each the best addition to those before, and what they miss by."""
    x, misses, chosen = x - x.mean(axis=0), y - y.mean(), list[int]()
    lengths = np.einsum("ij,ij->j", x, x)  # of what the chosen columns leave of each
    floor, basis = 1e-10 * lengths, np.zeros((0, len(y)))
    for _ in range(min(_MOST_TERMS, len(y) - _SPARE_ROWS)):
        gains = np.square(misses @ x) / np.where(lengths > floor, lengths, np.inf)
        # Small gains count too: of sales and costs, neither alone need say much about profit.
        if gains.max() <= 1e-14 * len(y) * y.var():
            break
        chosen.append(best := int(gains.argmax()))
        direction = x[:, best] - (basis @ x[:, best]) @ basis
        direction /= np.linalg.norm(direction)
        basis, misses = np.vstack([basis, direction]), misses - direction * (direction @ misses)
        lengths = lengths - np.square(direction @ x)
    return chosen, misses


def _adds_up(x: Numbers, y: Numbers, signs: dict[int, int]) -> bool:
    terms = x[:, list(signs)]
    misses = np.abs(y - terms @ list(signs.values()))
    allowed = min(sum(map(rounding, (y, *terms.T))) * 0.51, 0.02 * float(y.std()))
    return bool(np.mean(misses <= allowed) >= 0.98)
