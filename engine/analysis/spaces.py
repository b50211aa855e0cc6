"""The data as each layer has warped it, and as whitening does."""

import math
from dataclasses import dataclass

import numpy as np

from engine.analysis.plane import Plane, principal_directions
from engine.common.numerics import Numbers
from engine.data.scaling import Scaler
from engine.data.split import TEST, TRAIN
from engine.kernels.rows import Rows
from engine.networks.network import Network
from engine.networks.probe import Probe
from engine.training.run import Run

_MOST_POINTS, _MOST_SCENES = 300, 8
_GRID_LINES, _GRID_STEPS = 9, 33


@dataclass(frozen=True)
class Scene:
    title: str
    caption: str
    rows: Rows
    points: Numbers
    lines: Numbers  # a row of NaN between lines


def _some_rows(plane: Plane) -> Rows:
    rows = plane.shown_rows[plane.dataset.parts[plane.shown_rows] != TEST]
    return np.random.default_rng(0).permutation(rows)[:_MOST_POINTS]


def hidden_spaces(run: Run, network: Network, plane: Plane) -> list[Scene]:
    """The rows as the input and each layer place them, on their two main axes."""
    rows, layers = _some_rows(plane), network.architecture.layers
    grid = plane.grid(_GRID_STEPS).reshape(-1, _GRID_STEPS, run.dataset.x.shape[1])
    every = (_GRID_STEPS - 1) // (_GRID_LINES - 1)
    lines = np.concatenate([grid[::every], grid.swapaxes(0, 1)[::every]]) if len(grid) > 1 else grid
    x = np.concatenate([run.dataset.x[rows], lines.reshape(-1, lines.shape[-1])])
    indices = [0, *(index for index, layer in enumerate(layers, 1) if layer.edges)]
    indices = (
        indices if len(indices) <= _MOST_SCENES else [*indices[: _MOST_SCENES - 2], *indices[-2:]]
    )
    scenes: list[Scene] = []
    for index, tap in Probe(network, x, dict.fromkeys(indices, slice(512))).run().items():
        values, width = tap.T.astype(float), len(tap)
        count = math.prod(network.architecture.shapes[index])
        caption = "as it is" if width == 2 else f"{count:,} values, flattened"
        if width == 1:
            spread = np.random.default_rng(0).uniform(-1, 1, len(values)) * (
                np.arange(len(values)) < len(rows)
            )
            values = np.column_stack([values, spread * np.ptp(values) / 8])
            caption = "one value, spread out"
        elif width > 2:
            mean, directions, _ = principal_directions(values[: len(rows)])
            values = (values - mean) @ directions.T
            if scenes:  # Turn it to face as the last scene does, so that it does not flip about.
                left, _, right = np.linalg.svd(values[: len(rows)].T @ scenes[-1].points)
                values = values @ left @ right
        strokes = np.pad(
            values[len(rows) :].reshape(len(lines), -1, 2),
            ((0, 0), (0, 1), (0, 0)),
            constant_values=np.nan,
        )
        title = "Input" if not index else "Output" if index == len(layers) else f"Layer {index}"
        scenes.append(Scene(title, caption, rows, values[: len(rows)], strokes.reshape(-1, 2)))
    return scenes


def whitening_steps(run: Run, plane: Plane) -> list[Scene]:
    """For the plane's two inputs, or else the first two numbers, with an ellipse of one spread."""
    encoding, rows = run.dataset.inputs, _some_rows(plane)
    pair = (
        list(plane.axes)
        if len(set(plane.axes) & set(encoding.numeric)) == 2
        else encoding.numeric[:2]
    )
    if len(pair) < 2:
        return []
    train, shown = (
        encoding.raw(run.dataset.table.keep(r))[:, pair]
        for r in (run.dataset.rows(TRAIN)[:20_000], rows)
    )
    scaler, turn = Scaler.fit(train, "whiten"), np.linspace(0, 2 * np.pi, 49)
    ellipse = scaler.unscale(np.column_stack([np.cos(turn), np.sin(turn)]).astype(np.float32))
    values = np.vstack([shown, ellipse])
    names = " and ".join(encoding.inputs[index].name for index in pair)
    centred = values - scaler.centre
    steps = {
        ("As given", names): values,
        ("1. Mean removed", "moved to zero"): centred,
        ("2. Decorrelated", "turned to the axes"): centred @ np.array(scaler.rotation),
        ("3. Equal variance", "squeezed to a circle"): scaler.scale(values),
    }
    return [
        Scene(*words, rows, each[: len(rows)], each[len(rows) :]) for words, each in steps.items()
    ]
