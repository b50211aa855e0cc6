"""Names for single weights, for lists to choose one from."""

from itertools import islice

import numpy as np

from engine.common.shapes import FLAT
from engine.experiments.editing import WeightAddress
from engine.training.setup import Setup

_MOST = 1500


def weight_name(setup: Setup, address: WeightAddress) -> str:
    layers, unit = setup.architecture.layers, address.index[0] + 1
    owner = (
        f"Output {unit}"
        if address.layer == len(layers) - 1
        else f"Layer {address.layer + 1}, neuron {unit}"
    )
    what = address.name.replace("_", " ")
    if len(address.index) == 1:
        return f"{owner}: {what}"
    if len(setup.architecture.input_shapes[address.layer]) > FLAT:
        return f"{owner}: {what} {', '.join(str(each + 1) for each in address.index[1:])}"
    takes_data = setup.reads_data(address.layer)
    source = (
        setup.dataset.inputs.labels[address.index[1]]
        if takes_data
        else f"neuron {address.index[1] + 1}"
    )
    return f"{owner}: {what} for {source}"


def weight_names(setup: Setup, layer: int | None = None) -> dict[WeightAddress, str]:
    """Names for the first `_MOST` weights, of one layer or of all."""
    addresses = (
        WeightAddress(layer_index, name, index)
        for layer_index, shapes in enumerate(setup.architecture.parameter_shapes)
        if layer in (None, layer_index)
        for name, shape in shapes.items()
        for index in np.ndindex(shape)
    )
    return {address: weight_name(setup, address) for address in islice(addresses, _MOST)}
