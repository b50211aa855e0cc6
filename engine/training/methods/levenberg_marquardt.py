"""Damped Gauss-Newton on the whole training set: solve (JᵀJ + λI) d = Jᵀr, and step by −d.

A step that lowers the loss is kept and λ falls. Otherwise λ rises, towards a short step downhill.
"""

from dataclasses import replace

import numpy as np

from engine.common.numerics import Numbers
from engine.data.split import TRAIN
from engine.kernels.compiler import Kernel
from engine.networks.probe import Probe
from engine.training import loop
from engine.training.jacobian import free_parameters, plan_jacobian
from engine.training.loss_recorder import LossRecorder
from engine.training.methods.base import Method
from engine.training.setup import Setup
from engine.training.state import State
from engine.training.workspace import Workspace

_FIRST_DAMPING, _LEAST_DAMPING, _MOST_DAMPING = 1e-3, 1e-10, 1e8
_MOST_PARAMETERS, _MOST_ENTRIES = 1000, 10_000_000


class LevenbergMarquardt(Method):
    @staticmethod
    def refusal(setup: Setup) -> str:
        architecture = setup.architecture
        if not setup.head.loss.is_squared:
            return "Levenberg-Marquardt needs a squared loss: mse or half_squared."
        if architecture.needs_whole_batch or any(each.is_random for each in architecture.layers):
            return (
                "Levenberg-Marquardt cannot train with dropout or batch normalisation, or "
                "variationally."
            )
        if setup.experiment.training.l1:
            return "Levenberg-Marquardt cannot take an L1 penalty, which has a corner at zero."
        entries = architecture.parameters * setup.training_rows * setup.head.outputs
        if architecture.parameters > _MOST_PARAMETERS or entries > _MOST_ENTRIES:
            return (
                f"Levenberg-Marquardt takes at most {_MOST_PARAMETERS:,} parameters, and "
                f"{_MOST_ENTRIES:,} for parameters × training rows × outputs. Here they are "
                f"{architecture.parameters:,} and {entries:,}."
            )
        return ""

    def __init__(self, setup: Setup, state: State, workspace: Workspace) -> None:
        objective, training, network = setup.objective, setup.experiment.training, workspace.network
        self._workspace, self._damping = workspace, state.damping or _FIRST_DAMPING
        self.recorder = recorder = LossRecorder(setup, state, workspace)
        self._scoring = recorder.program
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
        share = setup.head.loss_factor
        self._factors = np.tile(np.sqrt(share * weights.astype(float) / len(rows)), outputs)
        self._targets = objective.targets[rows].T.ravel().astype(float)
        self._outputs = Probe(network, setup.dataset.x[rows])
        self.program, self._jacobian = plan_jacobian(network, setup.dataset.x[rows], self._free)

    def kernels(self) -> set[Kernel]:
        return self.program.kernels() | self._scoring.kernels()

    def train_towards(self, epoch: int) -> bool:
        clock, damping = self._workspace.clock, self._step(self._damping)
        self._damping = damping or _FIRST_DAMPING
        clock[[loop.EPOCH, loop.STEP]] += 1
        clock[loop.POSITION], clock[loop.BUDGET] = 0, clock[loop.BUDGET] - 1
        self.recorder.end_epoch()
        return damping is not None

    def written_into(self, state: State) -> State:
        return replace(state, damping=self._damping, order=None)

    def _step(self, damping: float) -> float | None:
        """Take one damped step. Returns the next damping, or None if no step lowers the loss."""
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
