import os
import subprocess
import sys

import numpy as np
import pytest
from helpers import flowers_csv, same_weights, sensors_csv, write

from engine.data.builtin import SHIPPED
from engine.files.saved_run import read_run
from playground.common.system_check import explain_missing_library


def test_penguins_are_told_apart_with_only_a_file_and_a_target(playground):
    options = "train", "--data", SHIPPED["penguins"].path, "--target", "species", "--json"
    reports = [playground(*options, "--seed", seed).json for seed in range(5)]
    assert np.mean([report["test"]["accuracy"] for report in reports]) >= 0.95
    assert reports[0]["rows"] == {"train": 206, "validation": 69, "test": 69}
    assert list(reports[0]) == [
        *("task", "target", "inputs", "rows", "split_by", "parameters", "epochs", "stopped"),
        *("seconds", "train", "validation", "test", "baseline", "method"),
    ]


def test_a_saved_run_trains_so_many_more_epochs(playground, tmp_path):
    playground("train", "penguins", "--epochs", 20, "-o", "a.nnp")
    assert (
        playground("train", "a.nnp", "--epochs", 20, "-o", "a.nnp", "--json").json["epochs"] == 40
    )
    playground("export", "a.nnp", "-o", "a.toml")
    playground("train", "a.toml", "-o", "b.nnp")
    assert same_weights(read_run(tmp_path / "a.nnp"), read_run(tmp_path / "b.nnp"))


def test_set_takes_toml_and_bare_words(playground):
    changes = (
        "layers.0.units=3",
        "layers.1.activation=relu",
        "data.split=[1,0,0]",
        "data.builtin=wave",
    )
    report = playground(
        "train", "two-spirals", "--epochs", 0, "--json", *(f"--set={c}" for c in changes)
    ).json
    assert (report["parameters"], report["validation"], report["epochs"]) == (6 + 24 + 7, None, 0)
    assert set(report["train"]) == {"loss", "r2", "rmse"}


def test_a_lessons_steps_are_checked_when_they_come_from_set(playground):
    result = playground("train", "xor", "--set", 'steps=[{view="Nowhere"}]')
    assert "steps.0.view cannot be 'Nowhere'" in result.err


def test_a_preset_can_be_given_other_data(playground, tmp_path):
    report = playground(
        "train", "circle-features", "--data", write(tmp_path, flowers_csv()), "--json"
    ).json
    assert (report["target"], report["parameters"]) == ("kind", 15)


def test_a_preset_that_names_no_data_keeps_its_keys_for_the_file(playground, tmp_path):
    np.savez(tmp_path / "flat.npz", x=np.arange(240.0).reshape(40, 6), y=np.arange(40) % 2)
    write(tmp_path, "data.shape = [6, 1]\nlayers = [{kind = 'rnn', units = 1}]", "rnn.toml")
    assert playground("train", "rnn.toml", "--data", "flat.npz", "--json").json["parameters"] == 6

    write(tmp_path, "t,level\n" + "".join(f"{t},{t % 7 / 3}\n" for t in range(60)), "series.csv")
    write(tmp_path, "layers = []\n[data]\ntask = 'forecast'\nwindow = 7", "forecast.toml")
    options = "--data", "series.csv", "--target", "level", "--json"
    report = playground("train", "forecast.toml", *options).json
    assert (report["task"], report["parameters"]) == ("forecast", 8)


