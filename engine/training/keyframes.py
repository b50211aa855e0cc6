"""The weights at earlier epochs, for showing a run over time."""

from dataclasses import dataclass

from engine.networks.network import Weights, count_values

_MOST_PARAMETERS = 2_000_000  # in all the stills together
_FEWEST_KEYFRAMES = 3


@dataclass(frozen=True, eq=False)
class Keyframe:
    epoch: int
    weights: Weights


def next_keyframe(epoch: int) -> int:
    """Every epoch at first and ever fewer later, as a network changes most at the start."""
    step = 1 << max(epoch.bit_length() - 4, 0)
    return (epoch // step + 1) * step


def with_keyframe(keyframes: tuple[Keyframe, ...], keyframe: Keyframe) -> tuple[Keyframe, ...]:
    """Past the budget, the still that is closest in proportion to its neighbours goes."""
    frames = [*keyframes, keyframe]
    if len(frames) > max(_MOST_PARAMETERS // count_values(keyframe.weights), _FEWEST_KEYFRAMES):
        inner = range(1, len(frames) - 1)
        del frames[min(inner, key=lambda i: (frames[i + 1].epoch + 1) / (frames[i - 1].epoch + 1))]
    return tuple(frames)
