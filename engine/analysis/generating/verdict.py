"""Judging samples: their scores beside a floor and a ceiling, and what they are like."""

from dataclasses import dataclass

import numpy as np

from engine.common.clustering import squared_distances
from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.data.split import TRAIN
from engine.kernels.memory import Array
from engine.models.generator import Drawing, Generator
from engine.training.generating import (
    BASELINE_TITLE,
    compared_rows,
    gaussian_scores,
    sample_count,
    scored_rows,
    yardstick,
)

_MOST_COLUMNS, _BINS, _PAIRS = 12, 24, 10


@dataclass(frozen=True)
class Spread:
    """How one column's values are spread, as shares of the rows in each bin."""

    name: str
    span: tuple[float, float]
    real: Numbers
    made: Numbers


@dataclass(frozen=True, eq=False)
class Verdict:
    scores: dict[str, dict[str, float]]  # by whose they are
    spreads: list[Spread]  # of a table's first columns
    closest: Array  # of pictures: [a sample or its nearest training row, pair, value]


def verdict(generator: Generator, dataset: Dataset) -> Verdict:
    part = dataset.judged_part
    x = Drawing(generator, generator.seeds(sample_count(dataset))).encoded()
    measure = yardstick(dataset, part)
    scores = {
        generator.method.title: measure.scores(x),
        BASELINE_TITLE: gaussian_scores(dataset, part),
    }
    if part != TRAIN:
        scores["Copying the training rows"] = measure.scores(dataset.x[scored_rows(dataset, TRAIN)])
    if generator.space.is_picture:
        training = dataset.x[compared_rows(dataset)]
        distances = squared_distances(x[:128].astype(float), training.astype(float))
        nearest = np.argsort(distances.min(axis=1))[:_PAIRS]
        return Verdict(
            scores, [], np.array([x[nearest], training[distances[nearest].argmin(axis=1)]])
        )
    real, made = (generator.finished(rows).T for rows in (dataset.x[scored_rows(dataset, part)], x))
    columns = zip(generator.space.names[:_MOST_COLUMNS], real, made, strict=False)
    return Verdict(scores, [spread_of(*column) for column in columns], x[:0])


def spread_of(
    name: str, real: Numbers, made: Numbers, at_least: tuple[float, float] | None = None
) -> Spread:
    """Two histograms over the range of `real`, and of nearly all that is `made` or `at_least`."""
    low, high = at_least or np.quantile(made, (0.01, 0.99))
    span = float(min(real.min(), low)), float(max(real.max(), high))
    is_whole = not np.any(real % 1) and span[1] - span[0] < _BINS
    edges = np.arange(span[0] - 0.5, span[1] + 1) if is_whole else np.linspace(*span, _BINS + 1)
    edges = edges if edges[-1] > edges[0] else np.array([span[0] - 1, span[0] + 1])
    own, other = (np.histogram(each, edges)[0] / len(each) for each in (real, made))
    return Spread(name, span, own, other)
