"""Several yes/no targets, from training to predictions and exports."""

import csv
import importlib.util
import json
import runpy

import numpy as np
import onnxruntime
import pytest
from helpers import SYMPTOMS, symptoms_csv, write

PROBABILITIES = ["p(fever=1)", "p(cough=Ja)", "p(rash=x)", "p(pet=dog)"]


@pytest.fixture
def report(playground, tmp_path):
    """Of training the run a.nnp."""
    write(tmp_path, symptoms_csv())
    write(tmp_path, symptoms_csv(seed=1), "new.csv")
    targets = [f"--target={name}" for name in SYMPTOMS]
    weighted = "--set=training.class_weights=balanced"
    return playground(
        "train", "--data=data.csv", *targets, weighted, "--epochs=30", "-oa.nnp", "--json"
    ).json


def predicted(playground, *options, model="a.nnp"):
    """The rows of new.csv with their predictions, then the labels and the probabilities alone."""
    rows = list(csv.DictReader(playground("predict", model, "new.csv", *options).out.splitlines()))
    labels = np.array([[row[f"prediction({name})"] for name in SYMPTOMS] for row in rows])
    return rows, labels, np.array([[row[name] for name in PROBABILITIES] for row in rows], float)


def test_they_are_scored_as_classes_and_predicted_in_their_own_spelling(playground, report):
    assert (report["task"], list(report["test"])) == ("classification", ["loss", "accuracy"])
    rows, labels, _ = predicted(playground)
    assert (labels == [[row[name] for name in SYMPTOMS] for row in rows]).mean(axis=0).min() > 0.85
    playground("export", "a.nnp", "-o", "model.nnp")
    assert predicted(playground, model="model.nnp")[0] == rows
    playground("export", "a.nnp", "-o", "a.toml")
    assert playground("train", "a.toml", "--json").json["test"] == report["test"]


def test_the_threshold_holds_for_each_target_by_itself(playground, report):
    _, labels, chances = predicted(playground, "--threshold", 0.9)
    is_unsure = np.abs(chances - 0.5) < 0.4
    assert np.array_equal(labels == "not sure", is_unsure)
    assert (is_unsure.any(axis=1) & ~is_unsure.all(axis=1)).any()


def test_earlier_predictions_are_replaced(playground, report):
    assert [playground("predict", "a.nnp", "new.csv", "-op.csv").status for _ in "ab"] == [0, 0]


def test_onnx_agrees_with_predict(playground, report):
    playground("export", "a.nnp", "-o", "a.onnx")
    rows, labels, chances = predicted(playground)
    session = onnxruntime.InferenceSession("a.onnx")
    numbers = np.array([[row[name] for name in report["inputs"]] for row in rows], np.float32)
    found = session.run(["probabilities", "prediction"], {"numbers": numbers})
    assert found[0] == pytest.approx(chances, abs=1e-4)
    assert found[1].tolist() == labels.tolist()
    assert json.loads(session.get_modelmeta().custom_metadata_map["classes"])[1] == ["Nein", "Ja"]


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs PyTorch")
def test_the_pytorch_script_gives_the_same_scores(playground, report, capsys):
    playground("export", "a.nnp", "-o", "a.py")
    script = runpy.run_path("a.py")
    (network := script["Network"]()).load_state_dict(script["weights"]("exported"))
    rows = tuple(script["unpack"](script["DATA_FILE"], "test").values())
    script["report"]("exported", network, {"test": rows})
    *_, loss, _, accuracy = capsys.readouterr().out.split()
    assert [float(loss), float(accuracy)] == pytest.approx([*report["test"].values()], abs=1e-4)
