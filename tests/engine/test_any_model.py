"""Classical models, ensembles and blends as the model of a run."""

import io
import zipfile

import numpy as np
import onnxruntime
import pytest
from helpers import (
    SYMPTOMS,
    fit_of,
    patients_csv,
    same_weights,
    start,
    symptoms_csv,
    trained,
    write,
)
from scipy.special import softmax
from sklearn import ensemble, linear_model, metrics, neighbors, svm, tree
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.utils.class_weight import compute_sample_weight

from engine.classical.algorithms import ALGORITHMS
from engine.common.errors import InputError
from engine.data.split import TEST, TRAIN, VALIDATION
from engine.experiments import editing
from engine.experiments.keys import with_changes
from engine.experiments.methods import Backpropagation
from engine.files.onnx_export import onnx_model
from engine.files.preset import parse_preset, preset_text
from engine.files.saved_model import model_content, read_model
from engine.files.saved_run import read_run, save_run
from engine.training.edits import apply_edit
from engine.training.fitting import fitted

BOOSTING = {"min_samples_leaf": 20, "early_stopping": False}
FOREST = {"min_samples_leaf": 2, "random_state": 0}
CLASSIFIERS = {
    "logistic_regression": linear_model.LogisticRegression(tol=1e-10),
    "linear_discriminant": LinearDiscriminantAnalysis(),
    "nearest_neighbours": neighbors.KNeighborsClassifier(),
    "linear_svm": svm.SVC(kernel="linear"),
    "kernel_svm": svm.SVC(),
    "decision_tree": tree.DecisionTreeClassifier(max_depth=6, random_state=0),
    "random_forest": ensemble.RandomForestClassifier(**FOREST),
    "gradient_boosting": ensemble.HistGradientBoostingClassifier(**BOOSTING),
}
REGRESSORS = {
    "linear_regression": linear_model.LinearRegression(),
    "ridge_regression": linear_model.Ridge(),
    "nearest_neighbours": neighbors.KNeighborsRegressor(),
    "linear_svm": svm.SVR(kernel="linear"),
    "kernel_svm": svm.SVR(),
    "decision_tree": tree.DecisionTreeRegressor(max_depth=6, random_state=0),
    "random_forest": ensemble.RandomForestRegressor(max_features=0.5, **FOREST),
    "gradient_boosting": ensemble.HistGradientBoostingRegressor(**BOOSTING),
}
BLEND = {
    "kind": "blend",
    "parts": [
        {"kind": "ensemble", "networks": 2, "layers": [], "training": {"epochs": 4}},
        {"kind": "random_forest", "trees": 5},
    ],
    "shares": [1, 3],
}
FEW_TREES = {"random_forest": {"trees": 5}, "gradient_boosting": {"trees": 5}}
EVERY_METHOD = [*({"kind": kind, **FEW_TREES.get(kind, {})} for kind in ALGORITHMS), BLEND]


def mostly_equal(ours, theirs, tolerance=1e-4):
    """A row that lies on a threshold or between two neighbours may go either way."""
    return np.mean(np.abs(ours - theirs).reshape(len(ours), -1).max(axis=1) < tolerance) > 0.985


def training(dataset):
    rows = dataset.rows(TRAIN)
    return dataset.x[rows].astype(float), dataset.y[rows, 0].astype(float)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_a_classifier_answers_as_scikit_learn_does(kind, classes):
    run = start(data={"builtin": "blobs", "classes": classes, "noise": 0.5, "points": 400})
    theirs, x = CLASSIFIERS[kind].fit(*training(run.dataset)), run.dataset.x
    if "svm" in kind:
        margins = theirs.decision_function(x)
        expected = softmax(np.c_[-margins, margins] if classes == 2 else margins, axis=1)
    else:
        expected = theirs.predict_proba(x.astype(float))
    assert mostly_equal(fit_of(run, kind).answers(x), expected)


@pytest.mark.parametrize("kind", REGRESSORS)
def test_a_regressor_answers_as_scikit_learn_does(kind):
    run = start(data={"builtin": "wave", "points": 400, "features": ["x1", "sin(x1)"]})
    dataset = run.dataset
    expected = REGRESSORS[kind].fit(*training(dataset)).predict(dataset.x.astype(float))
    assert mostly_equal(
        fit_of(run, kind).answers(dataset.x), dataset.targets.decode(expected[:, None])
    )


