"""The contract of a model: anything fitted that answers for rows."""

from typing import Protocol

from engine.common.numerics import Numbers
from engine.kernels.memory import Array


class Model(Protocol):
    def answers(self, x: Array) -> Numbers:
        """For each encoded row: each class's probability, or the targets in their own units."""
