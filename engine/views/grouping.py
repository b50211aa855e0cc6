"""What the views of groups show, and their queries."""

from dataclasses import dataclass

from engine.analysis.grouping.descriptions import GroupsFound, describe_groups
from engine.analysis.grouping.unusual import UnusualRows, unusual_rows
from engine.models.groups import GroupModel
from engine.views.queries import QueryContext


@dataclass(frozen=True)
class GroupsQuery:
    def take(self, context: QueryContext) -> GroupsFound | None:
        model = context.run.model()
        return (
            describe_groups(model, context.run.dataset) if isinstance(model, GroupModel) else None
        )


@dataclass(frozen=True)
class UnusualQuery:
    def take(self, context: QueryContext) -> UnusualRows | None:
        dataset = context.run.dataset
        return unusual_rows(dataset) if dataset.task.predicts == "groups" else None
