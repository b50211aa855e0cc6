"""Times the outputs for a 200 by 200 grid, in the playground and in its peers, on one core."""

import os
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from contenders import setup_of
from threadpoolctl import threadpool_limits
from training import race
from workloads import WORKLOADS, Workload

from engine.training.run import Run

GRID = np.stack(np.meshgrid(*2 * [np.linspace(-3, 3, 200, dtype=np.float32)]), -1).reshape(-1, 2)
Matrices = list[tuple[Any, Any]]


def playground(workload: Workload) -> Callable[[], Any]:
    from engine.networks.probe import Probe

    return Probe(Run.start(setup_of(workload)).network(), GRID).run


def matrices(workload: Workload, convert: Callable[[Any], Any]) -> Matrices:
    random = np.random.default_rng(0)
    return [
        (convert(random.standard_normal((n, m), np.float32)), convert(np.ones(m, np.float32)))
        for n, m in pairwise(workload.widths)
    ]


def pytorch(workload: Workload) -> Callable[[], Any]:
    import torch

    torch.set_num_threads(1)
    (*hidden, last), grid = matrices(workload, torch.from_numpy), torch.from_numpy(GRID)
    bend = {"tanh": torch.tanh_, "relu": torch.relu_}[workload.activation]

    @torch.inference_mode()
    def predict() -> Any:
        x = grid
        for weights, biases in hidden:
            x = bend(torch.addmm(biases, x, weights))
        return torch.addmm(last[1], x, last[0])

    return predict


def jax_jit(workload: Workload) -> Callable[[], Any]:
    import jax

    layers, grid = matrices(workload, jax.numpy.asarray), jax.numpy.asarray(GRID)
    bend = {"tanh": jax.numpy.tanh, "relu": jax.nn.relu}[workload.activation]

    @jax.jit
    def predict(layers: Matrices, x: Any) -> Any:
        for weights, biases in layers[:-1]:
            x = bend(x @ weights + biases)
        return x @ layers[-1][0] + layers[-1][1]

    return lambda: predict(layers, grid).block_until_ready()


def repeated(predict: Callable[[], Any]) -> Callable[[int], None]:
    def run(times: int) -> None:
        for _ in range(times):
            predict()

    return run


def main() -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    print("| ms a grid | playground | PyTorch | JAX | against the fastest |\n" + "|---" * 5 + "|")
    for name in "AB":
        makers = (playground, pytorch, jax_jit)
        contenders = {make.__name__: repeated(make(WORKLOADS[name])) for make in makers}
        with threadpool_limits(1):
            ours, *theirs = race(contenders, 400).values()
        times = " | ".join(f"{1000 * seconds:.3g}" for seconds in (ours, *theirs))
        print(f"| {name} | {times} | {min(theirs) / ours:.1f}x |")


if __name__ == "__main__":
    main()
