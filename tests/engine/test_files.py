import io
import os
import re
import tomllib
import zipfile

import numpy as np
import pytest
from helpers import dense, dropout, flat, flowers_csv, same_weights, start, trained, write

from engine.common.atomic import write_atomically
from engine.common.errors import InputError, MissingFile
from engine.experiments import editing
from engine.files.preset import read_preset, save_preset
from engine.files.saved_run import read_run, save_run
from engine.networks.optimizers import OPTIMIZERS
from engine.training.edits import apply_edit
from engine.training.run import Run
from engine.training.setup import Setup
from engine.training.trainer import Trainer


def reopened(run, folder):
    save_run(run, folder / "run.nnp")
    return read_run(folder / "run.nnp")


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_twenty_epochs_saved_and_twenty_more_are_exactly_forty(tmp_path, optimizer):
    run = start(
        layers=[dense(6), dropout(0.2 if OPTIMIZERS[optimizer].update else 0)],
        training={"optimizer": optimizer, "weight_decay": 0.01, "loss": "mse"},
    )
    whole, resumed = trained(run, 40), trained(reopened(trained(run, 20), tmp_path), 20)
    assert same_weights(resumed, whole)
    assert np.array_equal(
        flat(resumed.showing("best").weights()), flat(whole.showing("best").weights())
    )
    assert (
        resumed.state.history.curves["train_loss"].tolist()
        == whole.state.history.curves["train_loss"].tolist()
    )


def test_a_run_saved_mid_epoch_after_an_edit_goes_on_exactly(tmp_path):
    trainer = Trainer(start())
    trainer.advance(17)
    run = apply_edit(
        trainer.run(), editing.change(trainer.run().experiment, "training", batch_size=7)
    )
    again = reopened(run, tmp_path)
    assert again.state.marks == run.state.marks != ()
    assert same_weights(trained(again, 2), trained(run, 2))


def test_a_run_needs_no_other_file_and_holds_no_unused_column(tmp_path):
    lines = flowers_csv().splitlines()
    named = [
        f"name,{lines[0]}",
        *(f"Private Person {i},{line}" for i, line in enumerate(lines[1:])),
    ]
    data = write(tmp_path, "\n".join(named))
    run = trained(start(data={"file": str(data)}), 5)
    data.unlink()
    again = reopened(run, tmp_path)
    assert again.final_scores() == run.final_scores()
    resplit = apply_edit(again, editing.change(again.experiment, "data", split=(0.5, 0.5, 0.0)))
    assert np.bincount(resplit.dataset.parts).tolist() == [45, 45]
    with zipfile.ZipFile(tmp_path / "run.nnp") as archive:
        assert not any(b"Private" in archive.read(name) for name in archive.namelist())


def npy(values):
    content = io.BytesIO()
    np.save(content, values, allow_pickle=True)
    return content.getvalue()


@pytest.mark.parametrize(
    ("member", "content"),
    [
        ("run.json", b"[]"),
        ("run.json", b'{"format": 7}'),
        ("last/0.weight.npy", npy(np.zeros((3, 3), np.float32))),
        ("last/0.bias.npy", npy(np.full(8, np.nan, np.float32))),
        ("parts.npy", npy(np.ones(600, np.uint8))),
        ("columns/0.npy", npy(np.array([print], object))),
        ("gaps/0.npy", npy(np.array([10**6]))),
        ("preset.toml", b"layers = []"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_run_is_refused(tmp_path, member, content):
    save_run(trained(start(), 1), tmp_path / "good.nnp")
    with (
        zipfile.ZipFile(tmp_path / "good.nnp") as good,
        zipfile.ZipFile(tmp_path / "bad.nnp", "w") as bad,
    ):
        for name in good.namelist():
            bad.writestr(name, content if name == member else good.read(name))
    with pytest.raises(InputError, match=r"bad\.nnp"):
        read_run(tmp_path / "bad.nnp")


def test_a_saved_preset_spells_everything_out_and_gives_the_same_run(tmp_path):
    (tmp_path / "presets").mkdir()
    run = start(
        title='a "b"\n[c]',
        data={"file": str(write(tmp_path, flowers_csv()))},
        layers=[dense(3), dropout(0.1)],
    )
    save_preset(run.setup, path := tmp_path / "presets/mine.toml")
    values = tomllib.loads(path.read_text("utf-8"))
    assert (values["data"]["file"], values["data"]["inputs"]) == (
        "../data.csv",
        ["length", "colour"],
    )
    assert set(values["training"]) == set(type(run.experiment.training).model_fields)
    assert values["title"] == run.experiment.title
    assert same_weights(trained(Run.start(Setup.load(read_preset(path))), 3), trained(run, 3))


def test_a_linear_model_stays_linear_when_saved(tmp_path):
    save_preset(start(layers=[]).setup, tmp_path / "a.toml")
    assert read_preset(tmp_path / "a.toml").layers == ()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "[training]\noptimiser = 'sgd'",
            "training.optimiser is not a setting. Did you mean optimizer?",
        ),
        (
            "[training]\noptimizer = 'adm'",
            "training.optimizer cannot be 'adm'. It must be one of sgd, momentum,",
        ),
        (
            "[training]\nlearning_rate = nan",
            "training.learning_rate cannot be nan. It must be a number from 0",
        ),
        (
            "[training]\nbatch_size = true",
            'must be a whole number from 1 up to 1,000,000,000, or "all"',
        ),
        (
            "[[layers]]\nkind = 'dense'\nunits = 0",
            "layers.0.units cannot be 0. It must be a whole number from 1",
        ),
        ("[[layers]]\nkind = 'dense'\nrate = 0.1", "layers.0.rate is not a setting"),
        ("[[layers]]\nkind = 'dence'", "layers.0.kind must be one of activation, add, attention,"),
        ("[[layers]]\nunits = 3", "layers.0.kind must be one of activation, add, attention,"),
        ("layers = [3]", "layers.0"),
        ("data = 3", "data cannot be 3"),
        ("[data]\nsplit = [0.5, 0.2, 0.1]", "data.split: the three shares must add up to 1"),
        ("[data]\nbuiltin = 'xor'\nfile = 'a.csv'", "only one of builtin, file, x and"),
        ("[data]\nx = [[1], [2, 3]]\ny = [0, 1]", "same number of values"),
        ("format = 3", "it has format 3"),
        ("title = ", "not valid TOML"),
    ],
)
def test_a_bad_preset_is_explained(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"^bad\.toml: .*{re.escape(message)}"):
        read_preset(write(tmp_path, text, "bad.toml"))


def test_a_moved_data_file_is_told_apart_from_other_errors(tmp_path):
    with pytest.raises(MissingFile) as caught:
        Setup.load(read_preset(write(tmp_path, "\ufeff[data]\r\nfile = 'gone.csv'\r\n", "a.toml")))
    assert caught.value.path == tmp_path / "gone.csv"


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    path = write(tmp_path, "old", "a.toml")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InputError, match="No space left"):
        save_preset(start().setup, path)
    assert [(each.name, each.read_text("utf-8")) for each in tmp_path.iterdir()] == [
        ("a.toml", "old")
    ]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes.")
def test_saving_keeps_a_files_mode(tmp_path):
    path = write(tmp_path, "old")
    path.chmod(0o640)
    write_atomically(path, b"new")
    assert (path.read_text("utf-8"), path.stat().st_mode & 0o777) == ("new", 0o640)
