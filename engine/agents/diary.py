"""What an agent has done in training: its steps, the states that it saw, and its episodes."""

from typing import Self

import numpy as np

from engine.agents.experience import Arrays, Experience, recalled
from engine.common.numerics import Numbers
from engine.kernels.compiler import Kernel, Step
from engine.kernels.vector import Doubles, Floats, Ints, offset
from engine.worlds.world import MOST_VARIABLES, OVER, RECORD, RETURN, STATE

STEPS, EPISODES, AGE = range(3)  # The age is in steps since the optimizer's memory was cleared.

_VISITS, _LISTED = 4096, 2048


@Kernel
def _note_visits(visited: Floats, counts: Ints, records: Doubles, count: int) -> None:
    for copy in range(count):
        for k in range(MOST_VARIABLES):
            visited[counts[STEPS] % _VISITS * MOST_VARIABLES + k] = records[
                copy * RECORD + STATE + k
            ]
        counts[STEPS] += 1
        counts[AGE] += 1


@Kernel
def _note_returns(
    listed: Floats, totals: Doubles, counts: Ints, epochs: Doubles, records: Doubles, count: int
) -> None:
    """When the list is full every second episode is dropped, and from then on half as many kept."""
    for copy in range(count):
        record, number, stride = offset(records, copy * RECORD), counts[EPISODES], 1
        if not record[OVER]:
            continue
        counts[EPISODES] += 1
        totals[0], totals[1] = totals[0] + record[RETURN], totals[1] + 1.0
        while number >= stride * _LISTED:
            stride *= 2
        if stride > 1 and 2 * number == stride * _LISTED:
            for i in range(_LISTED // 2):
                listed[2 * i], listed[2 * i + 1] = listed[4 * i], listed[4 * i + 1]
        if number % stride == 0:
            listed[number // stride * 2], listed[number // stride * 2 + 1] = (
                epochs[0],
                record[RETURN],
            )


class Diary:
    def __init__(self) -> None:
        self.counts = np.zeros(3, np.int64)
        self._visited = np.zeros((_VISITS, MOST_VARIABLES), np.float32)
        self._listed = np.zeros((_LISTED, 2), np.float32)

    @classmethod
    def of(cls, arrays: Arrays) -> Self:
        """The diary in a state's experience, to be read only."""
        diary = cls()
        diary.counts = recalled(arrays, "counts", diary.counts).clip(min=0)
        diary._visited = recalled(arrays, "visited", diary._visited)
        diary._listed = recalled(arrays, "episodes", diary._listed)
        return diary

    def keep_in(self, experience: Experience) -> None:
        experience.keep(counts=self.counts, visited=self._visited, episodes=self._listed)

    def note_visits(self, records: Numbers) -> Step:
        return _note_visits(self._visited, self.counts, records, len(records))

    def note_returns(self, records: Numbers, totals: Numbers, epochs: Numbers) -> Step:
        """`totals` gains each return, and counts them."""
        return _note_returns(self._listed, totals, self.counts, epochs, records, len(records))

    @property
    def steps(self) -> int:
        return int(self.counts[STEPS])

    @property
    def episodes(self) -> int:
        return int(self.counts[EPISODES])

    @property
    def visited(self) -> Numbers:
        """The latest states."""
        return self._visited[: self.steps].astype(float)

    @property
    def returns(self) -> Numbers:
        """For episodes evenly spread over all: the epoch at which each ended, and its return."""
        stride = 1 << (max(self.episodes - 1, 0) // _LISTED).bit_length()
        return self._listed[: -(-self.episodes // stride)].astype(float)
