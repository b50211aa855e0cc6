"""How good forecasts are, how honestly they are scored, and what becomes of them."""

import numpy as np
import onnxruntime
import pytest
from helpers import same_weights, trained, write
from series import WEEK, csv, dates, noise, passengers, prepared, shops_csv, suggested

from engine.analysis.judging import baselines, judge
from engine.common.errors import InputError
from engine.comparing.cross_validation import CrossValidation
from engine.comparing.folds import BASELINE, NETWORK
from engine.data.reading import read_table
from engine.data.reading.settings import Reading
from engine.data.series.calendar import Calendar
from engine.data.series.profile import Profile
from engine.data.split import TEST, TRAIN, VALIDATION
from engine.experiments import editing, layer_edits
from engine.files.onnx_export import onnx_model
from engine.files.saved_run import read_run, save_run
from engine.networks.layers import Dense, Gru
from engine.predicting.future_file import future_file
from engine.predicting.outlook import Outlook
from engine.predicting.series import predict_series
from engine.training.edits import apply_edit

AIRLINE = passengers(144)


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors)))


def airline_csv(months):
    return csv(Month=dates(months, "1949-01", "M"), Passengers=AIRLINE[:months])


@pytest.mark.parametrize("seed", range(3))
def test_two_years_of_airline_passengers_are_forecast_within_their_band(tmp_path, seed):
    future = Outlook(suggested(tmp_path, airline_csv(120), seed)).future(24, 0.9)
    (lower, upper), actual = future.bounds[..., 0].T, AIRLINE[120:]
    assert rmse(future.answers[:, 0] - actual) < rmse(np.resize(AIRLINE[108:120], 24) - actual) / 2
    assert np.mean((lower < actual) & (actual < upper)) >= 0.75
    widths = np.log(upper / lower)
    assert np.all(np.diff(widths) > -1e-9)
    assert 1.5 * widths[0] < widths[-1] < 1


@pytest.mark.parametrize("days", [730, 1100])
def test_a_daily_series_keeps_its_yearly_season_a_year_ahead(tmp_path, days):
    steps = np.arange(days + 365)
    truth = 100 + 30 * np.sin(2 * np.pi * steps / 365.25) + WEEK[steps % 7] / 3
    run = suggested(tmp_path, csv(date=dates(days), v=truth[:days] + 3 * noise(days)))
    assert rmse(Outlook(run).future(365).answers[:, 0] - truth[days:]) < 2


def test_the_band_of_random_walks_holds_its_share_near_and_far(tmp_path):
    walks = noise(60 * 240).reshape(60, 240).cumsum(axis=1) * np.arange(1, 61)[:, None]
    content = csv(
        date=np.tile(dates(200), 60), walk=np.repeat(range(60), 200), v=walks[:, :200].ravel()
    )
    run = suggested(tmp_path, content)
    lower, upper = Outlook(run).future(40, 0.8).bounds.reshape(60, 40, 2).transpose(2, 0, 1)
    is_inside = (lower < walks[:, 200:]) & (walks[:, 200:] < upper)
    assert 0.7 < is_inside[:, :5].mean() < 0.92
    assert 0.7 < is_inside[:, -10:].mean() < 0.95
    assert run.final_scores()["test"]["r2"] < 0.02  # Their levels and their drifting earn nothing.


def test_each_series_is_forecast_on_its_own_scale(tmp_path):
    future = Outlook(suggested(tmp_path, shops_csv())).future(7)
    expected = np.outer([100, 500, 9000], 1 + WEEK / 100)
    assert future.answers.reshape(3, 7) == pytest.approx(expected, rel=0.02)


def test_a_series_too_short_to_learn_from_is_still_forecast(tmp_path):
    content = shops_csv() + "2021-05-22,new,40\n2021-05-23,new,42\n"
    future = Outlook(suggested(tmp_path, content)).future(1, 0.9)
    assert future.answers[future.panel.framing.names.index("new"), 0] == pytest.approx(41, abs=3)


def test_the_week_does_not_slip_where_days_are_absent(tmp_path):
    kept = np.flatnonzero(np.random.default_rng(0).random(400) > 0.12)
    run = suggested(tmp_path, csv(date=dates(400)[kept], v=100 + WEEK[kept % 7] + noise(len(kept))))
    assert run.final_scores()["test"]["r2"] > 0.98


