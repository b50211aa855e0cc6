"""Ways to draw starting weights. Biases always start at zero."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray


@dataclass(frozen=True)
class Initialiser:
    name: str
    title: str
    formula: str
    help: str
    draw: Callable[[Generator, int, int], NDArray[np.float64]]  # (random, units, inputs)


def small_start(random: Generator, units: int, inputs: int) -> NDArray[np.float64]:
    """Uniform within ±1 / √inputs, as in PyTorch. A residual branch then adds little at first."""
    return np.asarray(random.uniform(-1, 1, (units, inputs)) / np.sqrt(inputs))


INITIALISERS = {
    initialiser.name: initialiser
    for initialiser in (
        Initialiser(
            "glorot",
            "Glorot",
            "uniform within ±√(6 / (inputs + units))",
            "Keeps signals and gradients about the same size through tanh and sigmoid layers.",
            lambda random, m, n: random.uniform(-1, 1, (m, n)) * np.sqrt(6 / (m + n)),
        ),
        Initialiser(
            "he",
            "He",
            "normal with variance 2 / inputs",
            "Makes up for the half of the signal that ReLU and its relatives cut off.",
            lambda random, m, n: random.normal(0, np.sqrt(2 / n), (m, n)),
        ),
        Initialiser(
            "lecun",
            "LeCun",
            "normal with variance 1 / inputs",
            "Gives each weighted sum the same spread as its inputs.",
            lambda random, m, n: random.normal(0, np.sqrt(1 / n), (m, n)),
        ),
        Initialiser(
            "uniform",
            "Uniform",
            "uniform within ±0.5",
            "Small random numbers, whatever the size of the layer.",
            lambda random, m, n: random.uniform(-0.5, 0.5, (m, n)),
        ),
        Initialiser(
            "zeros",
            "Zeros",
            "0",
            "The units of a layer start alike and so stay alike: a mistake worth seeing once.",
            lambda random, m, n: np.zeros((m, n)),
        ),
    )
}
