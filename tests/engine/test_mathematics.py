"""The engine against PyTorch's recorded runs, a float64 reference and a published example."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import reference
from helpers import GuardedMemory, dense, dropout, flat, start, trained, write
from hypothesis import assume, given
from hypothesis import strategies as st

from engine.kernels import memory
from engine.kernels.program import Program
from engine.kernels.rows import Feed
from engine.networks.activations import ACTIVATIONS
from engine.networks.layers import LAYERS
from engine.networks.layers.dropout import drop
from engine.networks.losses import LOSSES
from engine.networks.optimizers import OPTIMIZERS
from engine.networks.schedules import SCHEDULES
from engine.training.state import State

STEPWISE = [name for name, each in OPTIMIZERS.items() if each.update]
RECORDED = json.loads((Path(__file__).parents[1] / "recorded/pytorch.json").read_text("utf-8"))


def test_everything_declared_has_a_recording():
    assert {*ACTIVATIONS, *LOSSES, *STEPWISE, *SCHEDULES, *LAYERS} - {
        "dense",
        "dropout",
        "constant",
    } <= {name.split("-")[0] for name in RECORDED}


@pytest.mark.parametrize("name", RECORDED)
def test_a_short_run_matches_pytorch(name, tmp_path):
    recording = RECORDED[name]
    file = {"file": str(write(tmp_path, recording["text"], "a.txt"))} if "text" in recording else {}
    run = start(**recording["preset"] | {"data": recording["preset"]["data"] | file})
    if name == "rbf":  # PyTorch began from these centres rather than from k-means.
        centres = {"centre": np.eye(5, 5, dtype=np.float32), "log_width": np.zeros(5, np.float32)}
        run = replace(run, state=State((*run.state.weights[:1], centres, *run.state.weights[2:])))
    if "start" in recording:
        values = iter(recording["start"])
        weights = [
            {n: np.fromiter(values, np.float32, v.size).reshape(v.shape) for n, v in layer.items()}
            for layer in run.state.weights
        ]
        run = replace(run, state=State(tuple(weights)))
    run = trained(run, recording["preset"]["training"]["epochs"])
    assert flat(run.state.weights) == pytest.approx(recording["weights"], abs=5e-6)
    assert run.state.history.curves["train_loss"] == pytest.approx(recording["losses"], rel=5e-6)


def test_matt_mazurs_worked_example():
    run = start(
        data={"x": [[0.05, 0.1]], "y": [[0.01, 0.99]], "split": [1, 0, 0], "scaling": "none"},
        layers=[dense(2, "sigmoid", weights=[[0.15, 0.2], [0.25, 0.3]], biases=[0.35, 0.35])],
        output={
            "activation": "sigmoid",
            "weights": [[0.4, 0.45], [0.5, 0.55]],
            "biases": [0.6, 0.6],
        },
        training={
            "loss": "half_squared",
            "optimizer": "sgd",
            "learning_rate": 0.5,
            "train_biases": False,
        },
    )
    state = trained(run, 1).state
    assert state.history.curves["train_loss"] == pytest.approx([0.2983711, 0.2910278], abs=2e-7)
    assert [layer["weight"][0, 0] for layer in state.weights] == pytest.approx(
        [0.1497807, 0.3589165], abs=1e-7
    )


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_an_activation_and_its_slope_match_the_reference(name):
    z = np.concatenate([np.linspace(-12, 12, 1000), [-100, -60, -30, -1e-4, 1e-4, 30, 60, 100]])
    z = z.astype(np.float32)
    y, slope = ACTIVATIONS[name](z), np.ones_like(z)
    Program([ACTIVATIONS[name].backward(slope, z, y, len(z))]).run()
    assert y == pytest.approx(reference.ACTIVATIONS[name](z.astype(float)), rel=1e-6, abs=1e-6)
    assert slope == pytest.approx(reference.slope(name, z.astype(float)), abs=2e-6)


def test_tanh_is_right_to_float32s_last_digits_and_never_passes_one():
    z = np.concatenate([np.geomspace(1e-30, 1, 10_000), np.linspace(1, 9, 1_000_000)])
    z = z.astype(np.float32)
    y = ACTIVATIONS["tanh"](z)
    assert np.abs(y / np.tanh(z.astype(float)) - 1).max() < 6e-7
    assert y.max() <= 1


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_no_activation_hides_nan(name):
    assert np.isnan(ACTIVATIONS[name](np.array([np.nan], np.float32))).all()


def random_problem(rows, inputs, classes, outputs):
    random = np.random.default_rng([rows, inputs])
    y = np.arange(rows) % classes if classes else random.normal(size=(rows, outputs))
    task = "classification" if classes else "regression"
    x = random.normal(size=(rows, inputs)).tolist()
    return {"x": x, "y": y.tolist(), "task": task, "split": [1, 0, 0]}


def assert_matches_reference(run, epochs, tolerance):
    setup, x, t = run.setup, run.dataset.x.astype(float), run.setup.objective.targets.astype(float)
    network = reference.Network(
        run.state.weights, [layer.activation for layer in setup.architecture.layers]
    )
    loss = setup.head.loss.name
    network.train(loss, x, t, run.experiment.training, setup.batch_size, epochs)
    run = trained(run, epochs)
    assert flat(run.state.weights) == pytest.approx(flat(network.layers), abs=tolerance)
    expected = reference.row_losses(loss, network.forward(x)[0], t).mean()
    if loss == "mixture":  # It is given in the targets' own units.
        expected += np.log(run.dataset.targets.scaler.spread).sum()
    assert run.final_scores()["train"]["loss"] == pytest.approx(expected, rel=1e-4, abs=1e-6)


@pytest.mark.parametrize("optimizer", STEPWISE)
@pytest.mark.parametrize(
    "extras",
    [{}, {"weight_decay": 0.3}, {"l1": 0.01, "l2": 0.05}, {"train_biases": False, "momentum": 0.5}],
)
def test_an_optimizer_matches_the_reference(optimizer, extras):
    training = {"optimizer": optimizer, "batch_size": 7, "shuffle": False, **extras}
    run = start(data=random_problem(30, 3, 3, 0), layers=[dense(5)], training=training)
    assert_matches_reference(run, epochs=3, tolerance=2e-5)


@pytest.mark.parametrize("classes", [0, 2, 4])
@pytest.mark.parametrize("loss", LOSSES)
def test_a_loss_matches_the_reference(loss, classes):
    classes = classes or (0 if LOSSES[loss].outputs == "values" else 19)
    classes = {"perceptron": 2, "mixture": 0}.get(loss, classes)
    training = {"loss": loss, "optimizer": "sgd", "batch_size": 9, "shuffle": False}
    run = start(data=random_problem(40, 2, classes, 3), layers=[dense(4)], training=training)
    assert_matches_reference(run, epochs=2, tolerance=1e-5)


@given(
    kinds=st.lists(
        st.sampled_from(
            [name for name, kind in LAYERS.items() if 1 in kind.takes and not kind.joins]
        ),
        max_size=4,
    ),
    widths=st.lists(st.integers(1, 40), min_size=5, max_size=5),
    optimizer=st.sampled_from(STEPWISE),
    batch_size=st.integers(2, 90),
)
def test_no_kind_of_step_writes_outside_its_buffers(kinds, widths, optimizer, batch_size):
    guarded = GuardedMemory(np.linspace(0.1, 0.9, 1024))
    layers = [
        {"kind": k} | ({"units": w} if LAYERS[k].edges else {})
        for k, w in zip(kinds, widths, strict=False)
    ]
    assume("layer_norm" not in kinds or 1 not in widths)
    extras = {
        "l1": 0.01,
        "weight_decay": 0.1,
        "clip": 1,
        "input_noise": 0.1,
        "min_gradient": 1e-9,
        "hardest_first": True,
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(memory, "_aligned_zeros", guarded.allocate)
        training = {"optimizer": optimizer, "batch_size": batch_size, **extras}
        output = {"rate_multiplier": batch_size % 2 + 1}
        trained(
            start(
                data=random_problem(91, widths[-1], 3, 0),
                layers=layers,
                output=output,
                training=training,
            ),
            2,
        )
    assert guarded.is_intact()


@given(
    rows=st.integers(5, 150),
    inputs=st.sampled_from([1, 2, 15, 16, 17, 35, 140]),
    hidden=st.lists(
        st.tuples(st.integers(1, 70) | st.just(131), st.sampled_from(list(ACTIVATIONS))), max_size=3
    ),
    classes=st.sampled_from([0, 2, 3, 5]),
    outputs=st.integers(1, 18),
    batch_size=st.integers(2, 100) | st.sampled_from([1, "all"]),
)
def test_any_network_matches_the_reference_and_stays_in_its_buffers(
    rows, inputs, hidden, classes, outputs, batch_size
):
    guarded = GuardedMemory(np.full(1024, np.nan))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(memory, "_aligned_zeros", guarded.allocate)
        run = start(
            data=random_problem(rows, inputs, classes, outputs),
            layers=[dense(*layer) for layer in hidden],
            training={
                "optimizer": "sgd",
                "learning_rate": 0.001,
                "batch_size": batch_size,
                "shuffle": False,
            },
        )
        assert_matches_reference(run, epochs=1, tolerance=3e-6)
    assert guarded.is_intact()


def test_dropout_drops_its_share_and_backpropagates_through_the_same_mask():
    run = start(data=random_problem(50, 6, 3, 0), layers=[dropout(0.2), dense(40), dropout(0.5)])
    network, feed, objective = run.network(), Feed(50), run.setup.objective
    gradients = memory.allocate(network.architecture.size)
    passes = network.plan(run.dataset.x, feed, gradients)
    y, (fetch, t, weights) = passes.tensors[-1], objective.plan_targets(feed)
    loss = objective.head.form.gradient(
        y.values, t, weights, y.gradient, 3, feed.lanes, objective.head.constants, feed.cursor
    )
    steps = [*fetch, *passes.forward, loss, *passes.backward]
    Program([feed.over(np.arange(50), steps)]).run()

    masks = [step.arguments[2][:, :50].T for step in passes.forward if step.kernel is drop]
    assert set(masks[0].ravel()) == {0, 1.25}
    assert set(masks[1].ravel()) == {0, 2}
    assert (masks[1] == 0).mean() == pytest.approx(0.5, abs=0.04)
    oracle = reference.Network(run.state.weights, ["tanh", "linear"])
    expected = oracle.gradients(
        "cross_entropy", run.dataset.x.astype(float), objective.targets, masks
    )
    assert flat(network.architecture.views(gradients)) == pytest.approx(flat(expected), abs=1e-6)


def test_scores_are_taken_with_dropout_off():
    with_dropout, without = start(layers=[dense(8), dropout(0.9)]), start(layers=[dense(8)])
    assert with_dropout.final_scores() == without.final_scores()


@pytest.mark.parametrize(
    ("init", "activation", "variance"),
    [
        ("auto", "relu", 2 / 300),
        ("auto", "tanh", 2 / 500),
        ("glorot", "relu", 2 / 500),
        ("he", "tanh", 2 / 300),
        ("lecun", "tanh", 1 / 300),
        ("uniform", "tanh", 1 / 12),
        ("zeros", "tanh", 0),
    ],
)
def test_starting_weights_have_their_published_variance(init, activation, variance):
    run = start(layers=[dense(300), dense(200, activation)], training={"init": init})
    assert run.state.weights[1]["weight"].var() == pytest.approx(variance, rel=0.03)


def test_regression_scores_are_in_the_targets_units():
    random = np.random.default_rng(1)
    x = random.normal(size=(40, 2))
    y = x * [100, 0.1] + random.normal(size=(40, 2)) * [30, 0.1] + 500
    run = trained(start(data={"x": x.tolist(), "y": y.tolist(), "split": [1, 0, 0]}, layers=[]), 50)
    scaled = reference.Network(run.state.weights, ["linear"]).forward((x - x.mean(0)) / x.std(0))[0]
    errors = scaled * y.std(0) + y.mean(0) - y
    scores = run.final_scores()["train"]
    assert scores["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-5)
    assert scores["r2"] == pytest.approx(np.mean(1 - (errors**2).mean(0) / y.var(0)), rel=1e-5)
    assert run.state.history.curves["train_r2"][-1] == pytest.approx(scores["r2"])


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    ("loss", "activation"),
    [
        ("cross_entropy", "linear"),
        ("hinge", "linear"),
        ("mse", "linear"),
        ("mse", "sigmoid"),
        ("mse", "tanh"),
    ],
)
def test_accuracy_counts_the_likeliest_class(classes, loss, activation):
    data = {"builtin": "blobs", "classes": classes, "noise": 0.3, "points": 203, "split": [1, 0, 0]}
    run = trained(
        start(data=data, layers=[], output={"activation": activation}, training={"loss": loss}), 30
    )
    outputs = reference.Network(run.state.weights, [activation]).forward(run.dataset.x)[0]
    answers = run.setup.head.answers(outputs)
    accuracy = np.mean(answers.argmax(axis=1) == run.dataset.y[:, 0])
    assert answers.sum(axis=1) == pytest.approx(1)
    assert run.final_scores()["train"]["accuracy"] == pytest.approx(accuracy)
    assert accuracy > 0.7
