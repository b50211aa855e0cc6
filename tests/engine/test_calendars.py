"""Finding a series' time, its step and its groups."""

import numpy as np
import pytest
from series import WEEK, csv, dates, noise, prepared, shops_csv

from engine.common.errors import InputError
from engine.data.split import TEST, TRAIN

N = 48
MONTHS = dates(N, "1998-01", "M").astype("datetime64[D]")
DAYS, HOURS = dates(N).tolist(), dates(N, "2021-03-30T00", "h").tolist()
GERMAN = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"
WORKDAYS = np.busday_offset("2021-01-04", np.arange(N + 2))[2:]


def spelled(moments, style):
    return [each.strftime(style) for each in np.asarray(moments).tolist()]


# The columns that say when, then the step and the next time.
SPELLINGS = {
    "two-digit years": ({"month": spelled(MONTHS, "%b-%y")}, "1 month", "2002-01-01"),
    "ISO months": ({"month": spelled(MONTHS, "%Y-%m")}, "1 month", "2002-01"),
    "months day first": ({"date": spelled(MONTHS, "%d/%m/%Y")}, "1 month", "2002-01-01"),
    "months' ends": ({"date": MONTHS - 1}, "1 month", "2001-12-31"),
    "YYYYMM": ({"month": spelled(MONTHS, "%Y%m")}, "1 month", "2002-01-01"),
    "1998M01": ({"month": spelled(MONTHS, "%YM%m")}, "1 month", "2002-01-01"),
    "year and month": (
        {"year": spelled(MONTHS, "%Y"), "month": spelled(MONTHS, "%B")},
        "1 month",
        "2002-01-01",
    ),
    "quarters": (
        {"p": [f"{2008 + n // 4}-Q{n % 4 + 1}" for n in range(N)]},
        "1 quarter",
        "2020-Q1",
    ),
    "year and quarter": (
        {"year": 2008 + np.arange(N) // 4, "quarter": [f"Q{n % 4 + 1}" for n in range(N)]},
        "1 quarter",
        "2020-Q1",
    ),
    "years": ({"Year": range(1970, 1970 + N)}, "1 year", "2018"),
    "split years": (
        {"year": [f"{n}/{(n + 1) % 100:02}" for n in range(1960, 2008)]},
        "1 year",
        "2008",
    ),
    "weeks": ({"week": spelled(dates(N, "2020-06-01", step=7), "%G-W%V")}, "1 week", "2021-05-03"),
    "numbered weeks": ({"week": spelled(dates(N, step=7), "%G-%V")}, "1 week", "2021-12-06"),
    "worded weeks": ({"w": spelled(dates(N, step=7), "Week %V, %G")}, "1 week", "2021-12-06"),
    "year first": ({"month": spelled(MONTHS, "%y-%b")}, "1 month", "2002-01-01"),
    "halves": (
        {"p": [f"H{n % 2 + 1} {1996 + n // 2}" for n in range(N)]},
        "2 quarters",
        "2020-01-01",
    ),
    "German": (
        {"Stand": [f"{m} {y}" for y in range(2016, 2020) for m in GERMAN.split()]},
        "1 month",
        "2020-01-01",
    ),
    "3 PM": ({"time": spelled(HOURS, "%d %b %Y %I %p")}, "1 hour", "2021-04-01 00:00"),
    "four weeks": ({"date": dates(N, step=28)}, "4 weeks", "2024-09-09"),
    "counted": ({"week": [f"Week {n + 1}" for n in range(N)]}, "1 step", "49"),
    "long dates": ({"date": spelled(DAYS, "%A, %B %d, %Y")}, "1 day", "2021-02-21"),
    "YYYYMMDD": ({"day": spelled(DAYS, "%Y%m%d")}, "1 day", "2021-02-21"),
    "business days": ({"date": WORKDAYS}, "1 business day", "2021-03-15"),
    "date and time": (
        {"Date": spelled(HOURS, "%d/%m/%Y"), "Time": spelled(HOURS, "%H.%M.%S")},
        "1 hour",
        "2021-04-01 00:00",
    ),
    "date and hour": (
        {"date": spelled(HOURS, "%Y-%m-%d"), "hr": [each.hour for each in HOURS]},
        "1 hour",
        "2021-04-01 00:00",
    ),
    "Unix": ({"timestamp": 1_600_000_200 + 900 * np.arange(N)}, "15 minutes", "2020-09-14 00:30"),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_any_spelling_of_time_is_put_in_order_and_continued(tmp_path, name):
    times, step, following = SPELLINGS[name]
    for order in (np.arange(N)[::-1], np.arange(N) * 7 % N):
        columns = {key: np.array(list(each))[order] for key, each in times.items()}
        content = csv(**columns, value=order**2 + 0.5)
        panel = prepared(tmp_path, content, task="forecast")[1].backtest.panel
        calendar = panel.framing.calendar
        assert panel.values[:, 0].tolist() == [n * n + 0.5 for n in range(N)]
        assert np.diff(panel.steps).tolist() == [1] * (N - 1)
        assert calendar.counted(1) == step
        assert calendar.spell(calendar.after(panel.moments[-1], np.array([1]))[0]) == following


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        ([*dates(29), "2021-13-45"], "“2021-13-45” in row 30"),
        (["spring", "summer", "autumn"] * 10, "“spring” in row 1"),
        ([*dates(15), *dates(15)], "come twice, such as “2021-01-04”"),
        ([f"{n * 5 % 12 + 1}/{n // 3 + 1}/2020" for n in range(30)], "day first or month first"),
    ],
)
def test_a_time_that_cannot_be_ordered_is_refused_with_the_cause(tmp_path, times, cause):
    with pytest.raises(InputError, match=cause):
        prepared(tmp_path, csv(date=times, sales=noise(30)), task="forecast")


