"""The Laplace approximation: a Gaussian over the weights, around a mode (MacKay, 1992).

The prior on a weight is N(0, 1/α), and for numbers the noise is N(0, 1/β). At the mode of

    E(w) = −log p(data | w) + ½ α Σ w²

the posterior's precision is A = JᵀΛJ + α I, for the outputs' Jacobian J and the loss's curvature Λ.
The network is taken to be linear in its weights there, so an output has the variance J A⁻¹ Jᵀ.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.progress import Progress, no_progress
from engine.common.shapes import Indices
from engine.data.split import TRAIN, fair_order
from engine.heads.gaussians import Gaussians
from engine.heads.objective import Objective
from engine.kernels.memory import Array
from engine.networks.network import Network
from engine.networks.probe import Probe, outputs
from engine.training.jacobian import free_parameters, plan_jacobian
from engine.training.run import Run
from engine.training.setup import Setup

MOST_IN_FULL, MOST_IN_LAST_LAYER = 1000, 3000  # parameters
BIAS_SPREAD = 3.0

_MULTIPLICATIONS, _ENTRIES = 1e10, 2e7  # of JᵀJ, and of J
_STEPS_A_ROUND, _FEWEST_ROWS = 3, 200


def laplace_refusal(setup: Setup) -> str:
    if setup.head.gives_distribution:
        return "A mixture gives its own distribution, and needs no Laplace approximation."
    if setup.dataset.has_classes and not setup.head.loss.is_log_likelihood:
        return "For classes, the Laplace approximation needs the cross-entropy loss."
    last = sum(map(math.prod, setup.architecture.parameter_shapes[-1].values()))
    if last > MOST_IN_LAST_LAYER:
        return (
            f"The Laplace approximation takes an output layer of {MOST_IN_LAST_LAYER:,} "
            f"parameters at most, and this one has {last:,}."
        )
    return ""


def is_approximated_in_full(setup: Setup) -> bool:
    size = len(free_parameters(setup.architecture, train_biases=True)[0])
    work = size * setup.training_rows * setup.head.outputs
    is_small = size <= MOST_IN_FULL and work <= min(_ENTRIES, _MULTIPLICATIONS / max(size, 1))
    return is_small or not setup.experiment.layers


@dataclass(frozen=True, eq=False)
class _Part:
    """The layers that are unsure, and those before them that are taken as they are."""

    front: Network | None
    network: Network
    free: Indices

    def features(self, x: Array) -> Array:
        return np.ascontiguousarray(outputs(self.front, x)) if self.front else x


@dataclass(frozen=True, eq=False)
class Posterior:
    objective: Objective
    part: _Part  # with the weights at the mode
    covariance: Numbers
    alpha: float
    beta: float  # 1 for classes
    log_evidence: float
    well_determined: float  # the effective number of parameters, γ
    rows: int  # that it is based on
    l2: float  # the penalty that stands for this prior

    @property
    def is_last_layer(self) -> bool:
        return self.part.front is not None

    def gaussians(self, x: Array) -> Gaussians:
        means, variances = [], []
        for y, jacobian in self._linearised(x):
            means.append(y)
            variances.append(np.sum(jacobian @ self.covariance * jacobian, axis=2).T.clip(min=0))
        scaler = self.objective.dataset.targets.scaler
        assert scaler
        return Gaussians.around(scaler, [np.vstack(means)], np.vstack(variances) + 1 / self.beta)

    def samples(self, x: Array, count: int) -> Numbers:
        """The outputs of networks drawn from it, in mirrored pairs: [sample, row, output]."""
        draws = np.random.default_rng(0).normal(size=(len(self.covariance), count // 2))
        nudges = (
            np.linalg.cholesky(self.covariance + np.diag(1e-9 * self.covariance.diagonal())) @ draws
        )
        nudges = np.hstack([nudges, -nudges])
        return np.hstack([y + (jacobian @ nudges).T for y, jacobian in self._linearised(x)])

    def _linearised(self, x: Array) -> Iterator[tuple[Array, Numbers]]:
        part = self.part
        step = max(int(_ENTRIES / 10 / len(part.free) / self.objective.head.outputs), 1)
        for first in range(0, len(x), step):
            features = part.features(x[first : first + step])
            program, jacobian = plan_jacobian(part.network, features, part.free)
            program.run()
            yield outputs(part.network, features), np.nan_to_num(jacobian, copy=False)


class Laplace:
    """Laplace's method on a copy of the weights. `ties_prior` takes α from any L2 penalty."""

    def __init__(self, run: Run, *, ties_prior: bool = True) -> None:
        setup, dataset, training = run.setup, run.dataset, run.experiment.training
        if reason := laplace_refusal(setup):
            raise InputError(reason)
        self._objective = objective = setup.objective
        self._part, self._is_weight = _choose_part(run)
        rows, size = dataset.rows(TRAIN), len(self._part.free)
        most = max(
            int(min(_MULTIPLICATIONS / size, _ENTRIES) / size / objective.head.outputs),
            _FEWEST_ROWS,
        )
        rows = np.sort(rows[fair_order(dataset.strata[rows], 0)[:most]])
        x, self._t = self._part.features(dataset.x[rows]), objective.targets[rows].astype(float)
        self._outputs = Probe(self._part.network, x)
        self.program, self._jacobian = plan_jacobian(self._part.network, x, self._part.free)
        weights = objective.target_weights
        self._class_weights = np.ones((1, 1)) if weights is None else weights[rows].astype(float)
        self._is_gaussian = not dataset.has_classes
        self._is_softmax = objective.head.fixed_activation == "softmax"
        # The mean loss plus l2/2 Σw² has the same mode as E when α = β · this · l2.
        self._per_l2 = setup.training_rows / setup.head.loss_factor
        self._tie = training.l2 * self._per_l2 * ties_prior
        # Biases have no penalty, but the evidence needs a proper prior: a broad one.
        self._bias_precision = BIAS_SPREAD**-2 / max(float(np.square(self._t).mean()), 1.0)
        self._damping, self._beta = 1e-3, 1.0
        if self._is_gaussian:
            self._beta = self._t.size / (2 * self._misfit()[0] + 1e-9 * self._t.size)
        squares = float(np.square(self._weights[self._is_weight]).sum())
        self._alpha = self._beta * self._tie or 0.1 * (self._is_weight.sum() + 1) / (squares + 1)

    def rounds(self) -> Iterator[tuple[float, Posterior]]:
        """The share that is done, and the estimate so far. Each round moves towards the mode, and
        then moves α and β towards the greatest evidence."""
        count = 60 if len(self._part.free) <= 200 else 20
        for done in range(1, count + 1):
            is_at_mode = any(self._descend() for _ in range(_STEPS_A_ROUND))
            posterior = self._posterior()
            is_settled = self._reestimate(posterior) < 1e-4 and is_at_mode
            yield 1.0 if is_settled else done / count, posterior
            if is_settled:
                return

    def fit(self, progress: Progress = no_progress) -> Posterior:
        for done, posterior in self.rounds():  # noqa: B007
            progress(done)
        return posterior

    @property
    def _weights(self) -> Numbers:
        return self._part.network.memory[self._part.free].astype(float)

    @property
    def _precisions(self) -> Numbers:
        return np.where(self._is_weight, self._alpha, self._bias_precision)

    def _misfit(self) -> tuple[float, Numbers]:
        """Half the squared error or the cross-entropy, summed; and the values that it is about."""
        y, t = self._outputs.outputs().astype(float), self._t
        if self._is_gaussian:
            return float(np.square(y - t).sum() / 2), y
        log_total = (
            np.logaddexp.reduce(y, 1, keepdims=True) if self._is_softmax else np.logaddexp(0, y)
        )
        weights = self._class_weights
        return float(np.sum(weights * log_total) - np.sum(weights * t * y)), np.exp(y - log_total)

    def _energy(self) -> float:
        return self._beta * self._misfit()[0] + float(self._precisions @ self._weights**2) / 2

    def _quadratic(self) -> tuple[Numbers, Numbers]:
        """E's gradient, and the Gauss-Newton matrix A."""
        self.program.run()
        jacobian, p = np.nan_to_num(self._jacobian, copy=False), self._misfit()[1].T
        flat, weights = jacobian.reshape(p.size, -1), self._beta * self._class_weights.T
        gradient = (weights * (p - self._t.T)).ravel() @ flat + self._precisions * self._weights
        if self._is_softmax:  # Softmax has Λ = diag(p) − p pᵀ.
            jacobian -= np.einsum("kr,krw->rw", p, jacobian)
        bend = np.ones_like(p) if self._is_gaussian else p if self._is_softmax else p * (1 - p)
        flat *= np.sqrt(weights * bend).reshape(-1, 1)
        return gradient, flat.T @ flat + np.diag(self._precisions)

    def _descend(self) -> bool:
        """One damped Gauss-Newton step. It returns whether there was next to nothing to gain."""
        memory, free = self._part.network.memory, self._part.free
        start, energy, (gradient, matrix) = self._weights, self._energy(), self._quadratic()
        for _ in range(8):
            damped = matrix + np.diag(self._damping * self._beta + 1e-12 * matrix.diagonal())
            memory[free] = (start - np.linalg.solve(damped, gradient)).clip(-1e30, 1e30)
            if (gain := energy - self._energy()) > 0:
                self._damping /= 4
                return gain < 1e-3
            self._damping = 5 * self._damping + 1e-6
        memory[free], self._damping = start, 1e-3
        return True

    def _posterior(self) -> Posterior:
        matrix, precisions, part = self._quadratic()[1], self._precisions, self._part
        matrix += np.diag(1e-12 * matrix.diagonal())
        covariance = np.linalg.inv(matrix)
        occam = np.log(precisions).sum() - np.linalg.slogdet(matrix)[1]
        evidence = occam / 2 - self._energy()
        if scaler := self._objective.dataset.targets.scaler:
            evidence += self._t.size * math.log(self._beta / (2 * math.pi)) / 2
            evidence -= len(self._t) * float(np.log(scaler.spread).sum())
        at_mode = Network(part.network.architecture)
        at_mode.memory[...] = part.network.memory
        return Posterior(
            self._objective,
            _Part(part.front, at_mode, part.free),
            (covariance + covariance.T) / 2,
            self._alpha,
            self._beta,
            float(evidence),
            float(np.sum(1 - precisions * covariance.diagonal())),
            len(self._t),
            self._alpha / self._beta / self._per_l2,
        )

    def _reestimate(self, posterior: Posterior) -> float:
        """MacKay's updates α = γ / Σw² and β = (N − γ) / Σe². It returns how far they moved."""
        gammas = (1 - self._precisions * posterior.covariance.diagonal()).clip(0, 1)
        of_weights = gammas[self._is_weight].sum()
        squares = np.square(self._weights[self._is_weight]).sum()
        if self._is_gaussian:
            spent = gammas.sum() - of_weights * bool(self._tie)
            errors = 2 * self._misfit()[0] + self._tie * squares
            self._beta = max(self._t.size - spent, 1.0) / (errors + 1e-9 * self._t.size)
        self._alpha = self._beta * self._tie or float(
            np.clip(of_weights / (squares + 1e-30), 1e-8, 1e8)
        )
        return max(
            abs(math.log(self._alpha / posterior.alpha)), abs(math.log(self._beta / posterior.beta))
        )


def _choose_part(run: Run) -> tuple[_Part, NDArray[np.bool_]]:
    """The whole network if it is small, and otherwise its last layer. Also, which of the part's
    free parameters are weights."""
    whole, trains_biases = run.setup.architecture, run.experiment.training.train_biases
    network, front = run.network(), None
    if not is_approximated_in_full(run.setup):
        front = Network(whole.until(len(whole.layers) - 1))
        network = Network(whole.after(len(whole.layers) - 1))
        front.load(run.weights()[:-1])
        network.load(run.weights()[-1:])
    free, is_weight = free_parameters(network.architecture, train_biases=trains_biases)
    if not len(free):
        raise InputError("The Laplace approximation needs a layer that is not frozen.")
    return _Part(front, network, free), is_weight
