"""What an edit in the middle of a run keeps, and what it must not."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import dense, dropout, same_weights, start, trained

from engine.common.errors import InputError
from engine.experiments import editing, layer_edits
from engine.networks.layers import Dense
from engine.networks.probe import outputs
from engine.training.edits import apply_edit
from engine.training.run import Run


@pytest.fixture
def run():
    return trained(start(layers=[dense(5), dense(4)]), 10)


def edited(run, edit, *arguments, **changes):
    return apply_edit(run, edit(run.experiment, *arguments, **changes))


def answers(run):
    return outputs(run.showing("last").network(), run.dataset.x)


def test_a_training_setting_keeps_everything_and_leaves_a_mark(run):
    after = edited(run, editing.change, "training", learning_rate=0.5)
    assert same_weights(after, run)
    assert (after.state.slots, after.state.best) == (run.state.slots, run.state.best)
    assert [(mark.step, mark.epoch, mark.text) for mark in after.state.marks] == [
        (120, 10, "Learning rate 0.5")
    ]
    assert not same_weights(trained(after, 1), trained(run, 1))


def test_another_optimizer_starts_blank_and_takes_its_usual_rate_unless_one_is_set(run):
    after = edited(run, editing.change, "training", optimizer="adadelta")
    assert (after.state.slots, after.state.counters.updates, after.experiment.training.rate) == (
        (),
        0,
        1,
    )
    chosen = edited(run, editing.change, "training", learning_rate=0.01)
    assert (
        edited(chosen, editing.change, "training", optimizer="sgd").experiment.training.rate == 0.01
    )


def test_widening_a_layer_changes_no_answer_and_the_new_units_learn(run):
    after = edited(run, layer_edits.change_layer, 0, units=9)
    assert answers(after) == pytest.approx(answers(run), abs=1e-6)
    assert np.abs(trained(after, 1).state.weights[1]["weight"][:, 5:]).min() > 0
    assert after.state.best is None


def test_a_new_feature_changes_no_answer_wherever_it_is_listed(run):
    after = edited(run, editing.change, "data", features=("x1^2", "x2", "x1"))
    assert answers(after) == pytest.approx(answers(run), abs=1e-6)
    assert np.array_equal(after.dataset.parts, run.dataset.parts)


@pytest.mark.parametrize(
    ("edit", "arguments", "places"),
    [
        (layer_edits.insert_layer, (1, Dense(units=7)), {0: 0, 2: 3}),
        (layer_edits.duplicate_layer, (0,), {0: 0, 2: 3}),
        (layer_edits.delete_layer, (0,), {1: 0, 2: 1}),
        (layer_edits.move_layer, (0, 1), {0: 1, 1: 0, 2: 2}),
        (layer_edits.set_dropout, (0.3,), {0: 0, 1: 2, 2: 4}),
    ],
)
def test_rearranging_keeps_every_weight_that_fits(run, edit, arguments, places):
    after = edited(run, edit, *arguments)
    for old, new in places.items():
        before, now = run.state.weights[old]["weight"], after.state.weights[new]["weight"]
        inputs = min(before.shape[1], now.shape[1])
        assert np.array_equal(before[:, :inputs], now[:, :inputs])
    assert trained(after, 1).state.counters.epoch == 11


@pytest.mark.parametrize(
    "changes", [{"split": (0.4, 0.3, 0.3)}, {"seed": 1}, {"points": 601}, {"noise": 0.06}]
)
def test_a_change_that_could_move_a_row_starts_again(run, changes):
    after = edited(run, editing.change, "data", **changes)
    assert same_weights(after, start(layers=[dense(5), dense(4)]))
    assert not after.has_trained


def test_reset_returns_to_the_same_weights_and_a_new_seed_to_others(run):
    first = Run.start(run.setup)
    assert same_weights(edited(run, editing.reset), first)
    reseeded = edited(run, editing.new_seed)
    assert not same_weights(reseeded, first)
    assert reseeded.dataset is run.dataset


def test_the_dropout_slider_sets_the_layers_that_are_there():
    run = start(layers=[dense(3), dropout(0.1), dense(3)])
    layers = layer_edits.set_dropout(run.experiment, 0.4).experiment.layers
    assert [getattr(layer, "rate", None) for layer in layers] == [None, 0.4, None]


def test_other_data_gets_a_loss_and_features_that_suit_it():
    run = start(data={"features": ["x1*x2"]}, training={"loss": "hinge"})
    assert edited(run, editing.choose_builtin, "xor").experiment.data.features == ("x1*x2",)
    wave = edited(run, editing.choose_builtin, "wave")
    assert (wave.setup.head.loss.name, wave.dataset.inputs.labels) == ("mse", ["x₁"])


def test_given_starting_weights_are_let_go_when_they_no_longer_fit():
    run = start(layers=[dense(1, weights=[[1, 2]])], output={"weights": [[3]]})
    after = edited(run, layer_edits.change_layer, 0, units=2)
    assert (after.experiment.layers[0].weights, after.experiment.output.weights) == (None, None)


def test_a_network_past_the_limit_is_refused():
    with pytest.raises(InputError, match="limit is 20,000,000"):
        start(layers=[dense(16_000), dense(16_000)])


def test_a_feature_edit_keeps_the_split_that_the_weights_have_seen(run):
    unusual = replace(run.dataset, parts=np.roll(run.dataset.parts, 1))
    run = replace(run, setup=replace(run.setup, dataset=unusual))
    assert np.array_equal(
        edited(run, editing.change, "data", features=("x1",)).dataset.parts, unusual.parts
    )
