"""The plain recurrent layer.

Forward:    h′ = tanh(Wᵢ x + bᵢ + Wₕ h + bₕ)
Backward:   δ = ∂L/∂h′ · (1 − h′²)
"""

from typing import Any, Literal

from engine.common import latex
from engine.kernels import functions as f
from engine.kernels.compiler import Kernel
from engine.kernels.vector import LANES, Floats, load, store
from engine.networks.layers.recurrent import SMALLEST_GRADIENT, Recurrent


@Kernel
def step(z: Floats, h: Floats, new_h: Floats, c: Floats, new_c: Floats, size: int) -> None:
    for k in range(0, size, LANES):
        store(new_h, k, f.tanh(load(z, k)))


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
        gradient = f.flush(load(dh, k) + load(later, k), SMALLEST_GRADIENT)
        store(dh, k, gradient)
        store(delta, k, gradient * (1.0 - load(new_h, k) * load(new_h, k)))


class Rnn(Recurrent):
    title = "RNN"
    formula = "h′ = tanh(Wᵢ x + Wₕ h + b)"
    help = "Reads a sequence step by step, feeding its state back to itself. Its memory soon fades."
    gates, cell, onnx = ("state",), (step, step_back), ((0,), {})

    kind: Literal["rnn"] = "rnn"

    def show_cell(self, now: dict[str, Any], before: dict[str, Any]) -> list[str]:
        return [
            rf"h_t = \tanh(\sum w x_t + \sum w h_{{t-1}} + b) = {latex.value(now['hidden state'])}"
        ]
