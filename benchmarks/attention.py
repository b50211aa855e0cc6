"""Times an epoch of two small transformers in the playground and its peers, on one core.

Each has token and position embeddings, blocks with the norms first and ReLU, a last norm and a
softmax at every step, and is trained by AdamW on random tokens.
"""

import argparse
import os
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import peak
from contenders import Train, trainer_of
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits
from training import race

from engine.experiments.experiment import Experiment
from engine.training.setup import Setup

BATCH, RATE, DECAY = 32, 1e-3, 0.01


@dataclass(frozen=True)
class Workload:
    symbols: int
    steps: int
    width: int
    heads: int
    blocks: int
    rows: int

    def stream(self) -> NDArray[np.int64]:
        return np.random.default_rng(0).integers(self.symbols, size=self.rows * self.steps + 1)

    def windows(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        stream = self.stream()
        return stream[:-1].reshape(self.rows, -1), stream[1:].reshape(self.rows, -1)

    @property
    def operations(self) -> int:
        """In the products of training alone, without the half of attention that is hidden."""
        block = 12 * self.width**2 + (self.steps + 1) * self.width
        return 6 * self.rows * self.steps * (self.blocks * block + self.width * self.symbols)


WORKLOADS = {"F": Workload(27, 16, 64, 4, 4, rows=1024), "G": Workload(12, 12, 16, 2, 1, rows=2048)}


def setup_of(workload: Workload) -> Setup:
    layers = [
        {"kind": "embedding", "units": workload.width},
        {"kind": "transformer", "heads": workload.heads, "repeat": workload.blocks},
        {"kind": "layer_norm"},
    ]
    settings = {"learning_rate": RATE, "batch_size": BATCH, "weight_decay": DECAY}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "text.txt")
        path.write_text("".join(chr(ord("A") + n) for n in workload.stream()), "utf-8")
        data = {"file": str(path), "task": "text", "window": workload.steps, "split": [1, 0, 0]}
        return Setup.load(Experiment.parse({"data": data, "layers": layers, "training": settings}))


def pytorch_network(workload: Workload) -> Any:
    import torch
    from torch import nn

    width = workload.width

    class Attention(nn.Sequential):
        def forward(self, x: Any) -> Any:
            norm, into, out = self
            q, k, v = into(norm(x)).unflatten(2, (3, workload.heads, -1)).permute(2, 0, 3, 1, 4)
            mixed = nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
            return x + out(mixed.transpose(1, 2).flatten(2))

    class Residual(nn.Sequential):
        def forward(self, x: Any) -> Any:
            return x + super().forward(x)

    class Positions(nn.Embedding):
        def forward(self, x: Any) -> Any:
            return x + self.weight[: x.shape[1]]

    torch.set_num_threads(1)
    layers: list[Any] = [nn.Embedding(workload.symbols, width), Positions(workload.steps, width)]
    for _ in range(workload.blocks):
        wide = nn.Linear(width, 4 * width), nn.ReLU(True), nn.Linear(4 * width, width)
        projections = nn.Linear(width, 3 * width), nn.Linear(width, width)
        layers += [
            Attention(nn.LayerNorm(width), *projections),
            Residual(nn.LayerNorm(width), *wide),
        ]
    return nn.Sequential(*layers, nn.LayerNorm(width), nn.Linear(width, workload.symbols))


def pytorch(workload: Workload) -> Train:
    import torch

    network, (x, y) = pytorch_network(workload), map(torch.from_numpy, workload.windows())
    optimizer = torch.optim.AdamW(network.parameters(), RATE, weight_decay=DECAY, fused=True)

    def train(epochs: int) -> None:
        for _ in range(epochs):
            for rows in torch.randperm(workload.rows).split(BATCH):
                optimizer.zero_grad()
                logits = network(x[rows]).flatten(0, 1)
                torch.nn.functional.cross_entropy(logits, y[rows].flatten()).backward()
                optimizer.step()

    return train


def jax_scan(workload: Workload) -> Train:
    """A whole epoch is one compiled scan."""
    import jax
    import jax.numpy as jnp
    import optax

    random, width, steps = np.random.default_rng(0), workload.width, workload.steps
    optimizer, (x, y) = optax.adamw(RATE, weight_decay=DECAY), workload.windows()

    def drawn(inputs: int, units: int) -> Any:
        return jnp.float32(random.normal(0, inputs**-0.5, (inputs, units))), jnp.zeros(units)

    def after_norm(units: int) -> Any:
        return jnp.ones(width), jnp.zeros(width), *drawn(width, units)

    def project(own: Any, values: Any) -> Any:
        gain, shift, weight, bias = own
        return (jax.nn.standardize(values) * gain + shift) @ weight + bias

    def loss(parameters: Any, tokens: Any, targets: Any) -> Any:
        symbols, positions, blocks, last = parameters
        values = (symbols[tokens] + positions).reshape(-1, width)
        for into, out, up, down in blocks:
            projected = project(into, values).reshape(BATCH, steps, 3, workload.heads, -1)
            q, k, v = projected.transpose(2, 0, 3, 1, 4)
            scores = q @ k.swapaxes(2, 3) * q.shape[3] ** -0.5
            mixed = jax.nn.softmax(jnp.where(np.tri(steps, dtype=bool), scores, -1e30)) @ v
            values += mixed.swapaxes(1, 2).reshape(-1, width) @ out[0] + out[1]
            values += jax.nn.relu(project(up, values)) @ down[0] + down[1]
        logits = project(last, values)
        return optax.softmax_cross_entropy_with_integer_labels(logits, targets.ravel()).mean()

    @jax.jit
    def epoch(state: Any, x: Any, y: Any) -> Any:
        def step(state: Any, batch: Any) -> Any:
            updates, moments = optimizer.update(
                jax.grad(loss)(state[0], *batch), state[1], state[0]
            )
            return (optax.apply_updates(state[0], updates), moments), None

        return jax.lax.scan(step, state, (x, y))[0]

    blocks = [
        (after_norm(3 * width), drawn(width, width), after_norm(4 * width), drawn(4 * width, width))
        for _ in range(workload.blocks)
    ]
    tables = (drawn(count, width)[0] for count in (workload.symbols, steps))
    parameters = *tables, blocks, after_norm(workload.symbols)
    state = parameters, optimizer.init(parameters)

    def train(epochs: int) -> None:
        nonlocal state
        for _ in range(epochs):
            order = random.permutation(workload.rows).reshape(-1, BATCH)
            state = epoch(state, x[order], y[order])
        jax.block_until_ready(state)

    return train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # JAX has no setting for threads.
    print("| ms an epoch | playground | PyTorch | JAX | against the fastest | of peak |")
    print("|---" * 6 + "|")
    for name in arguments.workloads:
        workload = WORKLOADS[name]
        contenders = {
            "peak": peak.spin,
            "playground": trainer_of(setup_of(workload)),
            "PyTorch": pytorch(workload),
            "JAX": jax_scan(workload),
        }
        with threadpool_limits(1):
            spin, ours, *theirs = race(contenders, arguments.rounds, time.process_time).values()
        times = " | ".join(f"{1000 * seconds:.3g}" for seconds in (ours, *theirs))
        most = peak.SPIN_OPERATIONS / spin
        share = f"{workload.operations / ours / most:.0%} of {most / 1e9:.0f} GFLOP/s"
        print(f"| {name} | {times} | {min(theirs) / ours:.2f}x | {share} |")


if __name__ == "__main__":
    main()
