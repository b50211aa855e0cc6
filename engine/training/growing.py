"""Adding a layer to a trained network with as little change to its answers as can be had.

As in Net2Net (Chen, Goodfellow and Shlens, 2016), the new layer starts by passing on what reaches
it. That is seldom exact, so the next dense layer is then fitted to give its old sums again.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.common.numerics import Numbers, fit_linear
from engine.networks.layers.base import LayerWeights
from engine.networks.network import Weights
from engine.training.setup import Setup

_CLOSE_ENOUGH = 0.03  # of the variance of the sums


def grown(
    old: Setup, before: Weights, new: Setup, after: Weights, origins: Sequence[int | None]
) -> Weights:
    """`after`, the transplanted weights, amended if the edit has added a layer or a skip.

    `origins` has each layer's depth in the old network, and None for a new one.
    """
    layers, graph = new.architecture.layers, new.architecture.graph
    fresh = [index for index, origin in enumerate(origins) if origin is None]
    if not fresh or (len(fresh) > 1 and not layers[fresh[-1]].joins):
        return after
    added, shapes = fresh[-1], new.architecture.shapes
    # What a concatenation brings is already silent, as the next layer gives it the weight 0.
    widens = shapes[added + 1] != shapes[graph.sources[added][0]]
    if len(fresh) == 2 and after[fresh[0]] and not widens:
        return _with_silent_projection(after, fresh[0])
    readers = (n for n in graph.downstream(added + 1) if layers[n].is_affine and layers[n].pace)
    if (reader := next(readers, None)) is None or (origin := origins[reader]) is None:
        return after
    sums = _sums(old.reaching(before[:origin]).astype(float), before[origin])

    def attempts() -> Iterator[tuple[float, Weights]]:
        x, shape = new.reaching(after[:added]).astype(float), new.architecture.input_shapes[added]
        for start in layers[added].gentle_starts(after[added], x, shape, sums):
            earlier = (*after[:added], _amended(after[added], start), *after[added + 1 : reader])
            inputs = new.reaching(earlier).astype(float)
            weight, bias = fit_linear(inputs, sums)
            for own in (after[reader], _amended(after[reader], {"weight": weight, "bias": bias})):
                error = np.square(_sums(inputs, own) - sums).mean() / (sums.var(0).mean() + 1e-30)
                yield float(error), (*earlier, own, *after[reader + 1 :])

    # A gentler start needs larger weights after it, which the first updates would upset.
    found = list(attempts())
    enough = min(error for error, _ in found) + _CLOSE_ENOUGH
    return next((weights for error, weights in found if error <= enough), after)


def _with_silent_projection(weights: Weights, index: int) -> Weights:
    """A new skip through a projection starts by bringing nothing, so no answer changes."""
    silent = _amended(weights[index], {"weight": np.zeros(weights[index]["weight"].shape)})
    return (*weights[:index], silent, *weights[index + 1 :])


def _sums(x: Numbers, weights: LayerWeights) -> Numbers:
    return np.asarray(x @ weights["weight"].T + weights["bias"])


def _amended(weights: LayerWeights, changes: dict[str, Numbers]) -> LayerWeights:
    return weights | {name: np.array(v, np.float32, order="C") for name, v in changes.items()}
