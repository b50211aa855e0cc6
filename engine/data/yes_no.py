"""Targets with two classes, such as 0 and 1, no and yes, or a blank and a tick."""

from dataclasses import replace

import numpy as np

from engine.common.errors import InputError
from engine.common.words import listed
from engine.data.labels import EMPTY, truth
from engine.data.table import Column, Table

Pair = tuple[str, str]  # the class that stands for no, and the one that stands for yes


def pair_of(column: Column) -> Pair | None:
    """The column's two classes, if it has two. Beside a single mark, a gap is the other."""
    values = np.unique(column.present)
    if len(values) == 2:
        first, second = column.distinct_labels()
        is_yes_first = (truth(first), truth(second)) == (True, False) or first + second == "+-"
        return (second, first) if is_yes_first else (first, second)
    if len(values) != 1:
        return None
    if column.missing and (column.labels is not None or values[0] == 1):
        return EMPTY, column.text(values[0])
    return ("0", "1") if column.labels is None and values[0] in (0, 1) else None


def are_yes_or_no(table: Table, names: tuple[str, ...]) -> bool:
    """Whether each column has two classes. Two fractions are more likely to be measurements."""
    columns = [_open_rows(table, name) for name in names]
    return all(pair_of(each) and not np.any(each.present % 1) for each in columns)


def find_pair(table: Table, name: str, labels: tuple[str, ...] | None) -> Pair:
    """A target's two classes, as `labels` lists them or else as the training file has them."""
    column, known = table[name], _open_rows(table, name)
    if labels and len(labels) != 2:
        raise InputError("With several targets, data.labels must list the two classes of each.")
    if not (pair := (labels[0], labels[1]) if labels else pair_of(known)):
        raise InputError(_why_not_two(known))
    if (strays := column.values[column.indices_in(pair) < 0]).size:
        raise InputError(
            f"“{name}” has “{column.text(strays[0])}”, which is neither “{pair[0]}” nor "
            f"“{pair[1]}”. Correct {'data.labels' if labels else 'the held-out rows'}."
        )
    return pair


def as_classes(column: Column, pair: Pair) -> Column:
    """The column as 0 for no and 1 for yes. A gap stays a gap, unless it is a tick's no."""
    values = column.indices_in(pair)
    if EMPTY in pair:
        values = np.nan_to_num(values, nan=pair.index(EMPTY))
    return replace(column, kind="category", values=values, labels=pair)


def _open_rows(table: Table, name: str) -> Column:
    return table[name].take(slice(table.open_rows))


def _why_not_two(column: Column) -> str:
    labels = [f"“{label}”" for label in column.distinct_labels()]
    if len(labels) < 2:
        return (
            f"Every row has the same “{column.name}”, so there is nothing to tell apart. "
            "Leave that target out."
        )
    return (
        f"Several targets can be classes only if each has two, and “{column.name}” has "
        f"{len(labels):,}: {listed(labels, 4)}. Predict it in a run of its own."
    )
