"""The commands on text."""

import csv
import io
import json

import numpy as np
import onnxruntime
import pytest
from helpers import write

from engine.data.builtin import LANGUAGE


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def names(playground, tmp_path):
    lines = LANGUAGE["names"].make(None)["name"][::3]
    path = write(tmp_path, "\n".join(lines), "names.txt")
    return playground("train", path, "--epochs", 6, "-o", "run.nnp", "--json").json


def test_a_list_is_learnt_with_no_settings_and_gives_samples(playground, tmp_path, names):
    assert (names["task"], names["split_by"]) == ("text", "rows")
    assert names["test"]["loss"] < names["baseline"]["test"]["loss"] < 2.6

    def samples(*options):
        return playground("generate", "run.nnp", *options).out.splitlines()

    assert samples("-n", 30) == samples("-n", 30) != samples("-n", 30, "--seed", 1)
    assert len(set(samples("-n", 30))) > 20
    assert {each[:2] for each in samples("--prompt", "ma")} == {"ma"}
    assert len(set(samples("--temperature", 0))) == 1
    assert "has no “Ж”" in playground("generate", "run.nnp", "--prompt", "Ж").err
    playground("export", "run.nnp", "-o", "model.nnp")
    playground("generate", "model.nnp", "-o", "out.txt")
    assert (tmp_path / "out.txt").read_text("utf-8").splitlines() == samples()
    assert "--force" in playground("generate", "run.nnp", "-o", "out.txt").err


def test_each_lines_loss_is_what_the_onnx_model_gives(playground, tmp_path, names):
    result = playground("predict", "run.nnp", write(tmp_path, "anna\nЖ\nxqz", "new.txt"))
    anna, foreign, odd = table(result.out)
    assert float(anna["loss"]) < float(odd["loss"])
    assert (foreign["loss"], "In row 2" in result.err) == ("", True)
    playground("export", "run.nnp", "-o", "model.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    symbols = json.loads(session.get_modelmeta().custom_metadata_map["symbols"])
    tokens = [0, *map(symbols.index, "anna"), 0]
    chances = session.run(None, {"tokens": np.array([tokens[:-1]])})[0][0]
    assert float(anna["loss"]) == pytest.approx(-np.log(chances[range(5), tokens[1:]]).mean(), 1e-4)


def test_dates_are_translated_with_the_default_settings(playground, tmp_path):
    days = np.datetime64("1990-01-01") + np.random.default_rng(0).permutation(9000)[:2100]
    lines = [f"{day.item():%d/%m/%Y},{day}" for day in days]
    old = write(tmp_path, "\n".join(["date,iso", *lines[100:]]))
    new = write(tmp_path, "\n".join(["date,iso", *lines[:100]]), "new.csv")
    task = "--set", "data.task=translation", "--epochs", 8
    assert (
        playground("train", old, *task, "-o", "run.nnp", "--json").json["test"]["accuracy"] > 0.95
    )
    result = playground("predict", "run.nnp", new)
    share = np.mean([row["prediction"] == row["iso"] for row in table(result.out)])
    assert share > 0.9
    assert f"{share:.1%} wholly right" in result.err
    assert playground("generate", "run.nnp", "--prompt", "17/03/1999").out == "1999-03-17\n"
    assert "--prompt" in playground("generate", "run.nnp").err


def test_running_text_gives_a_line_a_sample_and_the_bigram_is_its_baseline(playground):
    method = "--set", "data.builtin=alice", "--set", "method.kind=bigram"
    report = playground("train", *method, "-o", "run.nnp", "--json").json
    assert report["test"] == pytest.approx(report["baseline"]["test"], rel=1e-4)
    lines = playground("generate", "run.nnp", "-n", 3, "--length", 900).out.splitlines()
    assert [len(line.replace(r"\n", "\n")) for line in lines] == [900] * 3


def test_a_sweep_ranks_text_by_its_loss_and_other_runs_do_not_generate(playground):
    vary = "--vary", "training.learning_rate=0,0.01", "--epochs", 1, "--seeds", 1, "--jobs", 1
    assert playground("sweep", "names", *vary, "--json").json["best"] == {
        "training.learning_rate": 0.01
    }
    assert "not cross-validated" in playground("compare", "names").err
    playground("train", "xor", "--epochs", 1, "-o", "run.nnp")
    assert "This model predicts" in playground("generate", "run.nnp").err
