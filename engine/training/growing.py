"""Adding a layer to a trained network with as little change to its answers as can be had.

As in Net2Net (Chen, Goodfellow and Shlens, 2016), the new layer starts by passing on what reaches
it, and a new branch by bringing next to nothing. That is seldom exact, so the next dense layer is
then fitted to give its old sums again.
"""

from collections.abc import Iterator, Sequence
from itertools import count, islice

import numpy as np

from engine.common.numerics import Numbers, fit_linear
from engine.networks.architecture import Architecture, Weights
from engine.networks.layers.base import LayerWeights
from engine.training.setup import Setup

_CLOSE_ENOUGH = 0.03  # of the variance of the sums
_WHISPER = 0.01  # of a new branch's last weights. With none at all, a ReLU would never wake.


def grown(
    old: Setup, before: Weights, new: Setup, after: Weights, origins: Sequence[int | None]
) -> Weights:
    """`after`, the transplanted weights, amended where the edit has added layers or skips.

    `origins` has each layer's index in the old network, and None for a new one.
    """
    layers, graph = new.architecture.layers, new.architecture.graph
    after, fresh = _with_quiet_branches(new.architecture, after, origins)
    while fresh:
        readers = (
            (n, origin)
            for n in graph.downstream(fresh[0] + 1)
            if layers[n].is_affine and layers[n].pace and (origin := origins[n]) is not None
        )
        if (found := next(readers, None)) is None:
            break
        reader, origin = found
        sums = _sums(old.reaching(before[:origin]).astype(float), before[origin])
        added, fresh = [n for n in fresh if n < reader], [n for n in fresh if n > reader]
        # A gentler start needs larger weights after it, which the first updates would upset.
        attempts = list(_attempts(new, after, added, reader, sums))
        enough = min(error for error, _ in attempts) + _CLOSE_ENOUGH
        after = next((weights for error, weights in attempts if error <= enough), after)
    return after


def _with_quiet_branches(
    architecture: Architecture, weights: Weights, origins: Sequence[int | None]
) -> tuple[Weights, list[int]]:
    """The weights with each new branch into a new add turned down, and the other new layers."""
    layers, sources, shapes = architecture.layers, architecture.graph.sources, architecture.shapes
    fresh, quieted = [index for index, origin in enumerate(origins) if origin is None], [*weights]
    for join in [n for n in reversed(fresh) if layers[n].joins]:
        # What a concatenation brings is already silent, as the next layer gives it the weight 0.
        if join not in fresh or shapes[join + 1] != shapes[sources[join][0]]:
            continue
        for depth in sources[join]:
            branch = []
            while depth - 1 in fresh and len(architecture.graph.readers[depth]) == 1:
                branch.append(depth - 1)
                depth = sources[depth - 1][0]
            scalable = (n for n in branch if layers[n].last_weight in weights[n])
            if (last := next(scalable, None)) is not None:
                share = 0 if layers[last].is_linear else _WHISPER
                name = layers[last].last_weight
                weight = share * weights[last][name].astype(float)
                quieted[last] = _amended(weights[last], {name: weight})
                fresh = [n for n in fresh if n not in branch]
                break
    return tuple(quieted), fresh


def _attempts(
    setup: Setup, weights: Weights, added: list[int], reader: int, sums: Numbers
) -> Iterator[tuple[float, Weights]]:
    """Ever gentler starts for the added layers, each with how far the reader's sums are off."""
    layers, shapes = setup.architecture.layers, setup.architecture.input_shapes
    for gentleness in count(1):
        earlier, most = [*weights[:reader]], 0
        for index in added:
            x = setup.reaching(earlier[:index]).astype(float)
            starts = layers[index].gentle_starts(weights[index], x, shapes[index], sums)
            tried = list(islice(starts, gentleness))
            earlier[index], most = _amended(weights[index], tried[-1]), max(most, len(tried))
        if most < gentleness:
            return
        inputs = setup.reaching(earlier).astype(float)
        weight, bias = fit_linear(inputs, sums)
        for own in (weights[reader], _amended(weights[reader], {"weight": weight, "bias": bias})):
            error = np.square(_sums(inputs, own) - sums).mean() / (sums.var(0).mean() + 1e-30)
            yield float(error), (*earlier, own, *weights[reader + 1 :])


def _sums(x: Numbers, weights: LayerWeights) -> Numbers:
    return np.asarray(x @ weights["weight"].T + weights["bias"])


def _amended(weights: LayerWeights, changes: dict[str, Numbers]) -> LayerWeights:
    return weights | {name: np.array(v, np.float32, order="C") for name, v in changes.items()}
