"""What sets each group apart, in any of the table's columns, and whether the groups are real."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.common.numerics import Numbers
from engine.common.shapes import Indices
from engine.common.words import counted, rounded
from engine.data.dataset import MOST_DESCRIBED, Dataset
from engine.data.roles import advise_alone, are_classes
from engine.data.table import Column
from engine.grouping.survey import Survey, has_real_groups
from engine.models.groups import GroupModel

_MOST_VALUES, _MOST_TRAITS = 2_000_000, 4
_TELLING = 0.4  # standard deviations
_NONE_REAL = (
    "There seem to be no real groups: the rows do not thin out between any of these, so they "
    "overlap, or are only slices of one cloud."
)


@dataclass(frozen=True, eq=False)
class GroupDescription:
    share: float
    traits: list[str]  # the most telling first
    mean: Numbers  # of its encoded rows

    @property
    def text(self) -> str:
        return "; ".join(self.traits) or ("Like the rows as a whole" if self.share else "No rows")


@dataclass(frozen=True, eq=False)
class GroupsFound:
    groups: list[GroupDescription]
    survey: Survey
    are_real: bool | None

    @property
    def verdict(self) -> str:
        if self.are_real is False or (self.survey.best == 1 and len(self.survey.merits) > 1):
            return _NONE_REAL
        doubt = "" if self.are_real else " There are too few rows to be sure that they are real."
        return f"The data suggests {counted(self.survey.best, 'group')}.{doubt}"


def describe_groups(model: GroupModel, dataset: Dataset) -> GroupsFound:
    names = dataset.problem.targets if dataset.is_shaped else dataset.table.names[:MOST_DESCRIBED]
    most = _MOST_VALUES // max(len(names), dataset.x.shape[1], 100)
    table = dataset.table.keep(np.random.default_rng(0).permutation(len(dataset.x))[:most])
    x = np.vstack([x for _, x in model.encoded(table)])
    members, count, filled = model.members(x), model.method.groups, model.filled(x)
    traits: list[list[tuple[float, str]]] = [[] for _ in range(count)]
    for column in (table[name] for name in names if advise_alone(table[name]).use):
        for group, strength, text in _traits(column, members):
            if strength >= _TELLING:
                traits[group].append((strength, text))
    groups = [
        GroupDescription(
            float(np.mean(own := members == group)),
            [text for _, text in sorted(traits[group], reverse=True)[:_MOST_TRAITS]],
            filled[own].sum(axis=0) / max(own.sum(), 1),
        )
        for group in range(count)
    ]
    return GroupsFound(groups, model.method.survey(dataset), has_real_groups(dataset))


def _traits(column: Column, members: Indices) -> Iterator[tuple[int, float, str]]:
    """For each group: how far it is from the whole in this column, and that in words."""
    is_known = ~np.isnan(column.values)
    values, members = column.values[is_known].astype(float), members[is_known]
    if are_classes([column]):
        labels, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
        usual = counts / len(values)
        for group in np.unique(members).tolist():
            own = np.bincount(codes[members == group], minlength=len(labels)) / np.sum(
                members == group
            )
            leads = (own - usual) / np.sqrt(usual * (1 - usual) + 1e-9) * (own >= 0.3)
            best = int(leads.argmax())
            trait = f"{column.name} is {column.text(labels[best])}"
            if labels.tolist() == [0, 1] and column.labels is None:
                trait = f"{'with' if best else 'without'} {column.name}"
            yield group, float(leads[best]), f"{trait} ({own[best]:.0%})"
        return
    # Ranks keep a few wild values from hiding the differences among all the others.
    ordered = np.sort(values)
    ranks = (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / 2
    for group in np.unique(members).tolist():
        lead = float((ranks[members == group].mean() - ranks.mean()) / (ranks.std() or 1))
        typical = rounded(float(np.median(values[members == group])))
        yield group, abs(lead), f"{'high' if lead > 0 else 'low'} {column.name} ({typical})"
