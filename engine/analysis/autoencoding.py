"""An autoencoder's code: where each row lands in it, and what any point of it decodes to."""

import math
from dataclasses import dataclass

import numpy as np

from engine.analysis.plane import principal_directions
from engine.common.numerics import Numbers
from engine.data import roles
from engine.data.dataset import Dataset
from engine.data.split import TEST
from engine.kernels.memory import Array
from engine.kernels.rows import Rows
from engine.networks.network import Architecture, Network
from engine.networks.probe import Probe, outputs
from engine.training.setup import Setup

_MOST_POINTS = 800


def encoder_depth(architecture: Architecture) -> int:
    """How many layers lead up to the narrowest, whose output is the code.

    It is 0 if no layer is hidden, or if a skip goes round the narrowest.
    """
    hidden = [n for n, layer in enumerate(architecture.layers[:-1], 1) if layer.edges]
    depth = min(hidden, key=lambda n: math.prod(architecture.shapes[n]), default=0)
    return depth if architecture.graph.is_cut(depth) else 0


def class_column(dataset: Dataset) -> str:
    """The column that a reconstruction's rows are classed by, or nothing."""
    columns = [dataset.table[name] for name in dataset.problem.targets]
    return columns[0].name if columns and roles.guess_task(columns) == "classification" else ""


@dataclass(frozen=True)
class CodeSpace:
    rows: Rows
    points: Numbers
    width: int  # of the code. If that is not 2, the plane is along its two widest directions.
    origin: Numbers
    directions: Numbers
    decoder: Network

    def decode(self, point: tuple[float, float]) -> Array:
        """As encoded inputs."""
        code = self.origin + np.array([point]) @ self.directions
        return np.asarray(outputs(self.decoder, code.astype(np.float32))[0])


def code_space(setup: Setup, network: Network) -> CodeSpace | None:
    dataset, architecture = setup.dataset, network.architecture
    if dataset.task != "reconstruction" or not (depth := encoder_depth(architecture)):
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
