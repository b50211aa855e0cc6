"""The commands say what their scores measure."""

import numpy as np
from tables import patients, walks, write_table


def test_a_coin_toss_for_each_patient_scores_well_only_on_known_patients(playground, tmp_path):
    path = write_table(tmp_path, patients(np.random.default_rng(0), count=100))
    report = playground("train", path, "--epochs", 200, "-o", "run.nnp", "--json").json
    assert report["split_by"] == "group"
    assert report["test"]["accuracy"] < 0.8
    assert 0.3 < report["baseline"]["test"]["accuracy"] < 0.7
    text = playground("train", "run.nnp", "--epochs", 0).out
    assert "on new patients" in text
    assert "--set data.split_by=rows" in text
    other = playground("train", path, "--set", "data.split_by=rows", "--epochs", 200, "--json").json
    assert (other["split_by"], other["test"]["accuracy"] > 0.9) == ("rows", True)


def test_unrelated_walks_are_cross_validated_forwards(playground, tmp_path):
    path = write_table(tmp_path, walks(np.random.default_rng(0)))
    report = playground("compare", path, "--epochs", 5, "--folds", 2, "--jobs", 1, "--json").json
    assert report["split_by"] == "time"
    assert max(model["mean"] for model in report["models"]) < 0.3
