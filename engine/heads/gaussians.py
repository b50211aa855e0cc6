"""What every method says of a number: a mixture of Gaussians for each row."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.common.numerics import Numbers
from engine.data.scaling import Scaler
from engine.kernels.memory import Array

_Z = np.linspace(-8, 8, 8001)
_NORMAL_CDF = np.array([math.erfc(-z / math.sqrt(2)) / 2 for z in _Z])
_HALVINGS = 48


@dataclass(frozen=True, eq=False)
class Gaussians:
    """A mixture for each row, in the targets' own units."""

    weights: Numbers  # [row, component]
    means: Numbers  # [row, component, target]
    spreads: Numbers

    @classmethod
    def around(cls, scaler: Scaler, members: Sequence[Array | Numbers], variances: Numbers) -> Self:
        """An equal share for each member's outputs."""
        means = np.stack(members, axis=1).astype(float)
        spreads = np.sqrt(np.broadcast_to(variances, means[:, 0].shape))[:, None] + 0 * means
        return cls.unscaled(scaler, np.full(means.shape[:2], 1 / len(members)), means, spreads)

    @classmethod
    def unscaled(cls, scaler: Scaler, weights: Numbers, means: Numbers, spreads: Numbers) -> Self:
        return cls(
            weights, means * scaler.spread + scaler.centre, (spreads + 1e-30) * scaler.spread
        )

    @property
    def mean(self) -> Numbers:
        return self._average(self.means)

    def of_row(self, row: int) -> Self:
        return type(self)(self.weights[[row]], self.means[[row]], self.spreads[[row]])

    def share_below(self, values: Numbers) -> Numbers:
        """Both are [row, target]."""
        return self._average(
            np.interp((values[:, None] - self.means) / self.spreads, _Z, _NORMAL_CDF)
        )

    def quantile(self, share: float) -> Numbers:
        """It lies between those of the components."""
        own = self.means + float(np.interp(share, _NORMAL_CDF, _Z)) * self.spreads
        low, high = own.min(axis=1), own.max(axis=1)
        for _ in range(_HALVINGS * (self.weights.shape[1] > 1)):
            middle = (low + high) / 2
            is_short = self.share_below(middle) < share
            low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
        return np.asarray((low + high) / 2)

    def interval(self, share: float) -> tuple[Numbers, Numbers]:
        return self.quantile((1 - share) / 2), self.quantile((1 + share) / 2)

    def density(self, values: Numbers, target: int, least_spread: float = 0.0) -> Numbers:
        """Of one target at each of the values: [value, row]."""
        spreads = self.spreads[..., target].clip(min=least_spread)
        z = ((values[:, None, None] - self.means[..., target]) / spreads).clip(-9, 9)
        heights = self.weights / spreads / math.sqrt(2 * math.pi)
        return np.asarray(np.einsum("vrk,rk->vr", np.exp(-0.5 * z * z), heights))

    def sample(self, random: np.random.Generator) -> Numbers:
        rows = np.arange(len(self.weights))
        chosen = (self.weights.cumsum(axis=1)[:, :-1] < random.random((len(rows), 1))).sum(axis=1)
        return np.asarray(random.normal(self.means[rows, chosen], self.spreads[rows, chosen]))

    def _average(self, values: Numbers) -> Numbers:
        return np.asarray(np.einsum("rk,rkt->rt", self.weights, values))
