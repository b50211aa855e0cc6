"""A network at the wheel on the simulated road."""

import numpy as np

from engine.common.numerics import Numbers
from engine.data.builtin import road
from engine.networks.architecture import Weights
from engine.networks.network import Network
from engine.networks.probe import Probe
from engine.training.setup import Setup

STRIDE = 0.4  # metres between two looks at the road


class Drive:
    def __init__(self, setup: Setup) -> None:
        self.setup, self._random = setup, np.random.default_rng(0)
        self._network, self.x = Network(setup.architecture), setup.dataset.x[:1].copy()
        self._probe = Probe(self._network, self.x)
        self.outputs = np.zeros(road.DIRECTIONS)
        self.restart()

    def restart(self) -> None:
        self.distance = self.offset = self.heading = 0.0
        self.crashed_at: list[float] = []  # the distances at which it left the road

    def load(self, weights: Weights) -> None:
        self._network.load(weights)

    @property
    def view(self) -> Numbers:
        return np.array([[self.offset, self.heading, road.bend_at(self.distance + 4)]])

    def advance(self) -> None:
        """Look, steer and move. A car that leaves the road is put back in its middle."""
        image = road.photograph(self.view, self._random, self.setup.experiment.data.noise)[
            0
        ].astype(float)
        self.x[...] = self.setup.dataset.inputs.encode(image.reshape(1, -1))
        self.outputs = self.setup.head.answers(self._probe.outputs())[0]
        steering = float(road.read_steering(self.outputs[None])[0])
        self.heading += STRIDE * (
            road.SHARPEST_TURN * steering - float(road.bend_at(self.distance))
        )
        self.offset += STRIDE * np.sin(self.heading)
        self.distance += STRIDE
        # One that has turned across the road is lost too, or it could circle there for ever.
        if abs(self.offset) > road.HALF_WIDTH or abs(self.heading) > np.pi / 2:
            self.crashed_at.append(self.distance)
            self.offset = self.heading = 0.0

    def road_around(self, behind: float, ahead: float) -> Numbers:
        """The road's middle as the driver sees it from above: to the right, and ahead."""
        along = np.arange(-round(behind / STRIDE), round(ahead / STRIDE)) * STRIDE
        here = round(behind / STRIDE)
        angles = STRIDE * np.cumsum(road.bend_at(self.distance + along))
        angles -= angles[here] + self.heading
        points = STRIDE * np.cumsum(np.column_stack([np.sin(angles), np.cos(angles)]), axis=0)
        return np.asarray(
            points
            - points[here]
            - self.offset * np.array([np.cos(self.heading), np.sin(self.heading)])
        )