@pytest.mark.parametrize("stray", ["9021-01-04", "1021-01-04"])
def test_one_stray_date_is_named_and_left_out(tmp_path, stray):
    times = [*dates(200, "2021-01-04T00", "h"), f"{stray}T00"]
    dataset = prepared(tmp_path, csv(date=[f"{t}:00" for t in times], v=noise(201)))[1]
    assert np.ptp(dataset.backtest.panel.steps) == 199
    assert any(stray in notice and "row 201" in notice for notice in dataset.notices)


def test_a_time_in_unknown_words_is_not_passed_over(tmp_path):
    terms = [f"{term} {2020 - n}" for n in range(15) for term in ("Trinity", "Hilary")]
    with pytest.raises(InputError, match="“Trinity 2020” in row 1"):
        prepared(tmp_path, csv(term=terms, v=noise(30)), task="forecast")


def test_a_long_gap_takes_no_room_and_no_window_reaches_across_it(tmp_path):
    times = [*dates(60, "1921-01-01T00:00:00", "s"), *dates(60, "2021-01-01T00:00:00", "s")]
    dataset = prepared(tmp_path, csv(time=times, v=noise(120)), window=5)[1]
    assert dataset.source_rows.tolist() == [*range(5, 60), *range(61, 120)]


def test_an_absent_date_is_a_gap_and_not_a_neighbour(tmp_path):
    kept = np.delete(np.arange(40), [10, 11])
    content = csv(date=dates(40)[kept], sales=kept**2 + 0.5)
    dataset = prepared(tmp_path, content, window=4, coding="careful", scaling="none")[1]
    assert dataset.x[7].tolist() == [81.5, 81.5, 81.5, 144.5]


def test_uneven_times_count_as_steps_and_say_so(tmp_path):
    seconds = np.cumsum(np.random.default_rng(0).exponential(5000, 80)).astype(int)
    content = csv(time=np.datetime64("2021-01-01T00:00:00") + seconds, v=noise(80))
    dataset = prepared(tmp_path, content, task="forecast")[1]
    assert dataset.backtest.panel.steps.tolist() == list(range(80))
    assert any("uneven" in notice for notice in dataset.notices)


def test_a_season_is_found_where_no_date_gives_one(tmp_path):
    def season(values):
        dataset = prepared(tmp_path, csv(t=range(210), v=values), task="forecast")[1]
        return dataset.problem.framing.calendar.season

    assert season(np.tile(WEEK, 30) + noise(210)) == 7
    assert season(noise(210).cumsum().cumsum()) == 0


def test_no_window_crosses_two_series_and_the_parts_are_cut_in_time(tmp_path):
    dataset = prepared(tmp_path, shops_csv(), coding="careful", scaling="none")[1]
    assert (dataset.task.name, dataset.problem.framing.group) == ("forecast", "shop")
    assert (dataset.split.rule.group, dataset.split.rule.time) == ("shop", ("date",))
    assert np.all(np.abs(np.log(dataset.x / dataset.y)) < 0.7)
    moments = dataset.backtest.panel.moments[dataset.backtest.entries]
    for part in (TRAIN, TEST - 1):
        assert moments[dataset.parts == part].max() < moments[dataset.parts > part].min()


def test_a_measurement_that_tells_rows_apart_is_no_group(tmp_path):
    content = csv(date=np.repeat(dates(60), 2), rain=np.arange(120) % 23, sales=noise(120))
    with pytest.raises(InputError, match=r"data\.group"):
        prepared(tmp_path, content, task="forecast")


def test_a_test_file_must_come_after_the_training_rows(tmp_path):
    (tmp_path / "test.csv").write_text(csv(date=dates(60, "2020-11-05"), v=noise(60)))
    with pytest.raises(InputError, match="earlier than training rows"):
        prepared(tmp_path, csv(date=dates(60), v=noise(60)), test_file=str(tmp_path / "test.csv"))
