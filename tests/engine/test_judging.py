import numpy as np
import pytest
import reference
from helpers import flat, same_weights, start, trained

from engine.analysis.importance import permutation_importance
from engine.analysis.judging import Judgement, baseline, judge
from engine.analysis.plane import COMPONENTS, make_plane
from engine.data.split import TEST, TRAIN, VALIDATION
from engine.experiments import editing
from engine.files.preset import read_preset, save_preset
from engine.files.saved_run import read_run, save_run
from engine.training.edits import apply_edit
from engine.training.painting import Sketch
from engine.training.setup import Setup


def judged(y, answers, **data):
    dataset = start(
        data={"x": [[n] for n in range(len(y))], "y": y, "split": [1, 0, 0], **data}
    ).dataset
    return Judgement(dataset, np.arange(len(y)), np.array(answers, float))


def test_figures_match_the_examples_in_scikit_learns_documentation():
    confusing = judged([2, 0, 2, 2, 0, 1], np.eye(3)[[0, 0, 2, 2, 0, 2]])
    assert confusing.confusion.tolist() == [[2, 0, 0], [0, 0, 1], [1, 0, 2]]
    assert [confusing.precision(n) for n in range(3)] == [2 / 3, None, 2 / 3]
    assert [confusing.recall(n) for n in range(3)] == [1, 0, 2 / 3]
    assert confusing.worst_first(cell=(2, 0)).tolist() == [0]
    false, true, area = judged([0, 0, 1, 1], [[1 - p, p] for p in (0.1, 0.4, 0.35, 0.8)]).roc(1)
    assert (false.tolist(), true.tolist(), area) == ([0, 0, 0.5, 0.5, 1], [0, 0.5, 0.5, 1, 1], 0.75)
    fit = judged([3, -0.5, 2, 7], [[2.5], [0], [2], [8]])
    assert (fit.r2(0), fit.rmse(0) ** 2) == pytest.approx((0.9486081, 0.375))
    assert fit.worst_first()[0] == 3


def test_tied_scores_give_an_area_of_a_half():
    assert judged([0, 1, 1, 0], [[0.5, 0.5]] * 4).roc(1)[2] == 0.5


@pytest.mark.parametrize("name", ["penguins", "diabetes"])
def test_the_closer_look_agrees_with_the_curves(name):
    run = trained(start(data={"builtin": name}), 5)
    score = judge(run.model(), run.dataset, run.dataset.rows(VALIDATION)).score
    assert score == pytest.approx(run.final_scores()["validation"][run.dataset.metric], rel=1e-5)


def test_the_baseline_learns_from_the_training_rows_alone():
    dataset = start(
        data={
            "x": [[n] for n in range(7)],
            "y": [0, 0, 1, 1, 1, 1, 0],
            "parts": [0, 0, 0, 1, 1, 1, 1],
        }
    ).dataset
    trivial = baseline(dataset, dataset.rows(VALIDATION))
    assert (trivial.baseline_title, trivial.score) == ("Always guessing 0", 0.25)


def test_importance_follows_the_variance_that_an_input_explains():
    x = np.random.default_rng(0).normal(size=(1500, 3))
    run = trained(start(data={"x": x.tolist(), "y": (x @ [2, 1, 0]).tolist()}, layers=[]), 30)
    falls = permutation_importance(run.model(), run.dataset, run.dataset.rows(TRAIN))
    assert list(falls.values()) == pytest.approx([2 * 4 / 5, 2 * 1 / 5, 0], abs=0.12)


def test_the_components_are_those_of_the_training_rows():
    dataset = start(data={"builtin": "breast_cancer"}).dataset
    plane, x = make_plane(dataset), dataset.x[dataset.rows(TRAIN)].astype(float)
    directions = np.linalg.svd(x - x.mean(0), full_matrices=False)[2][:2]
    assert plane.axes == COMPONENTS
    assert np.abs(plane.points) == pytest.approx(
        np.abs((dataset.x - x.mean(0)) @ directions.T), abs=1e-4
    )


def test_balanced_weights_count_a_rare_class_as_if_its_rows_were_repeated():
    x, y = np.random.default_rng(0).normal(size=(8, 2)).tolist(), [0] * 6 + [1] * 2
    training = {"optimizer": "sgd", "batch_size": "all", "class_weights": "balanced"}
    run = start(
        data={"x": x, "y": y, "split": [1, 0, 0], "scaling": "none"}, layers=[], training=training
    )
    oracle, rows = reference.Network(run.state.weights, ["linear"]), [*range(6), *[6, 7] * 3]
    oracle.train(
        "cross_entropy", np.array(x)[rows], np.array(y)[rows, None], run.experiment.training, 12, 5
    )
    assert flat(trained(run, 5).state.weights) == pytest.approx(flat(oracle.layers), abs=1e-6)


def sketched(run, change):
    return apply_edit(run, change(Sketch.of(run.setup, (-6, 6, -6, 6))).edit("Paint"))


def test_painting_moves_no_row_to_another_part_and_leaves_scaling_until_reset():
    run = trained(start(data={"builtin": "blobs", "points": 50}), 3)
    painted = sketched(run, lambda sketch: sketch.painted([(5, -5 + n / 10) for n in range(10)], 0))
    assert same_weights(painted, run)
    assert painted.dataset.parts[:50].tolist() == run.dataset.parts.tolist()
    assert np.bincount(painted.dataset.parts[50:]).tolist() == [6, 2, 2]
    assert painted.dataset.inputs.scaler == run.dataset.inputs.scaler
    richer = apply_edit(
        painted, editing.change(painted.experiment, "data", features=("x1", "x2", "x1*x2"))
    )
    assert richer.dataset.inputs.scaler.centre[:2] == run.dataset.inputs.scaler.centre
    assert (
        apply_edit(painted, editing.reset(painted.experiment)).dataset.inputs.scaler
        != run.dataset.inputs.scaler
    )
    assert not apply_edit(
        painted, editing.change(painted.experiment, "data", split=(0.5, 0.5, 0.0))
    ).has_trained


def test_painted_points_are_saved_in_presets_and_runs(tmp_path):
    run = sketched(
        trained(start(data={"builtin": "blobs"}), 2),
        lambda s: s.cleared().painted([(1, 2), (3, 4), (0, 1)], 2),
    )
    run = trained(run, 2)
    save_preset(run.setup, tmp_path / "a.toml")
    save_run(run, tmp_path / "a.nnp")
    dataset = Setup.load(read_preset(tmp_path / "a.toml")).dataset
    assert (dataset.table["x2"].values[2:].tolist(), dataset.targets.classes) == (
        [2, 4, 1],
        ("0", "1", "2"),
    )
    assert dataset.parts.tolist() == run.dataset.parts.tolist()
    assert same_weights(trained(read_run(tmp_path / "a.nnp"), 1), trained(run, 1))


def test_erasing_everything_leaves_a_run_that_still_trains():
    run = sketched(
        trained(start(data={"builtin": "wave"}), 2), lambda sketch: sketch.erased([(0, 0)], 9)
    )
    assert (len(run.dataset.parts), len(run.dataset.rows(TEST))) == (1, 0)
    run = trained(
        sketched(trained(run, 1), lambda sketch: sketch.painted([(n, n) for n in range(5)], 0)), 1
    )
    assert run.state.history.epochs.tolist() == [0, 1, 2, 3, 4]
    assert run.state.history.is_measured("validation_loss").tolist() == [False] * 4 + [True]
