"""The gated recurrent unit. Each gate has a sum of x and, apart from it, a sum of h.

Forward:    r, u = sigmoid(x's sum + h's sum)    n = tanh(x's sum + r · h's sum)
            h′ = (1 − u) n + u h
Backward:   besides what comes through the sums, ∂L/∂h gets u ∂L/∂h′ directly
"""

from typing import Any, Literal

from engine.common import latex
from engine.kernels import functions as f
from engine.kernels.compiler import Kernel
from engine.kernels.vector import LANES, Floats, load, store
from engine.networks.layers.recurrent import SMALLEST_GRADIENT, Recurrent, show_state

RESET, UPDATE, NEW, H_RESET, H_UPDATE, H_NEW = range(6)


@Kernel
def step(z: Floats, h: Floats, new_h: Floats, c: Floats, new_c: Floats, size: int) -> None:
    for k in range(0, size, LANES):
        r = f.gate(load(z, RESET * size + k) + load(z, H_RESET * size + k))
        u = f.gate(load(z, UPDATE * size + k) + load(z, H_UPDATE * size + k))
        store(z, RESET * size + k, r)
        store(z, UPDATE * size + k, u)
    for k in range(0, size, LANES):  # In one loop, tanh would wait for the gates.
        r, u = load(z, RESET * size + k), load(z, UPDATE * size + k)
        n = f.tanh(load(z, NEW * size + k) + r * load(z, H_NEW * size + k))
        store(z, NEW * size + k, n)
        store(new_h, k, n + u * (load(h, k) - n))


@Kernel
def step_back(
    delta: Floats,
    h_delta: Floats,
    dh: Floats,
    later: Floats,
    carry: Floats,
    z: Floats,
    h: Floats,
    new_h: Floats,
    c: Floats,
    new_c: Floats,
    size: int,
) -> None:
    for k in range(0, size, LANES):
        r, u, n = load(z, RESET * size + k), load(z, UPDATE * size + k), load(z, NEW * size + k)
        gradient = f.flush(load(dh, k) + load(later, k) + load(carry, k), SMALLEST_GRADIENT)
        store(dh, k, gradient)
        store(carry, k, gradient * u)
        new = gradient * (1.0 - u) * (1.0 - n * n)
        reset = new * load(z, H_NEW * size + k) * r * (1.0 - r)
        update = gradient * (load(h, k) - n) * u * (1.0 - u)
        for sums in (delta, h_delta):
            store(sums, RESET * size + k, reset)
            store(sums, UPDATE * size + k, update)
        store(delta, NEW * size + k, new)
        store(h_delta, NEW * size + k, new * r)


class Gru(Recurrent):
    title = "GRU"
    formula = "h′ = (1 − u) n + u h"
    help = "A recurrent layer whose update gate chooses how much of its state to keep at each step."
    gates, keeping_gate, keeps_sums_apart = ("reset", "update", "new"), UPDATE, True
    cell, onnx = (step, step_back), ((UPDATE, RESET, NEW), {"linear_before_reset": 1})

    kind: Literal["gru"] = "gru"

    def show_cell(self, now: dict[str, Any], before: dict[str, Any]) -> list[str]:
        u = now["update gate"]
        working = (
            f"{latex.product(1 - u, now['new gate'])} + {latex.product(u, before['hidden state'])}"
        )
        return [show_state("(1 - u) n + u h_{t-1}", working, now)]
