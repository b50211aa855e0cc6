"""How many groups some rows have, and whether any of them is real."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from engine.common.clustering import principal_axes, squared_distances
from engine.common.numerics import Numbers
from engine.common.shapes import Indices
from engine.data.dataset import Dataset
from engine.grouping.rows import learnt, quietly

MAX_GROUPS = 64

_ROWS, _WIDEST, _USUAL_MOST, _FURTHER_MOST = 1000, 30, 12, 32
_SURE, _LIKELY = 3.0, 2.0  # a valley's depth, in standard errors
_DEEP = 0.6  # its floor, as a share of its lower side
_FEWEST_TO_TELL = 100


@dataclass(frozen=True)
class Survey:
    title: str  # of the merit
    merits: dict[int, float]  # by the number of groups. Higher is better.

    @property
    def best(self) -> int:
        return max(self.merits, key=self.merits.__getitem__)


def survey(title: str, x: Numbers, merit: Callable[[int], float], first: int) -> Survey:
    """It looks further only while more groups look promising."""
    most, merits = min(len(np.unique(x, axis=0)), len(x) // 3), {}
    with quietly():
        for count in range(first, min(most, _FURTHER_MOST) + 1):
            merits[count] = merit(count)
            if count >= _USUAL_MOST and count > Survey(title, merits).best + 5:
                break
    return Survey(title, merits or {1: 0.0})


@functools.lru_cache(maxsize=2)
def surveyed_rows(dataset: Dataset) -> Numbers:
    """A sample, along its leading principal components if it is wide."""
    x = learnt(dataset, _ROWS)
    if x.shape[1] <= _WIDEST:
        return x
    mean, axes, _ = principal_axes(x, _WIDEST)
    return np.asarray((x - mean) @ axes.T)


def silhouette(distances: Numbers, members: Indices) -> float:
    """Near 1 if rows are far nearer to their own group than to the next, and 0 if no nearer."""
    from sklearn import config_context
    from sklearn.metrics import silhouette_score

    if not 1 < len(np.unique(members)) < len(members):
        return 0.0
    with config_context(assume_finite=True):
        return float(silhouette_score(distances, members, metric="precomputed"))


def distances_among(x: Numbers) -> Numbers:
    distances = np.sqrt(squared_distances(x, x))
    np.fill_diagonal(distances, 0)
    return np.asarray(distances)


@functools.lru_cache(maxsize=2)
def by_silhouette(dataset: Dataset) -> Survey:
    from sklearn.cluster import KMeans

    x = surveyed_rows(dataset)
    distances = distances_among(x)

    def merit(count: int) -> float:
        return silhouette(distances, KMeans(count, n_init=3, random_state=0).fit_predict(x))

    return survey("silhouette", x, merit, 2)


@functools.lru_cache(maxsize=2)
def has_real_groups(dataset: Dataset) -> bool | None:
    """Whether the rows thin out between any two groups. None if there are too few to tell.

    k-means would carve a valley into the very rows that it is fitted to, so others are counted.
    """
    from sklearn.cluster import KMeans

    x = surveyed_rows(dataset)
    folds, is_wide, deepest = np.random.default_rng(0).permutation(len(x)) % 2, x.shape[1] > 2, 0.0
    with quietly():
        for count in {2, 3, 5, 8, by_silhouette(dataset).best}:
            for fold in (0, 1) if len(x) >= 8 * count else ():
                fitted = KMeans(count, n_init=3, random_state=0).fit(x[folds == fold])
                depths = _valleys(fitted.cluster_centers_, x[folds != fold] if is_wide else x)
                if (deepest := max((deepest, *depths))) > _SURE:
                    return True
    return None if len(x) < _FEWEST_TO_TELL or (is_wide and deepest > _LIKELY) else False


def _valleys(centres: Numbers, x: Numbers) -> Iterator[float]:
    """The depth of each dip in the count of rows, along a tube from a centre to a near one."""
    distances, apart = squared_distances(x, centres), squared_distances(centres, centres)
    members = distances.argmin(axis=1)
    for one, neighbours in enumerate(np.argsort(apart, axis=1)[:, 1:3]):
        for other in neighbours[apart[one, neighbours] > 0]:
            along = (x - centres[one]) @ (centres[other] - centres[one]) / apart[one, other]
            aside = distances[:, one] - np.square(along) * apart[one, other]
            own = aside[(members == one) | (members == other)]
            along = along[aside <= (np.quantile(own, 0.9) + 1e-9 if own.size else 0)]
            start, end, *between = (
                np.sum(np.abs(along - at) < 0.15) for at in (0, 1, 0.4, 0.5, 0.6)
            )
            side, valley = min(start, end), min(between)
            if valley < _DEEP * side:
                yield float((side - valley) / np.sqrt(side + valley))
