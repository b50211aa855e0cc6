"""An autoencoder's code: where each row lands in it, and what any point of it decodes to."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.plane import principal_directions
from engine.common.numerics import Numbers
from engine.data.split import TEST
from engine.kernels.memory import Array
from engine.kernels.rows import Rows
from engine.networks.network import Network
from engine.networks.probe import Probe, outputs
from engine.training.setup import Setup

_MOST_POINTS = 800


@dataclass(frozen=True)
class CodeSpace:
    rows: Rows
    points: Numbers
    width: int  # of the code. If that is not 2, the plane is along its two widest directions.
    origin: Numbers
    directions: Numbers
    decoder: Network

    def decode(self, point: tuple[float, float]) -> Array:
        """The encoded inputs that the decoder gives for this point of the plane."""
        code = self.origin + np.array([point]) @ self.directions
        return np.asarray(outputs(self.decoder, code.astype(np.float32))[0])


def code_space(setup: Setup, network: Network) -> CodeSpace | None:
    dataset, architecture = setup.dataset, network.architecture
    if not (depth := setup.head.encoder_depth(architecture)):
        return None
    rows = np.random.default_rng(0).permutation(np.flatnonzero(dataset.parts != TEST))[
        :_MOST_POINTS
    ]
    codes = Probe(network, dataset.x[rows], {depth: slice(None)}).run()[depth].T.astype(float)
    width = codes.shape[1]
    origin, directions = np.zeros(width), np.eye(2, width)
    if width > 2:
        origin, directions, _ = principal_directions(codes)
    decoder = Network(architecture.after(depth))
    decoder.load(architecture.views(network.memory)[depth:])
    return CodeSpace(rows, (codes - origin) @ directions.T, width, origin, directions, decoder)
