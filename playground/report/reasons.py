"""The report's section on which inputs matter, and how each does."""

from collections.abc import Iterator

import numpy as np

from engine.analysis.occlusion import occlusion_map
from engine.analysis.partial_dependence import PartialDependence, partial_dependence
from engine.common.numerics import Numbers
from engine.common.words import metric_name
from engine.data.dataset import Dataset
from engine.data.split import TRAIN
from playground.report.blocks import Bars, Block, Figure, Figures, Heading, Paragraph, Picture
from playground.report.evidence import Evidence, with_unit
from playground.report.photos import where_it_looks
from playground.report.plots import Axis, Plot, Series
from playground.report.trends import describe_curve
from widgets.toolkit.wording import number

_MOST_BARS, _MOST_CURVES, _CURVES_FOR_EACH_OF_SEVERAL, _MOST_CLASSES = 15, 8, 4, 4
_OCCLUDED_ROWS, _TWINS = 100, 0.9


def reasons(evidence: Evidence) -> Iterator[Block]:
    dataset = evidence.dataset
    if dataset.table.photos:
        yield from where_it_looks(evidence)
        return
    if not evidence.importances:
        if dataset.is_shaped and dataset.task.is_supervised and not dataset.problem.series:
            yield _regions(evidence)
        return
    yield Paragraph(
        f"Each bar is the {metric_name(dataset.metric)} that is lost when one input is shuffled "
        "among the rows. Inputs that say the same thing share the credit, so each can look small."
    )
    if dataset.problem.series:
        yield Paragraph(
            "[-1] is the latest step, [-2] the one before, and so on."
            + " The bars are of one step ahead, and of what the trend and the seasons leave over."
            * bool(dataset.problem.framing)
        )
    for target, falls in evidence.importances.items():
        if len(evidence.importances) > 1:
            yield Heading(dataset.targets.names[target])
        names, values = list(falls)[:_MOST_BARS], list(falls.values())[:_MOST_BARS]
        yield Bars.of(names, values, [evidence.score(value) for value in values])
        if not dataset.is_shaped:
            yield from _curves(evidence, target, names)


def _regions(evidence: Evidence) -> Block:
    dataset = evidence.dataset
    x, (channels, *_, width) = (
        dataset.x[dataset.sample(evidence.part, _OCCLUDED_ROWS)],
        dataset.shape,
    )
    changes = occlusion_map(evidence.model, x.reshape(len(x), channels, -1, width))
    how = "the answers change most when that part is swapped for another row's."
    if evidence.has_images:
        picture = Picture.of(changes[None], (0, changes.max()), "A map of the image")
        return Figures([Figure("Where it looks", [picture], f"Where it is light, {how}")], across=3)
    steps = np.arange(1.0, width + 1)
    plot = Plot(
        Axis.around("step", steps),
        Axis.around("change", np.append(changes, 0)),
        [Series(steps, changes[0])],
    )
    return Figures([Figure("Where it looks", [plot], f"Where the line is high, {how}")])


def _curves(evidence: Evidence, target: int, names: list[str]) -> Iterator[Block]:
    dataset = evidence.dataset
    most = _MOST_CURVES if len(evidence.targets) == 1 else _CURVES_FOR_EACH_OF_SEVERAL
    indices = map(dataset.input_names.index, names[:most])
    found = (partial_dependence(evidence.model, dataset, index) for index in indices)
    if not (curves := [each for each in found if each]):
        return
    yield Heading("How each matters")
    yield Paragraph(
        "One input is set to each of its usual values in turn, while the others stay as they are, "
        "and the predictions for the training rows are averaged (partial dependence). An input "
        "that raises some predictions and lowers others can matter, and yet have a flat curve."
    )
    heights = [_heights(dataset, curve, target) for curve in curves]
    # One scale for all, so that a small effect looks small.
    every = np.concatenate([line for lines in heights for line in lines.values()])
    up = Axis.around(dataset.targets.names[target], every)
    if dataset.has_classes:
        up = Axis.around("probability", every, lambda share: f"{100 * share:z.4g}%")
    twins = _twins(dataset)
    yield Figures(
        [
            _figure(evidence, target, curve, lines, up, twins.get(curve.input.name, ""))
            for curve, lines in zip(curves, heights, strict=True)
        ]
    )


def _heights(dataset: Dataset, curve: PartialDependence, target: int) -> dict[str, Numbers]:
    """The lines to draw, by their classes if any. The one that moves most comes first."""
    if not dataset.has_classes:
        return {"": curve.answers[:, target]}
    classes = dataset.targets.classes_of(target)
    chances = dataset.targets.chances(curve.answers, target)
    order = [1] if len(classes) == 2 else np.argsort(-np.ptp(chances, axis=0)).tolist()
    return {classes[n]: chances[:, n] for n in order[:_MOST_CLASSES]}


def _figure(
    evidence: Evidence,
    target: int,
    curve: PartialDependence,
    lines: dict[str, Numbers],
    up: Axis,
    remark: str,
) -> Figure:
    dataset, each = evidence.dataset, curve.input
    label, heights = next(iter(lines.items()))
    name, unit = dataset.targets.names[target], dataset.table[each.name].unit
    if dataset.has_classes:
        subject = f"the probability that “{name}” is {label}"
        figures = [f"{height:.0%}" for height in heights]
    else:
        subject = f"the predicted “{name}”"
        figures = [evidence.amount(height, target) for height in heights]
    places = [each.spell(cell) for cell in curve.cells]
    across = Axis.along(each.name, curve.cells, each.spell, 3) if each.port == "times" else None
    if each.port == "numbers":
        places = [with_unit(number(cell, 6), unit) for cell in curve.cells]
    trend = describe_curve(heights, places, figures, is_ordered=curve.is_ordered)
    if not curve.is_ordered:
        among = f"Among the {len(places)} commonest values of" if curve.is_partial else "By"
        bars = Bars.of(places, heights.tolist(), figures)
        return Figure(each.name, [bars], f"{among} “{each.name}”, {subject} {trend}.")
    plot = Plot(
        across or Axis.around(f"{each.name} ({unit})" if unit else each.name, curve.cells),
        up,
        [
            Series(curve.cells, line, title * (len(lines) > 1))
            for title, line in sorted(lines.items())
        ],
    )
    return Figure(each.name, [plot], f"As “{each.name}” goes up, {subject} {trend}.{remark}")


def _twins(dataset: Dataset) -> dict[str, str]:
    """A warning for each number that follows another closely, as its curve then understates it."""
    numeric = dataset.inputs.numeric
    values = dataset.raw_inputs(dataset.sample(TRAIN, 2000))[:, numeric].astype(float)
    values = (values - values.mean(axis=0)) / values.std(axis=0).clip(min=1e-30)
    correlations = values.T @ values / len(values) * (1 - np.eye(len(numeric)))
    names = [dataset.input_names[index] for index in numeric]
    return {
        name: f" It moves with “{names[other]}” (correlation {number(row[other], 2)}), which "
        "carries a part of the same effect."
        for name, row in zip(names, correlations, strict=True)
        if abs(row[other := int(np.abs(row).argmax())]) > _TWINS
    }
