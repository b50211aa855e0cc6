"""Splitting a network's error into bias, variance and noise."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.comparing.sweeps import Outcomes
from engine.comparing.trials import Trial
from engine.data.builtin import GENERATED
from engine.data.builtin.points import RADIUS
from engine.data.settings import Data
from engine.experiments.editing import for_other_target
from engine.training.setup import Setup

KNOWN_CURVES = ("wave", "steps")
_SAMPLES = 20


@dataclass(frozen=True)
class Decomposition:
    """The expected squared error on a new point is bias² + variance + noise."""

    fits: Numbers  # [sample, place]
    bias_squared: float
    variance: float
    noise: float


@dataclass(frozen=True, eq=False)
class Resampling:
    """The same network fitted to many fresh samples of a known curve."""

    curve: str
    noise: float
    trials: list[Trial]

    @classmethod
    def plan(cls, setup: Setup, points: int, noise: float) -> Self:
        experiment, old = setup.experiment, setup.experiment.data
        if setup.dataset.is_shaped:
            raise InputError("This study fits curves. Choose point data, such as Wave, first.")
        is_known = old.builtin in KNOWN_CURVES
        curve = str(old.builtin) if is_known else KNOWN_CURVES[0]
        data = Data(builtin=curve, split=(1, 0, 0), extent=(-RADIUS, RADIUS, -1, 1))
        data = data.changed(points=points, noise=noise, features=old.features if is_known else None)
        experiment = experiment if is_known else for_other_target(experiment)
        samples = (data.changed(seed=seed) for seed in range(_SAMPLES))
        trials = [Trial(experiment.changed(data=d, seed=d.seed), axes=(0,)) for d in samples]
        return cls(curve, noise, trials)

    def truth(self, positions: Numbers) -> Numbers:
        x, y = GENERATED[self.curve].draw(np.random.default_rng(0), 20_000, 0)
        order = np.argsort(x[:, 0])
        return np.asarray(np.interp(positions, x[order, 0], y[order]))

    @staticmethod
    def positions(count: int) -> Numbers:
        return np.linspace(-RADIUS, RADIUS, 2 * count + 1)[1::2]

    def decompose(self, outcomes: Outcomes) -> Decomposition | None:
        surfaces = (outcomes[position].surface for position in sorted(outcomes))
        fits = np.array([each.answers[0, :, 0] for each in surfaces if each])
        if len(fits) < 2:
            return None
        bias = fits.mean(axis=0) - self.truth(self.positions(fits.shape[1]))
        return Decomposition(
            fits, float(np.mean(bias**2)), float(fits.var(axis=0).mean()), self.noise**2
        )
