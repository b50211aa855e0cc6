"""Each contender sets a workload up and returns a function that trains for some epochs.

The peers are written for speed: float32, no data loaders, fused updates, and no scoring.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from workloads import BLOCKS, FILTERS, Workload

from engine.data.dataset import Dataset
from engine.data.reading.arrays import table_of_arrays
from engine.experiments.experiment import Experiment
from engine.training.run import Run
from engine.training.setup import Setup
from engine.training.trainer import Trainer

Train = Callable[[int], None]


def setup_of(workload: Workload) -> Setup:
    layers: list[dict[str, Any]] = []
    for filters in FILTERS[1:] if workload.front == "conv" else ():
        layers += [{"kind": "conv", "filters": filters, "padding": "valid"}, {"kind": "pool"}]
    if workload.front == "resnet":
        conv = {"kind": "conv", "filters": workload.widths[0]}
        layers.append(conv | {"name": "x0"})
        for n in range(BLOCKS):
            layers += [
                conv,
                conv | {"activation": "linear", "name": f"f{n}"},
                {"kind": "add", "inputs": [f"f{n}", f"x{n}"]},
                {"kind": "activation", "name": f"x{n + 1}"},
            ]
        layers.append({"kind": "global_pool", "mode": "average"})
    if workload.front == "lstm":
        layers.append({"kind": "lstm", "units": workload.widths[0]})
    task = "regression" if workload.is_regression else "classification"
    for units in workload.widths[1:-1]:
        layers.append({"kind": "dense", "units": units, "activation": workload.activation})
        if workload.dropout:
            layers.append({"kind": "dropout", "rate": workload.dropout})
    experiment = Experiment.parse(
        {
            "data": {"target": "y", "task": task, "split": [1, 0, 0]},
            "layers": layers,
            "training": {
                "optimizer": workload.optimizer,
                "learning_rate": workload.rate,
                "batch_size": workload.batch,
                "weight_decay": workload.decay,
            },
        }
    )
    dataset = Dataset.prepare(table_of_arrays(*workload.data()), experiment.data)
    return Setup(experiment, dataset)


def playground(workload: Workload) -> Train:
    return trainer_of(setup_of(workload))


def trainer_of(setup: Setup) -> Train:
    """The product's own trainer, with its scoring, history, checkpoints and a copy of the state."""
    trainer = Trainer(Run.start(setup))

    def train(epochs: int) -> None:
        trainer.advance(last_epoch=trainer.epoch + epochs)
        if trainer.diverged:
            raise RuntimeError("A diverged run would look fast.")
        trainer.run()

    return train


def pytorch(workload: Workload) -> Train:
    import torch
    from torch import nn

    torch.set_num_threads(1)
    x, y = map(torch.from_numpy, workload.data())
    y = y[:, None].float() if workload.is_binary else y

    class LastState(nn.Module):
        def forward(self, states: Any) -> Any:
            return states[0][:, -1]

    class Residual(nn.Sequential):
        def forward(self, maps: Any) -> Any:
            return super().forward(maps).add_(maps).relu_()

    def conv(channels: int = workload.widths[0]) -> nn.Module:
        return nn.Conv2d(channels, workload.widths[0], 3, padding=1)

    layers: list[nn.Module] = []
    if workload.front == "conv":
        x = x.permute(0, 3, 1, 2)
        for channels, filters in pairwise(FILTERS):  # Pooling first is the same, and less work.
            layers += [nn.Conv2d(channels, filters, 3), nn.MaxPool2d(2), nn.ReLU()]
        layers.append(nn.Flatten())
    elif workload.front == "resnet":
        x = x.permute(0, 3, 1, 2)
        blocks = (Residual(conv(), nn.ReLU(True), conv()) for _ in range(BLOCKS))
        layers += [conv(1), nn.ReLU(True), *blocks, nn.AdaptiveAvgPool2d(1), nn.Flatten()]
    elif workload.front == "lstm":
        layers += [nn.LSTM(workload.shape[1], workload.widths[0], batch_first=True), LastState()]
    for inputs, units in pairwise(workload.widths[:-1]):
        layers += [
            nn.Linear(inputs, units),
            {"tanh": nn.Tanh, "relu": nn.ReLU}[workload.activation](),
        ]
        layers += [nn.Dropout(workload.dropout)] if workload.dropout else []
    network = nn.Sequential(*layers, nn.Linear(*workload.widths[-2:]))
    network = network.to(memory_format=torch.channels_last)
    kind = {"adam": torch.optim.AdamW, "sgd": torch.optim.SGD}[workload.optimizer]
    optimizer = kind(network.parameters(), workload.rate, weight_decay=workload.decay, fused=True)
    loss = nn.BCEWithLogitsLoss() if workload.is_binary else nn.CrossEntropyLoss()
    loss = nn.MSELoss() if workload.is_regression else loss

    def train(epochs: int) -> None:
        torch.set_flush_denormal(True)
        for _ in range(epochs):
            order = torch.randperm(workload.rows)[: workload.rows_in_whole_batches]
            for rows in order.split(workload.batch):
                optimizer.zero_grad()
                loss(network(x[rows]), y[rows]).backward()
                optimizer.step()
        torch.set_flush_denormal(False)

    return train


