"""A mixture of Gaussians, by expectation and maximisation (Dempster, Laird and Rubin, 1977).

Each Gaussian keeps a factor U of its precision, with U Uᵀ = Σ⁻¹, so that (x − μ) U is standard.
With many inputs, U is diagonal.
"""

import functools
from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import Shape
from engine.data.dataset import Dataset
from engine.grouping.k_means import Start, lloyd, starting_centres
from engine.grouping.method import GroupingMethod, Parameters, enough_rows, has_moved
from engine.grouping.survey import Survey, by_silhouette, survey, surveyed_rows

_MOST_FULL, _MOST_FOR_BIC = 20, 10  # inputs
_TURN = np.linspace(0, 2 * np.pi, 49)
_RING = 2 * np.column_stack([np.cos(_TURN), np.sin(_TURN)])  # of two standard deviations


def gaussians(x: Numbers, count: int, **settings: Any) -> Any:
    """A floor under each variance keeps a Gaussian from shrinking on to rows with equal values."""
    from sklearn.mixture import GaussianMixture

    is_full = x.shape[1] <= _MOST_FULL
    floor = (1e-4 if is_full else 0.05) * (float(x.var(axis=0).mean()) or 1.0)
    kind = "full" if is_full else "diag"
    return GaussianMixture(count, covariance_type=kind, reg_covar=floor, random_state=0, **settings)


class GaussianMixture(GroupingMethod):
    kind: Literal["gaussian_mixture"] = "gaussian_mixture"
    title, loss_title, rounds = "Gaussian mixture", "−log p", 200
    help = "Each group is a Gaussian of its own size and shape, and rows are shared among them."
    loss_help = "Minus the logarithm of the mixture's density at a scaled row, on average."

    start: Start = "careful"

    @property
    def in_a_sentence(self) -> str:
        return "a Gaussian mixture"

    def survey(self, dataset: Dataset) -> Survey:
        return _by_bic(dataset) if dataset.x.shape[1] <= _MOST_FOR_BIC else by_silhouette(dataset)

    def shapes(self, inputs: int) -> dict[str, Shape]:
        factors = (self.groups, inputs, inputs)[: 3 if inputs <= _MOST_FULL else 2]
        return {"centres": (self.groups, inputs), "shares": (self.groups,), "factors": factors}

    def starting(self, x: Numbers, random: Generator) -> Parameters:
        x = enough_rows(x, self.groups)

        def around(centres: Numbers) -> Parameters:
            variance = lloyd(x, centres, 1).inertia_ / x.size + 1e-3 * (float(x.var()) or 1.0)
            unit = np.eye(x.shape[1]) if x.shape[1] <= _MOST_FULL else np.ones(x.shape[1])
            factors = np.array([unit / np.sqrt(variance)] * self.groups)
            return {"centres": centres, "shares": np.ones(self.groups), "factors": factors}

        def outcome(centres: Numbers) -> float:
            """A Gaussian with only a few rows fits them too well to be believed."""
            fitted = self._fitted(around(centres), x, self.rounds)
            is_starved = fitted["shares"].min() * len(x) < min(x.shape[1], _MOST_FULL) + 3
            return self.loss(fitted, x) + (1e3 if is_starved else 0)

        return around(starting_centres(x, self.groups, self.start, random, outcome))

    def improved(self, parameters: Parameters, x: Numbers, done: int) -> Parameters | None:
        new = self._fitted(parameters, enough_rows(x, self.groups), 1)
        return new if not done or has_moved(parameters, new, 1e-4) else None

    def _fitted(self, parameters: Parameters, x: Numbers, rounds: int) -> Parameters:
        factors, shares = parameters["factors"], parameters["shares"]
        model = gaussians(
            x,
            self.groups,
            max_iter=rounds,
            init_params="random_from_data",  # It is the quickest, and is then overruled.
            means_init=parameters["centres"],
            weights_init=shares / shares.sum(),
            precisions_init=factors @ factors.mT if factors.ndim == 3 else np.square(factors),
        ).fit(x)
        return {
            "centres": model.means_,
            "shares": model.weights_,
            "factors": model.precisions_cholesky_,
        }

    def misfits(self, parameters: Parameters, x: Numbers) -> Numbers:
        """−2 log (share × density)."""
        squares = [
            np.square((x - centre) @ factor if factor.ndim == 2 else (x - centre) * factor).sum(1)
            for centre, factor in zip(parameters["centres"], parameters["factors"], strict=True)
        ]
        return np.asarray(np.column_stack(squares) + _offsets(parameters))

    def misfits_in_onnx(self, graph: OnnxGraph, away: str, parameters: Parameters) -> str:
        factors = parameters["factors"]
        way = ("MatMul", factors) if factors.ndim == 3 else ("Mul", factors[:, None])
        squares = super().misfits_in_onnx(graph, graph.add(way[0], away, way[1]), parameters)
        return graph.add("Add", squares, _offsets(parameters)[:, None])

    def loss(self, parameters: Parameters, x: Numbers) -> float:
        return -float(np.logaddexp.reduce(-0.5 * self.misfits(parameters, x), axis=1).mean())

    def outlines(self, parameters: Parameters, onto: Numbers) -> list[Numbers]:
        rings = []
        for centre, factor in zip(parameters["centres"], parameters["factors"], strict=True):
            root = np.linalg.solve(factor, onto) if factor.ndim == 2 else onto / factor[:, None]
            _, spreads, axes = np.linalg.svd(root)
            rings.append(centre @ onto + _RING * spreads @ axes)
        return rings


def _offsets(parameters: Parameters) -> Numbers:
    factors, shares = parameters["factors"], parameters["shares"].clip(min=1e-30)
    diagonals = np.diagonal(factors, axis1=1, axis2=2) if factors.ndim == 3 else factors
    logs = np.log(shares / shares.sum()) + np.log(diagonals / np.sqrt(2 * np.pi)).sum(axis=1)
    return np.asarray(-2 * logs)


@functools.lru_cache(maxsize=2)
def _by_bic(dataset: Dataset) -> Survey:
    x = surveyed_rows(dataset)
    return survey("−BIC", x, lambda count: -float(gaussians(x, count, n_init=2).fit(x).bic(x)), 1)
