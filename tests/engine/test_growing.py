"""Adding a layer to a trained network."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import dense, same_weights, shipped, start, trained

from engine.data.split import TRAIN, VALIDATION
from engine.experiments import layer_edits
from engine.networks.layers import BatchNorm, Conv, Dense, Pool
from engine.training.edits import apply_edit


def inserted(run, depth, layer):
    return apply_edit(run, layer_edits.insert_layer(run.experiment, depth, layer))


def answers(run):
    return run.model().answers(run.dataset.x[run.dataset.rows(VALIDATION)])


def loss(run):
    return run.final_scores()["validation"]["loss"]


@pytest.fixture(scope="module")
def spirals():
    return trained(shipped("two-spirals"), 150).showing("last")


@pytest.fixture(scope="module")
def digits():
    layers = [{"kind": "conv"}, {"kind": "pool"}, dense(16, activation="relu")]
    return trained(start(data={"builtin": "digits"}, layers=layers), 5).showing("last")


@pytest.mark.parametrize("depth", [0, 1, 2])
@pytest.mark.parametrize("activation", ["tanh", "relu", "sigmoid", "linear"])
def test_a_new_dense_layer_hardly_raises_the_loss(spirals, depth, activation):
    """With weights drawn at random, it goes from under 0.2 to between 1 and 5."""
    after = inserted(spirals, depth, Dense(activation=activation))
    assert loss(after) < loss(spirals) + 0.25
    assert loss(trained(after, 10)) < loss(spirals) + 0.25


@pytest.mark.parametrize("layer", [BatchNorm(), Conv(filters=8), Conv(filters=12, size=4)])
def test_a_layer_that_can_copy_its_input_changes_no_answer(digits, layer):
    assert answers(inserted(digits, 1, layer)) == pytest.approx(answers(digits), abs=1e-4)


def test_a_layer_that_changes_the_maps_size_is_made_up_for_by_the_next_dense_one(digits):
    after = inserted(digits, 2, Pool())
    assert np.mean(answers(after).argmax(axis=1) == answers(digits).argmax(axis=1)) > 0.6


def test_held_out_rows_have_no_say_in_the_new_weights(spirals):
    dataset = replace(spirals.dataset)
    dataset.x[dataset.parts != TRAIN] = 7
    other = replace(spirals, setup=replace(spirals.setup, dataset=dataset))
    assert not np.array_equal(dataset.x, spirals.dataset.x)
    assert same_weights(inserted(other, 1, Dense()), inserted(spirals, 1, Dense()))


def test_a_frozen_layer_is_not_fitted_again():
    run = trained(start(layers=[dense(4), dense(4, frozen=True)]), 10)
    after = inserted(run, 1, Dense(units=4))
    assert np.array_equal(after.state.weights[2]["weight"], run.state.weights[1]["weight"])


def test_starting_weights_that_are_given_are_used():
    run = trained(start(layers=[dense(4)]), 3)
    after = inserted(run, 0, Dense(units=1, weights=[[1, 2]]))
    assert after.state.weights[0]["weight"].tolist() == [[1, 2]]
