"""Each layer's vital signs: its gradient, its weights, its outputs and its stuck units."""

from dataclasses import dataclass

import numpy as np

from engine.kernels.memory import Array, allocate
from engine.kernels.program import Program
from engine.kernels.rows import Feed
from engine.kernels.vector import LANES
from engine.networks.activations import ACTIVATIONS
from engine.networks.architecture import Weights
from engine.networks.layers import Layer
from engine.networks.layers.activated import bent_by
from engine.networks.layers.base import Plan
from engine.networks.network import Network
from engine.training.learning import plan_gradient
from engine.training.setup import Setup

_MOST_ROWS, _MOST_VALUES = 128, 1_000_000


@dataclass(frozen=True)
class LayerVitals:
    index: int
    layer: Layer
    gradient: float  # the root mean square over its weights
    weights: Array
    outputs: Array
    activation: str  # its own, or that of the activation layer after it; "" if it has none
    stuck: float  # the share of its units that are dead or saturated


class Monitor:
    """Measures on a sample of the training rows, with dropout off, on a network of its own."""

    def __init__(self, setup: Setup) -> None:
        most = min(max(_MOST_VALUES // setup.architecture.values, LANES), _MOST_ROWS)
        rows = setup.training_sample[:: -(-len(setup.training_sample) // most)]
        self._network, self._count = Network(setup.architecture), len(rows)
        self._gradients, feed = allocate(setup.architecture.size), Feed(len(rows))
        steps, self._passes = plan_gradient(
            setup, self._network, feed, self._gradients, is_learning=False
        )
        self.program = Program([feed.over(rows, steps)])

    def measure(self, weights: Weights) -> list[LayerVitals]:
        """The vital signs of each layer that has parameters."""
        architecture = self._network.architecture
        self._network.load(weights)
        self.program.run()
        vitals = []
        for index, (layer, plan, gradients) in enumerate(
            zip(
                architecture.layers,
                self._passes.plans,
                architecture.views(self._gradients),
                strict=True,
            )
        ):
            if gradients and plan.sums is not None:
                first = next(iter(gradients))
                size = float(
                    np.sqrt(np.mean(np.square(np.nan_to_num(gradients[first]), dtype=float)))
                )
                outputs = np.nan_to_num(plan.output.values[:, : self._count])
                bend = bent_by(architecture.layers, index)
                activation = getattr(architecture.layers[bend], "activation", "")
                stuck = self._stuck(architecture.layers[bend], self._passes.plans[bend])
                vitals.append(
                    LayerVitals(
                        index, layer, size, weights[index][first], outputs, activation, stuck
                    )
                )
        return vitals

    def _stuck(self, layer: Layer, plan: Plan) -> float:
        """A dead unit is flat on every row, and a saturated one on nine rows in ten."""
        z, y = plan.sums, plan.output
        assert z is not None
        flat = layer.is_flat(z, y.values)[:, : self._count].reshape(y.shape[0], -1).mean(axis=1)
        activation = ACTIVATIONS[getattr(layer, "activation", "relu")]
        return float(np.mean(flat >= (1.0 if activation.init == "he" else 0.9)))
