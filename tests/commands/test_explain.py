import csv
import io

import numpy as np
import pytest
from helpers import flowers_csv, patients_csv, symptoms_csv, write
from series import shops_csv
from tables import rentals_csv


def columns(outcome):
    assert outcome.status == 0, outcome.err
    header, *rows = csv.reader(io.StringIO(outcome.out))
    return dict(zip(header, zip(*rows, strict=True), strict=True))


def figures(cells):
    return np.array(cells, float)


def train(playground, file, *options):
    assert playground("train", "--data", file, "--epochs", 10, *options, "-o", "a.nnp").status == 0


def test_effects_add_up_to_the_predicted_number_whatever_else_is_in_the_file(playground, tmp_path):
    train(playground, file := write(tmp_path, rentals_csv()))
    found = columns(playground("explain", "a.nnp", file))
    effects = [f"effect({name})" for name in ("floor", "area", "town", "listed", "extras")]
    assert list(found) == ["baseline", *effects, "explained"]
    *parts, explained = figures(list(found.values()))
    assert sum(parts) == pytest.approx(explained, rel=1e-12)
    predicted = columns(playground("predict", "a.nnp", file))["prediction"]
    assert explained == pytest.approx(figures(predicted), rel=1e-6)
    lines = [",".join(line.split(",")[::-1]) for line in rentals_csv().splitlines()]
    alone = columns(playground("explain", "a.nnp", write(tmp_path, f"{lines[0]}\n{lines[9]}", "b")))
    assert figures(list(alone.values()))[1:-1, 0] == pytest.approx(
        [p[8] for p in parts[1:]], abs=1e-3
    )


def test_for_classes_it_explains_the_predicted_one_and_writes_no_formula(playground, tmp_path):
    train(playground, file := write(tmp_path, flowers_csv().replace("rose", "=rose")))
    found, predicted = (columns(playground(name, "a.nnp", file)) for name in ("explain", "predict"))
    assert found["class"] == predicted["prediction"]
    assert "'=rose" in found["class"]
    chances = figures([cells for name, cells in predicted.items() if name.startswith("p(")])
    assert figures(found["explained"]) == pytest.approx(chances.max(axis=0), abs=1e-6)


def test_the_predicted_class_follows_the_cut_off(playground, tmp_path):
    file = write(tmp_path, patients_csv(60))
    train(playground, file, "--target=ill", "--set=decision.cut_off=0.01")
    found, predicted = (columns(playground(name, "a.nnp", file)) for name in ("explain", "predict"))
    assert found["class"] == predicted["prediction"]
    assert figures(found["explained"]).min() < 0.5


def test_of_several_targets_it_explains_the_first_or_the_one_named(playground, tmp_path):
    train(playground, file := write(tmp_path, symptoms_csv(60)), "--target=fever", "--target=pet")
    first = playground("explain", "a.nnp", file)
    assert "Explained “fever”" in first.err
    pets = columns(playground("explain", "a.nnp", file, "--target", "pet"))
    chance = figures(columns(playground("predict", "a.nnp", file))["p(pet=dog)"])
    assert figures(pets["explained"]) == pytest.approx(np.maximum(chance, 1 - chance), abs=1e-6)
    assert "predicts fever, pet" in playground("explain", "a.nnp", file, "--target", "age").err


def test_the_output_replaces_only_earlier_explanations(playground, tmp_path):
    train(playground, file := write(tmp_path, flowers_csv(30, ('"a, b"', "colour", "kind"))))
    explain = "explain", "a.nnp", file, "-o"
    assert [playground(*explain, "why.csv").status for _ in range(2)] == [0, 0]
    playground("predict", "a.nnp", file, "-o", "predicted.csv")
    assert "not a table of explanations" in playground(*explain, "predicted.csv").err
    assert playground(*explain, "predicted.csv", "--force").status == 0
    assert "made from" in playground(*explain, file, "--force").err


def test_what_cannot_be_explained_is_refused_with_the_reason(playground, tmp_path):
    train(playground, file := write(tmp_path, flowers_csv()))
    playground("export", "a.nnp", "-o", "bare.nnp")
    playground("train", "printed-digits", "--epochs", 0, "-o", "images.nnp")
    sales = write(tmp_path, shops_csv(), "sales.csv")
    playground("train", "--data", sales, "--epochs", 0, "-o", "sales.nnp")
    for run, rows, reason in (
        ("bare.nnp", file, "without its data"),
        ("images.nnp", file, "reads images"),
        ("sales.nnp", sales, "is a forecast"),
        ("a.nnp", sales, "needs “length”"),
    ):
        outcome = playground("explain", run, rows)
        assert (outcome.status, outcome.out) == (2, "")
        assert reason in outcome.err
