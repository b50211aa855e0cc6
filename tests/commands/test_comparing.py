import signal

import pytest
from distributed import LocalCluster
from helpers import flowers_csv, shipped, trained, write

from engine.common.workers import Workers
from engine.files.saved_run import read_work, save_run

SWEEP = (
    *("sweep", "fit-a-curve", "--epochs", 20, "--set", "training.optimizer=sgd", "--json"),
    *("--vary", "training.learning_rate=0.01,1e6", "--vary", "layers.0.units=2,5", "--seeds", 2),
)


def test_compare_lists_the_network_first(playground, tmp_path):
    result = playground("compare", "--data", write(tmp_path, flowers_csv()), "--folds", 3, "--json")
    models = result.json["models"]
    assert [each["name"] for each in models[:2]] == ["network", "logistic_regression"]
    assert all(each["mean"] > 0.85 and 0 <= each["std"] < 0.2 for each in models)
    assert result.json["folds"] == 3
    assert "18 test rows" in result.err


def test_a_sweep_gives_the_same_with_one_job_two_jobs_and_a_cluster(playground):
    one, two = (playground(*SWEEP, "--jobs", jobs) for jobs in (1, 2))
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        three = playground(*SWEEP, "--scheduler", cluster.scheduler_address)
    assert one.status == 0
    assert one.json == two.json == three.json
    trials = one.json["trials"]
    assert trials[1]["settings"] == {"training.learning_rate": 0.01, "layers.0.units": 2, "seed": 1}
    assert [each["stopped"] for each in trials] == ["epochs"] * 4 + ["diverged"] * 4
    assert [each["validation"] is None for each in trials] == [False] * 4 + [True] * 4
    assert one.json["best"]["training.learning_rate"] == 0.01


def test_ctrl_c_keeps_the_trials_that_have_finished(playground, monkeypatch):
    each = Workers.each

    def interrupted(workers, tasks):
        for result in each(workers, tasks):
            yield result
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Workers, "each", interrupted)
    result = playground("sweep", "xor", "--vary", "training.epochs=1,1000000000000", "--json")
    assert result.status == 130
    assert [trial["epochs"] for trial in result.json["trials"]] == [1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sweep xor --vary training.learning_rate", "KEY=A,B,C"),
        ("sweep xor --vary training.learning_rate=", "some values"),
        ("sweep xor --vary training.lerning_rate=1,2", "Did you mean learning_rate"),
        ("sweep xor --vary training.learning_rate=1,-1", "cannot be -1"),
        ("sweep xor --vary seed=1,2 --vary seed=3", "each key once"),
        ("sweep xor --vary layers.0.units=1,2 --seeds 9999", "limit is 10,000"),
        ("sweep xor --vary training.optimizer=levenberg_marquardt", "squared loss"),
        ("sweep xor --vary seed=1 --scheduler nonsense://x", "no Dask scheduler"),
        ("compare xor --folds 1", "from 2"),
        ("compare xor --set data.points=9000 --folds loo", "2 to 2,000 folds"),
    ],
)
def test_bad_input_gets_a_plain_message(playground, arguments, message):
    result = playground(*arguments.split())
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_training_a_saved_run_further_keeps_its_pins(playground, tmp_path):
    run = shipped("xor")
    save_run(run, tmp_path / "a.nnp", [trained(run, 3)])
    playground("train", "a.nnp", "--epochs", 2, "-o", "a.nnp")
    assert [pin.state.counters.epoch for pin in read_work(tmp_path / "a.nnp").pins] == [3]


def test_a_cluster_without_the_package_is_named(playground, monkeypatch):
    monkeypatch.setattr("engine.common.workers._PACKAGE", "not-installed-anywhere")
    options = {"n_workers": 1, "processes": False, "protocol": "tcp", "host": "127.0.0.1"}
    with LocalCluster(**options, dashboard_address=None) as cluster:
        result = playground(*SWEEP, "--scheduler", cluster.scheduler_address)
    assert (result.status, "does not have nn-playground" in result.err) == (2, True)
