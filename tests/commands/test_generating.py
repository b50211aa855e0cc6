import csv
import io

import numpy as np
import pytest
from helpers import flowers_csv, write, write_images
from PIL import Image

GENERATION = "--set", "data.task=generation"


@pytest.mark.parametrize("kind", ["diffusion", "vae", "gan"])
def test_a_table_is_generated_with_its_own_columns_and_by_class(playground, tmp_path, kind):
    write(tmp_path, flowers_csv(300, ("length", "colour", "=kind")))
    method = "--set", f"method.kind={kind}"
    report = playground("train", "data.csv", *GENERATION, *method, "-o", "m.nnp", "--json").json
    assert report["method"] == kind
    assert report["test"]["realism"] > 0.8
    header, *rows = csv.reader(io.StringIO(playground("generate", "m.nnp", "-n", 300).out))
    assert header == ["length", "'=kind"]
    assert sum(name == "rose" for _, name in rows) == pytest.approx(100, abs=3)
    roses = playground("generate", "m.nnp", "--prompt", "Rose").out.split()[1:]
    assert np.mean([float(line.split(",")[0]) for line in roses]) == pytest.approx(4, abs=0.3)


def test_samples_follow_the_seed_and_an_exported_model_gives_the_same(playground):
    playground("train", "diffusion", "--epochs", 1, "-o", "run.nnp")
    playground("export", "run.nnp", "-o", "model.nnp")
    first, again, other = (
        playground("generate", name, "-n", 5000, "--seed", seed).out
        for name, seed in (("run.nnp", 1), ("model.nnp", 1), ("run.nnp", 2))
    )
    assert first == again != other
    assert len(set(first.split())) == 5001


def test_pictures_go_to_a_sheet_that_the_next_may_replace(playground, tmp_path):
    write_images(tmp_path / "lines")
    playground("train", "lines", *GENERATION, "--epochs", 3, "-o", "m.nnp")
    for _ in range(2):
        assert not playground(
            "generate", "m.nnp", "-n", 9, "--prompt", "level", "-o", "a.png"
        ).status
    sheet = np.array(Image.open(tmp_path / "a.png"), float)
    assert sheet.shape == (3 * 42 - 2, 3 * 50 - 2)
    tile = sheet[:40, :48]
    assert tile.mean(axis=1).std() > 2 * tile.mean(axis=0).std()


def test_an_exported_preset_trains_the_same_run_again(playground):
    first = playground("train", "gan", "--epochs", 2, "-o", "run.nnp", "--json").json
    for name in ("run.toml", "run.gif", "run.csv", "run.csv", "run.npz", "run.onnx"):
        assert not playground("export", "run.nnp", "-o", name).status
    assert playground("train", "run.toml", "--json").json["test"] == first["test"]


def test_a_sweep_ranks_the_methods_by_quality(playground):
    vary = "--vary", "method.kind=diffusion,vae,gan", "--vary", "training.epochs=2"
    found = playground("sweep", "gan", *vary, "--jobs", 1, "--json").json
    best = max(found["trials"], key=lambda trial: trial["validation"]["quality"])
    assert found["best"] == best["settings"]


def test_what_a_generator_cannot_do_is_refused_in_words(playground, tmp_path):
    playground("train", "gan", "--epochs", 0, "-o", "run.nnp")
    write(tmp_path, "x1,x2\n1,2\n")
    for command, words in (
        ("predict run.nnp data.csv", "generates rows"),
        ("explain run.nnp data.csv", "generates rows"),
        ("compare run.nnp", "generates rows"),
        ("export run.nnp -o a.py", "for a network that predicts"),
        ("export run.nnp -o a.html", "for a network that predicts"),
        ("generate run.nnp --prompt 7", "no classes"),
        ("generate run.nnp -o a.png", "should end in .csv"),
        ("generate run.nnp -n 99999999", "limit"),
    ):
        outcome = playground(*command.split())
        assert outcome.status
        assert words in outcome.err, command
