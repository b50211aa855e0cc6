"""No command loses work: what -o may replace, signals, full disks and resuming."""

import os
import signal
import subprocess
import sys
import time
import zipfile

import numpy as np
import pytest
from helpers import flowers_csv, same_weights, write

from engine.common.workers import Workers
from engine.files import outputs
from engine.files.saved_run import read_run
from engine.training.trainer import Trainer

COMMAND = [sys.executable, "-m", "playground"]
on_posix = pytest.mark.skipif(os.name != "posix", reason="It needs signals and resource limits.")


@pytest.fixture
def trained(playground, tmp_path):
    playground("train", "--data", write(tmp_path, flowers_csv()), "--epochs", 5, "-o", "m.nnp")
    write(tmp_path, flowers_csv(9), "new.csv")
    return tmp_path / "m.nnp"


def assert_needs_force(playground, path, *command):
    before, outcome = path.read_bytes(), playground(*command, "-o", path.name)
    assert (outcome.status, path.read_bytes()) == (2, before)
    assert "--force" in outcome.err
    assert playground(*command, "-o", path.name, "--force").status == 0
    assert path.read_bytes() != before


def test_a_run_is_not_replaced_by_its_own_restart(playground, trained):
    assert playground("train", trained, "--seed", 1, "-o", "other.nnp").status == 0
    assert playground("train", trained, "--set", "training.l2=0.1", "-o", trained).status == 0
    assert_needs_force(playground, trained, "train", trained, "--seed", 1)


@pytest.mark.parametrize(
    "suffix", [".nnp", ".onnx", ".py", ".npz", ".csv", ".toml", ".png", ".svg", ".gif"]
)
def test_an_export_replaces_its_like_and_nothing_else(playground, trained, tmp_path, suffix):
    for _ in range(2):
        assert playground("export", trained, "-o", f"out{suffix}").status == 0
    mine = write(tmp_path, "epoch,train_loss,note\r\n1,2,3\r\n", f"mine{suffix}")
    assert_needs_force(playground, mine, "export", trained)


@pytest.mark.parametrize("cell", ["yes", "3.5", "250000", "0.8414709848078965", ""])
def test_a_users_own_column_called_prediction_is_not_replaced(playground, trained, tmp_path, cell):
    mine = write(tmp_path, f"name,prediction\r\nAda,{cell}\r\n", "mine.csv")
    assert_needs_force(playground, mine, "predict", trained, "new.csv")


@pytest.mark.parametrize("options", [(), ("--interval", "0.9")])
def test_predicted_numbers_replace_predicted_numbers(playground, tmp_path, options):
    write(tmp_path, "x,y\n" + "".join(f"{n / 7},{n * n / 3}\n" for n in range(60)), "curve.csv")
    assert playground("train", "curve.csv", "--epochs", 3, "-o", "curve.nnp").status == 0
    for _ in range(2):
        assert playground("predict", "curve.nnp", "curve.csv", *options, "-o", "a.csv").status == 0


def test_predictions_replace_predictions_but_no_run_table_or_curves(playground, trained, tmp_path):
    for _ in range(2):
        assert playground("predict", trained, "new.csv", "-o", "out.csv").status == 0
    playground("export", trained, "-o", "curves.csv")
    write(tmp_path, trained.read_bytes(), "other.nnp")
    write(tmp_path, "a,lower,upper\r\n1,2,3\r\n", "mine.csv")
    for name in ("other.nnp", "curves.csv", "mine.csv"):
        assert_needs_force(playground, tmp_path / name, "predict", trained, "new.csv")


def test_a_model_does_not_replace_a_run_nor_weights_data(playground, trained, tmp_path):
    assert_needs_force(
        playground, write(tmp_path, trained.read_bytes(), "b.nnp"), "export", trained
    )
    np.savez(tmp_path / "data.npz", x=[1], y=[2])
    assert_needs_force(playground, tmp_path / "data.npz", "export", trained)


def test_a_read_only_file_needs_force_and_a_source_is_never_replaced(playground, trained, tmp_path):
    playground("train", "xor", "--epochs", 1, "-o", "xor.nnp")
    (tmp_path / "xor.nnp").chmod(0o444)
    assert_needs_force(playground, tmp_path / "xor.nnp", "train", "xor", "--epochs", 2)
    for source in ("data.csv", "m.nnp"):
        assert "made from" in playground("export", trained, "-o", source, "--force").err


def test_an_unwritable_output_is_found_before_training(playground, monkeypatch, tmp_path):
    monkeypatch.setattr(outputs, "temporary_beside", lambda _: tmp_path / "no folder" / "a")
    monkeypatch.setattr(Trainer, "advance_for", lambda *_, **__: pytest.fail("It trained."))
    assert playground("train", "xor", "-o", "a.nnp").status == 2


def test_a_run_that_another_program_saves_meanwhile_is_kept_and_so_is_this_one(
    playground, trained, tmp_path, monkeypatch
):
    advance_for = Trainer.advance_for

    def meddle(trainer, *arguments, **options):
        trained.write_bytes(b"theirs")
        advance_for(trainer, *arguments, **options)

    monkeypatch.setattr(Trainer, "advance_for", meddle)
    outcome = playground("train", trained, "-o", trained, "--json")
    (spare,) = tmp_path.glob("m-*.nnp")
    assert (outcome.status, outcome.json["epochs"], trained.read_bytes()) == (2, 10, b"theirs")
    assert spare.name in outcome.err
    assert read_run(spare).state.counters.epoch == 10


def test_bare_resumes_add_the_same_number_of_epochs(playground, trained, tmp_path):
    resumed = [playground("train", trained, "-o", trained, "--json") for _ in range(3)]
    assert [each.json["epochs"] for each in resumed] == [10, 15, 20]
    playground("train", "--data", "data.csv", "--epochs", 20, "-o", "whole.nnp")
    assert same_weights(read_run(trained), read_run(tmp_path / "whole.nnp"))


