"""A belief made ready to draw: over a plane that reaches beyond the data, and against the truth."""

from dataclasses import dataclass, field, replace

import numpy as np

from engine.analysis.plane import COMPONENTS, Plane, padded_range, telling_axes
from engine.analysis.slices import Surface, resolution_for, surface_of_answers, trace_boundary
from engine.common.numerics import Numbers
from engine.data.split import PART_NAMES, TEST
from engine.heads.gaussians import Gaussians
from engine.training.setup import Setup
from engine.uncertainty.laplace import Posterior
from engine.uncertainty.predictive import SAMPLES, Predictive

LEVELS = np.array([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1])

_SHOWN_MEMBERS, _MOST_JUDGED, _BINS, _PLACES = 10, 1000, 6, 200


@dataclass(frozen=True, eq=False)
class UncertaintyReport:
    plane: Plane
    calibration: Numbers  # rows of how sure it was, and how often it was right
    summary: str
    networks: int  # that have a say
    lines: Numbers = field(default_factory=lambda: np.zeros((0, 2)))  # of some members
    surface: Surface | None = None  # for classes
    gaussians: Gaussians | None = None  # for numbers, along the plane's one axis
    posterior: Posterior | None = None


def widened(plane: Plane, reach: float, target: int = 0) -> Plane:
    """So many times the data's range further on each side. Numbers get just the first axis."""
    dataset = plane.dataset
    if not dataset.has_classes and not dataset.is_shaped:
        first = telling_axes(dataset)[0] if plane.axes == COMPONENTS else plane.axes[0]
        plane = Plane(dataset, (first,))
    extent: list[float] = []
    for (low, high), axis in zip(plane.ranges, plane.named_axes, strict=True):
        margin = 0 if axis.categories else reach * (high - low)
        extent += [low - margin, high + margin]
    if len(plane.axes) == 1:
        values = dataset.targets.raw(dataset.table.keep(dataset.parts != TEST))[:, target]
        extent += padded_range(values, 0.1 + 1.5 * reach)
    return replace(plane, extent=tuple(extent))


def make_report(
    setup: Setup, predictive: Predictive, plane: Plane, target: int = 0
) -> UncertaintyReport:
    dataset, objective = setup.dataset, setup.objective
    found = UncertaintyReport(plane, *_calibrate(setup, predictive, target))
    if dataset.is_shaped:
        return found
    work = SAMPLES * setup.architecture.work
    side = resolution_for(plane, 56, work) if len(plane.axes) == 2 else _PLACES
    predictions, gap = predictive.about(plane.grid(side)), np.full((1, 2), np.nan)
    members, lines = predictions.members[:_SHOWN_MEMBERS], [found.lines]
    if predictions.chances is not None:
        for each in members:
            scores = each.T.reshape(each.shape[1], -1, side)[objective.head.outputs_of(target)]
            lines.append(trace_boundary(plane, scores.astype(float), objective.head.threshold))
        surface = surface_of_answers(plane, predictions.chances, side, target)
        return replace(found, lines=np.vstack(lines), surface=surface)
    for each in members:
        lines += [
            np.column_stack([plane.ticks(side)[0], objective.head.answers(each)[:, target]]),
            gap,
        ]
    return replace(found, lines=np.vstack(lines), gaussians=predictions.gaussians)


def _calibrate(setup: Setup, predictive: Predictive, target: int) -> tuple[Numbers, str, int]:
    dataset = setup.dataset
    rows = dataset.rows(dataset.judged_part)
    rows = rows[:: len(rows) // _MOST_JUDGED + 1]
    predictions, part = predictive.about(dataset.x[rows]), PART_NAMES[dataset.judged_part]
    if predictions.chances is not None:
        chances = dataset.targets.chances(predictions.chances, target)
        sureness, is_right = chances.max(axis=1), chances.argmax(axis=1) == dataset.y[rows, target]
        groups = np.array_split(np.argsort(sureness), min(_BINS, len(rows)))
        points = [(sureness[each].mean(), is_right[each].mean()) for each in groups]
        text = (
            f"On the {part} rows it is {sureness.mean():.0%} sure and {is_right.mean():.0%} right."
        )
        return np.array(points), text, len(predictions.members)
    assert predictions.gaussians is not None
    actual = dataset.raw_targets(rows)
    reach = np.abs(2 * predictions.gaussians.share_below(actual)[:, target] - 1)
    inside = (reach <= LEVELS[:, None]).mean(axis=1)
    text = f"Its 95% intervals hold {inside[-2]:.0%} of the {part} rows."
    return np.column_stack([LEVELS, inside]), text, len(predictions.members)
