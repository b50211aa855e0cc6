"""Parameters that are drawn on the plane: bumps' and rules' centres, a linear model's weights."""

import numpy as np

from engine.analysis.plane import COMPONENTS, Plane
from engine.common.numerics import Numbers
from engine.networks.architecture import Weights
from engine.training.setup import Setup

_BREAK = np.full((1, 2), np.nan)
_TURN = np.linspace(0, 2 * np.pi, 33)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
_MOST_CENTRES = 64


def landmarks(setup: Setup, weights: Weights, plane: Plane) -> Numbers:
    """The landmarks as lines in the plane's units, with a row of NaN between them."""
    encoding, strokes = setup.dataset.inputs, [np.zeros((0, 2))]
    is_plain = (
        encoding.features in (None, ("x1", "x2"))
        and len(encoding.numeric) == len(encoding.inputs) == len(encoding.labels) == 2
    )
    if not is_plain or encoding.shape or plane.axes == COMPONENTS:
        return strokes[0]
    layers = zip(setup.architecture.layers, weights, strict=True)
    first, values = next(each for each in layers if not each[0].drops)
    sides = np.ptp(plane.ranges, axis=1)
    if first.edges == "centre":
        for centre, log_width in zip(
            values["centre"][:_MOST_CENTRES], values["log_width"], strict=False
        ):
            ring = encoding.scaler.unscale(centre + np.exp(np.minimum(log_width, 20)) * _CIRCLE)
            middle = encoding.scaler.unscale(centre[None])
            strokes += [ring, _BREAK, middle + 0.012 * sides * _CIRCLE[::8], _BREAK]
    elif first is setup.architecture.layers[-1] and len(setup.dataset.targets.classes) == 2:
        # The sum at the middle of the picture, and its gradient across and up.
        middle = np.mean(plane.ranges, axis=1)
        sums = (
            encoding.scaler.scale(middle + np.vstack([[0, 0], np.diag(sides)]))
            @ values["weight"][0]
            + values["bias"][0]
        )
        gradient = sums[1:] - sums[0]
        if (steepness := float(np.hypot(*gradient))) > 0:
            along = gradient / steepness
            foot = -along * (sums[0] - setup.head.threshold) / steepness
            tip = foot + along * (0.05 + 0.25 * np.tanh(np.hypot(*values["weight"][0]) / 3))
            back, aside = tip - 0.035 * along, 0.018 * along[::-1] * (1, -1)
            strokes.append(middle + sides * np.array([foot, tip, back + aside, tip, back - aside]))
    return np.concatenate(strokes)
