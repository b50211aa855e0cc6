import numpy as np
import pytest
from helpers import dense, dropout, flat, same_weights, shipped, start, trained

from engine.files.preset import read_preset
from engine.training.divergence import explain_divergence
from engine.training.history import History
from engine.training.run import Run
from engine.training.setup import Setup
from engine.training.trainer import Trainer
from presets import SHIPPED_PRESETS

NOISY = {"layers": [dense(7), dropout(0.2), dense(5, "relu")], "training": {"batch_size": 25}}


def test_the_seed_decides_the_run():
    first, again, other = (trained(start(seed=seed, **NOISY), 5) for seed in (3, 3, 4))
    assert same_weights(first, again)
    assert not same_weights(first, other)
    assert np.array_equal(first.dataset.parts, other.dataset.parts)


def test_stopping_at_any_batch_changes_nothing():
    whole, run = trained(start(**NOISY), 6), start(**NOISY)
    for batches in (1, 13, 2, 40, 1000):
        trainer = Trainer(run)
        trainer.advance(batches, last_epoch=6)
        run = trainer.run()
    assert same_weights(run, whole)
    assert run.state.best.epoch == whole.state.best.epoch
    assert (
        run.state.history.curves["validation_loss"].tolist()
        == whole.state.history.curves["validation_loss"].tolist()
    )


def test_shuffling_visits_every_row_once_an_epoch():
    """Each row has an input of its own, whose weight shows how often the row was seen."""
    data = {"x": np.eye(37).tolist(), "y": [100.5] * 37, "split": [1, 0, 0], "scaling": "none"}
    training = {
        "loss": "mae",
        "optimizer": "sgd",
        "learning_rate": 1,
        "batch_size": 1,
        "init": "zeros",
    }
    run = trained(start(data=data, layers=[], training=training | {"train_biases": False}), 3)
    assert run.state.weights[0]["weight"].tolist() == [[3] * 37]


def test_the_best_weights_have_the_lowest_validation_loss():
    run = trained(Run.start(Setup.load(read_preset(SHIPPED_PRESETS["overfitting"]))), 300)
    losses = run.state.history.curves["validation_loss"]
    assert run.state.best.epoch == losses.argmin() < 150
    assert run.showing("best").final_scores()["validation"]["loss"] == pytest.approx(losses.min())
    assert losses[-1] > 1.5 * losses.min()


def test_with_no_validation_rows_the_last_weights_are_kept():
    run = trained(start(data={"split": [1, 0, 0]}), 3)
    assert run.weights() is run.state.weights
    assert set(run.state.history.curves) == {"train_loss", "train_accuracy"}
    assert run.final_scores()["test"] is None


@pytest.mark.parametrize(
    ("data", "training", "named"),
    [
        ({"builtin": "wave"}, {"learning_rate": 50}, "learning rate of 50"),
        ({"builtin": "wave"}, {"weight_decay": 100}, "weight decay of 100"),
        (
            {
                "x": [[n * 1e4] for n in range(50)],
                "y": [n / 2 for n in range(50)],
                "scaling": "none",
            },
            {},
            "unscaled",
        ),
    ],
)
@pytest.mark.parametrize("batches", [1, 10**6])
def test_divergence_keeps_finite_weights_and_names_the_cause(data, training, named, batches):
    trainer = Trainer(
        start(data=data, layers=[dense(8, "linear")], training={"optimizer": "sgd"} | training)
    )
    while not trainer.diverged and trainer.epoch < 100:
        trainer.advance(batches, last_epoch=100)
        assert np.isfinite(flat(trainer.run().state.weights)).all()
    run = trainer.run()
    assert trainer.diverged
    assert named in explain_divergence(run).message
    assert run.state.history.epochs[-1] == run.state.counters.epoch
    assert all(np.isfinite(curve).all() for curve in run.state.history.curves.values())


def test_history_stays_small_and_keeps_extremes_however_it_is_fed():
    values = np.random.default_rng(0).random(300_000)
    values[[123_457, 200_001]] = 9, -9
    histories = []
    for pieces in (7, 150):
        history = History()
        for epochs in np.array_split(np.arange(len(values)), pieces):
            history = history.extended(epochs, {"loss": values[epochs]})
        histories.append(history)
    assert histories[0].epochs.tolist() == histories[1].epochs.tolist()
    assert len(history) < 1100
    assert {0, 123_457, 200_001, 299_999} <= set(history.epochs)
    assert np.array_equal(history.curves["loss"], values[history.epochs])


def test_a_run_longer_than_the_log_loses_no_stretch():
    run = trained(start(data={"points": 20}, layers=[]), 20_000)
    assert run.state.history.epochs[[0, -1]].tolist() == [0, 20_000]
    assert np.diff(run.state.history.epochs).max() <= 128


@pytest.mark.long
def test_grokking_learns_by_heart_first_and_its_embeddings_end_on_a_few_circles():
    run = trained(shipped("grokking"), 1500)
    curves, form = run.state.history.curves, run.dataset.problem.text
    learnt, understood = (np.argmax(curves[f"{p}_accuracy"] > 0.9) for p in ("train", "validation"))
    assert 0 < 1.5 * learnt < understood
    assert run.final_scores()["validation"]["accuracy"] > 0.92
    vectors = run.weights()[0]["weight"][:, [form.numbers[str(n)] for n in range(31)]]
    power = np.sort(np.square(np.abs(np.fft.rfft(vectors)[:, 1:])).sum(axis=0))
    assert power[-4:].sum() > 0.6 * power.sum()  # of 15 frequencies
