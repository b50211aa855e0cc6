"""Finding the column that names each row's person or thing."""

import re
from collections.abc import Sequence

import numpy as np

from engine.common.numerics import Numbers
from engine.data import column_names
from engine.data.roles import advise_alone
from engine.data.splitting.serial import correlation, ranks, spread_out
from engine.data.table import Column, Table
from engine.kernels.rows import Rows

_SERIAL_LABEL = re.compile(r"(\D{1,12})\d+")  # such as P017
_HASH = re.compile(r"(?i)(?=.*\d)[\da-f-]{8,}")
_FEWEST_NAMED, _FEWEST_UNNAMED = 5, 10
_SAMPLE, _MOST_EXAMINED = 5000, 40
_NEARLY_ALL = 0.98  # of the target's variance


def group_numbers(column: Column) -> Rows:
    """Each row's group, from 0. A row with a gap is a group of its own."""
    return np.unique(column.values, return_inverse=True, equal_nan=False)[1]


def find_group(table: Table, targets: Sequence[str], label: str, *, by_behaviour: bool) -> str:
    """The name of a repeating id, or nothing. `label` is the column of classes, if there is one."""
    others = [c for c in table.columns if c.name not in targets]
    named = [c for c in others if column_names.individuals(c.name)]
    named += [c for c in others if c not in named and (c.kind == "id" or _has_id_name(c))]
    inputs = [c for c in spread_out(others, _MOST_EXAMINED) if advise_alone(c).use]

    def suits(column: Column) -> bool:
        leaves_inputs = any(each is not column for each in inputs)
        return leaves_inputs and not (label and _restates(column, table[label]))

    # Of nested ids, such as a user's sessions, the widest is the strictest.
    if found := [c for c in named if _is_named_id(c) and suits(c)]:
        return min(found, key=lambda c: (not column_names.individuals(c.name), _count(c))).name
    # In a wide table an id is at either end.
    ends = dict.fromkeys([*others[:_MOST_EXAMINED], *others[-5:]]) if by_behaviour else ()
    answers = [table[name] for name in targets[:1]]
    found = [c for c in ends if _is_unnamed_id(c, inputs, answers) and suits(c)]
    return min(found, key=_count).name if found else ""


def _has_id_name(column: Column) -> bool:
    return column_names.names_id(column.name) and not column_names.names_code(column.name)


def _count(column: Column) -> int:
    return len(np.unique(column.present))


def _sizes(column: Column) -> Rows:
    """Of its groups. There are none unless it could name most rows, and no one name most."""
    first = column.values[:1000]
    if column.kind == "date" or np.any(first > np.floor(first)):
        return np.zeros(0, np.int64)
    sizes, rows = np.unique(column.present, return_counts=True)[1], len(column.values)
    return sizes if sizes.sum() >= rows / 2 >= sizes.max() else sizes[:0]


def _is_named_id(column: Column) -> bool:
    sizes = _sizes(column)
    if sizes[sizes > 1].sum() < 0.02 * len(column.values):
        return False
    if not column_names.individuals(column.name):  # A handful, as in weather_id, are codes.
        return len(sizes) > (20 if column.name.lower() != "id" else _FEWEST_NAMED - 1)
    if column_names.names_id(column.name):
        return len(sizes) >= 3
    is_worded = column.labels is not None and not _looks_serial(column)  # subject: maths, art
    return len(sizes) >= (_FEWEST_UNNAMED if is_worded else _FEWEST_NAMED)


def _looks_serial(column: Column) -> bool:
    labels = [column.text(value) for value in spread_out(np.unique(column.present).tolist(), 100)]
    prefixes = {match and match[1] for match in map(_SERIAL_LABEL.fullmatch, labels)}
    return (len(prefixes) == 1 and None not in prefixes) or all(map(_HASH.fullmatch, labels))


def _is_unnamed_id(column: Column, inputs: Sequence[Column], targets: Sequence[Column]) -> bool:
    """Whether it is spelt like an id, or gives away each row's measurements or its target."""
    sizes = _sizes(column)
    if not _FEWEST_NAMED <= len(sizes) <= sizes.sum() / 1.8:
        return False
    if column_names.names_code(column.name) or column_names.names_time(column.name):
        return False
    is_many = len(sizes) >= _FEWEST_UNNAMED
    if is_many and column.labels is not None and _looks_serial(column):
        return True
    groups = group_numbers(column)
    kept = np.flatnonzero(groups < max(len(sizes) * _SAMPLE // len(groups), _FEWEST_UNNAMED))
    rows = kept[:: len(kept) // (4 * _SAMPLE) + 1]
    groups = np.unique(groups[rows], return_inverse=True)[1]

    def follows(other: Column, least: float) -> bool:
        share, means = _explained(groups, ranks(other.values[rows]))
        # Near values of a measurement have like rows. Near ids have nothing in common.
        return share > least and (
            column.labels is not None or abs(correlation(means[1:], means[:-1])) < 0.5
        )

    measured = [c for c in inputs if c is not column and c.labels is None]
    fixes_target = any(follows(c, 0.999) for c in targets)
    if sum(follows(c, 0.7) for c in measured) >= max(2, len(measured) / 2):
        # A few kinds differ in their measurements too, but leave something to predict within each.
        shares = (_explained(groups, c.values[rows])[0] for c in targets)
        return is_many or fixes_target or any(share > _NEARLY_ALL for share in shares)
    has_own_values = any(_count(c) >= len(sizes) for c in targets)  # unlike a few shared classes
    return fixes_target and (has_own_values or len(sizes) >= 2 * _FEWEST_UNNAMED)


def _explained(groups: Rows, values: Numbers) -> tuple[float, Numbers]:
    """The share of the variance that lies between the groups, beyond chance, and their means."""
    means = np.bincount(groups, values) / np.bincount(groups)
    if len(values) == len(means) or not values.var():
        return 0.0, means
    within = np.square(values - means[groups]).sum() / (len(values) - len(means))
    return float(1 - within / values.var(ddof=1)), means


def _restates(column: Column, label: Column) -> bool:
    """Whether most classes are one group, which could not be both learnt and held out."""
    groups, classes = group_numbers(column), group_numbers(label)
    pairs = np.unique(classes * len(groups) + groups)
    return bool(np.median(np.bincount(pairs // len(groups))) < 2)
