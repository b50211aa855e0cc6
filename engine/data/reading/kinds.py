"""Telling what a column is for, from its name and its values."""

import re
from collections.abc import Collection, Sequence
from itertools import islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.data.column_names import names_code, names_when
from engine.data.reading import cells
from engine.data.table import Column, Kind
from engine.data.times import may_be_time, number_form, read_durations, read_times

_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|key)|id[\W_].*|#|index|idx|row(.?(names?|no|num|number))?|nr\.?|no\.?"
    r"|unnamed: \d+)|.*[a-z](Id|ID)|X"
)
_NUMBER_NAME = re.compile(r"(?i).+[\W_](no|nr|number)\.?")
# Counting 1, 2, 3 is what these really do.
_AXIS_NAME = re.compile(r"x\d*|t|(?i:time|hour|day|week|month|year|age|step|dose)s?")
_CODE_NAME = re.compile(r"(?i)zip|post|plz|code")
_DATE_NAME = re.compile(r"(?i)(\b|_)(date|datum|fecha)(\b|_)")
_DURATION_NAME = re.compile(r"(?i)dur|length|elapsed|run.?time|\blap|pace|wait|spent")
_YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")
_SPAN_START = re.compile(r"(?i)p?t?[\d.]+ ?[:dhms]")
_SAMPLE, _FEW, _MOST_CATEGORIES = 300, 10, 50_000


def may_be_codes(name: str, some: Collection[str]) -> bool:
    """Whether these cells could be codes: whole numbers of one length, or named such as zip."""
    lengths = set(map(len, some))
    is_alike = len(lengths) == 1 and lengths != {1} and len(set(some)) <= _FEW
    return all(map(str.isdecimal, some)) and (is_alike or _CODE_NAME.search(name) is not None)


def are_codes(name: str, found: Collection[str]) -> bool:
    """Whether the cells are codes such as 01 and 02134, which must keep their leading zeros."""
    return may_be_codes(name, found) and any(len(cell) > 1 and cell[0] == "0" for cell in found)


def is_mostly_numbers(counts: dict[str, int]) -> bool:
    """Whether the cells are a column of numbers. A few beside a word (1, 2, "more") are labels."""
    numbers = [cell for cell in counts if cells.is_number(cell)]
    if len(numbers) == len(counts):
        return True
    share = sum(counts[cell] for cell in numbers) / sum(counts.values())
    words = len(counts) - len(numbers)
    has_fractions = any("." in cell or "," in cell for cell in numbers)
    is_varied = len(numbers) > _FEW or (has_fractions and len(numbers) > 2)
    return is_varied and (share >= 0.9 or (words <= 2 and share >= 0.5))


def counts_days(column: Column) -> bool:
    """Whether the column is dates as numbers, by its name and their size."""
    is_dated = _DATE_NAME.search(column.name)
    if not (is_dated or names_when(column.name)):
        return False
    form = number_form(column.present)
    return bool(form and (is_dated or form != "spreadsheet"))  # A time of 20,000 may be seconds.


def kind_of_labels(labels: Sequence[str], rows: int) -> Kind:
    sample = labels[:: len(labels) // _SAMPLE + 1]
    if _are_times(sample):
        return "date"
    if len(labels) == rows >= 8:
        return "text" if any(" " in label for label in sample) else "id"
    return "text" if len(labels) > min(max(20, rows / 3), _MOST_CATEGORIES) else "category"


def are_durations(name: str, found: Collection[str]) -> bool:
    """Whether the cells are lengths of time. Hours that reach the afternoon are times of day."""
    sample = list(islice(found, _SAMPLE))
    if not _nearly_all([_SPAN_START.match(cell) is not None for cell in sample]):
        return False
    if not _nearly_all(np.isfinite(read_durations(pl.Series(sample)))):
        return False
    hours = [int(match[1]) for cell in sample if (match := re.match(r"(\d+):", cell))]
    if not hours:  # With one unit throughout, as in 5 m, they are numbers of any kind.
        return any(len(re.findall(r"[\d.]+", cell)) > 1 or cell[0] in "Pp" for cell in sample)
    return not 12 <= max(hours) <= 24 or _DURATION_NAME.search(name) is not None


def _are_times(sample: Sequence[str]) -> bool:
    is_likely = _nearly_all([may_be_time(cell) or bool(_YEAR.search(cell)) for cell in sample])
    return is_likely and _nearly_all(np.isfinite(read_times(tuple(sample)).days))


def _nearly_all(flags: Sequence[bool] | NDArray[np.bool_]) -> bool:
    return len(flags) > 0 and bool(np.mean(flags) >= 0.9)


def is_id(column: Column, *, is_unnamed_first: bool, has_company: bool) -> bool:
    if column.kind not in ("number", "category") or np.any(
        column.values[:1000] > np.floor(column.values[:1000])
    ):
        return False
    if len(values := column.present) < 3:
        return False
    if is_unnamed_first or _ID_NAME.fullmatch(column.name):
        distinct = _count_distinct(values)
        is_counter = distinct == len(values) == np.ptp(values) + 1
        if column.name == "X":  # R's name for row numbers, and everyone else's for an input.
            return has_company and is_counter
        is_code = is_unnamed_first or names_code(column.name)
        return distinct == len(values) or (distinct > 20 and not is_code)
    if _NUMBER_NAME.fullmatch(column.name) and _count_distinct(values) == len(values) >= 8:
        return True
    if column.labels is not None or _AXIS_NAME.fullmatch(column.name):
        return False
    counts_up = len(values) >= 8 and np.all(np.diff(values) == 1)
    return bool(has_company and counts_up and not 1500 < values[0] < 2200)


def _count_distinct(values: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(np.sort(values)))) + 1
