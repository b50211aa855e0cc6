"""What each of a table's columns is used for in a dataset, and why any is left out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from engine.data.dataset import Dataset
from engine.data.selection import Selection
from engine.data.settings import Data

Role = Literal["target", "group", "time", "input"]

_NOT_SAVED = "it was not saved with the run"
_BY_CHOICE = "it is not among the chosen inputs"
_IN_FORECAST = "its past is not among the inputs"


@dataclass(frozen=True)
class ColumnUse:
    name: str
    kind: str  # empty if a saved run has only its name
    roles: tuple[Role, ...]  # A date may be both the time and an input. With none, it is left out.


def column_uses(dataset: Dataset) -> list[ColumnUse]:
    """The targets, the group and the time, and then the others in the file's order."""
    source, problem, rule = dataset.source, dataset.problem, dataset.split.rule
    holders: dict[Role, set[str]] = {
        "target": set(problem.targets),
        "group": {rule.group} if rule.by == "group" or problem.series else set(),
        "time": set(rule.time) if rule.by == "time" else set(),
        "input": set(problem.series or dataset.input_names) - set(problem.targets),
    }
    uses = [
        ColumnUse(
            name,
            source[name].kind if name in source else "",
            tuple(role for role, names in holders.items() if name in names),
        )
        for name in dict.fromkeys((*source.provenance.columns, *source.names))
    ]
    ranks = {"target": 0, "group": 1, "time": 2}
    return sorted(uses, key=lambda use: ranks.get(use.roles[0], 3) if use.roles else 3)


def column_notes(dataset: Dataset, data: Data) -> Mapping[str, str]:
    """Why each unused column is left out, and any doubt about an input. It may take seconds."""
    source, is_forecast = dataset.source, bool(dataset.problem.series)
    advice = (
        {} if is_forecast else Selection.pose(source, data, dataset.parts, dataset.split).advice
    )
    notes = {}
    for use in column_uses(dataset):
        reason = advice[use.name].reason if use.name in advice else ""
        if not use.kind:
            notes[use.name] = _NOT_SAVED
        elif not use.roles:
            usual = _IN_FORECAST if is_forecast else _BY_CHOICE
            notes[use.name] = source[use.name].refusal or reason or usual
        elif reason and "input" in use.roles and data.file:
            notes[use.name] = reason
    return notes
