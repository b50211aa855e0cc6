"""Where each head of attention looks in one example, and how much the loss depends on it."""

from dataclasses import replace

import numpy as np

from engine.heads.scores import Scorer
from engine.kernels.memory import Array, allocate
from engine.kernels.program import Program
from engine.kernels.rows import Feed
from engine.kernels.vector import LANES
from engine.networks.architecture import Architecture, Weights
from engine.networks.layers import Attention
from engine.networks.network import Network
from engine.training.setup import Setup

HeadAddress = tuple[int, int]  # the index of an unrolled layer, and one of its heads

_WORK, _MOST_ROWS, _MOST_TRIED = 8e8, 512, 16


def attention_layers(architecture: Architecture) -> dict[int, Attention]:
    return {n: each for n, each in enumerate(architecture.layers) if isinstance(each, Attention)}


class AttentionProbe:
    """A forward pass for one row, planned once."""

    def __init__(self, network: Network, width: int) -> None:
        self._x, feed = allocate(1, width), Feed(1)
        self._layers = attention_layers(network.architecture)
        self._passes = network.plan(self._x, feed)
        self._program = Program([feed.over(np.arange(1), self._passes.forward)])

    def weights(self, x: Array) -> dict[int, Array]:
        """By layer: [head, the query's step, the key's step]."""
        self._x[0] = x
        self._program.run()
        found = {}
        for index, layer in self._layers.items():
            weights = np.nan_to_num(self._passes.plans[index].inner["attention"][..., 0])
            found[index] = np.tril(weights) if layer.sight == "earlier" else weights
        return found


class HeadAblation:
    """Scores a sample of the judged rows with each head switched the other way in turn.

    Zeroing a head's columns of the projection out silences it, with no need to plan again.
    """

    def __init__(self, setup: Setup) -> None:
        architecture, dataset = setup.architecture, setup.dataset
        self._unrolled, self._layers = setup.experiment.unrolled, attention_layers(architecture)
        layers = list(architecture.layers)
        for index, layer in self._layers.items():
            layers[index] = layer.model_copy(update={"silenced": ()})
        self._network = Network(replace(architecture, layers=layers))
        self._heads = [(n, h) for n, each in self._layers.items() for h in range(each.heads)]
        affordable = _WORK / (architecture.work * (1 + min(len(self._heads), _MOST_TRIED)))
        rows = dataset.sample(dataset.judged_part, int(np.clip(affordable, LANES, _MOST_ROWS)))
        self._tries = max(int(_WORK / (architecture.work * len(rows))), 1)
        self.rows, self._score = len(rows), Scorer(self._network, setup.objective).prepare(rows)
        self._known: tuple[bytes, dict[frozenset[HeadAddress], float]] = b"", {}

    def losses(
        self, weights: Weights, first: HeadAddress | None
    ) -> dict[HeadAddress, tuple[float, float]]:
        """The loss with each head on and off. Of many, only those nearest the `first` are tried."""
        self._network.load(weights)
        if (key := self._network.memory.tobytes()) != self._known[0]:
            self._known = key, {}
        silent = frozenset(at for at in self._heads if at[1] in self._layers[at[0]].silenced)
        start = self._heads.index(first) if first in self._heads else 0
        nearest = sorted(enumerate(self._heads), key=lambda each: abs(each[0] - start))
        return {
            at: (self._loss(weights, silent - twins), self._loss(weights, silent | twins))
            for _, at in nearest[: self._tries]
            for twins in [self._twins(at)]
        }

    def _twins(self, at: HeadAddress) -> frozenset[HeadAddress]:
        """The heads that switch together: an ordinary block's repeats share their settings."""
        leaves = self._unrolled.leaves
        if self._unrolled.transformer_of(path := leaves[at[0]].path):
            return frozenset([at])
        return frozenset((n, at[1]) for n in self._layers if leaves[n].path == path)

    def _loss(self, weights: Weights, silent: frozenset[HeadAddress]) -> float:
        if silent not in self._known[1]:
            self._network.load(weights)
            views = self._network.architecture.views(self._network.memory)
            for index, head in silent:
                out = views[index]["out_proj.weight"]
                depth = out.shape[1] // self._layers[index].heads
                out[:, head * depth : (head + 1) * depth] = 0
            self._known[1][silent] = (self._score() or {}).get("loss") or 0.0
        return self._known[1][silent]
