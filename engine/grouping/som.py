"""A self-organising map (Kohonen, 1982), by its batch rule.

Each node of a square net moves to the mean of the rows, each weighted by how near its own best
node lies on the net. That neighbourhood shrinks. k-means then sorts the nodes into groups.
"""

import functools
from typing import Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

from engine.common.clustering import principal_axes, squared_distances
from engine.common.numerics import Numbers
from engine.common.shapes import Indices, Shape
from engine.grouping.method import GroupingMethod, Parameters, enough_rows, has_moved

_SHRINKING_ROUNDS, _LAST_RADIUS = 25, 0.7


class Som(GroupingMethod):
    kind: Literal["som"] = "som"
    title, rounds = "Self-organising map", 50
    help = "A net of nodes unfolds over the rows, so that like rows end up on neighbouring nodes."

    side: int = Field(
        8,
        ge=2,
        le=24,
        title="Nodes a side",
        description="The net is a square of so many by so many.",
    )

    def shapes(self, inputs: int) -> dict[str, Shape]:
        return {"centres": (self.side**2, inputs), "owners": (self.side**2,)}

    def starting(self, x: Numbers, random: Generator) -> Parameters:
        """A small sheet along the two principal components, a little crumpled."""
        mean, axes, variances = principal_axes(x, 2)
        sheet = _net(self.side) / (self.side - 1) - 0.5
        sheet = sheet + random.normal(0, 0.3 / self.side, sheet.shape)
        return self._grouped(mean + sheet[:, : len(axes)] * np.sqrt(variances) @ axes, x)

    def improved(self, parameters: Parameters, x: Numbers, done: int) -> Parameters | None:
        from scipy.sparse import csr_array

        best, net, first = (
            self.misfits(parameters, x).argmin(axis=1),
            _net(self.side),
            self.side / 2,
        )
        radius = first * (_LAST_RADIUS / first) ** min(done / _SHRINKING_ROUNDS, 1)
        pulls = np.exp(-squared_distances(net, net) / (2 * radius**2)) + 1e-200
        held = csr_array((np.ones(len(x)), (best, np.arange(len(x)))), (len(net), len(x)))
        new = self._grouped(pulls @ (held @ x) / (pulls @ held.sum(axis=1))[:, None], x)
        return new if done <= _SHRINKING_ROUNDS or has_moved(parameters, new, 1e-3) else None

    def _grouped(self, nodes: Numbers, x: Numbers) -> Parameters:
        """The groups are numbered in the order of their first nodes, so that they keep still."""
        from sklearn.cluster import KMeans

        rows = nodes[squared_distances(x[:: len(x) // 500 + 1], nodes).argmin(axis=1)]
        model = KMeans(self.groups, n_init=4, random_state=0).fit(enough_rows(rows, self.groups))
        _, firsts, owners = np.unique(model.predict(nodes), return_index=True, return_inverse=True)
        return {"centres": nodes, "owners": np.argsort(np.argsort(firsts))[owners].astype(float)}

    def owners(self, parameters: Parameters) -> Indices:
        return parameters["owners"].clip(0, self.groups - 1).astype(np.int64)

    def outlines(self, parameters: Parameters, onto: Numbers) -> list[Numbers]:
        net = (parameters["centres"] @ onto).reshape(self.side, self.side, -1)
        return [*net, *net.swapaxes(0, 1)]

    def places(self, parameters: Parameters, x: Numbers) -> Numbers:
        return np.asarray(_net(self.side)[self.misfits(parameters, x).argmin(axis=1)] + 1)


@functools.cache
def _net(side: int) -> Numbers:
    """Each node's place across and up."""
    return np.column_stack(np.divmod(np.arange(side**2), side)[::-1]).astype(float)
