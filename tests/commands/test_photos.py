"""Photos on the command line, from the download to the exports."""

import csv
import io
import runpy
import shutil
import sys

import numpy as np
import onnxruntime
import pytest
from photos import hub, stand_in, write_photos
from PIL import Image


@pytest.fixture
def backbone(playground, monkeypatch, tmp_path):
    """The stand-in, with run.nnp trained behind it and new photos in a folder."""
    backbone, _ = stand_in(monkeypatch, tmp_path / "cache")
    write_photos(tmp_path / "new", each=3, seed=1)
    assert not playground("train", write_photos(tmp_path / "discs"), "-o", "run.nnp").status
    return backbone


def predictions(playground, run="run.nnp"):
    return list(csv.DictReader(io.StringIO(playground("predict", run, "new").out)))


def test_it_is_suggested_and_then_used_once_it_is_downloaded(playground, monkeypatch, tmp_path):
    _, content = stand_in(monkeypatch, tmp_path / "cache", is_downloaded=False)
    train = "train", write_photos(tmp_path / "discs"), "--epochs", 1
    with hub(monkeypatch, content) as requests:
        assert "playground download resnet18" in playground(*train).err
        refused = playground(*train, "--set", "data.pretrained=resnet18")
        assert refused.status
        assert "has not been downloaded" in refused.err
        assert not requests
        assert "data.pretrained=resnet18" in playground("download", "resnet18").err
    assert "from ResNet-18's 24 features" in playground(*train).out
    assert "ResNet" not in playground(*train, "--set", "data.shape=[16,16,3]").out


def test_a_model_and_a_preset_carry_the_pretrained_network(playground, backbone, tmp_path):
    found = predictions(playground)
    assert list(found[0]) == ["file", "prediction", "p(blue)", "p(red)"]
    assert [each["prediction"] for each in found] == 3 * ["blue"] + 3 * ["red"]
    for name in ("model.nnp", "preset.toml"):
        playground("export", "run.nnp", "-o", name)
    assert predictions(playground, "model.nnp") == found
    assert playground("train", "preset.toml", "--json").json["test"]["accuracy"] == 1
    assert "takes image files" in playground("predict", "run.nnp", "preset.toml").err
    assert "heat maps" in playground("explain", "run.nnp", "new").err


@pytest.mark.parametrize("kind", ["backpropagation", "random_forest"])
def test_the_onnx_model_takes_photos_of_any_size(playground, backbone, kind):
    assert not playground(
        "train", "discs", "--set", f"method.kind={kind}", "-o", "run.nnp", "--force"
    ).status
    Image.open("new/red/00.png").resize((50, 70)).save("new/red/small.png")
    playground("export", "run.nnp", "-o", "model.onnx")
    session = onnxruntime.InferenceSession("model.onnx")
    for each in predictions(playground):
        pixels = np.asarray(Image.open(f"new/{each['file']}"))
        chances, said = session.run(None, {"pictures": np.array([pixels, pixels])})
        assert list(said) == 2 * [each["prediction"]]
        assert chances[1, 1] == pytest.approx(float(each["p(red)"]), abs=1e-3)


def test_the_script_predicts_from_photos_in_pytorch(playground, backbone, monkeypatch, capsys):
    torch = pytest.importorskip("torch")
    playground("export", "run.nnp", "-o", "script.py")
    paths = [f"new/{each['file']}" for each in predictions(playground)]
    chances = [float(each["p(red)"]) for each in predictions(playground)]
    monkeypatch.setattr(sys, "argv", ["script.py", paths[0], paths[-1]])
    script = runpy.run_path("script.py", run_name="__main__")
    assert capsys.readouterr().out == f"{paths[0]}\tblue\n{paths[-1]}\tred\n"
    theirs = torch.cat(list(script["outputs_for"](paths))).sigmoid()
    np.testing.assert_allclose(theirs, chances, atol=1e-5)


def test_the_weights_and_the_report_include_it(playground, backbone, tmp_path):
    for _ in range(2):  # The second time, it must know the file for its own.
        assert not playground("export", "run.nnp", "-o", "weights.npz").status
    with np.load("weights.npz") as arrays:
        assert arrays["0.weight"].shape == (1, 24)
        assert arrays["resnet18/conv1.weight"].shape == (8, 3, 7, 7)
    playground("export", "run.nnp", "-o", report := tmp_path / "report.html")
    assert "Apache-2.0" in report.read_text("utf-8")
    assert report.read_text("utf-8").count('alt="Its heat map"') >= 2
    shutil.rmtree(backbone.folder)
    playground("export", "run.nnp", "-o", report)
    assert "had not been downloaded" in report.read_text("utf-8")
