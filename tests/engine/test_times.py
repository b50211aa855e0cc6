"""Dates, times and durations as people spell them."""

import numpy as np
import pytest
from helpers import write

from engine.data.reading import read_table
from engine.data.reading.settings import Reading
from engine.data.schema import Schema
from engine.data.times import read_times, spell_time, times_of


def spelled(*labels, order=None):
    return [spell_time(days) for days in read_times(labels, order).days]


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2024-03-04", "2024-03-04"),
        ("2024/3/4 07:05", "2024-03-04 07:05"),
        ("2024-03-04T19:05:09.2+01:00", "2024-03-04 19:05:09"),
        ("20240304", "2024-03-04"),
        ("4.3.2024", "2024-03-04"),
        ("3/4/2024 12:30 AM", "2024-03-04 00:30"),
        ("13/4/24 1:30 pm", "2024-04-13 13:30"),
        ("Friday, 26 October 2012", "2012-10-26"),
        ("Tuesday, August 30, 2022", "2022-08-30"),
        ("26, Oct, 12", "2012-10-26"),
        ("26OCT2012", "2012-10-26"),
        ("2nd of Sept. 1999", "1999-09-02"),
        ("Jan-93", "1993-01-01"),
        ("Jan-03", "2003-01-01"),
        ("March 1749", "1749-03-01"),
        ("1949-02", "1949-02-01"),
        ("02/1949", "1949-02-01"),
        ("2019-Q4", "2019-10-01"),
        ("Q2 2019", "2019-04-01"),
        ("3Q19", "2019-07-01"),
        ("2021-W01", "2021-01-04"),
        ("29/02/00", "2000-02-29"),
        ("10/03/2004 18.00.00", "2004-10-03 18:00"),
    ],
)
def test_a_spelling_gives_its_moment(text, moment):
    assert spelled(text) == [moment]


@pytest.mark.parametrize("text", ["1.2.3", "10-20", "31/31/2020", "2020-13-01", "May", "25:61"])
def test_what_is_no_date_gives_none(text):
    assert np.isnan(read_times((text,)).days).all()


def test_a_column_has_one_order_and_its_years_stay_together():
    assert spelled("03/04/2020", "13/04/2020") == ["2020-04-03", "2020-04-13"]
    assert spelled("03/04/2020", order="dmy") == ["2020-04-03"]
    assert not read_times(("03/04/2020", "05/01/2020")).is_sure
    monthly = read_times(tuple(f"01/{m:02}/{y}" for y in (2020, 2021) for m in range(1, 13)))
    assert (monthly.order, monthly.is_sure) == ("dmy", True)
    assert spelled("Dec-99", "Jan-00") == ["1999-12-01", "2000-01-01"]
    assert spelled("Dec-49", "Jan-50") == ["1949-12-01", "1950-01-01"]


@pytest.mark.parametrize(
    "cell",
    [
        "1646137800",
        "1646137800000",
        "202203011230",
        "20220301123000",
        "01/Mar/2022:12:30:00 +0000",
        "01. März 2022 12:30",
        "2022年03月01日 12:30",
    ],
)
def test_a_column_of_timestamps_is_dates(tmp_path, cell):
    column = read_table(write(tmp_path, "timestamp,y\n" + f"{cell},1\n" * 5), Reading())[
        "timestamp"
    ]
    assert (column.kind, spell_time(times_of(column).days[0])) == ("date", "2022-03-01 12:30")


def test_durations_are_numbers_of_seconds(tmp_path):
    text = (
        "a,b,c,d,at\n1:02:03,1h 30m,PT90S,45:10,13:05\n0:59:00,45 min,PT1H,2:30,9:30\n,,,,10:00\n"
    )
    table = read_table(write(tmp_path, text), Reading())
    found = {c.name: c.values[:2].tolist() for c in table.columns if c.kind == "number"}
    assert found == {"a": [3723, 3540], "b": [5400, 2700], "c": [90, 3600], "d": [2710, 150]}
    assert table["at"].kind == "date"
    later = write(tmp_path, "a,b,c,d,at\n13:00:00,60,soon,1:00,1:00\n", "later.csv")
    later = read_table(later, Reading(), like=Schema.of(table))
    assert (later["a"].values[0], later["b"].values[0]) == (46800, 60)
    assert "“soon”" in later["c"].refusal
