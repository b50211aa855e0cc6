"""Long short-term memory. Each gate has its own sum of x and h.

Forward:    i, f, o = sigmoid(sums)    g = tanh(sum)    c′ = f c + i g    h′ = o tanh c′
Backward:   ∂L/∂c′ += ∂L/∂h′ · o (1 − tanh² c′)    ∂L/∂c = f ∂L/∂c′, which is why it need not fade
"""

from typing import Any, Literal

from engine.common import latex
from engine.kernels.compiler import Kernel
from engine.kernels.functions import flush, gate, tanh
from engine.kernels.vector import LANES, Floats, load, store
from engine.networks.layers.recurrent import SMALLEST_GRADIENT, Recurrent, show_state

INPUT, FORGET, NEW, OUTPUT = range(4)


@Kernel
def step(z: Floats, h: Floats, new_h: Floats, c: Floats, new_c: Floats, size: int) -> None:
    for k in range(0, size, LANES):
        i, f = gate(load(z, INPUT * size + k)), gate(load(z, FORGET * size + k))
        g = tanh(load(z, NEW * size + k))
        store(z, INPUT * size + k, i)
        store(z, FORGET * size + k, f)
        store(z, NEW * size + k, g)
        store(new_c, k, flush(f * load(c, k) + i * g, SMALLEST_GRADIENT))
    for k in range(0, size, LANES):  # In one loop, the second tanh would wait for the first.
        o = gate(load(z, OUTPUT * size + k))
        store(z, OUTPUT * size + k, o)
        store(new_h, k, o * tanh(load(new_c, k)))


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
        i, f = load(z, INPUT * size + k), load(z, FORGET * size + k)
        g, o = load(z, NEW * size + k), load(z, OUTPUT * size + k)
        gradient, bent = (
            flush(load(dh, k) + load(later, k), SMALLEST_GRADIENT),
            tanh(load(new_c, k)),
        )
        dc = flush(load(carry, k) + gradient * o * (1.0 - bent * bent), SMALLEST_GRADIENT)
        store(dh, k, gradient)
        store(carry, k, dc * f)
        store(delta, INPUT * size + k, dc * g * i * (1.0 - i))
        store(delta, FORGET * size + k, dc * load(c, k) * f * (1.0 - f))
        store(delta, NEW * size + k, dc * i * (1.0 - g * g))
        store(delta, OUTPUT * size + k, gradient * bent * o * (1.0 - o))


class Lstm(Recurrent):
    title = "LSTM"
    formula = "c′ = f c + i g;  h′ = o tanh c′"
    help = "A recurrent layer with a cell that three gates write, keep and read. It remembers long."
    gates, keeping_gate = ("input", "forget", "new", "output"), FORGET
    cell, onnx = (step, step_back), ((INPUT, OUTPUT, FORGET, NEW), {})

    kind: Literal["lstm"] = "lstm"

    def show_cell(self, now: dict[str, Any], before: dict[str, Any]) -> list[str]:
        kept = latex.product(now["forget gate"], before["cell state"])
        written = latex.product(now["input gate"], now["new gate"])
        c = latex.factor(now["cell state"])
        return [
            f"c_t = f c_{{t-1}} + i g = {kept} + {written} = {c}",
            show_state(r"o \tanh c_t", rf"{latex.factor(now['output gate'])} \cdot \tanh {c}", now),
        ]