def test_a_bare_resume_finishes_what_was_broken_off(playground, monkeypatch):
    def interrupt(trainer, *_, **__):
        trainer.advance(last_epoch=3)
        signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "advance_for", interrupt)
        playground("train", "xor", "--epochs", 8, "-o", "a.nnp")
    assert playground("train", "a.nnp", "--json").json["epochs"] == 8


def wait_for_training(terminal):
    shown, deadline = b"", time.monotonic() + 120
    while b"Training" not in shown and time.monotonic() < deadline:
        shown += os.read(terminal, 4096)


@on_posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_kill_or_a_closed_terminal_saves_the_run(tmp_path, name):
    ours, theirs = os.openpty()
    command = [*COMMAND, "train", "xor", "--epochs", str(10**11), "-o", tmp_path / "a.nnp"]
    options = {"stdout": theirs, "stderr": theirs, "env": os.environ | {"TERM": "xterm"}}
    hearing = {"preexec_fn": lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)}
    with subprocess.Popen(command, **options, **hearing) as process:
        try:
            os.close(theirs)
            wait_for_training(ours)
            time.sleep(0.3)
            os.close(ours)
            process.send_signal(number := getattr(signal, name))
            assert process.wait(60) == 128 + number
        finally:
            process.kill()
    assert read_run(tmp_path / "a.nnp").state.counters.epoch > 0


@on_posix
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_that_does_not_fit_on_the_disk_is_an_error(trained, tmp_path, unbuffered):
    import resource

    with (tmp_path / "out.csv").open("wb") as file:
        outcome = subprocess.run(
            [*COMMAND, "predict", trained, "data.csv"],
            stdout=file,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        )
    assert outcome.returncode == 2
    assert outcome.stderr.endswith("Error: the output is incomplete: File too large.\n")


def test_redirected_output_is_utf8_whatever_the_code_page(tmp_path):
    command = [*COMMAND, "inspect", write(tmp_path, "Δt,y\n1.5,2\n2.5,3\n")]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "Δt" in output.decode()


def test_windows_gets_no_more_workers_than_it_can_wait_for(monkeypatch):
    counts = []
    monkeypatch.setattr("engine.common.workers.sys", type("sys", (), {"platform": "win32"}))
    monkeypatch.setattr(
        "engine.common.workers.ProcessPoolExecutor.__init__", lambda _, n, *__: counts.append(n)
    )
    Workers.local(128)
    assert counts == [61]


@pytest.mark.parametrize("path", ['"new\\table.csv"', "'new\\table.csv'", '"new\\\\table.csv"'])
def test_a_presets_path_may_have_backslashes(playground, tmp_path, path):
    (tmp_path / "new").mkdir()
    write(tmp_path / "new", flowers_csv(), "table.csv")
    preset = write(tmp_path, f"[data]\r\nfile = {path}  # mine\r\n", "a.toml")
    assert playground("train", preset, "--epochs", 1, "--json").json["target"] == "kind"


def test_a_model_without_its_data_predicts_alike_and_holds_no_row(playground, trained, tmp_path):
    playground("export", trained, "-o", "model.nnp")
    ours, theirs = (playground("predict", each, "new.csv") for each in ("model.nnp", trained))
    assert (ours.status, ours.out, ours.err) == (0, theirs.out, theirs.err)
    with zipfile.ZipFile(tmp_path / "model.nnp") as archive:
        assert {name.split("/")[0] for name in archive.namelist()} == {"model.json", "weights"}
        assert b"data.csv" not in archive.read("model.json")
    assert playground("export", "model.nnp", "-o", "a.onnx").status == 0
    assert "only as" in playground("export", "model.nnp", "-o", "a.py").err
    assert "without its data" in playground("train", "model.nnp").err


def test_many_rows_of_many_categories_are_predicted_in_pieces(playground, tmp_path, monkeypatch):
    rows = "".join(f"k{n % 90},{n % 90 % 2}\n" for n in range(900))
    playground(
        "train", "--data", write(tmp_path, "key word,y\n" + rows), "--epochs", 40, "-o", "a.nnp"
    )
    whole = playground("predict", "a.nnp", "data.csv").out
    monkeypatch.setattr("engine.data.table.MAX_ENCODED_VALUES", 9000)
    monkeypatch.setattr("engine.data.encoding._PIECE_VALUES", 9000)
    monkeypatch.setattr("engine.predicting.files._PIECE_CELLS", 500)
    assert playground("predict", "a.nnp", "data.csv").out == whole
    assert [line.split(",")[2] for line in whole.splitlines()[1:]] == ["0", "1"] * 450


def test_a_loss_on_scaled_targets_says_so(playground):
    assert "scaled loss" in playground("train", "fit-a-curve", "--epochs", 1).out
    unscaled = playground("train", "fit-a-curve", "--epochs", 1, "--set", "data.scaling=none")
    assert "scaled" not in unscaled.out


WITH_NO_CONSOLE = """
import sys
sys.stdin = sys.stdout = sys.stderr = sys.__stdout__ = sys.__stderr__ = None
from playground.cli.main import main
from playground.window import application
application.begin = lambda window, _: window.close()
main()
"""


@pytest.mark.parametrize("arguments", [[], ["train", "xor", "--epochs", "1"]])
def test_it_runs_with_no_console_as_from_a_windows_shortcut(arguments, tmp_path):
    environment = os.environ | {"PLAYGROUND_CONFIG": str(tmp_path)}
    command = [sys.executable, "-c", WITH_NO_CONSOLE, *arguments]
    assert subprocess.run(command, env=environment, timeout=200).returncode == 0
