"""The weights at earlier epochs, for showing a run over time."""

from dataclasses import dataclass

from engine.networks.network import Weights, count_values

_MOST_PARAMETERS = 2_000_000  # in all the stills together
_FEWEST_STILLS = 3


@dataclass(frozen=True, eq=False)
class Still:
    epoch: int
    weights: Weights


def next_still(epoch: int) -> int:
    """Every epoch at first and ever fewer later, as a network changes most at the start."""
    step = 1 << max(epoch.bit_length() - 4, 0)
    return (epoch // step + 1) * step


def with_still(film: tuple[Still, ...], still: Still) -> tuple[Still, ...]:
    """Past the budget, the still that is closest in proportion to its neighbours goes."""
    stills = [*film, still]
    if len(stills) > max(_MOST_PARAMETERS // count_values(still.weights), _FEWEST_STILLS):
        inner = range(1, len(stills) - 1)
        del stills[min(inner, key=lambda i: (stills[i + 1].epoch + 1) / (stills[i - 1].epoch + 1))]
    return tuple(stills)
