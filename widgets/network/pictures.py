"""Each neuron's picture of the input plane."""

import numpy as np
from PySide6.QtGui import QImage

from engine.analysis.snapshot import Snapshot
from widgets import colours

Pictures = dict[tuple[int, int], QImage]  # by column and unit

_STRENGTH = 0.92


def neuron_pictures(snapshot: Snapshot) -> Pictures:
    """A neuron that goes beyond ±1 is scaled down to fit. Outputs look as they do in the result."""
    pictures: Pictures = {}
    *inner, output_units = snapshot.units
    for place, (units, values) in enumerate(zip(inner, snapshot.neurons, strict=False)):
        largest = np.abs(values).max(axis=(1, 2), keepdims=True).clip(min=1)
        for unit, pixels in zip(
            units, colours.signed_pixels(values / largest, _STRENGTH), strict=True
        ):
            pictures[place, unit] = colours.image(pixels)
    has_many_classes = len(snapshot.run.dataset.targets.classes) > 2
    for unit in output_units:
        if has_many_classes:
            pixels = colours.class_pixels(
                np.array(unit), snapshot.answers[::2, ::2, unit], _STRENGTH
            )
        else:
            pixels = colours.answer_pixels(snapshot, unit, _STRENGTH)
        pictures[len(inner), unit] = colours.image(pixels)
    return pictures
