"""Leaving out the padding at the ends of rows of text.

No scored step sees a later one, so a chunk needs only as many steps as its longest row has. The
network is planned for a few lengths, and each chunk runs the shortest plan that holds it.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from engine.common.shapes import Indices
from engine.kernels.compiler import Kernel, Step
from engine.kernels.program import Program, run
from engine.kernels.rows import COUNT, PICKED, Feed, Rows
from engine.kernels.vector import Ints
from engine.networks.network import Network

_QUANTILES = 0.995, 0.95, 0.8, 0.5  # of the rows' lengths, which get plans of their own
_WORTHWHILE = 0.92  # A plan is at most this share of the next longer one.


@Kernel
def _run_if_longest_in(program: Ints, lengths: Ints, above: int, up_to: int, cursor: Ints) -> None:
    longest = 0
    for lane in range(cursor[COUNT]):
        longest = max(longest, lengths[cursor[PICKED + lane]])
    if above < longest <= up_to:
        run(program)


@Kernel
def _sort_by_length(cursor: Ints, lengths: Ints, rows: Ints, starts: Ints, most: int) -> None:
    """A counting sort of the rows in the lanes. `rows` and `starts` are room to work in."""
    for length in range(most + 2):
        starts[length] = 0
    for lane in range(cursor[COUNT]):
        rows[lane] = cursor[PICKED + lane]
        starts[lengths[rows[lane]] + 1] += 1
    for length in range(most):
        starts[length + 1] += starts[length]
    for lane in range(cursor[COUNT]):
        length = lengths[rows[lane]]
        cursor[PICKED + starts[length]] = rows[lane]
        starts[length] += 1


class RowLengths:
    """Rows that all take the network's every step. Planning for them needs nothing special."""

    differ = False

    def plan(
        self, network: Network, feed: Feed, steps_for: Callable[[Network], list[Step]]
    ) -> list[Step]:
        """The steps for a chunk of the feed's, given those for the network at any one length."""
        return steps_for(network)

    def in_order(self, rows: Rows) -> Rows:
        """The rows with those of like length together."""
        return rows

    def plan_sorting(self, batch: Feed) -> list[Step]:
        """The same for the rows in a feed's lanes."""
        return []


class UnevenLengths(RowLengths):
    differ = True

    def __init__(self, lengths: Indices, planned: list[int]) -> None:
        self._lengths, self._planned = lengths, planned

    def plan(
        self, network: Network, feed: Feed, steps_for: Callable[[Network], list[Step]]
    ) -> list[Step]:
        return [
            _run_if_longest_in(
                Program(steps_for(network.shortened(length))),
                self._lengths,
                shorter,
                length,
                feed.cursor,
            )
            for shorter, length in pairwise([0, *self._planned])
        ]

    def in_order(self, rows: Rows) -> Rows:
        return rows[np.argsort(self._lengths[rows], kind="stable")]

    def plan_sorting(self, batch: Feed) -> list[Step]:
        most = self._planned[-1]
        room = (np.zeros(size, np.int64) for size in (batch.lanes, most + 2))
        return [_sort_by_length(batch.cursor, self._lengths, *room, most)]


def lengths_of(is_scored: NDArray[np.bool_]) -> RowLengths:
    """`is_scored` is [row, step]. A row ends at its last scored step."""
    planned = [is_scored.shape[1]]
    lengths = (planned[0] - is_scored[:, ::-1].argmax(axis=1)).astype(np.int64)
    for length in np.quantile(lengths, _QUANTILES, method="higher").tolist():
        if length <= _WORTHWHILE * planned[0]:
            planned.insert(0, length)
    return UnevenLengths(lengths, planned) if len(planned) > 1 else RowLengths()
