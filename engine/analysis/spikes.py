"""What the neurons of a spiking layer do while one row is shown to them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.kernels.memory import Array
from engine.kernels.program import Program
from engine.kernels.rows import Feed
from engine.networks.architecture import Architecture
from engine.networks.layers.spiking import THRESHOLD, Spiking
from engine.networks.network import Network


@dataclass(frozen=True, eq=False)
class Spikes:
    membranes: Array  # [neuron, step], each before any reset

    @property
    def fired(self) -> NDArray[np.bool_]:
        return self.membranes > THRESHOLD


def spiking_layers(architecture: Architecture) -> list[int]:
    return [n for n, layer in enumerate(architecture.layers) if isinstance(layer, Spiking)]


def spikes_for(network: Network, index: int, example: Array) -> Spikes:
    feed = Feed(1)
    passes = network.plan(example[None].copy(), feed)
    Program([feed.over(np.arange(1), passes.forward)]).run()
    return Spikes(np.nan_to_num(passes.plans[index].inner["membrane"][..., 0].T).clip(-1e6, 1e6))
