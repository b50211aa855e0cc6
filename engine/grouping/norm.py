"""What is usual among the rows, so that the others can be ranked and their columns blamed.

It is a mixture of Gaussians, whichever method finds the groups. There are five, each fitted without
a fifth of the rows, and a row is judged by the one that never saw it. A hash of its values picks
that one, so its copies go with it, and it scores the same in any file.

Each precision is (I − VᵀV) / noise, with its leading axes in V (Tipping and Bishop, 1999).
"""

import functools
from dataclasses import dataclass, fields
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.common.clustering import principal_axes
from engine.common.numerics import Numbers
from engine.common.shapes import Indices
from engine.data.dataset import Dataset
from engine.grouping.mixture import gaussians
from engine.grouping.rows import learnt, quietly
from engine.kernels.memory import Array

FOLDS = 5

_ROWS, _MOST_GAUSSIANS, _MOST_AXES, _MOST_MIXED = 3000, 8, 32, 8
# At most so many are left out, and a Gaussian needs so many, so odd rows cannot cover each other.
_TRIMMED, _LEAST_SHARE = 0.02, 0.03
_LEAST_NOISE, _FILLING_ROUNDS = 1e-4, 12


class Gaussian(NamedTuple):
    mean: Numbers
    axes: Numbers  # V
    noise: float
    offset: float  # −log of its share times its peak, but for a constant

    def pulls(self, away: Numbers) -> Numbers:
        """The precision times each row."""
        return np.asarray((away - away @ self.axes.T @ self.axes) / self.noise)

    def filled(self, x: Numbers) -> Numbers:
        """Each row less the mean, with the likeliest value in each gap, by conjugate gradients."""
        away, rows = np.nan_to_num(x - self.mean), np.flatnonzero(np.isnan(x).any(axis=1))
        is_gap = np.isnan(x[rows])
        way = rest = -self.pulls(away[rows]) * is_gap
        for _ in range(min(int(is_gap.sum(axis=1).max(initial=0)), _FILLING_ROUNDS)):
            bent, size = self.pulls(way) * is_gap, _dots(rest, rest)
            step = size / (_dots(way, bent) + 1e-200)
            away[rows] += step * way
            rest = rest - step * bent
            way = rest + _dots(rest, rest) / (size + 1e-200) * way
        return np.asarray(away)

    def surprise(self, x: Numbers) -> Numbers:
        away = self.filled(x)
        return np.asarray(0.5 * _dots(away, self.pulls(away))[:, 0] + self.offset)


@dataclass(frozen=True, eq=False)
class Norm:
    centre: Numbers
    scale: Numbers
    # A row for each Gaussian:
    folds: Numbers  # whose rows it judges
    means: Numbers
    axes: Numbers
    noises: Numbers
    offsets: Numbers  # With these, the median row has a surprise of 0.

    @classmethod
    def fit(cls, encoded: Array, *, is_picture: bool) -> Self:
        """Whole numbers are blurred over their steps, or a Gaussian would sit on a single one."""
        x, random = encoded.astype(float), np.random.default_rng(0)
        centre, spreads = x.mean(axis=0), x.std(axis=0)
        scale = np.where((spreads > 0) & (not is_picture), spreads, spreads.mean() or 1.0)
        gaps = np.diff(np.sort(x, axis=0), axis=0)
        steps = np.nan_to_num(
            np.where(gaps > 0, gaps, np.inf).min(axis=0, initial=np.inf), posinf=0
        )
        x = (x - centre + steps * random.uniform(-0.5, 0.5, x.shape)) / scale
        with quietly():
            members = _partition(x)
            surprise = _surprise(_mixture(x, members), x)
            limit = np.median(surprise) + 4 + 2 * np.sqrt(x.shape[1])
            is_usual = surprise <= max(limit, np.quantile(surprise, 1 - _TRIMMED))
            own, found = fold_of(encoded), []
            for fold in range(FOLDS):
                rows = is_usual & (own != fold)
                rows = rows if rows.sum() > 2 else is_usual
                found += [(fold, *each) for each in _mixture(x[rows], members[rows])]
        norm = cls(centre, scale, *(np.array(each, float) for each in zip(*found, strict=True)))
        norm.offsets[...] -= np.median(norm.surprises(encoded))
        return norm

    @property
    def arrays(self) -> dict[str, Numbers]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def surprises(self, encoded: Array) -> Numbers:
        """How many nats less likely each row is than the median one. NaN is a gap."""
        x, own, found = self.scaled(encoded), fold_of(encoded), np.zeros(len(encoded))
        for fold in np.unique(own).tolist():
            found[own == fold] = _surprise(self.judges(fold), x[own == fold])
        return found

    def scaled(self, encoded: Array) -> Numbers:
        return np.asarray((encoded - self.centre) / self.scale)

    def judges(self, fold: int) -> list[Gaussian]:
        parts = self.means, self.axes, self.noises, self.offsets
        return list(map(Gaussian, *(each[self.folds == fold] for each in parts)))


