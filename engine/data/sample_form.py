"""What generated rows must be like: their classes, their limits and which numbers are whole."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from engine.common.numerics import Numbers
from engine.common.settings import Settings
from engine.data.table import LARGEST_NUMBER, Table

_FEWEST_FOR_RULES = 20  # rows. Fewer may all be whole, or all positive, by chance.


class SampleForm(Settings):
    label: str = ""  # the column of classes, if there is one
    classes: tuple[str, ...] = ()
    counts: tuple[Annotated[int, Field(ge=0)], ...] = ()  # of each class, in the training rows
    lowest: tuple[float, ...]  # for each column
    highest: tuple[float, ...]
    are_whole: tuple[bool, ...]

    @classmethod
    def of(cls, train: Table, names: tuple[str, ...], *, is_picture: bool) -> Self:
        """Pixels and whole numbers keep to the training range. What is never negative stays so."""
        columns = [train[name].present for name in names]
        has_rules = len(train) >= _FEWEST_FOR_RULES
        lows, highs = (
            np.array([end(each) if each.size else 0 for each in columns], float)
            for end in (np.min, np.max)
        )
        are_whole = np.array([has_rules and not np.any(each % 1) for each in columns])
        if is_picture:
            lows[:], highs[:], are_whole[:] = lows.min(), highs.max(), are_whole.all()
        else:
            floors = np.where(has_rules & (lows >= 0), 0, -LARGEST_NUMBER)
            lows, highs = np.where(are_whole, (lows, highs), (floors, 0 * highs + LARGEST_NUMBER))
        limits = {"lowest": lows, "highest": highs, "are_whole": are_whole}
        return cls.parse({key: values.tolist() for key, values in limits.items()})

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if not len(self.lowest) == len(self.highest) == len(self.are_whole):
            raise ValueError("the limits do not fit the columns.")
        if len(self.classes) != len(self.counts) or (self.counts and not any(self.counts)):
            raise ValueError("the counts do not fit the classes.")
        return self

    def without_limits(self) -> Self:
        most = [LARGEST_NUMBER] * len(self.lowest)
        return self.changed(lowest=[-n for n in most], highest=most, are_whole=[False] * len(most))

    def finished(self, values: Numbers) -> Numbers:
        """Rows in their own units, within the limits and rounded where they must be."""
        values = values.clip(self.lowest, self.highest)
        return np.where(self.are_whole, values.round() + 0.0, values)
