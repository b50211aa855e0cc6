"""The report's section on the data: its columns, their roles and coding, and the split."""

from collections.abc import Iterator

from engine.common.words import counted, listed
from engine.data.dataset import Dataset
from engine.data.inputs import Input
from engine.data.table import Column
from engine.data.times import spell_time, times_of
from playground.report.blocks import Block, Bullets, Grid, Heading, Paragraph
from playground.report.evidence import PART_WORDS, Evidence, with_unit
from widgets.toolkit.wording import number

_MOST_COLUMNS = 100


def data(evidence: Evidence) -> Iterator[Block]:
    dataset = evidence.dataset
    source, rule = dataset.source, dataset.split.rule
    parts = [f"{n:,} for {w}" for p, w in PART_WORDS.items() if (n := len(dataset.rows(p)))]
    yield Paragraph(
        f"Of {counted(len(source), 'row')}, {len(dataset.parts):,} are used: {listed(parts)}. "
        + (rule.explain(rule.by) if len(parts) > 1 else "None are held out.")
        + "".join(f" The {PART_WORDS[part]} rows came with the data." for part in rule.given)
    )
    inputs = {each.name: each for each in dataset.inputs.inputs if each.name in source}
    if backbone := dataset.inputs.backbone:
        yield Paragraph(
            f"Each row is a photo. It is stretched to {backbone.side} × {backbone.side} pixels, "
            f"and {backbone.title} turns it into {backbone.features} features, from which the "
            f"model learns. That network stays as it is: {backbone.credit}."
        )
    elif dataset.is_shaped and inputs:
        shape = " × ".join(map(str, dataset.inputs.shape or ()))
        yield Paragraph(f"{counted(len(inputs), 'column')} make up each input of {shape} values.")
    roles = _roles(dataset) | ({} if dataset.is_shaped else dict.fromkeys(inputs, "input"))
    rows = [
        (name, role, _contents(source[name]), _coding(dataset, name, inputs.get(name)))
        for name, role in list(roles.items())[:_MOST_COLUMNS]
    ]
    if rows:
        yield Grid(("Column", "Role", "Holds", "Given to the model as"), rows, words=4)
    if len(roles) > len(rows):
        yield Paragraph(f"And {counted(len(roles) - len(rows), 'more column')}.")
    names = source.provenance.columns or source.names
    if unused := [f"“{name}”" for name in names if name not in roles and name not in inputs]:
        yield Paragraph(f"Not used: {listed(unused, 40)}.")
    if formulas := dataset.inputs.features:
        yield Paragraph(f"In place of the numbers, the model gets {listed(formulas, 40)}.")
    if dataset.notices:
        yield Heading("What was decided on reading it")
        yield Bullets(dataset.notices)


def _roles(dataset: Dataset) -> dict[str, str]:
    """The role of each column that is used as something other than a plain input."""
    problem, rule = dataset.problem, dataset.split.rule
    roles = dict.fromkeys(problem.targets, "target" if dataset.task.is_supervised else "label")
    others = {
        "input": problem.series,
        "names the series": (problem.framing.group,) if problem.framing else (),
        "time": (*problem.places, *(rule.time if rule.by == "time" else ())),
        "group": (rule.group,) if rule.by == "group" else (),
    }
    for role, names in others.items():
        roles |= {name: role for name in names if name not in roles}
    return {name: role for name, role in roles.items() if name in dataset.source}


def _coding(dataset: Dataset, name: str, each: Input | None) -> str:
    if name in dataset.problem.series:
        return f"its last {counted(dataset.problem.window, 'step')}"
    return each.describe() if each and not dataset.is_shaped else ""


def _contents(column: Column) -> str:
    gaps = f"; {counted(column.missing, 'gap')}" if column.missing else ""
    if not (values := column.present).size:
        return "nothing"
    if column.kind == "date" and (times := times_of(column)).has_dates:
        days = times.days[times.days == times.days]
        return f"{spell_time(days.min())} to {spell_time(days.max())}{gaps}"
    if column.labels is not None:
        return listed([label[:40] for label in column.distinct_labels()], 4) + gaps
    ends = " to ".join(number(float(end), 6) for end in (values.min(), values.max()))
    return with_unit(ends, column.unit) + gaps
