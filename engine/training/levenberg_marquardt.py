"""Damped Gauss-Newton on the whole training set: solve (JᵀJ + λI) d = Jᵀr, and step by −d.

A step that lowers the loss is kept and λ falls. Otherwise λ rises, towards a short step downhill.
"""

import numpy as np

from engine.analysis.probe import Probe
from engine.data.split import TRAIN
from engine.data.table import Numbers
from engine.kernels.compiler import Kernel
from engine.kernels.memory import allocate
from engine.kernels.program import Program
from engine.kernels.rows import Feed, feed_rows
from engine.kernels.vector import LANES, Doubles, Floats, Ints, offset
from engine.network import Network
from engine.training.run import Setup

FIRST_DAMPING, _LEAST_DAMPING, _MOST_DAMPING = 1e-3, 1e-10, 1e8


@Kernel
def _jacobian(
    out: Doubles,
    program: Ints,
    rows: Ints,
    count: int,
    cursor: Ints,
    gradients: Floats,
    free: Ints,
    width: int,
) -> None:
    """Backpropagate one row at a time, and keep each row's gradient in the free parameters."""
    for row in range(count):
        feed_rows(program, offset(rows, row), 1, LANES, cursor)
        for i in range(width):
            out[row * width + i] = gradients[free[i]]


@Kernel
def _pick_output(gradient: Floats, outputs: int, chosen: int) -> None:
    for k in range(outputs):
        gradient[k * LANES] = 1.0 if k == chosen else 0.0


class LevenbergMarquardt:
    def __init__(self, setup: Setup, network: Network) -> None:
        architecture, objective, training = (
            setup.architecture,
            setup.objective,
            setup.experiment.training,
        )
        rows, outputs = setup.dataset.rows(TRAIN), objective.outputs
        is_free, strengths = allocate(architecture.size), allocate(architecture.size)
        for layer, views, block, penalties in zip(
            architecture.layers,
            architecture.views(is_free),
            architecture.blocks(is_free),
            architecture.blocks(strengths),
            strict=True,
        ):
            for values in views.values():
                values[...] = layer.pace > 0
            layer.bias_rows(block)[...] *= training.train_biases
            layer.penalised(penalties)[...] = training.l2 + training.weight_decay
        self._memory, self._free = network.memory, np.flatnonzero(is_free)
        self._strengths = strengths[self._free].astype(float)

        # With these factors, the mean loss is half the sum of the squared residuals.
        weights = (
            np.ones(len(rows)) if objective.row_weights is None else objective.row_weights[rows, 0]
        )
        share = 2 / outputs if objective.loss.name == "mse" else 1
        self._factors = np.tile(np.sqrt(share * weights.astype(float) / len(rows)), outputs)
        self._targets = objective.targets[rows].T.ravel().astype(float)
        self._outputs = Probe(network, setup.dataset.x[rows], {-1: slice(None)})
        self._jacobian = np.zeros((outputs, len(rows), len(self._free)))
        feed, gradients = Feed(1), allocate(architecture.size)
        passes = network.plan(setup.dataset.x, feed, gradients, is_learning=False)
        self.program = Program(
            _jacobian(
                self._jacobian[k],
                Program(
                    [
                        *passes.forward,
                        _pick_output(passes.tensors[-1].gradient, outputs, k),
                        *passes.backward,
                    ]
                ),
                rows,
                len(rows),
                feed.cursor,
                gradients,
                self._free,
                len(self._free),
            )
            for k in range(outputs)
        )

    def step(self, damping: float) -> float | None:
        """Returns the next damping, or None if no step lowers the loss."""
        start = self._memory[self._free]
        self.program.run()
        with np.errstate(all="ignore"):
            residuals, loss = self._measure()
            jacobian = self._jacobian.reshape(len(residuals), len(start)) * self._factors[:, None]
            curvature = jacobian.T @ jacobian + np.diag(self._strengths)
            slope = jacobian.T @ residuals + self._strengths * start
            while damping < _MOST_DAMPING and np.isfinite(curvature).all():
                # Rounding in a large diagonal must not swallow the damping.
                damped = curvature + np.diag(damping + 1e-12 * curvature.diagonal())
                self._memory[self._free] = start - np.linalg.solve(damped, slope)
                if self._measure()[1] < loss:
                    return max(damping / 10, _LEAST_DAMPING)
                damping *= 10
        self._memory[self._free] = start
        return None

    def _measure(self) -> tuple[Numbers, float]:
        residuals = (self._outputs.run()[-1].ravel() - self._targets) * self._factors
        penalty = self._strengths @ np.square(self._memory[self._free], dtype=float)
        return residuals, float(residuals @ residuals + penalty) / 2
