"""Baskets of items: from lists of them, or from a table's rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.common.errors import InputError
from engine.common.shapes import Indices
from engine.common.words import listed
from engine.data.labels import are_yes_and_no, label_key, truth, value_key
from engine.data.roles import HANDFUL
from engine.data.table import Column, Table


@dataclass(frozen=True, eq=False)
class Baskets:
    count: int
    holders: dict[str, Indices]  # for each item, the baskets that have it
    notices: tuple[str, ...] = ()

    @classmethod
    def of_lists(cls, lists: Iterable[Iterable[str]], notices: tuple[str, ...] = ()) -> Self:
        """Spellings that differ only in case or spacing are one item, named as it first came."""
        spelt: dict[str, list[int]] = defaultdict(list)
        count = 0
        for count, items in enumerate(lists, 1):
            for item in items:
                spelt[item].append(count - 1)
        names: dict[str, str] = {}
        holders: dict[str, list[int]] = defaultdict(list)
        for item, baskets in spelt.items():
            holders[names.setdefault(value_key(item), item)] += baskets
        return cls(count, {name: np.unique(each) for name, each in holders.items()}, notices)

    @classmethod
    def of_table(cls, table: Table) -> Self:
        """A yes/no column is an item. Any other gives one for each category, and none for a gap."""
        usable = [column for column in table.columns if has_items(column)]
        if not usable:
            raise InputError("No column has categories, or yes and no, to find rules among.")
        table.check_usable(column.name for column in usable)
        others = [f"“{c.name}”" for c in table.columns if c not in usable]
        notice = f"Left out {listed(others, 8)}: rules need categories, or yes and no."
        holders = {name: rows for column in usable for name, rows in _items(column)}
        return cls(len(table), holders, (*table.notices, *[notice] * bool(others)))


def has_items(column: Column) -> bool:
    if column.labels is not None:
        return column.kind == "category"
    first = column.values[:200]  # Most are settled by these.
    if (first > np.floor(first)).any() or len(np.unique(first)) > HANDFUL + 1:
        return False
    distinct = np.unique(column.present)
    return column.kind == "number" and 0 < len(distinct) <= HANDFUL and not np.any(distinct % 1)


def _items(column: Column) -> Iterator[tuple[str, Indices]]:
    labels = {value: column.text(value) for value in np.unique(column.present)}
    marks = {label_key(label) for label in labels.values()}
    is_yes_or_no = are_yes_and_no(marks) or marks in ({"0", "1"}, {"y", "n"}, {"t", "f"})
    is_one_mark = len(marks) == 1 and (truth(*marks) is not None or marks <= {"x", "✓", "✔"})
    if is_yes_or_no or is_one_mark:
        yeses = [value for value, label in labels.items() if truth(label) is not False]
        yield column.name, np.flatnonzero(np.isin(column.values, yeses))
        return
    for value, label in labels.items():
        yield f"{column.name}={label}", np.flatnonzero(column.values == value)
