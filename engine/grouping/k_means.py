"""k-means by Lloyd's method: each row joins its nearest centre, which then moves to their mean."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

from engine.common.numerics import Numbers
from engine.common.shapes import Shape
from engine.grouping.method import GroupingMethod, Parameters, enough_rows, has_moved

_TRIES = 8

Start = Annotated[
    Literal["careful", "random"],
    Field(
        title="Start",
        description=f"Careful takes the best of {_TRIES} starts by k-means++. Random takes any "
        "rows as the first centres, and may settle on poor groups.",
    ),
]


def starting_centres(
    x: Numbers, count: int, start: Start, random: Generator, outcome: Callable[[Numbers], float]
) -> Numbers:
    """`outcome` gives the loss that training would end at, from some centres."""
    from sklearn.cluster import kmeans_plusplus

    if start == "random":
        return x[random.choice(len(x), count, replace=False)]
    tries = (
        kmeans_plusplus(x, count, random_state=n)[0] for n in random.integers(2**31, size=_TRIES)
    )
    centres = min(tries, key=outcome)
    return np.asarray(centres[np.argsort(centres.sum(axis=1), kind="stable")])


def lloyd(x: Numbers, centres: Numbers, rounds: int) -> Any:
    from sklearn import cluster

    return cluster.KMeans(len(centres), init=centres, n_init=1, max_iter=rounds).fit(x)


class KMeans(GroupingMethod):
    kind: Literal["k_means"] = "k_means"
    title = "k-means"
    help = "Each row joins its nearest centre, and each centre then moves to the mean of its rows."

    start: Start = "careful"

    @property
    def in_a_sentence(self) -> str:
        return self.title

    def shapes(self, inputs: int) -> dict[str, Shape]:
        return {"centres": (self.groups, inputs)}

    def starting(self, x: Numbers, random: Generator) -> Parameters:
        x = enough_rows(x, self.groups)
        centres = starting_centres(
            x, self.groups, self.start, random, lambda each: lloyd(x, each, self.rounds).inertia_
        )
        return {"centres": centres}

    def improved(self, parameters: Parameters, x: Numbers, done: int) -> Parameters | None:
        moved = lloyd(enough_rows(x, self.groups), parameters["centres"], 1).cluster_centers_
        return new if has_moved(parameters, new := {"centres": moved}, 1e-6) else None
