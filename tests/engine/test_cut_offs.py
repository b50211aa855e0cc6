import numpy as np
import pytest
from helpers import same_weights, start, trained
from sklearn import metrics

from engine.analysis.cut_offs import CutOffs
from engine.experiments import editing
from engine.experiments.decision import Decision
from engine.files.preset import read_preset, save_preset
from engine.files.saved_model import model_content, read_model
from engine.training.edits import apply_edit
from engine.training.fitting import fitted


@pytest.fixture(params=[1, 2, 12])
def rows(request):
    """Few digits make ties, and probabilities of exactly 0 and 1."""
    random = np.random.default_rng(0)
    chances = random.random(200).round(request.param)
    return chances, random.random(200) < 0.1 + 0.7 * chances


def test_the_curves_match_scikit_learns(rows):
    chances, truth = rows
    ours = CutOffs.of(chances, truth)
    false, true, _ = metrics.roc_curve(truth, chances, drop_intermediate=False)
    precision, recall, _ = metrics.precision_recall_curve(truth, chances)
    np.testing.assert_allclose(ours.roc, [false, true])
    np.testing.assert_allclose(ours.precision_recall, [recall[::-1], precision[::-1]])
    assert ours.roc_area == pytest.approx(metrics.roc_auc_score(truth, chances))
    assert ours.average_precision == pytest.approx(metrics.average_precision_score(truth, chances))


@pytest.mark.parametrize("miss_cost", [0.001, 1, 5, 1000])
def test_no_cut_off_is_cheaper_than_the_cheapest(rows, miss_cost):
    chances, truth = rows
    ours, decision = CutOffs.of(chances, truth), Decision(miss_cost=miss_cost, false_alarm_cost=2)

    def cost(cut_off):
        said = chances > cut_off
        return np.mean(miss_cost * (truth & ~said) + 2 * (said & ~truth))

    assert [ours.cost_at(c, decision) for c in chances] == pytest.approx([*map(cost, chances)])
    assert cost(ours.cheapest(decision)) == pytest.approx(min(map(cost, [0, *chances])))


def test_each_point_has_a_cut_off_that_leads_back_to_it(rows):
    ours = CutOffs.of(*rows)
    points = list(range(ours.point_at(0) + 1))
    assert [ours.point_at(ours.cut_off_at(point)) for point in points] == points


def test_a_decision_keeps_the_training_is_saved_and_goes_with_its_target(tmp_path):
    run = trained(start(data={"builtin": "spirals"}), 3)
    edited = apply_edit(run, editing.set_cost(run.experiment, "miss_cost", 4))
    assert same_weights(run, edited)
    assert (edited.state.best, edited.state.marks) == (run.state.best, ())
    save_preset(edited.setup, tmp_path / "a.toml")
    assert read_preset(tmp_path / "a.toml").decision.cut_off_in_use == 0.2
    three = apply_edit(edited, editing.change(edited.experiment, "data", classes=3))
    assert three.model().decision == Decision()
    assert editing.choose_builtin(edited.experiment, "moons").experiment.decision == Decision()


@pytest.mark.parametrize("weights", ["balanced", (1, 6)])
def test_class_weights_do_not_change_what_the_costs_decide(weights, tmp_path):
    random = np.random.default_rng(0)
    x = random.normal(size=(4000, 2))
    chances = 1 / (1 + np.exp(2.5 - 1.5 * x[:, 0]))
    data = {"x": x.tolist(), "y": (random.random(len(x)) < chances).astype(int).tolist()}
    run = start(
        data=data,
        training={"class_weights": weights},
        method={"kind": "logistic_regression", "all_rows": True},
        decision={"miss_cost": 5},
    )
    (path := tmp_path / "a.nnp").write_bytes(model_content(fitted(run).final_model()))
    model = read_model(path)
    said = model.answers(run.dataset.x)[:, 1] > model.decision.cut_off_in_use
    assert np.mean(said == (chances > 1 / 6)) > 0.97
    assert model.decision == run.setup.decision
    for kept in (Decision(), Decision(miss_cost=5, cut_off=0.3)):
        assert run.experiment.changed(decision=kept).decision_for(model.signature) == kept
