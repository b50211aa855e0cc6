"""Input past a limit is refused before its memory is taken, and saving never harms the old file."""

import gzip
import os
import signal
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from helpers import shipped, write

from engine.data.dataset import Dataset
from engine.files.saved_run import read_run, save_run
from engine.training.trainer import Trainer

COMMAND = [sys.executable, "-m", "playground"]


def limited(kind, limit, *arguments, folder):
    resource = pytest.importorskip("resource")
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        preexec_fn=lambda: resource.setrlimit(getattr(resource, kind), (limit, limit)),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        cwd=folder,
        capture_output=True,
        text=True,
    )


def preset(text):
    return lambda folder: write(folder, text, "a.toml")


def gzip_bomb(folder):
    return write(folder, gzip.compress(b"1,2\n" * 2_500_000) * 300, "a.csv.gz")


def zip_bomb(name, member, megabytes):
    def make(folder):
        with zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(member, b"0")
            archive.filelist[0].file_size = megabytes * 10**6
        return folder / name

    return make


def array_that_claims_too_much(folder):
    with zipfile.ZipFile(folder / "a.npz", "w") as archive:
        for name in ("x.npy", "y.npy"):
            with archive.open(name, "w") as member:
                header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**5)}
                np.lib.format.write_array_header_1_0(member, header)
    return folder / "a.npz"


WIDE = '[[layers]]\nkind = "dense"\nunits = 16000\n'
NORM = '[[layers]]\nkind = "batch_norm"\n'
TOO_MUCH = {
    "parameters": (preset(WIDE * 3), "limit is 20,000,000"),
    "activations": (
        preset(
            'data.builtin = "road"\nlayers = [{kind = "conv", filters = 1024}, {kind = "pool"}]'
        ),
        "limit is 1,000,000",
    ),
    "batch": (
        preset(f'data.points = 100000\ntraining.batch_size = "all"\n{WIDE}{NORM}'),
        "at most",
    ),
    "points": (preset("data.points = 1000000000"), "up to 1,000,000"),
    "generated images": (preset('data = {builtin = "road", points = 1000000}'), "at most"),
    "generated sequences": (
        preset('data = {builtin = "remember", points = 1000000, length = 500}'),
        "at most",
    ),
    "windows": (preset('data = {builtin = "waves", points = 1000000, window = 2000}'), "limit"),
    "features": (
        preset(f"data.points = 1000000\ndata.features = {[f'x1+{n}' for n in range(1000)]}"),
        "limit",
    ),
    "layers": (preset('[[layers]]\nkind = "dropout"\n' * 5000), "at most 200"),
    "nesting": (preset("data.x = " + "[" * 100_000 + "]" * 100_000), "nested"),
    "nested steps": (preset("[[steps]]\nset." + "a." * 3000 + "a = 1"), "nested"),
    "formula": (preset(f"data.features = ['{'(' * 5000}x1{')' * 5000}']"), "formula"),
    "gzip": (gzip_bomb, "1,000 MB"),
    "run": (zip_bomb("a.nnp", "run.json", 4200), "4,000 MB"),
    "arrays": (zip_bomb("a.npz", "x.npy", 3000), "1,000 MB"),
    "array header": (array_that_claims_too_much, "damaged"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux heeds a cap on memory.")
@pytest.mark.parametrize("name", TOO_MUCH)
def test_too_much_is_refused_within_two_gigabytes(tmp_path, name):
    make, message = TOO_MUCH[name]
    result = limited("RLIMIT_AS", 2 * 10**9, "train", make(tmp_path), folder=tmp_path)
    assert result.returncode == 2, result.stderr[-500:]
    assert message in result.stderr


def test_a_full_disk_leaves_the_old_run_whole(tmp_path):
    save_run(shipped("xor"), path := tmp_path / "a.nnp")
    before = path.read_bytes()
    result = limited(
        "RLIMIT_FSIZE", 4000, "train", path, "--epochs", 0, "-o", path, folder=tmp_path
    )
    assert (result.returncode, path.read_bytes()) == (2, before)
    assert list(tmp_path.iterdir()) == [path]


def test_a_kill_in_the_middle_of_saving_leaves_the_old_run_whole(tmp_path):
    save_run(shipped("xor"), path := tmp_path / "a.nnp")
    before = path.read_bytes()
    code = (
        "import os, sys; from engine.files.saved_run import *;"
        "os.fsync = lambda _: os.kill(os.getpid(), 9); path = Path(sys.argv[1]);"
        "run = read_run(path); save_run(run, path, [run])"
    )
    assert subprocess.run([sys.executable, "-c", code, path]).returncode in (-9, 9)
    assert path.read_bytes() == before


def test_ctrl_c_saves_what_has_been_learnt(playground, tmp_path, monkeypatch):
    advance_for = Trainer.advance_for

    def interrupted(trainer, *arguments, **options):
        advance_for(trainer, *arguments, **options)
        if trainer.epoch:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Trainer, "advance_for", interrupted)
    result = playground("train", "xor", "--epochs", 10**11, "-o", "a.nnp", "--json")
    assert (result.status, result.json["stopped"]) == (130, "interrupted")
    assert read_run(tmp_path / "a.nnp").state.counters.epoch == result.json["epochs"] > 0


def test_two_copies_can_fill_an_empty_cache_at_once(tmp_path):
    command = [*COMMAND, "train", "perceptron", "--json"]
    options = {"env": os.environ | {"PLAYGROUND_CACHE": str(tmp_path)}, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **options) as one, subprocess.Popen(command, **options) as other:
        assert all(b'"accuracy": 1.0' in each.communicate()[0] for each in (one, other))


def test_ctrl_c_while_reading_ends_quietly_and_writes_nothing(playground, tmp_path, monkeypatch):
    monkeypatch.setattr(Dataset, "prepare", lambda *_: signal.raise_signal(signal.SIGINT))
    result = playground("train", "xor", "-o", "a.nnp")
    assert (result.status, list(tmp_path.iterdir())) == (130, [])
