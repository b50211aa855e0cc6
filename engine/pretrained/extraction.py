"""Running a frozen network over pictures."""

import itertools
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from engine.common.workers import usable_cores
from engine.kernels.memory import Array, allocate
from engine.kernels.program import Program
from engine.kernels.rows import Feed
from engine.kernels.vector import LANES
from engine.pretrained.backbones import Backbone

BATCH = LANES  # pictures, which take no longer than one
_MOST_THREADS = 2  # Each holds 0.4 GB of maps.

Square = NDArray[np.uint8] | Array  # one picture as [side, side, 3], from 0 to 255


class Extractor:
    """The network's forward pass, planned once and run on one batch of pictures after another."""

    def __init__(self, backbone: Backbone) -> None:
        self._backbone, feed = backbone, Feed(BATCH)
        self._x = allocate(BATCH, 3 * backbone.side**2)
        passes = backbone.network().plan(self._x, feed)
        self._tensors = passes.tensors
        self._program = Program([feed.over(np.arange(BATCH), passes.forward)])

    def run(self, pictures: Sequence[Square], depths: Sequence[int] = (-1,)) -> list[Array]:
        """The values at each depth, as [picture, channel, ...]. The last has the features."""
        self._x[: len(pictures)] = self._backbone.normalised(np.array(pictures, np.float32))
        self._program.run()
        return [
            each.values[:, : len(pictures)].T.reshape(-1, *each.shape).copy()
            for each in (self._tensors[depth] for depth in depths)
        ]


def extract_features(
    backbone: Backbone, pictures: Iterable[Square], threads: int | None = None
) -> Iterator[Array]:
    """Each picture's features. Other threads work them out while this one takes more pictures."""
    backbone.network()  # If it is not downloaded, say so before any picture is read.
    threads, own = threads or min(usable_cores(), _MOST_THREADS), threading.local()

    def features(batch: list[Square]) -> Array:
        if not hasattr(own, "extractor"):
            own.extractor = Extractor(backbone)
        extractor: Extractor = own.extractor
        return extractor.run(batch)[0]

    waiting, remaining = deque[Future[Array]](), iter(pictures)
    with ThreadPoolExecutor(threads, "features") as pool:
        while batch := list(itertools.islice(remaining, BATCH)):
            waiting.append(pool.submit(features, batch))
            if len(waiting) > threads:
                yield from waiting.popleft().result()
        for each in waiting:
            yield from each.result()