@functools.lru_cache(maxsize=2)
def norm_of(dataset: Dataset) -> Norm:
    return Norm.fit(learnt(dataset, _ROWS).astype(np.float32), is_picture=dataset.is_shaped)


def fold_of(encoded: Array) -> Indices:
    bits: NDArray[np.uint32] = (np.nan_to_num(encoded) + np.float32(0)).view(np.uint32)
    odd = np.arange(1, 2 * bits.shape[1], 2, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray((bits * odd).sum(axis=1) >> np.uint64(40), np.int64) % FOLDS


def _dots(a: Numbers, b: Numbers) -> Numbers:
    return np.asarray(np.einsum("ij,ij->i", a, b)[:, None])


def _surprise(mixture: list[Gaussian], x: Numbers) -> Numbers:
    return np.asarray(-np.logaddexp.reduce([-each.surprise(x) for each in mixture], axis=0))


def _partition(x: Numbers) -> Indices:
    """By the mixture with the best BIC, among those that leave each Gaussian enough rows."""
    most = min(len(x) // (10 + 3 * min(x.shape[1], _MOST_AXES)), _MOST_GAUSSIANS)
    if most < 2:
        return np.zeros(len(x), np.int64)
    mean, axes, _ = principal_axes(x, _MOST_MIXED)
    leading = (x - mean) @ axes.T
    some = leading[:: len(x) // 1000 + 1]
    mixtures = (gaussians(some, count, n_init=2).fit(some) for count in range(1, most + 1))
    return np.asarray(min(mixtures, key=lambda each: each.bic(some)).predict(leading))


def _mixture(x: Numbers, members: Indices) -> list[Gaussian]:
    sizes = np.bincount(members)
    kept = np.flatnonzero(sizes >= min(max(_LEAST_SHARE * len(x), 8), sizes.max()))
    return [_gaussian(x[members == each], sizes[each] / len(x)) for each in kept]


def _gaussian(x: Numbers, share: float) -> Gaussian:
    """The fewer its rows, the more a floor under its variances makes up for them."""
    (rows, inputs), count = x.shape, min(x.shape[1], _MOST_AXES)
    mean, axes, variances = principal_axes(x, min(count, max(rows // 2, 1)))
    total, spare = float(x.var(axis=0).sum()), inputs - len(axes)
    floor = _LEAST_NOISE + 0.1 * (total / inputs or 1.0) * min(inputs / rows, 1)
    noise = floor + (max(total - variances.sum(), 0) / spare if spare else 0)
    variances = np.maximum(variances + floor, noise)
    padded = np.zeros((count, inputs))
    padded[: len(axes)] = axes * np.sqrt(1 - noise / variances)[:, None]
    volume = np.log(variances).sum() + spare * np.log(noise)
    return Gaussian(mean, padded, noise, 0.5 * volume - np.log(share))
