import csv as csv_module
import io

import numpy as np
import pytest
from helpers import write
from series import csv, dates, noise, shops_csv


def rows_of(outcome):
    assert outcome.status == 0, outcome.err
    return list(csv_module.DictReader(io.StringIO(outcome.out)))


@pytest.fixture
def shops(playground, tmp_path):
    write(tmp_path, shops_csv().replace("north", "=north"), "shops.csv")
    return playground(
        "train", "--data", "shops.csv", "--set", "data.horizon=3", "-o", "a.nnp", "--json"
    )


def test_train_gives_the_horizon_and_both_baselines(playground, shops):
    report = shops.json
    assert (report["task"], report["horizon"], report["series"]) == ("forecast", 3, 3)
    last_value, last_season = (
        report["baselines"][n]["test"] for n in ("last_value", "last_season")
    )
    assert last_value["r2"] < 0 < last_season["r2"] < report["test"]["r2"]
    assert report["test"]["rmse"] < last_season["rmse"] < last_value["rmse"]
    text = playground("train", "a.nnp", "--epochs", 0).out
    assert all(each in text for each in ("3 days ahead", "last value", "last season"))


def test_forecast_writes_the_group_the_time_and_the_figures(playground, shops):
    rows = rows_of(playground("forecast", "a.nnp", "--steps", 2, "--interval", 0.9))
    assert list(rows[0]) == ["shop", "date", "prediction", "lower", "upper"]
    assert [(row["shop"], row["date"]) for row in rows[:3]] == [
        ("'=north", "2021-05-24"),
        ("'=north", "2021-05-25"),
        ("south", "2021-05-24"),
    ]
    plain = playground("forecast", "a.nnp", "--json").json["forecast"]
    assert (len(plain), list(plain[0])) == (9, ["shop", "date", "prediction"])
    assert plain[3]["prediction"] == pytest.approx(float(rows[2]["prediction"]))


def test_predict_agrees_with_forecast_with_or_without_the_past(playground, shops, tmp_path):
    expected = rows_of(playground("forecast", "a.nnp", "--steps", 3, "--interval", 0.8))[3:6:2]
    past = (tmp_path / "shops.csv").read_text("utf-8")
    for content in (
        past + "2021-05-24,south,\n2021-05-26,south,\n",
        "date,shop\n2021-05-24,south\n2021-05-26,south\n",
    ):
        rows = rows_of(playground("predict", "a.nnp", write(tmp_path, content), "--interval", 0.8))
        assert [{key: row[key] for key in expected[0]} for row in rows[-2:]] == expected


def test_predict_holds_known_rows_in_their_intervals(playground, shops):
    rows = rows_of(playground("predict", "a.nnp", "shops.csv", "--interval", 0.9))
    figures = [[float(r[key]) for key in ("lower", "sales", "upper")] for r in rows if r["lower"]]
    assert len(figures) == sum(shops.json["rows"].values())
    assert 0.85 < np.mean(np.all(np.diff(figures) > 0, axis=1)) < 0.99


def test_a_series_that_training_never_saw_is_named(playground, shops, tmp_path):
    outcome = playground("predict", "a.nnp", write(tmp_path, "date,shop,sales\n2021-05-24,east,\n"))
    assert (outcome.status, "south, west" in outcome.err) == (2, True)


def test_the_output_replaces_only_an_earlier_one(playground, shops, tmp_path):
    def status(*more):
        return playground("forecast", "a.nnp", "--steps", 2, "-o", *more).status

    write(tmp_path, "a,b\n1,2\n", "mine.csv")
    assert [status("out.csv"), status("out.csv"), status("mine.csv")] == [0, 0, 2]
    assert [status("shops.csv", "--force"), status("mine.csv", "--force")] == [2, 0]


def test_what_cannot_be_forecast_is_refused(playground, shops):
    playground("train", "xor", "--epochs", 1, "-o", "xor.nnp")
    playground("export", "a.nnp", "-o", "model.nnp")
    for arguments, cause in {
        ("xor.nnp",): "classification",
        ("model.nnp",): "without its data",
        ("a.nnp", "--steps", 10_001): "10000",
        ("a.nnp", "--interval", "nan"): "between 0 and 1",
    }.items():
        outcome = playground("forecast", *arguments)
        assert (outcome.status, cause in outcome.err) == (2, True)
    assert rows_of(playground("predict", "model.nnp", "shops.csv"))[-1]["prediction"]


def test_the_plain_coding_forecasts_with_the_weights_as_they_are(playground, tmp_path):
    content = csv(date=dates(60), v=noise(60))
    write(tmp_path, content)
    playground("train", "--data", "data.csv", "--set", "data.coding=plain", "-o", "a.nnp")
    playground("export", "a.nnp", "-o", "model.nnp")
    later = write(tmp_path, content + "2021-03-05,\n2021-03-06,\n", "later.csv")
    expected = [
        row["prediction"] for row in rows_of(playground("predict", "model.nnp", later))[-2:]
    ]
    rows = rows_of(playground("forecast", "a.nnp", "--steps", 2))
    assert [row["prediction"] for row in rows] == expected
    assert [row["date"] for row in rows] == ["2021-03-05", "2021-03-06"]