def test_divergence_has_status_3_and_still_saves(playground, tmp_path):
    changes = "--set=training.optimizer=sgd", "--set=training.learning_rate=1000"
    outcome = playground("train", "fit-a-curve", *changes, "--json", "-o", "a.nnp")
    assert (outcome.status, outcome.json["stopped"]) == (3, "diverged")
    assert "learning rate" in outcome.err
    assert read_run(tmp_path / "a.nnp").state.counters.epoch == outcome.json["epochs"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train nonesuch", "neither a file nor a shipped preset"),
        ("nonesuch.toml", "no such file"),
        ("train --data gone.csv", "no such file"),
        ("train iris --target Species", "Did you mean “species”"),
        ("train --set layers.9.units=2", "There are 2 layers"),
        ("train --set training.rate=2", "training.rate is not a setting"),
        ("train --set epochs", "KEY=VALUE"),
        ("train --epochs -1", "training.epochs cannot be -1"),
        ("train fit-a-curve --set training.loss=hinge", "must be one of mse"),
        ("train --set layers.0.weights=[[1]]", "layers.0.weights must be 8 rows of 2"),
        ("train --set data.missing=true", "data.missing cannot be True"),
        ("train --data ~nobody-here/x", "no such file"),
        ("train " + "x" * 300, "neither a file" if sys.platform == "win32" else "too long"),
        ("train -o nowhere/a.nnp", "no folder"),
        ("export gone.nnp -o a.npz", "no such file"),
    ],
)
def test_bad_input_has_status_2_and_a_plain_message(playground, arguments, message):
    outcome = playground(*arguments.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_a_saved_run_given_its_file_again_notices_new_rows(playground, tmp_path):
    playground("train", "--data", write(tmp_path, flowers_csv(60)), "--epochs", 5, "-o", "a.nnp")
    again = "train", "a.nnp", "--data", "data.csv", "--epochs", 5, "--json"
    assert playground(*again).json["epochs"] == 10
    write(tmp_path, flowers_csv(100))
    report = playground(*again).json
    assert (report["epochs"], report["rows"]["train"]) == (5, 60)
    assert playground("train", "a.nnp", "--target", "length", "--json").json["task"] == "regression"


def test_presets_are_listed(playground):
    listed = playground("presets", "--json").json
    assert len(listed) >= 6
    assert listed[0] == {"name": "two-spirals", "title": "Two spirals"}


def test_exported_weights_have_pytorchs_names_and_shapes(playground, tmp_path):
    playground("train", "penguins", "-o", "a.nnp")
    playground("export", "a.nnp", "-o", "a.npz")
    with np.load(tmp_path / "a.npz") as arrays:
        shapes = {name: values.shape for name, values in arrays.items()}
        assert shapes == {"0.weight": (8, 10), "0.bias": (8,), "1.weight": (3, 8), "1.bias": (3,)}
        assert np.array_equal(
            arrays["0.weight"], read_run(tmp_path / "a.nnp").state.best.weights[0]["weight"]
        )


def test_an_export_never_replaces_the_data(playground, tmp_path):
    np.savez(tmp_path / "data.npz", x=np.arange(20.0), y=np.arange(20) % 2)
    playground("train", "--data", "data.npz", "-o", "a.nnp")
    assert "the result is made from" in playground("export", "a.nnp", "-o", "data.npz").err


def test_training_imports_no_qt_and_no_engine_py_of_the_users(tmp_path):
    write(tmp_path, "raise SystemExit('the wrong engine')", "engine.py")
    command = [sys.executable, "-X", "importtime", "-m", "playground", "train", "--epochs", "1"]
    imports = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, check=True
    ).stderr
    assert "engine.training.trainer" in imports
    assert "PySide6" not in imports


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display.")
def test_a_missing_display_is_named(playground, monkeypatch):
    for name in {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & set(os.environ):
        monkeypatch.delenv(name)
    assert "no display" in playground().err


@pytest.mark.parametrize(
    ("library", "package"),
    [
        ("libxcb-icccm.so.4", "libxcb-icccm4"),
        ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
        ("libEGL.so.1", "libegl1"),
        ("libdbus-1.so.3", "libdbus-1-3"),
        ("libglib-2.0.so.0", "libglib2.0-0"),
    ],
)
def test_a_missing_library_is_named_with_its_package(library, package):
    message = explain_missing_library(f"{library}: cannot open shared object file: No such file")
    assert f"apt install {package}." in message


def test_a_tensorflow_playground_link_is_a_source(playground):
    result = playground(
        "train", "https://playground.tensorflow.org/#seed=0.59704", "--epochs", 1, "--json"
    )
    assert result.json["rows"] == {"train": 250, "validation": 250, "test": 0}
    assert playground("train", "https://example.org/a.toml").status == 2


def test_a_marker_that_several_columns_share_is_a_gap_and_no_signal(playground, tmp_path):
    marked, blank = (
        playground("train", write(tmp_path, sensors_csv(gap)), "--json") for gap in ("-200", "NA")
    )
    assert "Took -200 for a gap" in marked.err
    assert marked.json["test"] == blank.json["test"]
    assert marked.json["test"]["r2"] < 0.1
    meant = playground(
        "train", write(tmp_path, sensors_csv()), "--set", "data.missing=[]", "--json"
    )
    assert sum(meant.json["rows"].values()) == 300
