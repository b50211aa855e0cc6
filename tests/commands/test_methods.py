"""The commands, with a model that is not a live network."""

import csv
import io

import numpy as np
import pytest
from helpers import patients_csv, write

FOREST = "--set", "method.kind=random_forest", "--set", "method.trees=20"


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_a_forest_is_trained_explained_and_exported(playground, tmp_path):
    data = write(tmp_path, patients_csv())
    report = playground("train", data, *FOREST, "-o", "run.nnp", "--json").json
    assert (report["method"], report["stopped"], report["epochs"]) == ("random_forest", "fitted", 0)
    assert report["test"]["accuracy"] > 0.6
    predicted = table(playground("predict", "run.nnp", data).out)
    explained = table(playground("explain", "run.nnp", data).out)
    for ours, theirs in zip(explained, predicted, strict=True):
        chance = float(theirs[f"p({theirs['prediction']})"])
        assert float(ours["explained"]) == pytest.approx(chance, abs=1e-5)
    for suffix in ("html", "png", "onnx", "nnp", "toml"):
        assert playground("export", "run.nnp", "-o", f"out.{suffix}").status == 0
    assert "It is the random forest (trees 20, rows a leaf 2)" in (tmp_path / "out.html").read_text(
        "utf-8"
    )
    assert table(playground("predict", "out.nnp", data).out) == predicted
    assert playground("train", "out.toml", "--json").json["test"] == report["test"]
    for suffix in ("py", "npz", "csv", "gif"):
        assert "is the random forest" in playground("export", "run.nnp", "-o", f"out.{suffix}").err


def test_an_svm_gives_scores_and_says_that_it_holds_rows(playground, tmp_path):
    data = write(tmp_path, patients_csv())
    playground("train", data, "--set", "method.kind=kernel_svm", "-o", "run.nnp")
    assert "score(yes)" in table(playground("predict", "run.nnp", data).out)[0]
    assert "holds training rows" in playground("export", "run.nnp", "-o", "model.nnp").err


def test_a_forest_has_intervals_that_hold(playground, tmp_path):
    x, noise = np.random.default_rng(0).normal(size=(2, 1500))
    lines = [f"{a:.3f},{2 * a + b:.3f}" for a, b in zip(x, noise, strict=True)]
    old, new = (write(tmp_path, "\n".join(["x,y", *lines[n::2]]), f"{n}.csv") for n in range(2))
    playground("train", old, *FOREST, "--set", "method.all_rows=true", "-o", "run.nnp")
    rows = table(playground("predict", "run.nnp", new, "--interval", "0.8").out)
    held = [float(r["lower"]) <= float(r["y"]) <= float(r["upper"]) for r in rows]
    assert np.mean(held) == pytest.approx(0.8, abs=0.08)


def test_ridge_regression_forecasts_a_season(playground, tmp_path):
    lines = (f"{2000 + n // 12}-{n % 12 + 1:02},{100 + n + 20 * (n % 12 == 0)}" for n in range(120))
    data = write(tmp_path, "\n".join(["month,sales", *lines]))
    ridge = "--set", "data.task=forecast", "--set", "method.kind=ridge_regression"
    playground("train", data, *ridge, "-o", "run.nnp")
    future = table(playground("forecast", "run.nnp", "--steps", "2").out)
    assert [float(row["prediction"]) for row in future] == pytest.approx([240, 221], abs=3)


def test_compare_saves_its_best_model_as_an_ordinary_run(playground, tmp_path):
    data = write(tmp_path, patients_csv(150))
    assert "Add -o" in playground("compare", data, "--all-rows").err
    options = "--epochs", "10", "--folds", "2", "--jobs", "1", "--all-rows", "--json"
    report = playground("compare", data, *options, "-o", "best.nnp").json
    assert {"network", "ensemble", report["best"]["name"]} <= {m["name"] for m in report["models"]}
    assert playground("train", "best.nnp", "--json").json["test"] == report["best"]["test"]
    assert "on all the rows" in playground("export", "best.nnp", "-o", "best.onnx").err


def test_a_methods_settings_can_be_swept(playground):
    options = "--set", "method.kind=decision_tree", "--vary", "method.depth=1,5", "--jobs", 1
    assert playground("sweep", "xor", *options, "--json").json["best"] == {"method.depth": 5}
