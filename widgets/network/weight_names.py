"""Names for single weights, for lists to choose one from."""

from itertools import islice

import numpy as np

from engine.common.shapes import FLAT
from engine.experiments.editing import WeightPlace
from engine.training.run import Setup

_MOST = 1500


def weight_name(setup: Setup, place: WeightPlace) -> str:
    layers, unit = setup.architecture.layers, place.index[0] + 1
    owner = (
        f"Output {unit}"
        if place.layer == len(layers) - 1
        else f"Layer {place.layer + 1}, neuron {unit}"
    )
    what = place.name.replace("_", " ")
    if len(place.index) == 1:
        return f"{owner}: {what}"
    if len(setup.architecture.shapes[place.layer]) > FLAT:
        return f"{owner}: {what} {', '.join(str(each + 1) for each in place.index[1:])}"
    takes_data = not any(layer.edges for layer in layers[: place.layer])
    source = (
        setup.dataset.inputs.labels[place.index[1]]
        if takes_data
        else f"neuron {place.index[1] + 1}"
    )
    return f"{owner}: {what} for {source}"


def weight_names(setup: Setup, layer: int | None = None) -> dict[WeightPlace, str]:
    """The first so many, of one layer or of all."""
    places = (
        WeightPlace(place, name, index)
        for place, shapes in enumerate(setup.architecture.parameter_shapes)
        if layer in (None, place)
        for name, shape in shapes.items()
        for index in np.ndindex(shape)
    )
    return {place: weight_name(setup, place) for place in islice(places, _MOST)}
