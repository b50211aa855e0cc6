"""How the learning rate rises and falls. `periods` is the epoch divided by `schedule_epochs`."""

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
    kernel: Kernel


SCHEDULES: dict[str, Schedule] = {}


def warmed(batch: int, warm_up: float) -> float:
    """The share of the rate that a batch gets, counted from 1, in a warm-up of so many batches."""
    return batch / warm_up if batch < warm_up else 1.0


_warmed = inline(warmed)


def _declare(
    name: str, formula: str, help: str, share: Callable[[float, float], float], pytorch: str
) -> None:
    compiled = inline(share)

    @kernel_variant(name)
    def set_rates(
        rates: Floats,
        starting: Floats,
        count: int,
        shape: Doubles,
        epoch: Ints,
        row: Ints,
        batch: Ints,
    ) -> None:
        """`shape` has the period, the factor, what a row counts for in epochs, and the warm-up."""
        periods = (epoch[0] + row[0] * shape[2]) / shape[0]
        left = compiled(periods, shape[1]) * _warmed(batch[0], shape[3])
        for i in range(count):
            rates[i] = starting[i] * left

    SCHEDULES[name] = Schedule(name.capitalize(), formula, help, share, pytorch, set_rates)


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
