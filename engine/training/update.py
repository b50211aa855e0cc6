"""From a batch's gradient to new weights: penalties, clipping, the schedule and the optimizer."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from engine.kernels import functions as f
from engine.kernels.compiler import Kernel, Step
from engine.kernels.matrices import clear
from engine.kernels.memory import Array, scalars
from engine.kernels.vector import LANES, Doubles, Floats, lane_sum, load, splat, store
from engine.networks.optimizers import OPTIMIZERS
from engine.networks.schedules import SCHEDULES
from engine.training.loop import EPOCH, POSITION, STEP, UPDATES
from engine.training.setup import Setup
from engine.training.variational import plan_prior


@Kernel
def _penalise(gradients: Floats, weights: Floats, size: int, strengths: Floats) -> None:
    """Add the gradient of l1 Σ|w| + l2/2 Σw²."""
    l1, l2 = strengths[0], strengths[1]
    for i in range(0, size, LANES):
        w = f.flush(load(weights, i), 1e-30)
        store(gradients, i, load(gradients, i) + l1 * f.sign(w) + l2 * w)


@Kernel
def measure_norm(norm: Doubles, gradients: Floats, size: int) -> None:
    squares = splat(0.0)
    for i in range(0, size, LANES):
        squares += load(gradients, i) * load(gradients, i)
    norm[0] = math.sqrt(lane_sum(squares))


@Kernel
def _clip(gradients: Floats, size: int, norm: Doubles, limit: Floats) -> None:
    factor = min(limit[0] / (norm[0] + 1e-6), 1.0)
    for i in range(0, size, LANES):
        store(gradients, i, factor * load(gradients, i))


def plan_penalties(
    setup: Setup, weights: Array, gradients: Array, indices: range | None = None
) -> Iterator[Step]:
    """Make `gradients` that of the whole objective, in the parameters that are free to learn."""
    architecture, training = setup.architecture, setup.experiment.training
    blocks = architecture.blocks(weights), architecture.blocks(gradients)
    for index in indices or range(len(architecture.layers)):
        layer, block, gradient_blocks = architecture.layers[index], *(b[index] for b in blocks)
        if (penalised := layer.penalised(block)).size and (training.l1 or training.l2):
            yield _penalise(
                layer.penalised(gradient_blocks),
                penalised,
                penalised.size,
                scalars(training.l1, training.l2),
            )
        if not layer.pace:
            yield clear(gradient_blocks)
        elif not training.train_biases:
            yield from map(clear, layer.bias_rows(gradient_blocks))


def plan_update(
    setup: Setup,
    memory: Array,
    gradients: Array,
    clock: NDArray[np.int64],
    indices: range | None = None,
    pace: float = 1.0,
) -> Iterator[Step]:
    """Plan the optimizer's step, for all the layers or for those at `indices`.

    `memory` has the weights, then each of its slots.
    """
    architecture, training = setup.architecture, setup.experiment.training
    update, layers = OPTIMIZERS[training.optimizer].update, architecture.layers
    assert update is not None
    indices = indices or range(len(layers))
    sizes = [math.prod(shape) for shape in architecture.block_shapes]
    own = slice(sum(sizes[: indices.start]), sum(sizes[: indices.stop]))
    if training.variational:
        yield from plan_prior(setup, memory[0], gradients, clock[STEP:])
    yield from plan_penalties(setup, memory[0], gradients, indices)
    if training.clip:
        norm, clipped = np.zeros(1), gradients[own]
        yield measure_norm(norm, clipped, clipped.size)
        yield _clip(clipped, clipped.size, norm, scalars(training.clip))

    rates = scalars(*(training.rate * pace * layer.pace for layer in layers))
    if training.schedule != "constant" or training.rate_warm_up:
        a_row = 1 / setup.epoch_rows if training.schedule_by == "batch" else 0.0
        shape = training.schedule_epochs, training.schedule_factor, a_row, training.rate_warm_up
        now = (clock[field:] for field in (EPOCH, POSITION, STEP))
        yield SCHEDULES[training.schedule].kernel(
            rates, rates.copy(), len(rates), np.array(shape), *now
        )
    blocks, decays = architecture.blocks(memory[0]), list(_decays(setup))
    stretches = list(zip(blocks, architecture.blocks(gradients), decays, strict=True))
    stretches = stretches[indices.start : indices.stop]
    if all(layers[index].pace == 1 for index in indices):  # One step for all is faster.
        stretches = [(memory[0, own], gradients[own], np.concatenate([s[2] for s in stretches]))]
    for index, (block, gradient_blocks, decay) in enumerate(stretches, indices.start):
        if block.size and layers[index].pace:
            yield update(
                block,
                gradient_blocks,
                block.size,
                gradients.size,
                rates[index:],
                decay,
                scalars(training.momentum),
                clock[UPDATES:],
            )


def _decays(setup: Setup) -> Iterator[Array]:
    """For each layer, the weight decay of each vector of its parameters. Biases have none."""
    architecture = setup.architecture
    for layer, (rows, width) in zip(architecture.layers, architecture.block_shapes, strict=True):
        decays = np.zeros((rows, width // LANES), np.float32)
        layer.penalised(decays)[...] = setup.experiment.training.weight_decay
        yield decays.ravel()
