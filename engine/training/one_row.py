"""Online learning in a stack of plain dense layers. The lanes hold units here, not rows.

A batch of one row would leave 15 of 16 lanes idle. The mathematics is that of `layers.dense`.
"""

from engine.kernels.compiler import Kernel, Step
from engine.kernels.memory import Array, allocate
from engine.kernels.rows import PICKED, Feed
from engine.kernels.vector import LANES, Floats, Ints, lane_sum, load, splat, store
from engine.networks.activations import ACTIVATIONS
from engine.networks.layers.dense import Dense
from engine.networks.network import Network
from engine.training.setup import Setup


@Kernel
def _pick(out: Floats, table: Floats, width: int, picked: Ints) -> None:
    start = picked[0] * width
    for i in range(width):
        store(out, i * LANES, splat(table[start + i]))


@Kernel
def _forward(z: Floats, x: Floats, stride: int, block: Floats, inputs: int, width: int) -> None:
    for unit in range(0, width, LANES):
        total, i = load(block, inputs * width + unit), 0
        while i < inputs:
            total += x[i * stride] * load(block, i * width + unit)
            i += 1
        store(z, unit, total)


@Kernel
def _weight_gradient(
    gradients: Floats, delta: Floats, x: Floats, stride: int, inputs: int, width: int
) -> None:
    for unit in range(0, width, LANES):
        own = load(delta, unit)
        for i in range(inputs):
            store(gradients, i * width + unit, x[i * stride] * own)
        store(gradients, inputs * width + unit, own)


@Kernel
def _input_gradient(dx: Floats, delta: Floats, block: Floats, inputs: int, width: int) -> None:
    for i in range(inputs):
        total, unit = load(block, i * width) * load(delta, 0), LANES
        while unit < width:
            total += load(block, i * width + unit) * load(delta, unit)
            unit += LANES
        dx[i] = lane_sum(total)


@Kernel
def _units_to_lanes(out: Floats, values: Floats, units: int) -> None:
    for unit in range(units):
        store(out, unit * LANES, splat(values[unit]))


@Kernel
def _lanes_to_units(out: Floats, values: Floats, units: int) -> None:
    for unit in range(units):
        out[unit] = values[unit * LANES]


def suits(setup: Setup) -> bool:
    training = setup.experiment.training
    is_augmented = training.input_noise or training.shift or training.rotation
    are_plain = all(layer.is_plain_dense for layer in setup.architecture.layers)
    return setup.batch_size == 1 and are_plain and not is_augmented


def plan_gradient(setup: Setup, network: Network, feed: Feed, gradients: Array) -> list[Step]:
    objective, architecture, picked = setup.objective, network.architecture, feed.cursor[PICKED:]
    table = objective.dataset.x
    x, stride, dx = allocate(table.shape[1], LANES), LANES, None
    forward, backward = [_pick(x, table, len(x), picked)], list[Step]()
    blocks = architecture.blocks(network.memory), architecture.blocks(gradients)
    for layer, block, gradient_blocks in zip(architecture.layers, *blocks, strict=True):
        assert isinstance(layer, Dense)
        inputs, width = len(block) - 1, block.shape[1]
        z, y, delta = allocate(3, width)
        forward.append(_forward(z, x, stride, block, inputs, width))
        backward.insert(0, _weight_gradient(gradient_blocks, delta, x, stride, inputs, width))
        if dx is not None:
            backward.insert(0, _input_gradient(dx, delta, block, inputs, width))
        if layer.activation == "linear":
            y = z
        else:
            forward.append(ACTIVATIONS[layer.activation].forward(y, z, width))
            backward.insert(0, ACTIVATIONS[layer.activation].backward(delta, z, y, width))
        x, stride, dx = y, 1, delta

    fetch, t, weights = objective.plan_targets(feed)
    outputs, output_gradients = allocate(2, units := architecture.shapes[-1][0], LANES)
    loss = objective.head.form.gradient(
        outputs, t, weights, output_gradients, units, LANES, objective.head.constants, feed.cursor
    )
    return [
        *fetch,
        *forward,
        _units_to_lanes(outputs, x, units),
        loss,
        _lanes_to_units(dx, output_gradients, units),
        *backward,
    ]