def test_the_additive_model_finds_each_curve_and_no_interaction():
    x = np.random.default_rng(0).uniform(-3, 3, (2000, 2))

    def score(y):
        run = start(data={"x": x.tolist(), "y": y.tolist()}, method={"kind": "additive"})
        return fitted(run).final_scores()["test"]["r2"]

    assert score(np.sin(2 * x[:, 0]) + np.abs(x[:, 1])) > 0.99
    assert score(x[:, 0] * x[:, 1]) < 0.02


@pytest.mark.parametrize("kind", [*CLASSIFIERS, "additive", "ensemble"])
def test_class_weights_make_every_model_say_the_heavy_class_more(tmp_path, kind):
    data = {"file": str(write(tmp_path, patients_csv(600)))}

    def share_said_ill(weights):
        run = start(data=data, training={"class_weights": weights, "epochs": 20})
        return np.mean(fit_of(run, kind).answers(run.dataset.x[run.dataset.parts != TRAIN])[:, 1])

    assert share_said_ill([1, 9]) > share_said_ill("equal") + 0.04


def test_balanced_weights_and_the_scores_are_scikit_learns(tmp_path):
    data, method = {"file": str(write(tmp_path, patients_csv()))}, {"kind": "logistic_regression"}
    run = fitted(start(data=data, method=method, training={"class_weights": "balanced"}))
    (x, y), rows = training(run.dataset), run.dataset.rows(TEST)
    theirs = linear_model.LogisticRegression().fit(x, y, compute_sample_weight("balanced", y))
    x, y = run.dataset.x[rows], run.dataset.y[rows, 0]
    expected = {
        "loss": metrics.log_loss(y, theirs.predict_proba(x)),
        "accuracy": theirs.score(x, y),
    }
    assert run.final_scores()["test"] == pytest.approx(expected, rel=1e-4)


