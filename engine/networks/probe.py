"""Running a network on given inputs to see what comes out, of its last layer or of any other."""

from collections.abc import Mapping

import numpy as np

from engine.kernels.memory import Array, allocate
from engine.kernels.program import Program
from engine.kernels.rows import KEY
from engine.networks.network import Network

_OUTPUTS = {-1: slice(None)}


class Probe:
    """A forward pass over fixed inputs, planned once and run again when the weights change.

    `taps` names the values to keep. Its keys count the input as 0 and the first layer's output as
    1; -1 is the network's output. If only that is tapped, the faster, fused network is run.
    """

    def __init__(
        self,
        network: Network,
        x: Array,
        taps: Mapping[int, slice] = _OUTPUTS,
        *,
        is_sampling: bool = False,
    ) -> None:
        if taps.keys() == _OUTPUTS.keys():
            network = network.fused()
        self._rows, feed = len(x), network.architecture.feed(len(x))
        passes, self._cursor = network.plan(x, feed, is_sampling=is_sampling), feed.cursor
        steps, self._kept = list(passes.forward), {}
        for index, units in taps.items():
            values = passes.tensors[index].values[units]
            self._kept[index] = allocate(len(values), -(-len(x) // feed.lanes) * feed.lanes)
            steps.append(feed.collect(self._kept[index], values))
        self.program = Program([feed.over(np.arange(len(x)), steps)])

    def run(self, sample: int = 0) -> dict[int, Array]:
        """For each tap, a finite array with a row for each unit and a column for each input row.

        If the probe is sampling, each value of `sample` gives another random network.
        """
        self._cursor[KEY] = sample
        self.program.run()
        return {index: _finite_copy(kept[:, : self._rows]) for index, kept in self._kept.items()}

    def outputs(self, sample: int = 0) -> Array:
        """A row of outputs for each row of inputs."""
        return self.run(sample)[-1].T


class Runner:
    """Runs a network on inputs that change, planning again only when their number does."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._planned: tuple[Array, Probe] | None = None

    def outputs(self, x: Array) -> Array:
        if not self._planned or self._planned[0].shape != x.shape:
            self._planned = (buffer := x.copy()), Probe(self._network, buffer)
        self._planned[0][...] = x
        return self._planned[1].outputs()


def _finite_copy(values: Array) -> Array:
    """A copy with NaN and infinity replaced. It checks first, as replacing is far slower."""
    return values.copy() if np.isfinite(values).all() else np.nan_to_num(values)


def outputs(network: Network, x: Array) -> Array:
    return Probe(network, x).outputs()
