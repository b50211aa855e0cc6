import csv
import io

import numpy as np
import onnxruntime
import pytest
from helpers import write


def table(result):
    rows = list(csv.DictReader(io.StringIO(result.out)))
    return {name: np.array([row[name] or "nan" for row in rows], float) for name in rows[0]}


def sine_csv(rows, seed):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 6, rows)
    y = 100 + 10 * np.sin(x) + random.normal(0, 2, rows)
    return "x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(x, y, strict=True))


@pytest.mark.parametrize("loss", ["mse", "mixture"])
def test_an_interval_covers_its_share_and_leaves_the_prediction_alone(playground, tmp_path, loss):
    playground(
        "train",
        "--data",
        write(tmp_path, sine_csv(600, 0)),
        "--set",
        f"training.loss={loss}",
        "-o",
        "a.nnp",
    )
    fresh = write(tmp_path, sine_csv(2000, 1), "fresh.csv")
    found = table(playground("predict", "a.nnp", fresh, "--interval", 0.95))
    assert list(found) == ["x", "y", "prediction", "lower", "upper"]
    assert 0.9 < np.mean((found["lower"] < found["y"]) & (found["y"] < found["upper"])) < 0.99
    assert np.array_equal(
        found["prediction"], table(playground("predict", "a.nnp", fresh))["prediction"]
    )


def test_a_forecast_has_an_interval_for_each_row_after_the_first_window(playground, tmp_path):
    values = np.sin(np.arange(120) / 3) + np.random.default_rng(0).normal(0, 0.1, 120)
    text = "t,v\n" + "".join(f"{t},{v}\n" for t, v in enumerate(values))
    playground(
        "train",
        "--data",
        write(tmp_path, text),
        "--target",
        "v",
        "--set",
        "data.window=5",
        "-o",
        "a.nnp",
    )
    found = table(
        playground("predict", "a.nnp", write(tmp_path, text + "120,\n121,\n"), "--interval", 0.9)
    )
    assert np.flatnonzero(np.isnan(found["lower"])).tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("preset", "share"), [("xor", 0.9), ("fit-a-curve", 95), ("fit-a-curve", "nan")]
)
def test_an_interval_that_makes_no_sense_is_refused(playground, tmp_path, preset, share):
    playground("train", preset, "--epochs", 1, "-o", "a.nnp")
    result = playground("predict", "a.nnp", write(tmp_path, "x1,x2\n1,2\n"), "--interval", share)
    assert result.status == 2
    assert "interval" in result.err


def test_a_mixture_of_two_targets_predicts_the_same_in_onnx(playground, tmp_path):
    random = np.random.default_rng(0)
    x, side = random.uniform(1, 2, 400), random.choice([-1, 1], 400, p=[0.3, 0.7])
    y = np.c_[side * x, 50 * side] + random.normal(0, [0.1, 5], (400, 2))
    path = write(
        tmp_path, "x,u,v\n" + "".join(f"{a},{u},{v}\n" for a, (u, v) in zip(x, y, strict=True))
    )
    targets = ("--target", "u", "--target", "v")
    playground("train", "--data", path, *targets, "--set", "training.loss=mixture", "-o", "a.nnp")
    found = table(playground("predict", "a.nnp", path, "--interval", 0.9))
    assert np.median(np.abs(found["prediction(u)"] - x)) < 0.05  # the likelier branch, not the mean
    assert np.median(found["lower(v)"]) < -50
    playground("export", "a.nnp", "-o", "a.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "a.onnx")
    modes, weights, means, spreads = session.run(None, {"numbers": x[:, None].astype(np.float32)})
    assert modes == pytest.approx(np.c_[found["prediction(u)"], found["prediction(v)"]], abs=1e-3)
    assert (weights * means[..., 1]).sum(axis=1).mean() == pytest.approx(y[:, 1].mean(), abs=4)
    assert (weights * spreads[..., 1]).sum(axis=1).mean() == pytest.approx(5, rel=0.3)


def test_intervals_widen_with_the_errors_and_stay_above_zero(playground, tmp_path):
    def counts(rows, seed):
        random = np.random.default_rng(seed)
        x, is_rough = random.uniform(0, 5, rows), random.integers(0, 2, rows)
        y = random.poisson(np.exp(x) * random.gamma(50 - 45 * is_rough, 1 / (50 - 45 * is_rough)))
        return "x,rough,y\n" + "".join(f"{a},{b},{c}\n" for a, b, c in np.c_[x, is_rough, y])

    playground("train", "--data", write(tmp_path, counts(4000, 0)), "--epochs", 60, "-o", "a.nnp")
    fresh = write(tmp_path, counts(4000, 1), "fresh.csv")
    found = table(playground("predict", "a.nnp", fresh, "--interval", 0.9))
    lower, answer, upper, y = (found[key] for key in ("lower", "prediction", "upper", "y"))
    assert np.all((lower >= 0) & (lower <= answer) & (answer <= upper))
    is_inside, is_busy = (lower <= y) & (y <= upper), found["x"] > 4
    assert 0.86 < is_inside.mean() < 0.94  # 800 validation rows fix it to about ±0.011
    for is_rough in (0, 1):
        assert 0.8 < is_inside[is_busy & (found["rough"] == is_rough)].mean() < 0.98
    assert np.median((upper - lower)[is_busy]) > 5 * np.median((upper - lower)[found["x"] < 1])


def test_rows_from_the_future_get_the_errors_of_the_latest_rows(playground, tmp_path):
    def rows(days, seed):
        x, noise = np.random.default_rng(seed).normal(size=(2, len(days)))
        y = 5 * x + noise * np.where(days < 1600, 0.5, 3)
        dates = np.datetime64("2015-01-01") + days
        return "date,x,y\n" + "".join(f"{d},{a},{b}\n" for d, a, b in zip(dates, x, y, strict=True))

    playground("train", "--data", write(tmp_path, rows(np.arange(2000), 0)), "-o", "a.nnp")
    for days in (np.arange(1200, 1600), np.arange(2000, 2400)):
        fresh = write(tmp_path, rows(days, 1), "fresh.csv")
        lines = playground("predict", "a.nnp", fresh, "--interval", 0.9).out.splitlines()[1:]
        y, lower, upper = np.loadtxt(lines, delimiter=",", usecols=(2, 4, 5)).T
        assert 0.82 < np.mean((lower <= y) & (y <= upper)) < 0.97


@pytest.mark.parametrize(
    ("split", "words"), [("[0.9, 0.1, 0]", "rough: 4 held-out rows"), ("[1, 0, 0]", "too narrow")]
)
def test_too_few_held_out_rows_are_owned_up_to(playground, tmp_path, split, words):
    data = write(tmp_path, sine_csv(40, 0))
    playground("train", "--data", data, "--set", f"data.split={split}", "-o", "a.nnp")
    outcome = playground("predict", "a.nnp", data, "--interval", 0.95)
    assert words in outcome.err
    assert np.all(table(outcome)["lower"] < table(outcome)["upper"])
