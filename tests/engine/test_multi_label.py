"""Several yes/no targets are classes."""

import numpy as np
import pytest
from helpers import SYMPTOMS, fit_of, start, symptoms_csv, trained, write
from scipy.special import expit
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multioutput import MultiOutputClassifier
from sklearn.utils.class_weight import compute_sample_weight

from engine.analysis.diagnosis import diagnose
from engine.analysis.judging import baseline, judge
from engine.analysis.plane import make_plane
from engine.analysis.slices import small_surface
from engine.classical.algorithms import ALGORITHMS
from engine.common.errors import InputError
from engine.comparing.cross_validation import CrossValidation
from engine.data.split import TEST, TRAIN, VALIDATION
from engine.files.preset import parse_preset
from engine.training.setup import Setup
from engine.uncertainty.laplace import Laplace


@pytest.fixture
def data(tmp_path):
    return {"file": str(write(tmp_path, symptoms_csv())), "target": SYMPTOMS}


def with_targets(folder, first, second, **data):
    """A run on forty rows, whose targets a and b go round these cells."""
    lines = (f"{n * 7 % 41}.5,{first[n % len(first)]},{second[n % len(second)]}" for n in range(40))
    file = write(folder, "\n".join(["x,a,b", *lines]))
    return start(data={"file": str(file), "target": ["a", "b"], **data})


@pytest.mark.parametrize("task", [None, "classification"])
@pytest.mark.parametrize(
    ("no", "yes"),
    [
        ("0", "1"),
        ("-1", "1"),
        ("FALSE", "TRUE"),
        ("nein", "ja"),
        ("cat", "dog"),
        ("-", "+"),
        ("", "x"),
        ("", "1"),
    ],
)
def test_two_values_in_any_spelling_are_classes_with_yes_second(tmp_path, no, yes, task):
    dataset = with_targets(tmp_path, [yes, no, no], "01", task=task).dataset
    assert dataset.targets.pairs == ((no or "(empty)", yes), ("0", "1"))
    assert dataset.y.tolist() == [[n % 3 == 0, n % 2] for n in range(40)]


def test_other_numbers_and_a_named_regression_are_fitted_as_numbers(tmp_path):
    assert with_targets(tmp_path, "01", "011", task="regression").dataset.metric == "r2"
    assert with_targets(tmp_path, "01", "012").dataset.metric == "r2"
    assert with_targets(tmp_path, "01", ["0.1", "0.9"]).dataset.metric == "r2"


def test_a_gap_beside_two_values_leaves_its_row_out(tmp_path):
    dataset = with_targets(tmp_path, ["yes", "no", "no", ""], ["x", "", ""]).dataset
    assert dataset.source_rows.tolist() == [n for n in range(40) if n % 4 < 3]
    assert "Left out 10 rows with a gap in a target." in dataset.notices


def test_a_rare_class_reaches_every_part_beside_a_target_that_is_always_0(tmp_path):
    for seed in range(5):
        dataset = with_targets(tmp_path, "0", "1" + "0" * 15, seed=seed).dataset
        assert sorted(dataset.parts[dataset.y[:, 1] == 1]) == [TRAIN, VALIDATION, TEST]


def test_a_single_tick_is_two_classes_too(tmp_path):
    dataset = with_targets(tmp_path, ["x", "", ""], "01", target="a").dataset
    assert (dataset.targets.classes, len(dataset.y)) == (("(empty)", "x"), 40)


@pytest.mark.parametrize(
    ("cells", "data", "message"),
    [
        (["red", "green", "blue"], {}, "only if each has two, and “b” has 3"),
        ("012", {"task": "classification"}, "only if each has two, and “b” has 3"),
        (["no"], {}, "Every row has the same “b”"),
        (["cat", "dog"], {"labels": ["0", "1"]}, "“cat”, which is neither “0” nor “1”"),
    ],
)
def test_a_target_without_two_classes_is_named(tmp_path, cells, data, message):
    with pytest.raises(InputError, match=message):
        with_targets(tmp_path, "01", cells, **data)


def test_a_test_file_may_spell_yes_and_no_its_own_way(tmp_path):
    test = write(tmp_path, "x,a,b\n100,no,no\n101,yes,yes\n102,,no\n", "test.csv")
    dataset = with_targets(tmp_path, ["x", "", ""], ["true", "false"], test_file=str(test)).dataset
    assert dataset.y[dataset.rows(TEST)].tolist() == [[0, 0], [1, 1], [0, 0]]
    write(tmp_path, "x,a,b\n100,x,maybe\n", "test.csv")
    with pytest.raises(InputError, match="“b” has “maybe”"):
        with_targets(tmp_path, ["x", "", ""], ["true", "false"], test_file=str(test))


def test_a_preset_of_format_1_fits_them_as_numbers(tmp_path):
    def metric(version):
        text = f"format = {version}\n[data]\nx = [[1], [2], [3]]\ny = [[0, 1], [1, 1], [1, 0]]"
        return Setup.load(parse_preset(text.encode(), tmp_path)).head.metric

    assert (metric(1), metric(2)) == ("r2", "accuracy")


