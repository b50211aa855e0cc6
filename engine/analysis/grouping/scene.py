"""Groups on the plane."""

import functools
from dataclasses import dataclass

import numpy as np

from engine.analysis.plane import Plane
from engine.common.numerics import Numbers
from engine.common.shapes import Indices
from engine.kernels.memory import Array
from engine.models.groups import GroupModel, with_gaps

_RESOLUTION = 144


@dataclass(frozen=True, eq=False)
class GroupScene:
    count: int
    points: Numbers  # the plane's
    members: Indices  # their groups
    centres: Numbers  # on the plane, if each group has one
    outlines: Numbers  # with a row of NaN after each line
    regions: Indices | None  # [up, across], if the plane has all the inputs


def group_scene(model: GroupModel, plane: Plane) -> GroupScene:
    method, learnt, inputs = model.method, model.learnt, plane.dataset.x.shape[1]
    origin, is_plane = plane.project(np.zeros((1, inputs))), len(plane.axes) == 2
    lines = method.outlines(learnt, _projection(plane)) if is_plane else []
    strokes = [np.vstack([line + origin, [np.nan] * 2]) for line in lines]
    centres, regions = learnt["centres"], None
    if is_plane and inputs == 2:
        grid = plane.grid(_RESOLUTION).astype(float)
        regions = method.members(learnt, grid).reshape(_RESOLUTION, _RESOLUTION)
    return GroupScene(
        method.groups,
        plane.points,
        model.members(_shown(plane)),
        plane.project(centres[: len(centres) * (len(centres) == method.groups)]),
        np.vstack([np.zeros((0, 2)), *strokes]),
        regions,
    )


@functools.lru_cache(maxsize=4)
def _shown(plane: Plane) -> Array:
    dataset = plane.dataset
    return np.vstack(
        [x for _, x in with_gaps(dataset.inputs, dataset.table.keep(plane.shown_rows))]
    )


@functools.lru_cache(maxsize=4)
def _projection(plane: Plane) -> Numbers:
    """How far each input moves a row across and up."""
    inputs = plane.dataset.x.shape[1]
    pieces = np.array_split(np.arange(inputs), inputs // 256 + 1)
    moved = [plane.project((each[:, None] == np.arange(inputs)) * 1.0) for each in pieces]
    return np.asarray(np.vstack(moved) - plane.project(np.zeros((1, inputs))))
