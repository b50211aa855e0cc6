"""The head of an autoencoder, whose targets are its own inputs."""

import math

from engine.heads.numbers import NumberHead
from engine.networks.architecture import Architecture


class ReconstructionHead(NumberHead):
    aims_at_close_fit = False  # A narrow code is meant to lose detail.

    @property
    def target_columns(self) -> tuple[str, ...]:
        return ()

    def encoder_depth(self, architecture: Architecture) -> int:
        """The code is the narrowest hidden layer's output, unless a skip goes round that layer."""
        hidden = [n for n, layer in enumerate(architecture.layers[:-1], 1) if layer.edges]
        depth = min(hidden, key=lambda n: math.prod(architecture.shapes[n]), default=0)
        return depth if architecture.graph.is_cut(depth) else 0
