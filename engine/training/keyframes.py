"""The weights at earlier epochs, for showing a run over time."""

from dataclasses import dataclass

from engine.networks.architecture import Weights, count_values

_MOST_PARAMETERS = 2_000_000  # in all the keyframes together
_FEWEST_KEYFRAMES = 3


@dataclass(frozen=True, eq=False)
class Keyframe:
    epoch: int
    weights: Weights


def next_keyframe(epoch: int) -> int:
    """The epoch of the next keyframe. They thin out, as early epochs change the most."""
    step = 1 << max(epoch.bit_length() - 4, 0)
    return (epoch // step + 1) * step


def with_keyframe(keyframes: tuple[Keyframe, ...], keyframe: Keyframe) -> tuple[Keyframe, ...]:
    """The keyframes with one more. Past the budget, the most crowded one is dropped."""
    frames = [*keyframes, keyframe]
    if len(frames) > max(_MOST_PARAMETERS // count_values(keyframe.weights), _FEWEST_KEYFRAMES):
        inner = range(1, len(frames) - 1)
        del frames[min(inner, key=lambda i: (frames[i + 1].epoch + 1) / (frames[i - 1].epoch + 1))]
    return tuple(frames)