def jax_scan(workload: Workload) -> Train:
    """A whole epoch is one compiled scan."""
    import jax
    import jax.numpy as jnp
    import optax

    random = np.random.default_rng(0)
    x, y = map(jnp.asarray, workload.data())
    bend = {"tanh": jnp.tanh, "relu": jax.nn.relu}[workload.activation]
    optimizer = optax.sgd(workload.rate)
    if workload.optimizer == "adam":
        optimizer = optax.adamw(workload.rate, weight_decay=workload.decay)

    def convolve(parameters: Any, maps: Any) -> Any:
        """As patches times a matrix, which is faster here than JAX's own convolution."""
        for weights, biases in parameters:
            side = maps.shape[1] - 2
            patches = [maps[:, i : i + side, j : j + side] for i, j in np.ndindex(3, 3)]
            half, maps = side // 2, jnp.concatenate(patches, -1) @ weights + biases
            windows = maps[:, : 2 * half, : 2 * half].reshape(len(maps), half, 2, half, 2, -1)
            maps = jax.nn.relu(windows.max((2, 4)))
        return maps.reshape(len(maps), -1)

    def resnet(parameters: Any, maps: Any) -> Any:
        def conv(own: Any, maps: Any) -> Any:
            side, framed = maps.shape[1], jnp.pad(maps, ((0, 0), (1, 1), (1, 1), (0, 0)))
            patches = [framed[:, i : i + side, j : j + side] for i, j in np.ndindex(3, 3)]
            return jnp.concatenate(patches, -1) @ own[0] + own[1]

        maps = bend(conv(parameters[0], maps))
        for first, second in zip(parameters[1::2], parameters[2::2], strict=True):
            maps = bend(maps + conv(second, bend(conv(first, maps))))
        return maps.mean((1, 2))

    def recur(parameters: Any, steps: Any) -> Any:
        def cell(state: Any, x: Any) -> Any:
            i, f, g, o = jnp.split(
                jnp.hstack([x, state[0]]) @ parameters[0][0] + parameters[0][1], 4, 1
            )
            c = jax.nn.sigmoid(f) * state[1] + jax.nn.sigmoid(i) * jnp.tanh(g)
            return (jax.nn.sigmoid(o) * jnp.tanh(c), c), None

        blank = jnp.zeros((len(steps), workload.widths[0]))
        return jax.lax.scan(cell, (blank, blank), steps.swapaxes(0, 1))[0][0]

    front, sizes = {
        "conv": (convolve, [(9 * channels, filters) for channels, filters in pairwise(FILTERS)]),
        "resnet": (resnet, [(9, width := workload.widths[0]), *2 * BLOCKS * [(9 * width, width)]]),
        "lstm": (recur, [(1 + workload.widths[0], 4 * workload.widths[0])]),
        "": (lambda _, values: values, []),
    }[workload.front]

    def loss(parameters: Any, values: Any, classes: Any, kept: Any) -> Any:
        values = front(parameters[: len(sizes)], values)
        for index, (weights, biases) in enumerate(parameters[len(sizes) : -1]):
            values = bend(values @ weights + biases)
            if workload.dropout:
                values = jnp.where(kept[index], values / (1 - workload.dropout), 0)
        logits = values @ parameters[-1][0] + parameters[-1][1]
        if workload.is_regression:
            return optax.squared_error(logits, classes).mean()
        if workload.is_binary:
            return optax.sigmoid_binary_cross_entropy(logits[:, 0], classes).mean()
        return optax.softmax_cross_entropy_with_integer_labels(logits, classes).mean()

    @jax.jit
    def epoch(state: Any, x: Any, y: Any, order: Any, seed: Any) -> Any:
        def step(state: Any, batch: Any) -> Any:
            (parameters, moments), (rows, kept) = state, batch
            gradients = jax.grad(loss)(parameters, x[rows], y[rows], kept)
            updates, moments = optimizer.update(gradients, moments, parameters)
            return (optax.apply_updates(parameters, updates), moments), None

        shape = (len(order), len(workload.widths) - 2, workload.batch, workload.widths[1])
        kept = jax.random.bernoulli(jax.random.key(seed), 1 - workload.dropout, shape)
        return jax.lax.scan(step, state, (order, kept if workload.dropout else None))[0]

    parameters = [
        (jnp.asarray(random.uniform(-1, 1, (n, m)) / n**0.5, jnp.float32), jnp.zeros(m))
        for n, m in (*sizes, *pairwise(workload.widths))
    ]
    state = parameters, optimizer.init(parameters)

    def train(epochs: int) -> None:
        nonlocal state
        for seed in range(epochs):
            order = random.permutation(workload.rows)[: workload.rows_in_whole_batches]
            state = epoch(state, x, y, order.astype(np.int32).reshape(-1, workload.batch), seed)
        jax.block_until_ready(state)

    return train


def scikit_learn(workload: Workload) -> Train:
    """It has no dropout, and its decay is an L2 penalty."""
    from sklearn.neural_network import MLPClassifier

    x, y = (values[: workload.rows_in_whole_batches] for values in workload.data())
    network = MLPClassifier(
        workload.widths[1:-1],
        workload.activation,
        solver=workload.optimizer,
        alpha=workload.decay,
        batch_size=workload.batch,
        learning_rate_init=workload.rate,
        momentum=0.0,
    )
    network.partial_fit(x, y, classes=np.unique(y))

    def train(epochs: int) -> None:
        for _ in range(epochs):
            network.partial_fit(x, y)

    return train


PEERS = {"PyTorch": pytorch, "JAX": jax_scan, "scikit-learn": scikit_learn}
