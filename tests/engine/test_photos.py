"""Photos through a pretrained network: its download, its features, and the heat maps."""

import json
import shutil
import socket
import zipfile
from pathlib import Path

import numpy as np
import pytest
from helpers import trained, write_images
from photos import hub, photo, stand_in, write_photos
from PIL import Image
from recorded.record_resnet import drawn_pictures
from sklearn.ensemble import RandomForestClassifier

from engine.analysis.heat_maps import LastMaps, heat_map
from engine.common.downloads import NotDownloaded
from engine.common.errors import InputError
from engine.common.progress import Cancelled, no_progress
from engine.data.dataset import Dataset
from engine.data.photos import Photo
from engine.data.settings import Data
from engine.data.sources import load_table
from engine.experiments.suggestion import backbone_for, suggest
from engine.files.preset import read_preset
from engine.files.saved_run import read_run, save_run
from engine.pretrained import backbones
from engine.pretrained.backbones import BACKBONES
from engine.pretrained.extraction import extract_features
from engine.teaching.checking import check_lesson
from engine.training.run import Run
from engine.training.setup import Setup
from presets import LESSONS


@pytest.fixture
def backbone(monkeypatch, tmp_path):
    return stand_in(monkeypatch, tmp_path / "cache")[0]


@pytest.fixture
def folder(tmp_path):
    return write_photos(tmp_path / "discs")


def settings(folder, **more):
    return Data(file=str(folder), pretrained="resnet18", **more)


def suggested_run(folder):
    dataset = Dataset.prepare(load_table(data := settings(folder)), data)
    return trained(Run.start(Setup(suggest(data, dataset), dataset)), 100)


def features_of(table):
    return np.column_stack([each.values for each in table.columns[1:-1]])


def cancel(_):
    raise Cancelled


@pytest.mark.long
def test_the_real_network_gives_the_features_that_timm_does_and_its_lesson_holds(
    monkeypatch, tmp_path
):
    monkeypatch.setattr(backbones, "cache_folder", lambda: tmp_path)
    try:
        (real := BACKBONES["resnet18"]).fetch(no_progress)
    except InputError as error:
        if "offline" not in str(error):
            raise
        pytest.skip(str(error))
    recorded = json.loads((Path(__file__).parents[1] / "recorded/resnet18.json").read_text("utf-8"))
    assert np.max(recorded) > 1
    np.testing.assert_allclose(list(extract_features(real, drawn_pictures())), recorded, atol=1e-4)
    assert list(check_lesson(read_preset(LESSONS["lesson-transfer"]), seeds=1)) == []


def test_a_download_asks_only_for_the_fixed_revision_and_sends_no_token(monkeypatch, tmp_path):
    backbone, content = stand_in(monkeypatch, tmp_path, is_downloaded=False)
    monkeypatch.setenv("HF_TOKEN", "made-up")
    with hub(monkeypatch, content) as requests:
        with pytest.raises(Cancelled):
            backbone.fetch(cancel)
        assert not list(backbone.folder.iterdir())
        backbone.fetch((shares := []).append)
        count = len(requests)
        backbone.fetch(no_progress)
    assert (shares[-1], len(requests)) == (1, count)
    assert [path.read_bytes() for path in backbone.folder.iterdir()] == [content]
    assert all(backbone.file.revision in each.path for each in requests)
    assert not any("Authorization" in each.headers for each in requests)


@pytest.mark.parametrize(("status", "message"), [(200, "right checksum"), (404, "HTTP 404")])
def test_a_bad_download_is_not_kept(monkeypatch, tmp_path, status, message):
    backbone, content = stand_in(monkeypatch, tmp_path, is_downloaded=False)
    with hub(monkeypatch, content[::-1], status), pytest.raises(InputError, match=message):
        backbone.fetch(no_progress)
    assert not list(backbone.folder.iterdir())


def test_offline_the_message_says_where_to_put_the_file(monkeypatch, tmp_path):
    backbone, _ = stand_in(monkeypatch, tmp_path, is_downloaded=False)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(InputError, match="Are you offline") as refusal:
            backbone.fetch(no_progress)
    assert str(backbone.folder) in str(refusal.value)


def test_damaged_weights_count_as_not_downloaded(backbone, folder):
    path = backbone.folder / backbone.file.name
    path.write_bytes(path.read_bytes()[:-1] + b"!")
    with pytest.raises(NotDownloaded, match="playground download resnet18"):
        load_table(settings(folder))


def test_features_depend_on_neither_the_batch_nor_the_threads(backbone):
    pictures = np.random.default_rng(0).integers(256, size=(50, 96, 96, 3), dtype=np.uint8)
    together = list(extract_features(backbone, pictures, threads=2))
    backwards = list(extract_features(backbone, pictures[::-1], threads=1))
    np.testing.assert_array_equal(together, backwards[::-1])
    assert len(np.unique(together, axis=0)) == 50


