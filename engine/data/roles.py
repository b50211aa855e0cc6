"""Which columns to predict and which to predict from, where the user has not said."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.common.numerics import Numbers
from engine.data.sums import find_sum, rounding, spell_sum
from engine.data.table import Column, Table

HANDFUL = 10

_TARGET_NAMES = re.compile(
    r"y\d*|targets?|labels?|class(es)?|species|outcome|diagnosis|survived", re.IGNORECASE
)
_PLAIN_INPUT_NAME = re.compile(r"[xt]\d*|column\d+", re.IGNORECASE)
_PLAIN_TERM_NAME = re.compile(r"[a-z]_?\d*|column\d+", re.IGNORECASE)
_UNUSABLE_KINDS = {
    "id": "it only identifies or numbers the rows",
    "text": "it is free text",
    "date": "it is a date or a time",
}
# With fewer rows than this, two columns can agree perfectly by chance.
_ENOUGH_ROWS = 8


@dataclass(frozen=True)
class Advice:
    """What to do with a column unless the user says otherwise, and why."""

    use: bool
    reason: str = ""


GROUPS = Advice(False, "it names each row's group")

# Advice on an input, if it gives the target away.
LeakTest = Callable[[Column, Column], Advice | None]


def default_targets(table: Table) -> tuple[str, ...]:
    if table.targets:
        return table.targets
    usable = [column for column in table.columns if advise_alone(column).use] or table.columns
    named = [column for column in usable if is_named_as_target(column)]
    return ((named or usable)[-1].name,)


def is_named_as_target(column: Column) -> bool:
    return bool(_TARGET_NAMES.fullmatch(column.name))


def are_classes(targets: Sequence[Column]) -> bool:
    if any(column.labels is not None for column in targets):
        return True
    values = targets[0].present
    distinct = np.unique(values)
    repeats = len(distinct) == 2 or 2 <= len(distinct) <= min(HANDFUL, len(values) / 2)
    is_whole = bool(np.all(distinct == np.round(distinct)))
    return len(targets) == 1 and is_whole and repeats


def are_pairs_of_texts(table: Table) -> bool:
    """Whether it is two columns of text or dates, neither of which could be classes."""
    return len(table.columns) == 2 and all(
        each.labels is not None and each.kind != "category" for each in table.columns
    )


def advise_alone(column: Column) -> Advice:
    present = column.present
    if not present.size:
        return Advice(False, "it is empty")
    if present.min() == present.max() and not column.is_tick:
        return Advice(False, "it is the same in every row")
    if column.is_meta:
        return Advice(False, "it is marked in the file as no input")
    if column.kind in _UNUSABLE_KINDS:
        return Advice(False, _UNUSABLE_KINDS[column.kind])
    return Advice(True)


def advise(
    table: Table, train: Table, targets: Sequence[str], find_leak: LeakTest, group: str = ""
) -> dict[str, Advice]:
    """Advice on every column but the targets. Only training rows are compared with a target."""
    advice = {c.name: advise_alone(c) for c in table.columns if c.name not in targets}
    advice |= {group: GROUPS} if group else {}
    usable = [name for name, each in advice.items() if each.use]
    for name in usable if len(usable) > 1 else ():
        for target in targets:
            rows = np.flatnonzero(~np.isnan(train[name].values))[:20_000]
            if len(rows) >= _ENOUGH_ROWS:
                found = find_leak(train[name].take(rows), train[target].take(rows))
                advice[name] = found if found and advice[name].use else advice[name]
    for target in targets[:HANDFUL]:
        advice |= _against_sums(train, [name for name in usable if advice[name].use], train[target])
    return advice


def _against_sums(train: Table, usable: list[str], target: Column) -> dict[str, Advice]:
    """Inputs that add up to the target restate it, unless the sum is what the table teaches."""
    advice: dict[str, Advice] = {}
    while target.labels is None:
        numbers = [train[name] for name in usable if train[name].labels is None]
        if not (terms := find_sum(numbers, target)):
            break
        usable = [name for name in usable if name not in terms]
        is_lesson = not usable or all(map(_PLAIN_TERM_NAME.fullmatch, terms))
        reason = f"it is a part of the target: {spell_sum(target.name, terms)}"
        advice |= dict.fromkeys(terms, Advice(is_lesson, reason))
    return advice


def advise_for_numbers(columns: Iterable[Column], wanted: int | None) -> dict[str, Advice]:
    """Advice where only numbers will do. If a count is `wanted`, even constant ones are used."""
    columns = list(columns)
    numbers = {column.name for column in columns if column.labels is None}
    if wanted and len(numbers) > wanted:
        numbers = {column.name for column in columns if column.kind == "number"}
    return {
        column.name: Advice(False, _UNUSABLE_KINDS.get(column.kind, "it is not a number"))
        if column.name not in numbers
        else Advice(True)
        if wanted
        else advise_alone(column)
        for column in columns
    }


def guess_image_shape(table: Table, targets: Sequence[str]) -> tuple[int, int, int] | None:
    """The image shape, if there are many columns of whole numbers 0 to 255 that fill a square."""
    columns = [c for c in table.columns if c.name not in targets and c.kind == "number"]
    for channels in (1, 3):
        side = math.isqrt(len(columns) // channels)
        if side >= 8 and side * side * channels == len(columns):
            values = np.array([column.values[:200] for column in columns])
            return (
                (side, side, channels)
                if np.array_equal(values, values.clip(0, 255).round())
                else None
            )
    return None


def _restates(target: Column) -> Advice:
    return Advice(False, f"it only restates “{target.name}”")


def _predicts(target: Column) -> Advice:
    return Advice(True, f"it alone predicts “{target.name}” perfectly in the training rows")


def against_classes(column: Column, target: Column) -> Advice | None:
    order = np.lexsort((target.values, column.values))
    next_value, next_class = np.diff(column.values[order]) != 0, np.diff(target.values[order]) != 0
    values, classes = next_value.sum() + 1, len(np.unique(target.values))
    if classes < 2 or np.any(next_class & ~next_value):
        return None
    if values == classes and not _PLAIN_INPUT_NAME.fullmatch(column.name):
        return _restates(target)
    in_bands = next_class.sum() == classes - 1
    few_labels = column.labels is not None and values <= len(order) / 4
    return _predicts(target) if in_bands or few_labels else None


def against_numbers(column: Column, target: Column) -> Advice | None:
    x, y = column.values, target.values
    if column.labels is not None or min(len(np.unique(x)), len(np.unique(y))) < _ENOUGH_ROWS:
        return None
    x_step, y_step = rounding(x), rounding(y)
    converted = _in_line(x, x_step, y, y_step)
    if x.min() > 0:
        converted |= _in_line(np.log(x), x_step / x, y, y_step)
    if y.min() > 0:
        converted |= _in_line(x, x_step, np.log(y), y_step / y)
    in_step = any(np.all(np.diff(sign * y[np.lexsort((sign * y, x))]) >= 0) for sign in (1, -1))
    shorter, longer = sorted((column.name.casefold(), target.name.casefold()), key=len)
    alike = len(shorter) > 2 and shorter in longer
    if (converted or (in_step and alike)) and not _PLAIN_INPUT_NAME.fullmatch(column.name):
        return _restates(target)
    return _predicts(target) if converted or in_step else None


def _in_line(x: Numbers, x_step: Numbers | float, y: Numbers, y_step: Numbers | float) -> bool:
    """Whether the points lie on a straight line, but for rounding."""
    with np.errstate(all="ignore"):
        x, y = x - x.mean(), y - y.mean()
        slope = x @ y / (x @ x)
        misses = np.abs(y - slope * x)
        allowed = y_step + abs(slope) * x_step
        return bool(np.all(misses <= allowed + np.mean(allowed)) and misses.std() < 0.02 * y.std())
