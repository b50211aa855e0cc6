"""How the learning rate falls. `periods` is the epoch divided by `schedule_epochs`."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from engine.kernels.compiler import Kernel, inline, kernel_variant
from engine.kernels.vector import Doubles, Floats, Ints


@dataclass(frozen=True)
class Schedule:
    title: str
    formula: str
    help: str
    share: Callable[[float, float], float]  # of the starting rate, from (periods, factor)
    pytorch: str
    kernel: Kernel | None


SCHEDULES: dict[str, Schedule] = {}


def _declare(
    name: str, formula: str, help: str, share: Callable[[float, float], float], pytorch: str
) -> None:
    compiled = inline(share)

    @kernel_variant(name)
    def set_rates(rates: Floats, starting: Floats, count: int, shape: Doubles, epoch: Ints) -> None:
        left = compiled(epoch[0] / shape[0], shape[1])
        for i in range(count):
            rates[i] = starting[i] * left

    kernel = None if name == "constant" else set_rates
    SCHEDULES[name] = Schedule(name.capitalize(), formula, help, share, pytorch, kernel)


_declare("constant", "η", "The rate stays as it is.", lambda periods, factor: 1.0, "1.0")
_declare(
    "step",
    "η · factor^⌊epoch / period⌋",
    "The rate drops by the factor at the end of each period.",
    lambda periods, factor: factor ** float(math.floor(periods)),
    "factor ** math.floor(periods)",
)
_declare(
    "exponential",
    "η · factor^(epoch / period)",
    "The rate falls smoothly, by the factor in each period.",
    lambda periods, factor: factor**periods,
    "factor**periods",
)
_declare(
    "cosine",
    "η (factor + (1 − factor) (1 + cos(π epoch / period)) / 2)",
    "The rate eases down to the factor over one period, and then stays there.",
    lambda periods, factor: factor + (1 - factor) * (1 + math.cos(math.pi * min(periods, 1.0))) / 2,
    "factor + (1 - factor) * (1 + math.cos(math.pi * min(periods, 1))) / 2",
)
