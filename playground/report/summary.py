"""The report's opening: what is predicted, how well, and from what."""

from collections.abc import Iterator

import numpy as np

from engine.common.words import counted, listed, metric_name
from playground.report.blocks import Block, Bullets
from playground.report.evidence import PART_WORDS, Evidence


def summary(evidence: Evidence) -> Iterator[Block]:
    yield Bullets([_aim(evidence), *_findings(evidence), evidence.description])


def _aim(evidence: Evidence) -> str:
    dataset = evidence.dataset
    problem, names = dataset.problem, listed([f"“{n}”" for n in dataset.targets.names], 6)
    if problem.series:
        ahead = dataset.backtest.distance if problem.horizon else "one step ahead"
        return f"The model forecasts {names} {ahead}, from {counted(problem.window, 'past step')}."
    source = counted(len(dataset.input_names), "column")
    if shape := dataset.inputs.shape:
        size = " × ".join(map(str, shape[:-1]))
        source = f"an image of {size} pixels" if evidence.has_images else f"{size} steps"
    if backbone := dataset.inputs.backbone:
        source = f"a photo, by way of the pretrained {backbone.title}"
    if not dataset.task.is_supervised:
        return f"The model learns to give back its own input, which is {source}."
    return f"The model predicts {names} from {source}."


def _findings(evidence: Evidence) -> Iterator[str]:
    dataset, judgement, part = evidence.dataset, evidence.judgement, evidence.part
    yield (
        f"Its {metric_name(dataset.metric)} is {evidence.score(judgement.score)} "
        f"{dataset.split.rule.measures(part)} "
        f"({counted(len(judgement.rows), f'{PART_WORDS[part]} row')}). "
        f"{evidence.baseline.baseline_title} gives {evidence.score(evidence.baseline.score)}."
    )
    for target in () if dataset.has_classes else evidence.targets:
        half, most = np.quantile(judgement.errors(target), (0.5, 0.9))
        yield (
            f"Half of those predictions of “{dataset.targets.names[target]}” are within "
            f"{evidence.amount(half, target)} of the truth, and nine in ten within "
            f"{evidence.amount(most, target)}."
        )
    # A forecast rests mostly on its trend and seasons, which are not among its inputs.
    for target, falls in () if dataset.problem.series else evidence.importances.items():
        if leading := [f"“{name}”" for name, fall in falls.items() if fall > 0][:3]:
            yield f"For “{dataset.targets.names[target]}” it relies most on {listed(leading)}."
