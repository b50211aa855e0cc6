"""Every lesson is run. What a step says of a view, rather than of the run, has its own test."""

import sys

import numpy as np
import pytest
from helpers import dense, start, trained, write

from engine.analysis.driving import Drive
from engine.analysis.plane import make_plane
from engine.analysis.vitals import Monitor
from engine.classical.algorithms import ALGORITHMS
from engine.common.errors import InputError
from engine.comparing.cross_validation import CrossValidation
from engine.comparing.race import Race
from engine.comparing.summaries import summarise_bayes, summarise_model
from engine.comparing.trials import Trial
from engine.experiments import editing, layer_edits
from engine.experiments.experiment import Experiment
from engine.experiments.lesson_steps import Goal
from engine.files.preset import outside_files, parse_preset, preset_text, read_preset
from engine.networks.layers import Dense
from engine.teaching.checking import check_lesson
from engine.teaching.lesson import Challenge, set_up
from engine.teaching.locks import check_locks
from engine.training.run import Run
from engine.training.setup import Setup
from engine.uncertainty.evidence import log_evidence
from engine.uncertainty.laplace import Laplace
from presets import LESSONS

SLOW_UNITS = "Language", "No labels", "Reward"


def at_step(name, step, seed=0):
    experiment = set_up(read_preset(LESSONS[f"lesson-{name}"]), step - 1)
    return Run.start(Setup.load(experiment.changed(seed=seed)))


def finished(run):
    return trained(run, run.experiment.training.epochs)


def mostly(holds):
    return sum(bool(holds(seed)) for seed in range(5)) >= 4


@pytest.mark.parametrize("name", LESSONS)
@pytest.mark.long
def test_a_lesson_does_what_it_says_and_survives_saving(name, tmp_path):
    lesson = read_preset(LESSONS[name])
    if name != "lesson-transfer":  # It is checked beside the download.
        assert list(check_lesson(lesson, seeds=1 if lesson.topic in SLOW_UNITS else 5)) == []
    assert any(step.goal for step in lesson.steps)
    text = preset_text(Setup.load(lesson), tmp_path)
    saved = parse_preset(text.encode(), tmp_path)
    assert (saved.steps, saved.controls) == (lesson.steps, lesson.controls)


def test_the_check_finds_each_kind_of_fault():
    goal = {"at_least": {"validation.accuracy": 0.1}, "solution": {"training.epochs": 1}}
    steps = [
        {"claim": {"at_least": {"parameters": 1000}}},
        {"goal": goal},
        {"goal": {"at_most": {"train.loss": 0}}},
        {"goal": {"at_most": {"train.loss": 0}, "solution": {"training.epochs": 1}}},
    ]
    faults = list(check_lesson(Experiment.parse({"training": {"epochs": 2}, "steps": steps})))
    assert [fault.partition(" with")[0] for fault in faults] == [
        "Step 1: the claim fails",
        "Step 2: the goal is met",
        "Step 3: the goal has no solution, and training alone misses it",
        "Step 4: the solution misses the goal",
    ]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("goal = { at_most.neurons = 9, solution.layers.0.units = 1 }", "hidden or locked control"),
        ('point = "data.points"', "data.points, which is hidden"),
        ('point = "tabs.explore"', "no view Explore"),
        ('view = "Explore/Draw"', "no view Explore/Draw"),
        ('view = "Judge"', "Judge tab, which is hidden"),
        (r"text = '$w \cdott x$'", r"\cdott is not a LaTeX command"),
        (r"text = '$\frac{$'", "not valid LaTeX"),
    ],
)
def test_the_check_finds_what_a_student_could_not_see_or_do(step, message, tmp_path):
    controls = "controls = { hide = ['data', 'tabs.judge'], lock = ['layers'] }"
    text = f"{controls}\ntraining.epochs = 1\n[[steps]]\n{step}"
    (fault,) = check_lesson(parse_preset(text.encode(), tmp_path))
    assert message in fault


def test_momentum_wins_the_race_against_sgd():
    def holds(seed):
        race = Race(
            at_step("momentum", 4, seed).setup, "training.optimizer", ["sgd", "momentum"], None
        )
        *_, (_, (sgd, momentum)) = race.job(None, seconds=0.01)
        return momentum.summary.score > sgd.summary.score + 0.1

    assert mostly(holds)


def test_the_first_layers_gradient_is_by_far_the_smallest():
    def holds(seed):
        run = finished(at_step("vanishing-gradients", 2, seed))
        sizes = [each.gradient for each in Monitor(run.setup).measure(run.state.weights)]
        return np.argmin(sizes) == 0 and sizes[0] < sizes[-1] / 10

    assert mostly(holds)


def test_linear_regression_is_as_good_as_the_network_on_diabetes():
    def holds(seed):
        linear = {"linear": ALGORITHMS["linear_regression"]}
        plan = CrossValidation.plan(at_step("cross-validation", 3, seed).setup, linear, 5)
        ours, theirs, _ = plan.standings({n: task() for n, task in enumerate(plan.tasks)})
        return abs(ours.mean - theirs.mean) < theirs.std

    assert mostly(holds)


