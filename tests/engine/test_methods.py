"""The textbook methods, against closed forms and hand calculation."""

import numpy as np
import pytest
from helpers import dense, dropout, flat, same_weights, shipped, start, trained

from engine.common.errors import InputError
from engine.data.split import TRAIN
from engine.files.saved_run import read_run, save_run
from engine.kernels.memory import allocate
from engine.kernels.program import Program
from engine.kernels.rows import Feed
from engine.networks.probe import outputs
from engine.training.learning import plan_gradient
from engine.training.trainer import Trainer

ROSENBLATT = {
    "loss": "perceptron",
    "optimizer": "sgd",
    "learning_rate": 1,
    "batch_size": 1,
    "init": "zeros",
    "shuffle": False,
}
BATCH_NORM = {"kind": "batch_norm"}


def until_stopped(run, epochs=3000):
    trainer = Trainer(run)
    trainer.advance(last_epoch=epochs)
    return trainer.run(), trainer.stopped


@pytest.mark.parametrize("gate", ["and", "or", "not", "xor4"])
def test_the_perceptron_follows_rosenblatts_rule(gate):
    run, stopped = until_stopped(
        start(data={"builtin": gate, "scaling": "none"}, layers=[], training=ROSENBLATT), 40
    )
    x, w = (
        np.column_stack([run.dataset.x, np.ones(len(run.dataset.x))]),
        np.zeros(run.dataset.x.shape[1] + 1),
    )
    for _ in range(40):
        for point, t in zip(x, 2 * run.dataset.y[:, 0] - 1, strict=True):
            w += t * point * (t * (w @ point) <= 0)
    assert flat(run.state.weights).tolist() == w.tolist()
    assert stopped == ("" if gate == "xor4" else "converged")


@pytest.mark.parametrize("l2", [0, 0.3])
@pytest.mark.parametrize(
    ("loss", "targets"), [("half_squared", 1), ("half_squared", 2), ("mse", 2), ("mse", 1)]
)
def test_levenberg_marquardt_finds_the_least_squares_and_ridge_solutions(loss, targets, l2):
    random = np.random.default_rng(0)
    x = random.normal(size=(80, 4)) @ random.normal(size=(4, 4)) + 1
    y = x @ random.normal(size=(4, targets)) + random.normal(2, 0.5, (80, targets))
    data = {"x": x.tolist(), "y": y.tolist(), "split": [1, 0, 0], "scaling": "none"}
    training = {"loss": loss, "optimizer": "levenberg_marquardt", "l2": l2}
    run, stopped = until_stopped(start(data=data, layers=[], training=training), 50)
    design, share = np.column_stack([x, np.ones(80)]), (2 / targets if loss == "mse" else 1) / 80
    solution = np.linalg.solve(
        share * design.T @ design + np.diag([l2] * 4 + [0]), share * design.T @ y
    )
    assert flat(run.state.weights) == pytest.approx(
        [*solution[:4].T.ravel(), *solution[4]], abs=1e-3
    )
    assert stopped == "converged"


def test_levenberg_marquardt_fits_a_curve_in_a_few_steps():
    assert trained(shipped("levenberg-marquardt"), 40).final_scores()["validation"]["r2"] > 0.97


@pytest.mark.parametrize(
    ("layers", "training", "message"),
    [
        (
            [dense(40), dense(40)],
            {"optimizer": "levenberg_marquardt", "loss": "mse"},
            "at most 1,000 parameters",
        ),
        ([], {"optimizer": "levenberg_marquardt"}, "needs a squared loss"),
        (
            [dropout(0.1)],
            {"optimizer": "levenberg_marquardt", "loss": "mse"},
            "cannot train with dropout",
        ),
        ([BATCH_NORM], {"batch_size": 1}, "two rows or more"),
    ],
)
def test_what_cannot_work_is_refused(layers, training, message):
    with pytest.raises(InputError, match=message):
        start(layers=layers, training=training)


@pytest.mark.parametrize("optimizer", ["adam", "levenberg_marquardt"])
def test_a_frozen_layer_stays_as_it_is(optimizer):
    training = {"optimizer": optimizer, "loss": "mse", "weight_decay": 0.01, "l2": 0.001}
    run = start(layers=[dense(4, frozen=True), dense(3)], training=training)
    before, after = run.state.weights, trained(run, 3).state.weights
    assert np.array_equal(flat(before[:1]), flat(after[:1]))
    assert np.abs(flat(before[1:]) - flat(after[1:])).min() > 0


