"""The networks and data that every contender trains."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Workload:
    widths: tuple[int, ...]  # the input first, the output last
    activation: str
    optimizer: str
    rate: float
    rows: int
    batch: int
    dropout: float = 0.0
    decay: float = 0.0

    @property
    def is_binary(self) -> bool:
        return self.widths[-1] == 1

    @property
    def rows_in_whole_batches(self) -> int:
        """The peers drop a short last batch. The playground trains on it."""
        return self.rows // self.batch * self.batch

    def data(self) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        """Gaussian inputs, and classes from a noisy linear rule."""
        random, inputs = np.random.default_rng(0), self.widths[0]
        x = random.standard_normal((self.rows, inputs), dtype=np.float32)
        scores = x @ random.standard_normal((inputs, self.widths[-1])) / inputs**0.5
        scores += 0.3 * random.standard_normal(scores.shape)
        return x, (scores[:, 0] > 0).astype(np.int64) if self.is_binary else scores.argmax(axis=1)


WORKLOADS = {
    "A": Workload((2, 8, 8, 1), "tanh", "sgd", 0.03, rows=500, batch=10),
    "B": Workload((2, 64, 64, 3), "relu", "adam", 1e-3, 2000, 32, dropout=0.1, decay=1e-4),
    "C": Workload((784, 128, 10), "relu", "adam", 1e-3, rows=10_000, batch=64),
}
