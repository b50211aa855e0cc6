"""The learning curves, thinned so that they never outgrow a fixed size."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.common.numerics import Numbers

_ALL_KEPT = 2048  # epochs
_STRETCHES = 512


@dataclass(frozen=True, eq=False)
class History:
    """Real epochs only, never averages. A curve that is undefined for this run is not listed."""

    epochs: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    curves: Mapping[str, Numbers] = field(default_factory=dict)  # such as "validation_loss"
    # The first epoch of a curve that began late, as when a part is painted. Before it is padding.
    starts: Mapping[str, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.epochs)

    def until(self, epoch: int) -> Self:
        kept = self.epochs <= epoch
        curves = {n: c[kept] for n, c in self.curves.items() if self.starts.get(n, 0) <= epoch}
        return type(self)(self.epochs[kept], curves, self.starts)

    def is_measured(self, name: str) -> NDArray[np.bool_]:
        return self.epochs >= self.starts.get(name, 0)

    def extended(self, epochs: NDArray[np.int64], curves: Mapping[str, Numbers]) -> Self:
        """A long run keeps, from each stretch of epochs, every curve's lowest and highest point."""
        starts = {
            **self.starts,
            **{name: int(epochs[0]) for name in curves if name not in self.curves and self},
        }
        curves = {
            name: np.concatenate([self.curves.get(name, np.full(len(self), new[0])), new])
            for name, new in curves.items()
        }
        epochs = np.concatenate([self.epochs, epochs])
        if epochs[-1] > _ALL_KEPT:
            # Stretches double as the run grows, so it does not matter when it is thinned.
            stretch = epochs >> int(epochs[-1] // _STRETCHES).bit_length()
            kept = extremes(stretch, list(curves.values()))
            epochs, curves = epochs[kept], {name: curve[kept] for name, curve in curves.items()}
        return type(self)(epochs, curves, starts)


def extremes(groups: NDArray[np.int64], curves: list[Numbers]) -> NDArray[np.bool_]:
    """True at both ends, and at each curve's first low and first high in each run of `groups`."""
    starts = np.flatnonzero(np.diff(groups, prepend=groups[0] - 1))
    lengths = np.diff(starts, append=len(groups))
    found = np.zeros(len(groups), bool)
    found[[0, -1]] = True
    for curve in curves:
        for extreme in (np.minimum, np.maximum):
            hits = np.flatnonzero(curve == np.repeat(extreme.reduceat(curve, starts), lengths))
            found[hits[np.searchsorted(hits, starts)]] = True
    return found