@pytest.mark.parametrize("coding", ["careful", "rich"])
def test_a_series_that_is_never_negative_is_not_forecast_below_zero(tmp_path, coding):
    def lowest(values):
        run = suggested(tmp_path, csv(date=dates(90), v=values), coding=coding)
        return Outlook(run).future(60, 0.99).bounds.min()

    falling = 92 - np.arange(90) + noise(90) / 2
    assert lowest(falling) >= 0
    assert lowest(falling - 10) < -10


def test_a_random_walk_is_seldom_given_a_season():
    calendar, steps = Calendar(unit="days"), np.arange(500)
    fits = [Profile.fit(noise(500, seed).cumsum(), steps, calendar, 24) for seed in range(20)]
    assert sum(any(each.seasons) for each in fits) <= 2


def test_one_wild_value_is_named_and_does_no_harm(tmp_path):
    values = 100 + noise(200)
    values[195] = 999_999
    run = suggested(tmp_path, csv(date=dates(200), v=values))
    assert Outlook(run).future(5, 0.9).bounds == pytest.approx(100, abs=4)
    assert any("999999 in row 196" in notice for notice in run.dataset.notices)


def test_a_steady_trend_is_carried_on_and_one_that_has_turned_is_let_go(tmp_path):
    steps = np.arange(300)
    steady = suggested(tmp_path, csv(date=dates(100), v=steps[:100] * 2 + noise(100)))
    assert Outlook(steady).future(50).answers[-1, 0] == pytest.approx(298, abs=5)
    turned = suggested(tmp_path, csv(date=dates(300), v=np.minimum(steps, 190) / 5 + noise(300)))
    assert turned.final_scores()["test"]["rmse"] < 4


def test_the_future_follows_what_only_the_test_rows_show(tmp_path):
    steps = np.arange(300)
    values = 100 + (steps >= 240) * 3 * WEEK[steps % 7] + noise(300)
    outlook = Outlook(suggested(tmp_path, csv(date=dates(300), v=values)))
    answers = outlook.future(7).answers[:, 0]
    assert rmse(answers - 100 - 3 * WEEK[np.arange(300, 307) % 7]) < 15
    assert np.array_equal(Outlook(outlook.run).future(30).answers[:7, 0], answers)


def test_nothing_that_is_fitted_or_forecast_sees_later_values(tmp_path):
    values = 50 + WEEK[np.arange(200) % 7] + noise(200)
    one, other = (
        suggested(tmp_path, csv(date=dates(200), v=each), horizon=5)
        for each in (values, np.append(values[:180], values[180:] * 3))
    )
    assert same_weights(one, other)
    rows = np.flatnonzero(np.isin(one.dataset.source_rows, [184, 185]))
    ours, theirs = (judge(r.model(), r.dataset, rows).answers[:, 0] for r in (one, other))
    assert (ours == theirs).tolist() == [True, False]


def test_the_baselines_are_the_last_value_and_the_last_season_at_the_horizon(tmp_path):
    dataset = prepared(tmp_path, csv(date=dates(100), v=np.arange(100) ** 2 + 0.5), horizon=9)[1]
    rows = dataset.rows(TEST)
    found = {each.baseline_title: each.answers[:, 0] for each in baselines(dataset, rows)}
    steps = dataset.source_rows[rows]
    assert found["Same as the last value"].tolist() == ((steps - 9) ** 2 + 0.5).tolist()
    assert found["Same as the last season"].tolist() == ((steps - 14) ** 2 + 0.5).tolist()


def test_a_longer_horizon_changes_the_score_and_keeps_the_training(tmp_path):
    run = suggested(tmp_path, csv(date=dates(600), v=noise(600).cumsum()))
    later = apply_edit(run, editing.change(run.experiment, "data", horizon=16))
    assert same_weights(later, run)
    assert (later.state.counters, later.state.marks) == (run.state.counters, ())
    near, far = (each.final_scores()["validation"] for each in (run, later))
    assert near["loss"] == far["loss"]
    assert far["rmse"] > 2.5 * near["rmse"]
    judged = judge(later.model(), later.dataset, later.dataset.rows(VALIDATION))
    assert (judged.score, judged.rmse(0)) == pytest.approx((far["r2"], far["rmse"]))