def test_a_sample_and_a_failure_to_converge_are_marked():
    run = start(data={"builtin": "blobs", "points": 6000})
    assert fit_of(run, "kernel_svm").caveats == (
        "Kernel SVM saw only a sample: 3,000 of 3,600 rows.",
    )
    run = start(data={"builtin": "spirals", "points": 200, "scaling": "none"})
    assert fit_of(run, "linear_svm", cost=1e9).caveats == ("Linear SVM did not converge.",)
    assert fit_of(run, "linear_svm").caveats == ()


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Whole numbers that fall on thresholds, gaps, a category, and targets of every kind."""
    random = np.random.default_rng(0)
    rooms, area = random.integers(1, 40, 200), random.lognormal(4, 1, 200).round(1)
    town, noise = random.choice(["a", "b", "c"], 200), random.normal(size=200)
    price, rent = rooms + area / 9 + 9 * (town == "b") + noise, np.sin(rooms) + noise
    size, is_sold = np.digitize(price, [20, 35]), np.where(rent > 0, "yes", "no")
    gappy = np.where(noise > 1.5, "", area)
    rows = zip(rooms, gappy, town, price.round(2), rent.round(2), size, is_sold, strict=True)
    text = "\n".join(
        ["rooms,area,town,price,rent,size,sold", *(",".join(map(str, r)) for r in rows)]
    )
    file = str(write(folder := tmp_path_factory.mktemp("mixed"), text))
    data = {"file": file, "inputs": ["rooms", "area", "town"], "coding": "rich"}
    return [
        *(data | {"target": target} for target in (["price", "rent"], "size", "sold")),
        {"file": str(write(folder, symptoms_csv(), "symptoms.csv")), "target": SYMPTOMS},
    ]


@pytest.mark.parametrize("method", EVERY_METHOD, ids=lambda method: method["kind"])
def test_the_saved_run_the_exported_model_and_onnx_all_answer_alike(tmp_path, mixed, method):
    tried = 0
    for data in mixed:
        try:
            run = fitted(start(data=data, method=method))
        except InputError as error:
            assert "predicts" in str(error)  # noqa: PT017
            continue
        dataset, tried = run.dataset, tried + 1
        expected = run.model().answers(dataset.x)
        save_run(run, tmp_path / "run.nnp")
        model = write(tmp_path, model_content(run.model()), "model.nnp")
        opened = read_run(tmp_path / "run.nnp")
        assert opened.experiment.method == run.experiment.method
        for each in (opened.model(), read_model(tmp_path / "run.nnp"), read_model(model)):
            assert each.answers(dataset.x) == pytest.approx(expected, abs=1e-9)
        inputs, cells = dataset.inputs.inputs, dataset.inputs.cells(dataset.table)
        feed = {"numbers": cells[:, dataset.inputs.numeric].astype(np.float32)}
        if len(inputs) > len(dataset.inputs.numeric):
            feed["categories"] = np.array([[inputs[2].spell(c)] for c in cells[:, 2]], object)
        session = onnxruntime.InferenceSession(onnx_model(run.model()))
        assert session.run(None, feed)[0] == pytest.approx(expected, rel=1e-3, abs=1e-3)
    assert tried


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("questions", lambda a: np.where(a > 1, 0, a)),  # a loop
        ("questions", lambda a: a + np.array([9, 0, 0])),
        ("roots", lambda a: a + np.array([0, 1])),
        ("leaves", lambda a: a[:-1]),
        ("thresholds", lambda a: a.astype(float)),
        ("placement", lambda a: a[:, :1]),
    ],
)
def test_damaged_trees_are_refused_before_a_kernel_reads_them(tmp_path, name, damage):
    model = fit_of(start(), "random_forest", trees=3)
    with zipfile.ZipFile(io.BytesIO(model_content(model))) as old:
        members = {each: old.read(each) for each in old.namelist()}
    np.save(content := io.BytesIO(), damage(np.load(io.BytesIO(members[f"fit/0/0/{name}.npy"]))))
    with zipfile.ZipFile(tmp_path / "model.nnp", "w") as new:
        for each, data in (members | {f"fit/0/0/{name}.npy": content.getvalue()}).items():
            new.writestr(each, data)
    with pytest.raises(InputError, match="damaged"):
        read_model(tmp_path / "model.nnp")


def test_a_blend_is_the_weighted_mean_of_its_parts_and_its_preset_says_so(tmp_path):
    run = fitted(start(method=BLEND))
    networks, forest = (fit_of(run, **part).answers(run.dataset.x) for part in BLEND["parts"])
    assert run.model().answers(run.dataset.x) == pytest.approx(networks / 4 + 3 * forest / 4)
    first, second, _ = (each.answers(run.dataset.x) for each in run.fit.members)
    assert not np.allclose(first, second)
    preset = parse_preset(preset_text(run.setup, None).encode(), tmp_path)
    assert preset.method == run.experiment.method


def test_the_final_fit_learns_every_row_and_the_scores_stay_honest():
    data, method = {"builtin": "moons", "noise": 0.5}, {"kind": "nearest_neighbours", "k": 1}
    usual = fitted(start(data=data, method=method))
    edit = editing.change(usual.experiment, "method", all_rows=True)
    run = fitted(apply_edit(usual, edit))
    assert run.fit is usual.fit
    assert run.final_scores()["test"]["accuracy"] < 0.9
    assert np.array_equal(run.final_model().answers(run.dataset.x)[:, 1], run.dataset.y[:, 0])


def test_an_edit_keeps_the_fit_only_if_it_still_holds_and_the_network_waits():
    def after(run, edit, *arguments, **changes):
        return apply_edit(run, edit(run.experiment, *arguments, **changes))

    network = trained(start(), 3)
    run = fitted(after(network, editing.use_method, ALGORITHMS["logistic_regression"]))
    assert after(run, editing.change, "decision", cut_off=0.3).model().decision.cut_off == 0.3
    assert after(run, editing.change, "decision", cut_off=0.3).fit is run.fit
    assert after(run, editing.change, "training", class_weights="balanced").fit is None
    assert after(run, editing.change, "data", noise=0.2).fit is None
    back = after(run, editing.use_method, Backpropagation())
    assert (back.fit, back.state.marks, same_weights(back, network)) == (None, (), True)
    assert after(run, editing.choose_builtin, "wave").setup.is_live
    assert back.final_scores([VALIDATION]) == network.final_scores([VALIDATION])


def test_another_kind_drops_the_old_ones_keys_and_an_unsuitable_one_is_refused():
    experiment = start(method={"kind": "random_forest", "leaf": 9}).experiment
    assert with_changes(experiment, {"method.kind": "network"}).method == Backpropagation()
    assert with_changes(experiment, {"method.trees": 7}).method.leaf == 9
    with pytest.raises(InputError, match="Linear regression predicts numbers"):
        start(method={"kind": "linear_regression"})
    with pytest.raises(InputError, match=r"method\.kind must be one of .*random_forest"):
        start(method={"kind": "forest"})
