"""Damped Gauss-Newton on the whole training set: solve (JᵀJ + λI) d = Jᵀr, and step by −d.

A step that lowers the loss is kept and λ falls. Otherwise λ rises, towards a short step downhill.
"""

import numpy as np

from engine.common.numerics import Numbers
from engine.data.split import TRAIN
from engine.networks.network import Network
from engine.networks.probe import Probe
from engine.training.jacobian import free_parameters, plan_jacobian
from engine.training.run import Setup

FIRST_DAMPING, _LEAST_DAMPING, _MOST_DAMPING = 1e-3, 1e-10, 1e8


class LevenbergMarquardt:
    def __init__(self, setup: Setup, network: Network) -> None:
        objective, training = setup.objective, setup.experiment.training
        rows, outputs = setup.dataset.rows(TRAIN), objective.head.outputs
        self._free, is_penalised = free_parameters(
            setup.architecture, train_biases=training.train_biases
        )
        self._memory = network.memory
        self._strengths = is_penalised * float(np.float32(training.l2 + training.weight_decay))

        # With these factors, the mean loss is half the sum of the squared residuals.
        weights = (
            np.ones(len(rows)) if objective.row_weights is None else objective.row_weights[rows, 0]
        )
        share = setup.head.squares_factor
        self._factors = np.tile(np.sqrt(share * weights.astype(float) / len(rows)), outputs)
        self._targets = objective.targets[rows].T.ravel().astype(float)
        self._outputs = Probe(network, setup.dataset.x[rows])
        self.program, self._jacobian = plan_jacobian(network, setup.dataset.x[rows], self._free)

    def step(self, damping: float) -> float | None:
        """Returns the next damping, or None if no step lowers the loss."""
        start = self._memory[self._free]
        self.program.run()
        with np.errstate(all="ignore"):
            residuals, loss = self._measure()
            jacobian = self._jacobian.reshape(len(residuals), len(start)) * self._factors[:, None]
            curvature = jacobian.T @ jacobian + np.diag(self._strengths)
            gradient = jacobian.T @ residuals + self._strengths * start
            while damping < _MOST_DAMPING and np.isfinite(curvature).all():
                # Rounding in a large diagonal must not swallow the damping.
                damped = curvature + np.diag(damping + 1e-12 * curvature.diagonal())
                self._memory[self._free] = start - np.linalg.solve(damped, gradient)
                if self._measure()[1] < loss:
                    return max(damping / 10, _LEAST_DAMPING)
                damping *= 10
        self._memory[self._free] = start
        return None

    def _measure(self) -> tuple[Numbers, float]:
        residuals = (self._outputs.run()[-1].ravel() - self._targets) * self._factors
        penalty = self._strengths @ np.square(self._memory[self._free], dtype=float)
        return residuals, float(residuals @ residuals + penalty) / 2
