"""A curve in words."""

from collections.abc import Sequence

import numpy as np

from engine.common.numerics import Numbers

_LEAST_TURN = 0.15  # of the curve's height. Anything less is a wiggle.


def describe_curve(
    heights: Numbers, places: Sequence[str], figures: Sequence[str], *, is_ordered: bool
) -> str:
    """Words that follow the curve's name. `places` and `figures` spell each point's x and y."""
    low, high = int(heights.argmin()), int(heights.argmax())
    if figures[low] == figures[high]:
        return f"stays at {figures[low]}"

    def at(index: int) -> str:
        return f"{figures[index]} at {places[index]}"

    if not is_ordered:
        return (
            f"is highest for “{places[high]}” ({figures[high]}) and lowest for "
            f"“{places[low]}” ({figures[low]})"
        )
    start, *turns = _turning_points(heights)
    if len(turns) > 2:
        return f"goes up and down: its highest is {at(high)}, and its lowest {at(low)}"
    first, second = ("rises", "falls") if heights[turns[0]] > heights[start] else ("falls", "rises")
    then = f", then {second} to {at(turns[1])}" if turns[1:] else ""
    return f"{first} from {at(start)} to {at(turns[0])}{then}"


def _turning_points(heights: Numbers) -> list[int]:
    """The indices of the peaks and troughs in turn, from the first to the last."""
    least = _LEAST_TURN * np.ptp(heights)
    moved = next(n for n in range(1, len(heights)) if np.ptp(heights[: n + 1]) > least)
    direction = 1 if heights[moved] > heights[:moved].max() else -1
    points = [int((direction * heights[:moved]).argmin()), moved]
    for index in range(moved + 1, len(heights)):
        onward = direction * (heights[index] - heights[points[-1]])
        if onward > 0:
            points[-1] = index
        elif -onward > least:
            points.append(index)
            direction = -direction
    return points
