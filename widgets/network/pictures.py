"""Each neuron's picture: of the input plane, or of one image or sequence."""

import numpy as np
from PySide6.QtGui import QImage

from engine.analysis.slices import Surface
from engine.common.shapes import FLAT
from engine.views.showcase import Showcase
from engine.views.snapshot import Snapshot
from widgets.charts import colours, maps
from widgets.charts.photos import tile_picture

Pictures = dict[tuple[int, int], QImage]  # by depth and unit

_STRENGTH = 0.92


def neuron_pictures(snapshot: Snapshot) -> Pictures:
    if snapshot.showcase:
        return _of_example(snapshot, snapshot.showcase)
    pictures = _of_plane(snapshot, snapshot.surface)
    for depth, x in snapshot.samples.examples.items() if snapshot.samples else ():
        pictures[depth, 0] = maps.row_pictures(snapshot.run.dataset.signature, x[None])[0]
    return pictures


def filter_pictures(snapshot: Snapshot) -> Pictures:
    layers = zip(
        snapshot.run.experiment.unrolled.layers, snapshot.weights, snapshot.units[1:], strict=False
    )
    return {
        (depth, unit): maps.mosaic(weights["weight"][unit])
        for depth, (layer, weights, units) in enumerate(layers, 1)
        if layer.has_filters
        for unit in units
    }


def _of_plane(snapshot: Snapshot, surface: Surface | None) -> Pictures:
    """Each neuron over the plane, scaled down if beyond ±1. Classes have their own colours."""
    pictures: Pictures = {}
    (*inner, output_units), dataset = snapshot.units, snapshot.run.dataset
    if not dataset.has_classes:
        inner, output_units = snapshot.units, range(0)
    for depth, (units, values) in enumerate(zip(inner, snapshot.neurons, strict=False)):
        largest = np.abs(values).max(axis=(1, 2), keepdims=True).clip(min=1)
        for unit, pixels in zip(
            units, colours.signed_pixels(values / largest, _STRENGTH), strict=True
        ):
            pictures[depth, unit] = colours.image(pixels)
    for unit in output_units:
        assert surface is not None
        if len(dataset.targets.classes) > 2:
            pixels = colours.class_pixels(
                np.array(unit), surface.answers[::2, ::2, unit], _STRENGTH
            )
        else:
            pixels = colours.answer_pixels(surface, dataset, unit, _STRENGTH)
        pictures[len(inner), unit] = colours.image(pixels)
    return pictures


def _of_example(snapshot: Snapshot, showcase: Showcase) -> Pictures:
    """Each neuron's value for one example, or its weights if it looks at whole maps."""
    dataset, architecture = snapshot.run.dataset, snapshot.run.setup.architecture
    pictures: Pictures = {}
    has_text = dataset.problem.text is not None  # Its input and output are shown as tokens.
    if dataset.inputs.shape and not has_text:
        for unit in snapshot.units[0]:
            pictures[0, unit] = maps.example_picture(dataset, showcase.values[0], unit)
    elif showcase.row is not None and not has_text:
        pictures[0, 0] = tile_picture(dataset, showcase.row)
    folded = (b for b in snapshot.run.experiment.unrolled.blocks if getattr(b.layer, "folded", 0))
    hidden = {depth for block in folded for depth in block.indices[1:]}
    hidden |= {len(architecture.layers)} if has_text else set()
    for depth, (layer, shape) in enumerate(
        zip(architecture.layers, architecture.input_shapes, strict=True), 1
    ):
        if depth in hidden:
            continue
        values = maps.scaled_down(showcase.values[depth], least=1)
        if dataset.has_classes and depth == len(architecture.layers):
            values = showcase.answer if len(values) > 1 else np.diff(showcase.answer)
        for unit in snapshot.units[depth]:
            if layer.flattens and len(shape) > FLAT:
                picture = maps.mosaic(snapshot.weights[depth - 1][layer.edges][unit].reshape(shape))
            else:
                picture = maps.map_picture(
                    values[unit] if values.ndim > FLAT else values[unit].reshape(1, 1)
                )
            pictures[depth, unit] = picture
    return pictures
