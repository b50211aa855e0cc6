"""A mixture of Gaussians as the network's answer (Bishop, 1994).

For K components and T targets the outputs are K logits a, then K×T means μ, then K×T values s.

    π = softmax(a)      σ = eˢ + floor      p(t) = Σ π N(t | μ, σ²)      L = −log p(t)

With the responsibilities r = π N / p and z = (t − μ) / σ:

    ∂L/∂a = π − r       ∂L/∂μ = −r z / σ       ∂L/∂s = r (1 − z²) eˢ / σ

Every sum of exponentials has its largest term taken out first, so none overflows.
"""

import math

import numpy as np

from engine.common.numerics import Numbers
from engine.kernels import functions as f
from engine.kernels.compiler import Kernel, Step, inline
from engine.kernels.memory import Array, allocate, padded
from engine.kernels.program import Program
from engine.kernels.vector import LANES, Floats, Vector, load, offset, splat, store, where

FLOOR = 1e-3  # Without it, a component could close in on one point and drive the loss to −∞.
CLIMBS = 12

# A loss's constants. The second turns a density of scaled targets into one of the targets.
COMPONENTS, LOG_SPREAD = range(2)

_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


@inline
def _log_sum_exp(values: Floats, count: int, stride: int) -> Vector:
    largest = load(values, 0)
    for k in range(1, count):
        largest = where(largest > load(values, k * stride), largest, load(values, k * stride))
    total = splat(0.0)
    for k in range(count):
        total += f.exp(load(values, k * stride) - largest)
    return largest + f.log(total)


@inline
def _weigh(
    logs: Floats, y: Floats, t: Floats, components: int, targets: int, stride: int
) -> Vector:
    """Write a + log N(t | μ, σ²) for each component, and return the log of their sum."""
    for k in range(components):
        log = load(y, k * stride)
        for j in range(targets):
            mean = (components + k * targets + j) * stride
            sigma = f.exp(load(y, mean + components * targets * stride)) + FLOOR
            z = f.clamp((load(t, j * stride) - load(y, mean)) / sigma, 1e9)
            log -= 0.5 * z * z + f.log(sigma) + _LOG_ROOT_TWO_PI
        store(logs, k * stride, log)
    return _log_sum_exp(logs, components, stride)


def negative_log_likelihood(
    y: Floats, t: Floats, dy: Floats, outputs: int, stride: int, constants: Floats
) -> Vector:
    components = int(constants[COMPONENTS])
    targets = (outputs // components - 1) // 2
    joint = _weigh(dy, y, t, components, targets, stride)
    prior = _log_sum_exp(y, components, stride)
    for k in range(components):
        r = f.flush(f.exp(load(dy, k * stride) - joint), 1e-20)
        store(dy, k * stride, f.exp(load(y, k * stride) - prior) - r)
        for j in range(targets):
            mean = (components + k * targets + j) * stride
            width = mean + components * targets * stride
            sigma = f.exp(load(y, width)) + FLOOR
            z = f.clamp((load(t, j * stride) - load(y, mean)) / sigma, 1e9)
            store(dy, mean, -r * z / sigma)
            store(dy, width, r * (1.0 - z * z) * (1.0 - FLOOR / sigma))
    return prior - joint + constants[LOG_SPREAD]


@inline
def _start_at_best_mean(
    t: Floats, y: Floats, logs: Floats, components: int, targets: int, stride: int
) -> None:
    highest = splat(0.0)
    for k in range(components):
        mean = offset(y, (components + k * targets) * stride)
        density = _weigh(logs, y, mean, components, targets, stride)
        highest = highest if k else density - 1e30
        for j in range(targets):
            store(
                t, j * stride, where(density < highest, load(t, j * stride), load(mean, j * stride))
            )
        highest = where(density < highest, highest, density)


@inline
def _climb(t: Floats, y: Floats, logs: Floats, components: int, targets: int, stride: int) -> None:
    """t ← Σ (r μ / σ²) / Σ (r / σ²), which never lowers the density."""
    joint = _weigh(logs, y, t, components, targets, stride)
    for j in range(targets):
        pull = total = splat(0.0)
        for k in range(components):
            mean = (components + k * targets + j) * stride
            sigma = f.exp(f.clamp(load(y, mean + components * targets * stride), 30.0)) + FLOOR
            share = f.flush(f.exp(load(logs, k * stride) - joint), 1e-10) / (sigma * sigma)
            pull, total = pull + share * load(y, mean), total + share
        store(t, j * stride, pull / total)


@Kernel
def _find_modes(
    t: Floats, y: Floats, logs: Floats, components: int, targets: int, lanes: int
) -> None:
    for lane in range(0, lanes, LANES):
        mode, outputs, scratch = offset(t, lane), offset(y, lane), offset(logs, lane)
        _start_at_best_mean(mode, outputs, scratch, components, targets, lanes)
        for _ in range(CLIMBS):
            _climb(mode, outputs, scratch, components, targets, lanes)


def plan_modes(y: Array, components: int) -> tuple[Step, Array]:
    """The step that finds each lane's most probable targets, and where it puts them."""
    targets, lanes = (len(y) // components - 1) // 2, y.shape[1]
    modes = allocate(targets, lanes)
    return _find_modes(modes, y, allocate(components, lanes), components, targets, lanes), modes


def most_probable(outputs: Array | Numbers, components: int) -> Array:
    """The most probable targets (the mixture's mode) for each row of outputs."""
    y = allocate(outputs.shape[1], padded(len(outputs)))
    y[:, : len(outputs)] = outputs.T
    step, modes = plan_modes(y, components)
    Program([step]).run()
    return np.nan_to_num(modes[:, : len(outputs)].T)
