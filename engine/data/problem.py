"""What is asked of a table, and which of its rows can be learnt from."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, Field

from engine.common.errors import InputError
from engine.common.settings import Settings, one_of
from engine.common.words import listed
from engine.data.series import past_names, time_order, with_past
from engine.data.series.examples import table_of_examples
from engine.data.series.framing import Framing
from engine.data.series.panel import Panel
from engine.data.table import Table, TaskName
from engine.data.text.examples import table_of_tokens
from engine.data.text.form import TextForm
from engine.data.yes_no import Pair, as_classes
from engine.kernels.rows import Rows
from engine.worlds import WORLDS, World, world_named
from engine.worlds.grids import check_map


class Problem(Settings):
    task: TaskName
    targets: tuple[str, ...]  # In an unsupervised task, the column that labels the rows, if any.
    series: tuple[str, ...] = ()  # whose past a forecast sees: the targets, then any others
    window: int = Field(0, ge=0)
    time: str = ""
    horizon: int | None = Field(None, ge=1)  # If None, a forecast is scored as numbers are.
    framing: Framing | None = None  # of a forecast, unless its coding is plain
    bounds: tuple[tuple[float, float], ...] = ()  # for each target: beyond them, it is wild
    pairs: tuple[Pair, ...] = ()  # for each yes/no target: its two classes
    text: TextForm | None = None
    environment: Annotated[str, one_of(WORLDS)] | None = None
    map: Annotated[tuple[str, ...], AfterValidator(check_map)] | None = None

    @property
    def world(self) -> World | None:
        return world_named(self.environment, self.map) if self.environment else None

    def has_wild_target(self, table: Table) -> NDArray[np.bool_]:
        is_wild = np.zeros(len(table), bool)
        for name, (low, high) in zip(self.targets, self.bounds, strict=False):
            is_wild |= (table[name].values < low) | (table[name].values > high)
        return is_wild

    @property
    def channels(self) -> tuple[str, ...]:
        """What a forecast's window holds at each step."""
        has_season = self.framing and self.framing.has_season_input
        return (*self.series, f"season of {self.series[0]}") if has_season else self.series

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that it reads, other than a table's inputs."""
        return (
            *self.targets,
            *self.series,
            *self.places,
            *([self.text.source] if self.text else []),
        )

    @property
    def made_inputs(self) -> tuple[str, ...]:
        """The names of its inputs, if it makes them itself rather than take the table's columns."""
        if self.text:
            return self.text.input_names
        return past_names(self.channels, self.window) if self.series else ()

    @property
    def places(self) -> tuple[str, ...]:
        """The columns that say which series and which step a row is."""
        return self.framing.columns if self.framing else (self.time,)

    def panel(self, table: Table) -> Panel:
        """The table as a forecast's series."""
        if self.framing:
            return Panel.of(table, self.framing, self.series, len(self.targets))
        return Panel.plain(table, self.time, self.series, len(self.targets))

    def usable(self, source: Table) -> tuple[Table, Rows]:
        """The rows that have a target, and where each is in the source."""
        if self.text:
            return table_of_tokens(source, self.text)
        if self.framing:
            return table_of_examples(source, self.panel(source), self.channels, self.window)
        table, rows = self._with_classes(source), np.arange(len(source))
        if self.series:
            rows = time_order(source, self.time)
            ordered = replace(
                source.only((*self.series, self.time)).keep(rows), test_rows=source.test_rows
            )
            table, rows = with_past(ordered, self.series, self.window), rows[self.window :]
        if self.targets and not (has_target := table.has_values(self.targets)).all():
            table, rows = table.keep(has_target), rows[has_target]
        if (is_wild := self.has_wild_target(table)).any():
            table, rows = table.keep(~is_wild), rows[~is_wild]
        if len(table) == table.test_rows:
            raise InputError(
                f"No row has a value for {listed(self.targets)}. Choose another target."
            )
        return table, rows

    def _with_classes(self, source: Table) -> Table:
        """The table with each yes/no target as its two classes, so that a tick has no gaps."""
        if not (pairs := dict(zip(self.targets, self.pairs, strict=False))):
            return source
        columns = (as_classes(c, pairs[c.name]) if c.name in pairs else c for c in source.columns)
        return replace(source, columns=tuple(columns))
