"""The cut-off, the columns that are kept, and the scores of a file that has its answers."""

import csv
import io
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from helpers import patients_csv, symptoms_csv, write
from sklearn import metrics


def columns_of(text):
    names, *rows = csv.reader(io.StringIO(text, newline=""))
    return dict(zip(names, np.array(rows).T, strict=True))


@pytest.fixture
def train(playground, tmp_path):
    write(tmp_path, patients_csv(200, seed=1), "new.csv")

    def run(*options, target="ill"):
        data = "--data", write(tmp_path, patients_csv()), "--target", target
        assert playground("train", *data, "--epochs", 5, *options, "-o", "a.nnp").status == 0

    return run


@pytest.mark.parametrize(
    ("loss", "heading"), [("cross_entropy", "p(yes)"), ("hinge", "score(yes)")]
)
def test_the_run_its_model_and_onnx_all_use_the_cut_off(playground, train, loss, heading):
    train("--set=decision.miss_cost=3", f"--set=training.loss={loss}")
    outcome = playground("predict", "a.nnp", "new.csv")
    found = columns_of(outcome.out)
    chances = found[heading].astype(float)
    assert np.any((chances > 0.25) & (chances < 0.5))
    assert np.array_equal(found["prediction"] == "yes", chances > 0.25)
    assert f"where {heading} is above 0.25" in outcome.err

    playground("export", "a.nnp", "-o", "model.nnp")
    assert playground("predict", "model.nnp", "new.csv").out == outcome.out
    playground("export", "model.nnp", "-o", "a.onnx")
    session = onnxruntime.InferenceSession("a.onnx")
    numbers = np.column_stack([found["dose"], found["age"]]).astype(np.float32)
    assert session.run(None, {"numbers": numbers})[1].tolist() == found["prediction"].tolist()
    assert session.get_modelmeta().custom_metadata_map["cut_off"] == "0.25"

    for cut_off in (0, 0.5, 0.7):
        options = "--cut-off", cut_off, "--keep", "id", "-o", "out.csv"
        assert playground("predict", "a.nnp", "new.csv", *options).status == 0
        said = columns_of(Path("out.csv").read_text("utf-8"))["prediction"]
        assert np.array_equal(said == "yes", chances > cut_off)


def test_classes_are_scored_where_the_file_has_them(playground, train, tmp_path):
    train("--set=decision.miss_cost=3")
    text = patients_csv(200, seed=1).replace(",yes\n", ",\n", 10)
    outcome = playground("predict", "a.nnp", write(tmp_path, text, "some.csv"))
    found = columns_of(outcome.out)
    truth, said, chances = (found[n][found["ill"] != ""] for n in ("ill", "prediction", "p(yes)"))
    (_, false_alarms), (misses, _) = metrics.confusion_matrix(truth, said)
    assert (
        f"in 190 rows: accuracy {metrics.accuracy_score(truth, said):.1%} at the cut-off 0.25, "
        f"ROC area {metrics.roc_auc_score(truth, chances.astype(float)):.3f}, "
        f"cost a row {(3 * misses + false_alarms) / 190:.3g}"
    ) in outcome.err
    for unanswered in ("dose,age\n1,2\n", "dose,age,ill\n1,2,\n", "dose,age,ill\n1,2,to do\n"):
        outcome = playground("predict", "a.nnp", write(tmp_path, unanswered, "some.csv"))
        assert (outcome.status, "accuracy" in outcome.err) == (0, False)
    write(tmp_path, "dose,age,ill\n3,0,yes\n3,0,maybe\n", "some.csv")
    assert "50.0% at the cut-off 0.25, counting" in playground("predict", "a.nnp", "some.csv").err


def test_numbers_are_scored_and_kept_columns_come_in_the_order_asked(playground, train):
    train(target="dose")
    outcome = playground("predict", "a.nnp", "new.csv", "--keep=DOSE", "--keep=id", "--keep=dose")
    found = columns_of(outcome.out)
    assert list(found) == ["dose", "id", "prediction"]
    pair = found["dose"].astype(float), found["prediction"].astype(float)
    rmse = metrics.root_mean_squared_error(*pair)
    assert f"R² {metrics.r2_score(*pair):.3f}, RMSE {rmse:.3g}" in outcome.err
    for option, message in (("--keep=name", "no “name” to keep"), ("--cut-off=0.3", "two classes")):
        outcome = playground("predict", "a.nnp", "new.csv", option)
        assert (outcome.status, outcome.out, message in outcome.err) == (2, "", True)


def test_results_are_chosen_ordered_and_renamed(playground, train):
    train()
    usual = columns_of(playground("predict", "a.nnp", "new.csv").out)
    options = "--keep=id", "--result=p(yes)", "--result=prediction=ill"
    found = columns_of(playground("predict", "a.nnp", "new.csv", *options).out)
    assert list(found) == ["id", "p(yes)", "ill"]
    assert np.array_equal(found["ill"], usual["prediction"])
    assert np.array_equal(found["p(yes)"], usual["p(yes)"])
    outcome = playground("predict", "a.nnp", "new.csv", "--result=ill")
    assert (outcome.status, "are prediction, p(no), p(yes)." in outcome.err) == (2, True)


@pytest.mark.parametrize("name", ["id", "score", "upper", "prediction"])
def test_narrowed_predictions_may_be_replaced(playground, train, tmp_path, name):
    train(target="dose")
    write(tmp_path, patients_csv(20).replace("id", name, 1), "new.csv")
    for _ in range(2):
        assert playground("predict", "a.nnp", "new.csv", "--keep", name, "-o", "o.csv").status == 0


def test_each_of_several_targets_is_scored(playground, tmp_path):
    data = write(tmp_path, symptoms_csv())
    playground("train", "--data", data, "--target=fever", "--target=cough", "--epochs=2", "-oa.nnp")
    outcome = playground("predict", "a.nnp", data)
    found = columns_of(outcome.out)
    for name in ("fever", "cough"):
        share = np.mean(found[name] == found[f"prediction({name})"])
        assert f"“{name}” accuracy {share:.1%}" in outcome.err
