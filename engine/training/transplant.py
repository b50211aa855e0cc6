"""Moving trained weights into a network of another shape."""

from collections.abc import Sequence

import numpy as np

from engine.kernels.memory import Array
from engine.networks.architecture import Weights
from engine.networks.layers.base import LayerWeights
from engine.training.setup import Setup


def transplant(old: Setup, weights: Weights, new: Setup, origins: Sequence[int | None]) -> Weights:
    """Weights for the new network: every old one that still fits, and fresh ones."""

    def takes_data(setup: Setup, index: int) -> bool:
        return not setup.dataset.is_shaped and setup.reads_data(index)

    def amend(index: int, fresh: LayerWeights) -> LayerWeights:
        origin = origins[index]
        if origin is None:
            return fresh
        # Inputs from the data are matched by name, and inputs from a layer by position.
        by_name = takes_data(new, index) and takes_data(old, origin)
        names = [setup.dataset.inputs.labels if by_name else () for setup in (old, new)]
        before, after = old.architecture, new.architecture
        kept = {name: np.array(values, order="C") for name, values in fresh.items()}
        for name in kept.keys() & weights[origin].keys():
            values = kept[name]
            _overlay(
                before.layers[origin].by_unit(weights[origin][name], before.input_shapes[origin]),
                after.layers[index].by_unit(values, after.input_shapes[index]),
                *(names if values.ndim > 1 else ((), ())),
                silences_new=name not in after.layers[index].spreads,
            )
        return kept

    return new.starting_weights(amend)


def _overlay(
    old: Array,
    new: Array,
    old_inputs: Sequence[object],
    new_inputs: Sequence[object],
    *,
    silences_new: bool,
) -> None:
    """Copy old weights over new. An old unit gives a new input zero, so nothing jumps.

    Weights for a window or a map of another size do not fit at all.
    """
    units = min(len(old), len(new))
    indices = {name: index for index, name in enumerate(old_inputs or range(old.shape[1]))}
    for index, name in (
        enumerate(new_inputs or range(new.shape[1])) if old.shape[2] == new.shape[2] else ()
    ):
        if name in indices or silences_new:
            new[:units, index] = old[:units, indices[name]] if name in indices else 0