def test_input_noise_is_normal_with_the_spread_asked_for():
    run = start(
        data={"x": np.zeros((64, 200)).tolist(), "y": [0, 1] * 32},
        layers=[],
        training={"input_noise": 0.5},
    )
    network, feed = run.network(), Feed(64)
    steps, passes = plan_gradient(run.setup, network, feed, allocate(network.architecture.size))
    Program([feed.over(np.arange(64), steps)]).run()
    noise = passes.tensors[0].values
    assert (noise.mean(), noise.std(), np.mean(np.abs(noise) < 0.5)) == pytest.approx(
        (0, 0.5, 0.683), abs=0.015
    )


BOWL = {"data": {"builtin": "slope"}, "layers": []}
STEADY = {"optimizer": "sgd", "batch_size": "all"}


def test_training_stops_at_the_first_epoch_that_meets_the_target():
    run, stopped = until_stopped(start(**BOWL, training=STEADY | {"target_loss": 0.05}))
    losses = run.state.history.curves["train_loss"]
    assert (stopped, losses[-1] <= 0.05 < losses[-2]) == ("target", True)


def test_training_stops_when_the_whole_sets_gradient_is_small():
    run, stopped = until_stopped(start(**BOWL, training=STEADY | {"min_gradient": 0.001}))
    rows = run.dataset.rows(TRAIN)
    errors = outputs(run.showing("last").network(), run.dataset.x[rows]) - run.dataset.y[rows]
    gradient = 2 * (np.column_stack([run.dataset.x[rows], np.ones(len(rows))]) * errors).mean(
        axis=0
    )
    assert (stopped, 0.0007 < np.linalg.norm(gradient) <= 0.001) == ("gradient", True)


def test_training_stops_on_a_plateau():
    run, stopped = until_stopped(start(**BOWL, training=STEADY | {"min_change": 0.001}))
    losses = run.state.history.curves["train_loss"]
    assert (stopped, (-np.diff(losses) / losses[:-1] <= 0.001)[-4:].tolist()) == (
        "plateau",
        [False, True, True, True],
    )


def test_training_stops_when_patience_runs_out():
    run = shipped("overfitting")
    run = start(
        **run.experiment.changed(training=run.experiment.training.changed(patience=15)).model_dump()
    )
    run, stopped = until_stopped(run)
    assert (stopped, run.state.counters.epoch - run.state.best.epoch) == ("patience", 15)


@pytest.mark.parametrize(
    "training",
    [
        {"hardest_first": True},
        {"schedule": "cosine", "schedule_epochs": 4, "input_noise": 0.1, "clip": 0.2},
    ],
)
def test_every_method_resumes_exactly_from_a_save_in_mid_epoch(tmp_path, training):
    run = start(layers=[{"kind": "rbf"}, BATCH_NORM, dense(4)], training=training)
    trainer = Trainer(run)
    trainer.advance(17)
    save_run(trainer.run(), tmp_path / "a.nnp")
    assert same_weights(trained(read_run(tmp_path / "a.nnp"), 4), trained(run, 5))


def test_rbf_centres_start_at_the_middles_of_the_clusters():
    run = start(
        data={"builtin": "blobs", "classes": 3, "noise": 0}, layers=[{"kind": "rbf", "units": 3}]
    )
    x, y = (values[run.dataset.rows(TRAIN)] for values in (run.dataset.x, run.dataset.y[:, 0]))
    middles = sorted(x[y == number].mean(axis=0).tolist() for number in range(3))
    assert sorted(run.state.weights[0]["centre"].tolist()) == [
        pytest.approx(each, abs=0.02) for each in middles
    ]


def test_whitening_gives_the_training_rows_the_identity_covariance():
    dataset = start(data={"builtin": "wine", "scaling": "whiten"}).dataset
    x = dataset.x[dataset.rows(TRAIN)].astype(float)
    assert x.T @ x / len(x) == pytest.approx(np.eye(13), abs=1e-5)
    assert x.mean(axis=0) == pytest.approx(0, abs=1e-6)


def test_a_silenced_neuron_is_as_good_as_absent():
    run = trained(start(layers=[dense(3, "sigmoid", silenced=[1])]), 2)
    first, last = run.state.weights
    hidden = 1 / (1 + np.exp(-(run.dataset.x @ first["weight"].T + first["bias"]))) * [1, 0, 1]
    assert outputs(run.showing("last").network(), run.dataset.x) == pytest.approx(
        hidden @ last["weight"].T + last["bias"], abs=1e-5
    )
    assert np.array_equal(first["weight"][1], run.setup.starting_weights()[0]["weight"][1])
