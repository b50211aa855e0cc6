"""Turning down the numbers that show no link to the target, in a table with too few rows for them.

A network would fit the noise of hundreds of idle columns before it found the few that matter.
"""

import numpy as np

from engine.common.numerics import Numbers

_ROWS_A_NUMBER, _FEWEST_NUMBERS = 10, 100  # With more rows or fewer numbers, a network copes.
_FLOOR = 0.02


def relevance(x: Numbers, targets: Numbers) -> Numbers:
    """A factor up to 1 for each standardised column, by its correlation with any target."""
    rows, count = x.shape
    if count < _FEWEST_NUMBERS or rows > _ROWS_A_NUMBER * count:
        return np.ones(count)
    t = _standardised(targets)
    # Without a link, each of these is χ² with one degree of freedom. Sizes reveal a U shape.
    links = (
        np.square([_standardised(each).T @ t for each in (x, np.abs(x))]).max(axis=(0, 2)) / rows
    )
    by_chance = 2 * np.log(2 * count * t.shape[1])  # the largest of so many
    return np.asarray(np.minimum(links / by_chance, 1) ** 2 * (1 - _FLOOR) + _FLOOR)


def _standardised(values: Numbers) -> Numbers:
    return np.asarray((values - values.mean(axis=0)) / (values.std(axis=0) + 1e-12))
