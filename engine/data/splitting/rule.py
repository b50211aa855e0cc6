"""How the rows are split, and in plain words what a score on the held-out rows then measures."""

from typing import Literal

from engine.common.settings import Settings
from engine.data.column_names import individuals
from engine.data.settings import SplitBy
from engine.data.split import TEST, TRAIN, VALIDATION


class SplitRule(Settings):
    by: SplitBy = "rows"
    others: tuple[SplitBy, ...] = ()  # that would also suit the table
    group: str = ""
    time: tuple[str, ...] = ()  # from the coarsest, as in Date and Time. If none, the file's order.
    has_dates: bool = False
    # The parts whose rows came with the data, and do not follow the rule.
    given: tuple[Literal[1, 2], ...] = ()

    def measures(self, part: int = VALIDATION) -> str:
        """What a score on this part is a score on, such as “on new patients”."""
        if part == TRAIN:
            return "on the rows it learnt from"
        if part in self.given:
            return f"on the given {'test' if part == TEST else 'validation'} rows"
        return f"on {self.held_out(self.by)}"

    def held_out(self, by: SplitBy) -> str:
        if by == "group":
            return f"new {self.groups}"
        if by == "time":
            return "later dates" if self.has_dates else "later rows"
        return "new rows"

    @property
    def groups(self) -> str:
        return individuals(self.group) or f"“{self.group}” groups"

    def explain(self, by: SplitBy) -> str:
        if by == "group":
            return f"Rows with the same “{self.group}” stay in one part."
        if by == "time":
            order = f"“{self.time[0]}”" if self.time else "the file's order"
            return f"The earliest rows by {order} train, and the latest are held out."
        known = {self.by, *self.others}
        if "group" in known:
            return f"The rows are shuffled, so training has seen the held-out {self.groups}."
        if "time" in known:
            return "The rows are shuffled, so training sees the times around each held-out row."
        return "The rows are shuffled, and some are held out."
