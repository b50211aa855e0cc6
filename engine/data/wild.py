"""Wild cells: numbers so far from all the rest of their column that they must be mistakes."""

import numpy as np

from engine.common.numerics import Numbers

_REACH = 10  # times the whole range of the other cells
_SHARE, _FEWEST = 0.01, 20  # At most this share of a column is wild, and none of a short one.


def tame_bounds(values: Numbers) -> tuple[float, float]:
    """The bounds beyond which a cell is wild. A constant column allows only its own value."""
    ordered = np.sort(values).astype(float) if values.size else np.zeros(1)
    most = max(int(_SHARE * len(ordered)), 2) if len(ordered) >= _FEWEST else 0
    low, high = ordered[most], ordered[-1 - most]
    if low == high:  # Its few other values are all that it has to say.
        low, high = ordered[0], ordered[-1]
    while True:  # A long tail is reached step by step, and a leap is not.
        reach = _REACH * (high - low)
        tame = ordered[(ordered >= low - reach) & (ordered <= high + reach)]
        if (tame[0], tame[-1]) == (low, high):
            slack = reach or 1e-6 * abs(high)  # for float32's rounding
            return float(low - slack), float(high + slack)
        low, high = tame[0], tame[-1]
