import numpy as np
import pytest
from helpers import dense, shipped, start, trained

from engine.analysis.diagnosis import diagnose
from engine.training.edits import apply_edit

CIRCLES = {"builtin": "circles"}
MEANT_TO_GO_WRONG = {
    "thirty-layers": "vanishing gradients",
    "overfitting": "overfitting",
    "perceptron-xor": "not separable",
}
BROKEN = {
    "rate too high": {"data": CIRCLES, "training": {"optimizer": "sgd", "learning_rate": 20}},
    "rate too low": {"data": CIRCLES, "training": {"optimizer": "sgd", "learning_rate": 0.0001}},
    "too little capacity": {"data": CIRCLES, "layers": [dense(1)]},
    "dead ReLUs": {
        "data": CIRCLES,
        "layers": [dense(8, "relu")] * 3,
        "training": {"learning_rate": 1},
    },
    "vanishing gradients": {
        "data": CIRCLES,
        "layers": [dense(6, "sigmoid")] * 6,
        "training": {"optimizer": "sgd"},
    },
    "identical units": {
        "data": CIRCLES,
        "layers": [dense(6, "sigmoid")],
        "training": {"init": "zeros"},
    },
    "unscaled inputs": {"data": {"builtin": "wine", "scaling": "none"}},
    "crushed weights": {"data": CIRCLES, "training": {"l2": 1}},
    "linear stack": {"data": CIRCLES, "layers": [dense(8, "linear")] * 2},
}


def last_score(run, name):
    curves = run.state.history.curves
    return curves.get(f"validation_{name}", curves[f"train_{name}"])[-1]


@pytest.mark.parametrize("name", BROKEN)
def test_it_is_named_and_its_remedy_helps(name):
    run = trained(start(**BROKEN[name]), 200)
    diagnosis = diagnose(run)
    assert diagnosis.name == name
    mended = trained(apply_edit(run, diagnosis.remedy(run.experiment)), 200)
    assert last_score(mended, "accuracy") > max(0.9, last_score(run, "accuracy") + 0.1)
    assert diagnose(mended) is None


@pytest.mark.parametrize("name", ["dead ReLUs", "vanishing gradients", "linear stack"])
def test_activations_in_layers_of_their_own_are_diagnosed_and_mended_alike(name):
    layers = [
        part
        for each in BROKEN[name]["layers"]
        for part in (
            dense(each["units"], "linear"),
            {"kind": "activation", "activation": each["activation"]},
        )
    ]
    run = trained(start(**BROKEN[name] | {"layers": layers}), 200)
    diagnosis = diagnose(run)
    assert diagnosis.name == name
    mended = trained(apply_edit(run, diagnosis.remedy(run.experiment)), 200)
    assert last_score(mended, "accuracy") > 0.9


def test_overfitting_is_named_with_its_counts_and_its_remedy_helps():
    run = trained(shipped("overfitting"), 300)
    diagnosis = diagnose(run)
    assert "1,185 weights for 64 rows" in diagnosis.text
    mended = trained(apply_edit(run, diagnosis.remedy(run.experiment)), 300)
    assert last_score(mended, "loss") < 0.6 * last_score(run, "loss")


def test_the_perceptron_on_xor_is_told_why_and_a_hidden_layer_helps():
    run = trained(shipped("perceptron-xor"), 50)
    diagnosis = diagnose(run)
    assert "no straight line" in diagnosis.text
    assert (
        last_score(trained(apply_edit(run, diagnosis.remedy(run.experiment)), 500), "accuracy") == 1
    )


def test_the_penalty_against_overfitting_leaves_the_spirals_learnable():
    run = start(data={"builtin": "spirals", "noise": 0.1}, layers=[dense(32, "relu")] * 3)
    # When it sets in depends on rounding, and so on the processor.
    while not (diagnosis := diagnose(run := trained(run, 500))):
        assert run.epochs_done < 5000
    assert diagnosis.name == "overfitting"
    mended = trained(apply_edit(run, diagnosis.remedy(run.experiment)), 1500)
    assert np.median(mended.state.history.curves["validation_accuracy"][-100:]) > 0.88
    assert diagnose(mended) is None
