"""The networks and data that every contender trains."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Workload:
    widths: tuple[int, ...]  # of the dense part: its input first, the output last
    activation: str
    optimizer: str
    rate: float
    rows: int
    batch: int
    dropout: float = 0.0
    decay: float = 0.0
    front: str = ""  # "conv" (two unpadded 3x3 convolutions with pooling), "resnet" or "lstm"
    shape: tuple[int, ...] = ()  # of a row, if it has a front

    @property
    def is_regression(self) -> bool:
        return self.front == "lstm"

    @property
    def is_binary(self) -> bool:
        return self.widths[-1] == 1 and not self.is_regression

    @property
    def rows_in_whole_batches(self) -> int:
        """The peers drop a short last batch. The playground trains on it."""
        return self.rows // self.batch * self.batch

    def data(self) -> tuple[NDArray[np.float32], NDArray[Any]]:
        """Gaussian inputs, and targets from a noisy linear rule."""
        random = np.random.default_rng(0)
        x = random.standard_normal((self.rows, *(self.shape or self.widths[:1])), dtype=np.float32)
        scores = x.reshape(self.rows, -1) @ random.standard_normal((x[0].size, self.widths[-1]))
        scores = scores / x[0].size ** 0.5 + 0.3 * random.standard_normal(scores.shape)
        if self.is_regression:
            return x, scores.astype(np.float32)
        return x, (scores[:, 0] > 0).astype(np.int64) if self.is_binary else scores.argmax(axis=1)


FILTERS = (1, 8, 16)  # the channels of the convolutions, their input first
BLOCKS = 2  # residual ones of two 3x3 convolutions, between a first convolution and a global mean


WORKLOADS = {
    "A": Workload((2, 8, 8, 1), "tanh", "sgd", 0.03, rows=500, batch=10),
    "B": Workload((2, 64, 64, 3), "relu", "adam", 1e-3, 2000, 32, dropout=0.1, decay=1e-4),
    "C": Workload((784, 128, 10), "relu", "adam", 1e-3, rows=10_000, batch=64),
    "D": Workload((400, 10), "relu", "adam", 1e-3, 2000, 32, front="conv", shape=(28, 28, 1)),
    "E": Workload((32, 1), "relu", "adam", 1e-3, 1000, 32, front="lstm", shape=(20, 1)),
    "F": Workload((16, 10), "relu", "adam", 1e-3, 512, 32, front="resnet", shape=(16, 16, 1)),
    "A1": Workload((2, 8, 8, 1), "tanh", "sgd", 0.03, rows=500, batch=1),
    "wide": Workload((1024, 1024, 1024, 10), "relu", "adam", 1e-3, rows=2048, batch=256),
}
