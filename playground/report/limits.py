"""The report's section on what the model cannot be trusted for."""

import math
from collections.abc import Iterator

from engine.common.words import counted, listed, metric_name
from engine.data.split import TEST, TRAIN, VALIDATION
from playground.report.blocks import Block, Bullets
from playground.report.evidence import MOST_SHUFFLED, MOST_TARGETS, PART_WORDS, Evidence

_FEW_ROWS, _FEW_OF_A_CLASS, _WIDE_GAP = 100, 10, 0.1
_Z = 1.96

PART_CAVEATS = {
    TRAIN: "No rows were held out, so nothing here says how the model does on new ones.",
    VALIDATION: "There are no test rows. Validation rows help to choose the model, so their score "
    "is likely to be too kind.",
    TEST: "The test score is fair only if it played no part in choosing the model.",
}


def limits(evidence: Evidence) -> Iterator[Block]:
    yield Bullets([*evidence.warnings, *_of_the_score(evidence), *_of_the_data(evidence)])


def _of_the_score(evidence: Evidence) -> Iterator[str]:
    dataset, judgement, part = evidence.dataset, evidence.judgement, evidence.part
    score, count, rule = judgement.score, len(judgement.rows), dataset.split.rule
    if score is not None and (floor := evidence.baseline.score) is not None and score <= floor:
        yield f"Its {metric_name(dataset.metric)} is no better than the baseline's."
    yield PART_CAVEATS[part]
    if part == TRAIN:
        return
    rows = counted(count, f"{PART_WORDS[part]} row")
    if score is not None and dataset.targets.classes and rule.by == "rows":
        low, high = map(evidence.score, _wilson_interval(score, count))
        yield f"From {rows}, the true accuracy may be from {low} to {high} (95% interval)."
    elif count < _FEW_ROWS:
        yield f"The score rests on only {rows}. Other rows could give quite another."
    if score is not None and (own := evidence.judgements[TRAIN].score) and own - score > _WIDE_GAP:
        yield (
            f"Its {metric_name(dataset.metric)} on the training rows is {evidence.score(own)}, "
            "so some of what it learnt does not carry over to others."
        )
    if dataset.targets.classes:
        sizes = zip(judgement.classes, judgement.confusion.sum(axis=1), strict=True)
        if rare := [f"“{name}”" for name, size in sizes if size < _FEW_OF_A_CLASS]:
            yield f"Fewer than {_FEW_OF_A_CLASS} of the judged rows are {listed(rare, 6)}."
    for other in rule.others:
        yield f"The score is {rule.measures(part)}. A split by {other} may give another."


def _of_the_data(evidence: Evidence) -> Iterator[str]:
    dataset = evidence.dataset
    if dataset.problem.series:
        yield "A forecast assumes that the past's pattern goes on. Further ahead, errors grow."
    else:
        yield "The model knows only data like its training rows. Beyond their range, it guesses."
    if evidence.importances:
        yield "An input that matters to the model need not be a cause of what it predicts."
    if len(dataset.input_names) > MOST_SHUFFLED and not dataset.is_shaped:
        yield f"With more than {MOST_SHUFFLED} inputs, they are not ranked."
    if evidence.targets and len(dataset.targets.names) > MOST_TARGETS:
        yield f"Errors and inputs are shown for the first {MOST_TARGETS} targets only."
    yield "This report quotes some rows of the data. Share it only where they may be seen."


def _wilson_interval(share: float, count: int) -> tuple[float, float]:
    pull = _Z**2 / count
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (share + pull / 2 - half) / (1 + pull), (share + pull / 2 + half) / (1 + pull)