def test_the_other_models_behave_as_described():
    def summary(run, name, **settings):
        return summarise_model(
            ALGORITHMS[name].changed(**settings),
            Trial.of(run.setup, {}, (0, 1)),
        )

    moons, blobs = at_step("other-models", 1), at_step("other-models", 4)
    linear = ("logistic_regression", "linear_discriminant", "linear_svm")
    bending = ("nearest_neighbours", "kernel_svm", "decision_tree")
    assert max(summary(moons, n).score for n in linear) < min(
        summary(moons, n).score for n in bending
    )
    assert (
        summary(moons, "nearest_neighbours", k=128).score
        < summary(moons, "nearest_neighbours").score - 0.05
    )
    assert len(summary(moons, "kernel_svm", cost=100).ringed) < len(
        summary(moons, "kernel_svm").ringed
    )
    best = summarise_bayes(blobs.experiment.data, make_plane(blobs.dataset)).score
    assert [summary(blobs, n).score for n in linear] == pytest.approx([best] * 3, abs=0.02)


@pytest.mark.long
def test_the_car_keeps_to_the_road_only_once_it_has_learnt():
    def leaves_the_road(run):
        drive = Drive(run.setup)
        drive.load(run.state.weights)
        for _ in range(600):
            drive.advance()
        return drive.crashed_at

    assert mostly(lambda seed: leaves_the_road(at_step("steering", 2, seed)))
    assert mostly(lambda seed: not leaves_the_road(finished(at_step("steering", 3, seed))))


def test_error_bars_fan_out_and_the_evidence_rules_narrow_networks_out():
    def holds(seed):
        run = finished(at_step("error-bars", 2, seed))
        spreads = Laplace(run).fit().gaussians(np.array([[0], [8]], np.float32)).spreads.ravel()
        two, six = (log_evidence(Trial.of(run.setup, {"layers.0.units": n})) for n in (2, 6))
        return spreads[1] > 3 * spreads[0] and six > two + 10

    assert mostly(holds)


def test_a_goal_cannot_be_met_on_easier_data():
    given = start(data={"builtin": "spirals"}).experiment
    challenge = Challenge(Goal.parse({"at_least": {"validation": {"accuracy": 0.9}}}), given)
    found = challenge.findings(trained(start(data={"builtin": "blobs"}), 20))
    assert [(each.name, each.holds) for each in found] == [
        ("data", False),
        ("validation.accuracy", True),
    ]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ('set.data.file = "/etc/passwd"', "cannot set data.file"),
        ('goal.solution.data.test_file = "x"', "cannot set data.test_file"),
        ('set.data.separator = ";"', "cannot set data.separator"),
        ("set.training.lerning_rate = 1", "steps.0: .*Did you mean learning_rate"),
        ("set.layers.7.units = 1", "There are 2 layers"),
        ("goal.at_least.accuracy = 1", "validation.accuracy"),
        ("goal.at_least.test.accuracy = 1", "neither a preset key"),
        ('view = "Nowhere"', "steps.0.view cannot be 'Nowhere'.* one of Network, .*Explore/Draw"),
        ('view = "Explore"', "steps.0.view"),
        ('view = ""', "steps.0.view"),
        ('point = "mouse"', "steps.0.point"),
    ],
)
def test_a_faulty_step_is_refused_when_the_lesson_is_opened(step, message, tmp_path):
    with pytest.raises(InputError, match=message):
        parse_preset(f"[[steps]]\n{step}".encode(), tmp_path)


@pytest.mark.parametrize(
    ("lock", "refused", "allowed"),
    [
        ("training", lambda e: editing.change(e, "training", clip=1.0), editing.new_seed),
        (
            "training.weight_decay",
            lambda e: editing.change(e, "training", l2=1.0),
            lambda e: editing.change(e, "training", l1=1.0),
        ),
        (
            "layers.structure",
            lambda e: layer_edits.insert_layer(e, 0, Dense()),
            lambda e: layer_edits.set_dropout(e, 0.2),
        ),
        (
            "layers.width",
            lambda e: layer_edits.change_layer(e, 0, units=3),
            lambda e: layer_edits.set_activations(e, "relu"),
        ),
        (
            "layers.dropout",
            lambda e: layer_edits.set_dropout(e, 0.2),
            lambda e: layer_edits.delete_layer(e, 0),
        ),
        (
            "data.source",
            lambda e: editing.choose_builtin(e, "xor"),
            lambda e: editing.change(e, "data", noise=0.2),
        ),
    ],
)
def test_a_lock_refuses_its_own_changes_and_no_others(lock, refused, allowed):
    experiment = Experiment.parse({"layers": [dense(4), dense(5)], "controls": {"lock": [lock]}})
    check_locks(experiment, allowed(experiment).experiment)
    with pytest.raises(InputError, match="has locked"):
        check_locks(experiment, refused(experiment).experiment)


def is_outside(home, file):
    return bool(outside_files(parse_preset(f"data.file = '{file}'".encode(), home), home))


@pytest.mark.skipif(sys.platform == "win32", reason="Making a link needs a privilege there.")
def test_data_counts_as_outside_through_a_link(tmp_path):
    home, secret = tmp_path / "home", write(tmp_path, "a,b\n", "secret.csv")
    (home / "images/cats").mkdir(parents=True)
    (home / "link.csv").symlink_to(secret)
    (home / "images/cats/1.png").symlink_to(secret)
    assert is_outside(home, "link.csv")
    assert is_outside(home, "images")


def test_data_counts_as_outside_by_its_path(tmp_path):
    home, secret = tmp_path / "home", write(tmp_path, "a,b\n", "secret.csv")
    home.mkdir()
    assert all(is_outside(home, each) for each in ("../secret.csv", secret, "../home2/a.csv"))
    assert not any(is_outside(home, each) for each in ("a.csv", "sub/../a.csv", home / "a.csv"))
