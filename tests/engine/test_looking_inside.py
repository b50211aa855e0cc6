from dataclasses import replace

import numpy as np
import pytest
import reference
from helpers import dense, dropout, flat, same_weights, shipped, start, trained

from engine.analysis.loss_surface import loss_surface
from engine.analysis.over_time import layers_over_time
from engine.analysis.plane import make_plane
from engine.analysis.spaces import hidden_spaces, whitening_steps
from engine.analysis.walkthrough import Walkthrough
from engine.experiments import layer_edits
from engine.experiments.editing import WeightAddress
from engine.training import timeline
from engine.training.edits import apply_edit
from engine.training.timeline import Timeline
from engine.views.landmarks import landmarks


def formulas(walk, phase, column=None, unit=None, source=None):
    steps = (b for b in walk.steps if b.phase == phase and column in (None, b.column))
    return " ".join(next(b for b in steps if (b.unit, b.source) == (unit, source)).formulas())


def test_matt_mazurs_numbers_come_out_in_the_walk_through_and_from_the_preset():
    run = shipped("backpropagation")
    walk = Walkthrough(run, 0)
    assert r"0.15 \cdot 0.05 + 0.2 \cdot 0.1 + 0.35 = 0.3775" in formulas(walk, "Forward", 1, 0)
    assert formulas(walk, "Loss").endswith("= 0.2983711")
    assert "= 0.7413651" in formulas(walk, "Backward", 2, 0)
    assert formulas(walk, "Update", 2, 0, 0).endswith("= 0.3589165")
    assert formulas(walk, "Update", 1, 0, 0).endswith("= 0.1497807")
    stepped = trained(run, 1)
    assert np.array_equal(flat(stepped.state.weights), flat(walk.updated))
    assert stepped.final_scores()["train"]["loss"] == pytest.approx(0.2910278, abs=1e-7)


def test_the_walk_through_backpropagates_through_the_units_that_it_drops():
    run = trained(start(layers=[dense(8), dropout(0.5), dense(3, "gelu")]), 2)
    walk = Walkthrough(run, 5)
    mask = np.array([0 if (2, unit) in walk.dropped else 2 for unit in range(8)])
    oracle = reference.Network(run.state.weights, ["tanh", "gelu", "linear"])
    expected = oracle.gradients(
        "cross_entropy", run.dataset.x[5:6].astype(float), run.dataset.y[5:6], [1, mask, 1]
    )
    assert 0 < mask.sum() < 16
    assert flat(walk.gradients) == pytest.approx(flat(expected), abs=1e-5)


def test_hidden_space_shows_a_two_unit_layer_as_it_is():
    run = trained(start(layers=[dense(2), dense(5)]), 2)
    scenes = hidden_spaces(run, run.showing("last").network(), make_plane(run.dataset))
    first = run.state.weights[0]
    assert [scene.title for scene in scenes] == ["Input", "Layer 1", "Layer 2", "Output"]
    assert scenes[1].points == pytest.approx(
        np.tanh(run.dataset.x[scenes[1].rows] @ first["weight"].T + first["bias"]), abs=1e-5
    )


def test_whitening_takes_its_three_steps():
    run = start(data={"builtin": "iris", "split": [1, 0, 0]})
    _, centred, turned, even = (
        scene.points for scene in whitening_steps(run, make_plane(run.dataset))
    )
    assert centred.mean(axis=0) == pytest.approx(0, abs=1e-9)
    assert np.corrcoef(centred.T)[0, 1] > 0.9
    assert np.corrcoef(turned.T)[0, 1] == pytest.approx(0, abs=1e-9)
    assert np.cov(even.T, bias=True) == pytest.approx(np.eye(2), abs=1e-9)


def test_the_surface_over_two_weights_is_exact():
    run = trained(shipped("linear-regression"), 30)
    surface = loss_surface(
        run, run.state.weights, (WeightAddress(0, "weight", (0, 1)), WeightAddress(0, "bias", (0,)))
    )
    x, y = (values[run.setup.training_sample] for values in (run.dataset.x, run.dataset.y[:, 0]))
    _, right, bottom, _ = surface.extent
    corner = np.mean((x @ [run.state.weights[0]["weight"][0, 0], right] + bottom - y) ** 2)
    assert surface.losses[0, -1] == pytest.approx(corner, rel=1e-4)
    assert surface.path[[0, -1]].ravel() == pytest.approx(
        [*flat(run.setup.starting_weights())[1:], *flat(run.state.weights)[1:]], abs=1e-6
    )


def test_the_paths_own_directions_hold_most_of_it_and_lead_downhill():
    run = trained(start(), 300)
    surface = loss_surface(run, run.state.weights, None)
    assert 0.9 < surface.explained < 1
    assert surface.path[-1] == pytest.approx(0)
    assert surface.losses.min() < 0.6 * run.state.history.curves["train_loss"][0]


def test_layers_over_time_count_dead_units_and_measure_gradients():
    layer = dense(4, "relu", biases=[-50, -50, -50, 1], frozen=True)
    run = trained(start(data={"points": 100}, layers=[layer]), 5)
    found, rows = layers_over_time(run), run.setup.training_sample
    assert (found.epochs, found.stuck[0].tolist()) == ([0, 1, 2, 3, 4, 5], [0.75] * 6)
    oracle = reference.Network(run.state.weights, ["relu", "linear"])
    expected = oracle.gradients(
        "cross_entropy", run.dataset.x[rows].astype(float), run.dataset.y[rows]
    )
    assert found.gradients[:, -1] == pytest.approx(
        [np.sqrt(np.mean(each["weight"] ** 2)) for each in expected], rel=1e-4
    )
    assert found.weights[0].shares.sum(axis=0) == pytest.approx(1)


def test_the_weight_vector_starts_on_the_line_and_points_to_the_second_class():
    run = trained(shipped("perceptron"), 20)
    foot, tip, *_ = landmarks(run.setup, run.state.weights, make_plane(run.dataset))
    w, b = run.state.weights[0]["weight"][0], run.state.weights[0]["bias"][0]
    assert foot @ w + b == pytest.approx(0, abs=1e-6)
    assert (tip - foot) / np.hypot(*(tip - foot)) == pytest.approx(w / np.hypot(*w))


def test_rewinding_reaches_any_epoch_exactly_also_across_an_edit():
    first = trained(start(), 0)
    before = trained(first, 40)
    edited = apply_edit(before, layer_edits.change_layer(before.experiment, 0, units=3))
    latest, line = trained(edited, 40), Timeline()
    for run in (first, before, edited, latest):
        line = line.noting(run)
    assert same_weights(line.at(23, latest), trained(first, 23))
    assert same_weights(trained(line.at(61, latest), 19), latest)
    assert line.at(61, latest).state.history.epochs.tolist() == list(range(62))


def test_the_timeline_thins_out_to_stay_within_its_budget():
    run, line = (
        trained(start(data={"points": 20}, layers=[dense(1000), dense(1000)]), 1),
        Timeline(),
    )
    for epoch in range(1, 100):
        line = line.noting(
            replace(run, state=replace(run.state, counters=run.state.counters.changed(epoch=epoch)))
        )
    epochs = [moment.run.epochs_done for moment in line.moments]
    assert len(epochs) * 4 * flat(run.state.weights).nbytes < timeline.BUDGET_BYTES < 200e6
    assert (epochs[0], epochs[-1], np.diff(epochs).max() < 25) == (1, 99, True)
