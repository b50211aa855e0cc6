"""The report's section on the scores: what they measure, and how the baselines do."""

from collections.abc import Iterator

from engine.analysis.judging import Judgement, baselines
from engine.common.words import metric_name
from playground.report.blocks import Block, Grid, Paragraph
from playground.report.evidence import PART_WORDS, Evidence
from widgets.toolkit.wording import METRIC_TITLES, number

_MOST_LISTED = 40


def scores(evidence: Evidence) -> Iterator[Block]:
    dataset = evidence.dataset
    yield Paragraph(_meaning(evidence))
    measures = [METRIC_TITLES[dataset.metric], *([] if dataset.has_classes else ["RMSE"])]
    rows = [
        (f"{PART_WORDS[part].title()}: {dataset.split.rule.measures(part)}", "The model", each)
        for part, each in evidence.judgements.items()
    ]
    rows += [
        (rows[-1][0], each.baseline_title, each)
        for each in baselines(dataset, evidence.judgement.rows)
    ]
    cells = [(part, who, f"{len(j.rows):,}", *_figures(evidence, j)) for part, who, j in rows]
    yield Grid(("Scored on", "Answers", "Rows", *measures), cells, words=2)
    yield Paragraph(
        "A baseline learns nothing from the inputs. The model is of use only as far as its "
        f"{metric_name(dataset.metric)} is above the baseline's on rows that it did not learn from."
    )
    if len(names := dataset.targets.names) > 1 and not dataset.targets.are_alike:
        both = evidence.judgement, evidence.baseline
        yield Paragraph(
            f"Those are means over the columns. On the {PART_WORDS[evidence.part]} rows:"
        )
        yield Grid(
            (
                "Column",
                *measures,
                *(f"Baseline {metric_name(dataset.metric)}", "Baseline RMSE")[: len(measures)],
            ),
            [
                (name, *(text for each in both for text in _figures(evidence, each, target)))
                for target, name in enumerate(names[:_MOST_LISTED])
            ],
        )


def _figures(evidence: Evidence, judgement: Judgement, target: int | None = None) -> list[str]:
    if evidence.dataset.has_classes:
        return [evidence.score(judgement.score if target is None else judgement.accuracy(target))]
    r2 = judgement.score if target is None else judgement.r2(target)
    return [evidence.score(r2), number(judgement.rmse(target), 4)]


def _rule(evidence: Evidence) -> str:
    """How a class is chosen, and what its errors then cost."""
    classes = evidence.dataset.targets.classes
    decision = evidence.decision.among(classes)
    if decision.cut_off is None and not decision.has_costs:
        return "The likeliest class is predicted."
    rule = f"“{classes[1]}” is predicted above a cut-off of {number(decision.cut_off_in_use)}."
    if not decision.has_costs:
        return rule
    (_, false_alarms), (misses, _) = evidence.judgement.confusion
    cost = misses * decision.miss_cost + false_alarms * decision.false_alarm_cost
    return (
        f"{rule} With a miss costing {number(decision.miss_cost)} and a false alarm "
        f"{number(decision.false_alarm_cost)}, the errors cost "
        f"{number(cost / len(evidence.judgement.rows))} a row. Such a cut-off may give up accuracy."
    )


def _meaning(evidence: Evidence) -> str:
    dataset = evidence.dataset
    if dataset.has_classes:
        return f"Accuracy is the share of rows whose class is predicted rightly. {_rule(evidence)}"
    zero = "always guessing the mean of the scored rows"
    if dataset.problem.horizon:
        zero = "repeating the last value, or the series' own mean if that is better"
    return (
        f"R² is 1 for perfect answers, and 0 for answers that are no better than {zero}. RMSE, the "
        "root mean square error, is the size of a typical error in the data's own units."
    )