def test_cross_validation_scores_a_forecast_in_the_same_way(tmp_path):
    run = suggested(tmp_path, shops_csv())
    plan = CrossValidation.plan(run.setup, {}, 3)
    scores = plan.tasks[-1]()
    assert 0.98 < scores[BASELINE].scores.mean() < scores[NETWORK].scores.mean() < 0.999


def test_a_saved_forecast_trains_on_and_forecasts_as_it_would_have(tmp_path):
    run = suggested(tmp_path, shops_csv(), horizon=3)
    save_run(run, tmp_path / "run.nnp")
    (tmp_path / "data.csv").unlink()
    opened = read_run(tmp_path / "run.nnp")
    assert same_weights(trained(opened, 2), trained(run, 2))
    assert opened.final_scores() == run.final_scores()
    assert np.array_equal(*(Outlook(each).future(5, 0.9).bounds for each in (opened, run)))


@pytest.mark.parametrize("case", ["shops", "careful", "airline", "counts"])
def test_onnx_takes_raw_windows_and_gives_the_next_value(tmp_path, case):
    counts = np.random.default_rng(0).poisson(3 + WEEK[np.arange(200) % 7] / 10) * 1.5
    content, settings = {
        "shops": (shops_csv(), {}),
        "careful": (shops_csv(), {"coding": "careful"}),
        "airline": (airline_csv(144), {}),
        "counts": (csv(t=range(200), rain=noise(200), v=counts), {"inputs": ["rain"], "window": 9}),
    }[case]
    content = content.replace('"2021-05-20","north"', '"2021-05-20",""')  # a gap
    run = suggested(tmp_path, content, **settings)
    dataset, model = run.dataset, run.model()
    panel, rows = dataset.backtest.panel, np.flatnonzero(dataset.parts != TRAIN)
    entries = dataset.backtest.entries[rows]
    offsets = np.arange(-dataset.problem.window, 1)
    steps, series = panel.steps[entries, None] + offsets[:-1], panel.series[entries]
    found = panel.latest(series[:, None], steps, 0)
    values = np.where((panel.steps[found] == steps)[..., None], panel.values[found], np.nan)
    feeds = {
        "numbers": values.reshape(len(rows), -1).astype(np.float32),
        "categories": np.array(panel.framing.names, object)[series, None],
        "times": panel.framing.calendar.after(panel.moments[entries, None], offsets),
    }
    session = onnxruntime.InferenceSession(onnx_model(model))
    (answers,) = session.run(None, {port.name: feeds[port.name] for port in session.get_inputs()})
    assert answers == pytest.approx(judge(model, dataset, rows).answers, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize(
    ("horizon", "distance"), [(20, "20 days ahead"), (100, "up to 35 days ahead")]
)
def test_a_long_horizon_gains_nothing_from_the_training_rows_within_it(tmp_path, horizon, distance):
    walks = noise(30 * 200).reshape(30, 200).cumsum(axis=1).ravel()
    content = csv(date=np.tile(dates(200), 30), walk=np.repeat(range(30), 200), v=walks)
    run = suggested(tmp_path, content, horizon=horizon)
    (last_value, _) = baselines(run.dataset, run.dataset.rows(VALIDATION))
    assert run.final_scores()["validation"]["rmse"] > 0.93 * last_value.rmse(None)
    assert run.dataset.backtest.distance == distance


@pytest.mark.parametrize("layer", [Gru(), Dense(units=16)])
def test_a_layer_added_to_the_suggested_forecast_learns(tmp_path, layer):
    values = [0.3]
    for _ in range(400):  # The logistic map has nothing that a line can fit.
        values.append(4 * values[-1] * (1 - values[-1]))
    run = suggested(tmp_path, csv(date=dates(401), v=np.array(values) - 0.5), window=3)
    assert run.experiment.training.l2 > 0.1
    run = apply_edit(run, layer_edits.insert_layer(run.experiment, 0, layer))
    assert trained(run, 100).final_scores()["test"]["r2"] > 0.8


def test_one_outage_does_not_hide_the_season(tmp_path):
    truth = 200 + np.arange(107) + WEEK[np.arange(107) % 7] / 2
    values = truth[:100] + noise(100)
    values[40] = 0
    run = suggested(tmp_path, csv(date=dates(100), v=values))
    assert run.final_scores()["test"]["r2"] > 0.9
    assert rmse(Outlook(run).future(7).answers[:, 0] - truth[100:]) < 4


def test_opening_hours_are_followed_by_the_next_opening_hours(tmp_path):
    hours = dates(24 * 35, "2021-01-04T00", "h")
    count = np.arange(len(hours))
    is_open = (count % 24 >= 9) & (count % 24 < 17) & (count // 24 % 7 < 5)
    times, truth = hours[is_open].astype("datetime64[m]"), 50 + 10 * np.sin(count[is_open] % 24)
    run = suggested(tmp_path, csv(time=times[:160], v=truth[:160] + noise(160)))
    future = Outlook(run).future(40)
    assert future.moments * 1440 == pytest.approx(times[160:].astype(float), abs=0.01)
    assert rmse(future.answers[:, 0] - truth[160:]) < 1.5
    assert future.panel.framing.calendar.season == 8


GERMAN = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"


@pytest.mark.parametrize(
    ("times", "following"),
    [
        (
            {"Jahr": np.repeat(range(2015, 2020), 12), "Monat": GERMAN.split() * 5},
            {"date": "2020-01-01"},
        ),
        ({"week": [*range(202101, 202153), *range(202201, 202209)]}, {"week": "2022-02-28"}),
        ({"period": [f"FY{10 + n // 4} Q{n % 4 + 1}" for n in range(60)]}, {"period": "2025-Q1"}),
    ],
)
def test_a_file_that_is_newest_first_goes_on_from_its_latest_time(tmp_path, times, following):
    columns = times | {"v": np.arange(60) + noise(60) / 10}
    run = suggested(tmp_path, csv(**{name: each[::-1] for name, each in columns.items()}))
    future = Outlook(run).future(1)
    assert future.answers[0, 0] == pytest.approx(60, abs=1)
    assert future_file(run.model().signature, future).cells.to_dicts() == [following]


def test_rows_that_are_copies_count_once(tmp_path):
    content = shops_csv()
    overlapping = content + "".join(content.splitlines(keepends=True)[100:160])
    once, twice = (prepared(tmp_path, each)[1] for each in (content, overlapping))
    assert twice.problem.framing.names == once.problem.framing.names
    assert len(twice.parts) == len(once.parts)


def test_an_input_of_text_is_refused_with_what_to_do(tmp_path):
    content = csv(date=dates(60), sky=["sun", "rain", "fog"] * 20, v=noise(60))
    with pytest.raises(InputError, match=r"“sky” holds text.*leave it out"):
        prepared(tmp_path, content, task="forecast", inputs=["sky"])


@pytest.mark.parametrize("first", [95, 100])
def test_a_few_new_rows_are_predicted_from_the_runs_own_past(tmp_path, first):
    values = 50 + WEEK[np.arange(105) % 7] + noise(105)
    outlook = Outlook(suggested(tmp_path, csv(date=dates(100), v=values[:100])))

    def answers(start):
        path = write(tmp_path, csv(date=dates(105)[start:], v=values[start:]))
        return predict_series(outlook, read_table(path, Reading())).answers[:, 0]

    assert answers(first) == pytest.approx(answers(0)[first:])


def test_a_spike_that_comes_every_week_is_forecast(tmp_path):
    values = 50 + noise(168 * 10) + 60 * (np.arange(168 * 10) % 168 == 30)
    times = dates(168 * 10, "2021-01-04T00:00", "m", 60)
    future = Outlook(suggested(tmp_path, csv(time=times, v=values))).future(48)
    assert future.answers[30, 0] > 80


def test_forecasts_are_the_same_in_pieces(tmp_path, monkeypatch):
    run = suggested(tmp_path, shops_csv(), horizon=3)
    model, dataset, rows = run.model(), run.dataset, run.dataset.rows(VALIDATION)
    whole = judge(model, dataset, rows).answers
    monkeypatch.setattr("engine.data.series.backtest._PIECE_VALUES", 100)
    assert judge(model, dataset, rows).answers == pytest.approx(whole, rel=1e-6)
