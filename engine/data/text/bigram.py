"""The counted bigram: how often each symbol follows each other one in the training rows.

    p(b | a) = (count(a, b) + k · p(b)) / (count(a) + k)

The k imagined tokens, spread as the symbols are, leave some chance for a pair that was never seen.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.common.numerics import Numbers
from engine.common.shapes import Indices
from engine.kernels.memory import Array


@dataclass(frozen=True, eq=False)
class Bigram:
    pairs: Indices  # a · symbols + b for each that occurs, in order. A full table could be huge.
    counts: Indices
    totals: Indices  # count(a)
    prior: Numbers  # p(b)
    imagined: Numbers  # k, for each a

    @classmethod
    def count(cls, x: Array, y: Array, symbols: int) -> Self:
        """k is the number of different symbols that follow a, as Witten and Bell propose."""
        before, after = (each[y >= 0].astype(np.int64) for each in (x, y))
        pairs, counts = np.unique(before * symbols + after, return_counts=True)
        prior = (np.bincount(after, minlength=symbols) + 1) / (len(after) + symbols)
        imagined = np.bincount(pairs // symbols, minlength=symbols).clip(min=1).astype(float)
        return cls(pairs, counts, np.bincount(before, minlength=symbols), prior, imagined)

    def chances(self, before: Indices, after: Indices) -> Numbers:
        """p(after | before), for arrays that broadcast together."""
        pairs = before * len(self.prior) + after
        places = np.searchsorted(self.pairs, pairs).clip(max=len(self.pairs) - 1)
        counts, k = (
            np.where(self.pairs[places] == pairs, self.counts[places], 0),
            self.imagined[before],
        )
        return np.asarray((counts + k * self.prior[after]) / (self.totals[before] + k))

    def likeliest(self) -> Indices:
        """For each symbol, the likeliest of those that have followed it."""
        best = np.full(len(self.prior), self.prior.argmax())
        before, after = np.divmod(self.pairs, len(self.prior))
        order = np.argsort(self.chances(before, after))
        best[before[order]] = after[order]  # The last, and so the likeliest, is what stays.
        return best