def test_odd_files_keep_their_names_pictures_and_features_together(backbone, folder):
    plain = Image.open(folder / "red/00.png")
    grey = np.asarray(plain.convert("L"))
    Image.fromarray(grey).save(folder / "red/grey.png")
    Image.fromarray(grey.astype(np.uint16) * 257).save(folder / "blue/deep.png")
    (exif := Image.Exif())[274] = 6
    plain.transpose(Image.Transpose.ROTATE_90).save(folder / "red/turned.png", exif=exif)
    (folder / "blue/broken.jpg").write_bytes(b"no picture")
    table = load_table(settings(folder))
    names = [table["file"].text(value) for value in table["file"].values]
    assert names == [each.name for each in table.photos]
    assert "blue/broken.jpg" in table.notices[0]
    x = dict(zip(names, features_of(table), strict=True))
    np.testing.assert_array_equal(x["red/turned.png"], x["red/00.png"])
    np.testing.assert_allclose(x["blue/deep.png"], x["red/grey.png"], atol=0.01)
    assert np.abs(x["red/grey.png"] - x["red/00.png"]).max() > 0.05
    height, width, _ = table.photos[names.index("red/turned.png")].pixels().shape
    assert width / height == pytest.approx(4 / 3, abs=0.02)


def test_reading_can_be_cancelled(backbone, folder):
    with pytest.raises(Cancelled):
        load_table(settings(folder), cancel)


def test_a_photo_saved_twice_stays_on_one_side_of_the_split(backbone, folder):
    for path in list(folder.glob("*/*.png")):
        Image.open(path).resize((200, 150)).save(path.with_suffix(".jpg"), quality=90)
    dataset = Dataset.prepare(load_table(data := settings(folder)), data)
    parts = {}
    for each, part in zip(dataset.table.photos, dataset.parts, strict=True):
        parts.setdefault(each.name[:-4], set()).add(part)
    assert {len(each) for each in parts.values()} == {1}
    assert len(set(dataset.parts)) == 3


def test_it_is_suggested_only_for_large_images(folder, tmp_path):
    write_images(tmp_path / "small")
    packed = shutil.make_archive(tmp_path / "discs", "zip", folder)
    (tmp_path / "broken.zip").write_bytes(b"PK\x03\x04")
    assert (
        backbone_for(Data(file=str(folder)))
        is backbone_for(Data(file=packed))
        is BACKBONES["resnet18"]
    )
    assert not backbone_for(Data(file=packed, shape=(32, 32, 3)))
    assert not any(
        backbone_for(Data(file=str(tmp_path / n))) for n in ("small", "broken.zip", "no")
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"shape": (32, 32, 3)}, "size of its own"),
        ({"task": "reconstruction"}, "small images"),
        ({"target": "feature1"}, "each photo's folder"),
        ({"inputs": ("feature1",)}, "leave out data.inputs"),
        ({"features": ("x1*x2",)}, "Formulas"),
        ({"file": None}, "needs a file"),
        ({"file": __file__}, "takes image files"),
        ({"pretrained": "resnet50"}, "resnet18"),
    ],
)
def test_settings_that_do_not_suit_it_are_refused(backbone, folder, changes, message):
    def prepare():
        data = settings(folder).changed(**changes)
        Dataset.prepare(load_table(data), data)

    with pytest.raises(InputError, match=message):
        prepare()


def test_a_saved_run_keeps_its_photos_and_opens_without_the_weights(backbone, folder, tmp_path):
    save_run(run := suggested_run(folder), path := tmp_path / "run.nnp")
    shutil.rmtree(backbone.folder)
    shutil.rmtree(folder)
    opened = read_run(path)
    assert opened.dataset.table.photos == run.dataset.table.photos
    assert opened.final_scores() == run.final_scores()
    assert opened.final_scores()["test"]["accuracy"] == 1

    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "cut.nnp", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read("parts.npy" if name == "photos/bytes.npy" else name))
    with pytest.raises(InputError, match="damaged"):
        read_run(tmp_path / "cut.nnp")
    assert np.ptp(Photo("odd", b"no picture").pixels()) == 0


def test_a_linear_models_heat_map_is_its_class_activation_map(backbone, folder):
    run = suggested_run(folder)
    inputs, [weights] = run.dataset.inputs, run.weights()
    [(_, maps)] = LastMaps(backbone).of(run.dataset.table.photos[:1])
    logits = np.einsum("f,fyx->yx", weights["weight"][0] / inputs.scaler.spread, maps)
    for chosen, share in enumerate((-0.5, 0.5)):  # The two classes share one logit.
        heat = heat_map(run.model(), inputs, maps, chosen)
        np.testing.assert_allclose(heat, share * (logits - logits.mean()), atol=1e-3)


def test_the_heat_follows_the_disc_even_behind_a_forest(backbone, folder):
    dataset = suggested_run(folder).dataset

    class Forest:
        answers = (
            RandomForestClassifier(30, random_state=0).fit(dataset.x, dataset.y[:, 0]).predict_proba
        )

    def rightwards(corner):
        square = np.asarray(photo("red", np.random.default_rng(1), corner).resize((96, 96)))
        [(_, maps)] = LastMaps(backbone).of([Photo.of("new", square, 4 / 3)])
        heat = heat_map(Forest, dataset.inputs, maps, dataset.targets.classes.index("red"))
        return heat[:, -1].sum() - heat[:, 0].sum()

    assert rightwards((80, 20)) > rightwards((0, 20))
