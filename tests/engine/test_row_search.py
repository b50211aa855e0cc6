"""Filtering and sorting a table's rows."""

import numpy as np
import pytest

from engine.common.errors import InputError
from engine.data.row_search import filter_rows, sort_rows
from engine.data.table import Column, Table

GAP = np.nan
TABLE = Table(
    (
        Column("age", "number", np.array([30, GAP, 9, 1200])),
        Column.of_labels("home", ["Trinidad and Tobago", "oslo", "Rome", "Oslo"]),
        Column("day", "date", np.array([0, 1, 2, GAP]), ("25/01/2020", "3/12/2019", "14/02/2020")),
        Column("rise and age", "number", np.array([1.0, 2, 3, 4])),
        Column.of_labels("code", ["10", "9", "100", "9"]),
    )
)
ALL = np.arange(4)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("", [0, 1, 2, 3]),
        ("OSL", [1, 3]),
        ("30", [0]),
        ("AGE >= 30", [0, 3]),
        ("age > 1,000", [3]),
        ("age =", [1]),
        ("age !=", [0, 2, 3]),
        ("age >", [0, 1, 2, 3]),
        ("home = Trinidad and Tobago and age < 99", [0]),
        ("oslo and age > 1", [3]),
        ("home ~ om", [2]),
        ("home != oslo", [0, 2]),
        ("day > 2020-01-01", [0, 2]),
        ("day = 2019-12-03", [1]),
        ("rise and age > 3", [3]),
        ("age > 1 and rise and age > 3", [3]),
        ("code > 9", [0, 2]),
        ("(.*", []),
    ],
)
def test_a_filter_keeps_the_rows_that_it_describes(text, rows):
    assert filter_rows(TABLE, ALL, text).tolist() == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [("age > old", "holds numbers"), ("hme = Rome", "mean “home”"), ("day < soon", "a date such")],
)
def test_a_filter_that_cannot_be_meant_says_why(text, message):
    with pytest.raises(InputError, match=message):
        filter_rows(TABLE, ALL, text)


@pytest.mark.parametrize(
    ("name", "rising", "falling"),
    [
        ("age", [2, 0, 3, 1], [3, 0, 2, 1]),
        ("home", [1, 3, 2, 0], [0, 2, 1, 3]),
        ("day", [1, 0, 2, 3], [2, 0, 1, 3]),
        ("code", [1, 3, 0, 2], [2, 0, 1, 3]),
    ],
)
def test_rows_are_sorted_by_meaning_with_gaps_last(name, rising, falling):
    assert sort_rows(TABLE[name], ALL, descending=False).tolist() == rising
    assert sort_rows(TABLE[name], ALL, descending=True).tolist() == falling
