"""Small seeded series, and the suggested forecast for them."""

import numpy as np
from helpers import trained, write

from engine.data.dataset import Dataset
from engine.data.settings import Data
from engine.data.sources import load_table
from engine.experiments.suggestion import SUGGESTED_CODING, suggest
from engine.training.run import Run
from engine.training.setup import Setup

WEEK = np.array([0.0, 2, 4, 6, 10, 30, -25])


def passengers(months):
    """Like an airline's: growth that wanders, with a season that grows with it."""
    random = np.random.default_rng(3)
    growth = np.cumsum(random.normal(0.01, 0.012, months)) + random.normal(0, 0.025, months)
    season = np.array([-9, -11, 2, -1, -1, 11, 21, 20, 6, -8, -22, -10]) / 100
    return 120 * np.exp(growth + np.resize(season, months))


def dates(count, start="2021-01-04", unit="D", step=1):
    return np.datetime64(start, unit) + step * np.arange(count)


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def csv(**columns):
    rows = zip(*columns.values(), strict=True)
    lines = (
        ",".join(f"{c:.4f}" if isinstance(c, float) else f'"{c}"' for c in row) for row in rows
    )
    return "\n".join([",".join(columns), *lines]) + "\n"


def shops_csv(days=140):
    """Three shops of different sizes, sorted by date. The west opens late."""
    shops = {"north": (100, 0), "south": (500, 0), "west": (9000, 50)}
    rows = [
        (day, name, size * (1 + (WEEK[n % 7] + noise(1, n + size)[0]) / 100))
        for n, day in enumerate(dates(days))
        for name, (size, opening) in shops.items()
        if n >= opening
    ]
    return csv(**dict(zip(("date", "shop", "sales"), zip(*rows, strict=True), strict=True)))


def prepared(folder, content, **settings):
    data = Data.parse({"file": str(write(folder, content)), "coding": SUGGESTED_CODING} | settings)
    return data, Dataset.prepare(load_table(data), data)


def suggested(folder, content, seed=0, **settings):
    """Trained as `playground train --data` would."""
    data, dataset = prepared(folder, content, **settings)
    experiment = suggest(data, dataset).changed(seed=seed)
    return trained(Run.start(Setup(experiment, dataset)), experiment.training.epochs)