@pytest.mark.parametrize(
    ("ours", "theirs"), [("equal", None), ("balanced", "balanced"), ([1, 3], {0: 1, 1: 3})]
)
def test_the_loss_and_its_gradient_are_those_of_binary_cross_entropy(data, ours, theirs):
    training = {"optimizer": "sgd", "learning_rate": 0.5, "batch_size": "all", "keep": "last"}
    run = start(data=data, layers=[], training=training | {"class_weights": ours})
    (layer,), rows = run.state.weights, run.dataset.rows(TRAIN)
    x, t = run.dataset.x[rows].astype(float), run.dataset.y[rows]
    p = expit(x @ layer["weight"].T + layer["bias"])
    w = np.column_stack([compute_sample_weight(theirs, each) for each in t.T])
    expected = metrics.log_loss(t.ravel(), p.ravel(), sample_weight=w.ravel()) * w.mean()
    assert run.final_scores()["train"]["loss"] == pytest.approx(expected, rel=1e-5)
    (moved,) = trained(run, 1).state.weights
    assert moved["weight"] == pytest.approx(
        layer["weight"] - 0.5 * (w * (p - t)).T @ x / t.size, abs=1e-6
    )


def test_the_scores_and_the_baseline_are_scikit_learns(data):
    run = trained(start(data=data), 5)
    dataset, rows = run.dataset, run.dataset.rows(VALIDATION)
    judgement, t = judge(run.model(), dataset, rows), dataset.y[rows]
    said = judgement.answers > 0.5
    accuracy = pytest.approx(1 - metrics.hamming_loss(t, said))
    assert judgement.score == accuracy == run.final_scores()["validation"]["accuracy"]
    for target, matrix in enumerate(metrics.multilabel_confusion_matrix(t, said)):
        one = judgement.of_target(target)
        assert one.confusion.tolist() == matrix.tolist()
        area = metrics.roc_auc_score(t[:, target], judgement.answers[:, target])
        assert one.roc(1)[2] == pytest.approx(area)
    train = dataset.rows(TRAIN)
    guesses = DummyClassifier().fit(train, dataset.y[train]).predict(rows)
    assert baseline(dataset, rows).score == pytest.approx(1 - metrics.hamming_loss(t, guesses))


def test_a_classical_model_is_fitted_for_each_target(data):
    dataset = (run := start(data=data)).dataset
    rows, x = dataset.rows(TRAIN), dataset.x.astype(float)
    expected = MultiOutputClassifier(LogisticRegression(tol=1e-10)).fit(x[rows], dataset.y[rows])
    answers = fit_of(run, "logistic_regression").answers(dataset.x)
    assert pytest.approx(np.array(expected.predict_proba(x))[..., 1], abs=1e-6) == answers.T


def test_every_classifier_is_cross_validated_though_a_fold_lacks_a_class(tmp_path):
    run = with_targets(tmp_path, "01", "1" + "0" * 39, split=[1, 0, 0])
    models = {name: each for name, each in ALGORITHMS.items() if each.applies_to(run.dataset)}
    plan = CrossValidation.plan(run.setup, models, 2)
    standings = plan.standings({n: task() for n, task in enumerate(plan.tasks)})
    assert [each.failure for each in standings] == [""] * (len(models) + 2)
    assert standings[-1].mean == pytest.approx((0.5 + 39 / 40) / 2, abs=0.06)


def test_laplace_finds_each_targets_logistic_regression(data):
    run = start(data=data, layers=[], training={"l2": 0.02, "class_weights": "balanced"})
    posterior, rows = Laplace(run).fit(), run.dataset.rows(TRAIN)
    network, x, t = posterior.part.network, run.dataset.x[rows], run.dataset.y[rows]
    single = LogisticRegression(C=1 / (t.size * 0.02), tol=1e-9, class_weight="balanced")
    expected = [each.coef_[0] for each in MultiOutputClassifier(single).fit(x, t).estimators_]
    (layer,) = network.architecture.read(network.memory)
    assert layer["weight"] == pytest.approx(np.array(expected), abs=5e-3)
    p, ones = expit(x @ layer["weight"].T + layer["bias"]), np.c_[x, np.ones(len(x))]
    prior = np.diag([posterior.alpha] * 3 + [1 / 9])
    bends = [compute_sample_weight("balanced", each) for each in t.T] * (p * (1 - p)).T
    curvature = sum(np.linalg.slogdet(ones.T * bend @ ones + prior)[1] for bend in bends)
    assert -np.linalg.slogdet(posterior.covariance)[1] == pytest.approx(curvature, rel=1e-4)


def test_each_target_has_a_boundary_of_its_own(data):
    run = trained(start(data=data, layers=[], training={"learning_rate": 0.1}), 40)
    plane = make_plane(run.dataset, (0, 1))
    surface = small_surface(run.setup.objective, run.network(), plane)
    fever, cough, rash = (surface.of_target(plane, n).boundary for n in range(3))
    assert np.nanmedian(np.abs(fever.sum(axis=1))) < 0.3
    assert np.nanmedian(np.abs(cough[:, 0] - 0.5)) < 0.3
    assert np.nanmedian(np.abs(rash[:, 1] - 0.8)) < 0.3


def test_the_diagnosis_compares_with_the_neighbours_accuracy(data):
    run = trained(start(data=data, training={"learning_rate": 1e-6}), 40)
    found = diagnose(run)
    assert found.name == "rate too low"


def test_a_loss_for_numbers_is_refused_with_the_way_to_get_it(data):
    with pytest.raises(InputError, match="unless their task is regression"):
        start(data=data, training={"loss": "mse"})
