import functools
import multiprocessing
import time
from dataclasses import replace

import numpy as np
import pytest
from helpers import dense, fit_of, same_weights, shipped, start, trained, write
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from engine.analysis.judging import judge
from engine.analysis.plane import make_plane
from engine.classical.algorithms import ALGORITHMS
from engine.common.errors import InputError
from engine.common.values import parse_values, value_text
from engine.common.workers import Workers
from engine.comparing.bias_variance import Resampling
from engine.comparing.cross_validation import CrossValidation, chance_of_gap, verdict
from engine.comparing.differences import differences
from engine.comparing.race import Race
from engine.comparing.studies import amount_study, description_lengths, width_study
from engine.comparing.summaries import summarise_bayes, summarise_model
from engine.comparing.sweeps import Sweep
from engine.comparing.trials import Trial
from engine.comparing.variables import variables
from engine.data.folds import deal_folds
from engine.data.split import TEST, TRAIN, VALIDATION
from engine.experiments.keys import with_changes
from engine.files.saved_run import read_work, save_run
from engine.grouping.k_means import KMeans
from engine.training.run import Run
from presets import SHIPPED_PRESETS


def here(tasks):
    return {place: task() for place, task in enumerate(tasks)}


def cross_validate(run, folds=5):
    models = {name: model for name, model in ALGORITHMS.items() if model.applies_to(run.dataset)}
    plan = CrossValidation.plan(run.setup, models, folds)
    return plan, {each.name: each for each in plan.standings(here(plan.tasks))}


def with_targets(run, rows, change):
    """The same run on a table in which these rows have other targets."""
    source, name = run.dataset.source, run.dataset.targets.names[0]
    values = source[name].values.copy()
    values[rows] = change(values[rows])
    columns = tuple(replace(c, values=values) if c.name == name else c for c in source.columns)
    trial = replace(Trial.of(run.setup, {}), source=replace(source, columns=columns))
    return Run.start(trial.setup())


def test_values_are_split_at_commas_outside_brackets_and_quotes():
    assert parse_values('1, all,[1, 2], "a,b", 1e-3, true,') == [
        1,
        "all",
        [1, 2],
        "a,b",
        1e-3,
        True,
    ]


@pytest.mark.parametrize("name", SHIPPED_PRESETS)
def test_every_value_that_is_offered_for_varying_is_valid(name):
    setup = shipped(name).setup
    for key, values in variables(setup).items():
        assert len(values) > 1
        for value in parse_values(", ".join(map(value_text, values))):
            Trial.of(setup, {key: value})


def test_logistic_regression_scores_as_in_scikit_learns_own_cross_validation():
    run = start(data={"builtin": "moons", "points": 150, "noise": 0.2}, training={"epochs": 5})
    plan, standings = cross_validate(run)
    used, folds = plan.folding.folds >= 0, plan.folding.folds
    x, y = run.dataset.inputs.raw(run.dataset.table)[used], run.dataset.y[used, 0]
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    expected = cross_val_score(pipeline, x, y, cv=PredefinedSplit(folds[used]))
    assert standings["logistic_regression"].scores == pytest.approx(expected)
    assert standings["logistic_regression"].std == pytest.approx(expected.std(ddof=1))


def test_leave_one_out_regression_gives_the_press_statistic():
    data = {"builtin": "slope", "points": 30, "noise": 0.3, "split": [1, 0, 0]}
    run = start(data=data, training={"epochs": 1})
    x, y = np.c_[run.dataset.x, np.ones(30)].astype(float), run.dataset.y[:, 0].astype(float)
    hat = x @ np.linalg.pinv(x)
    press = np.mean(((y - hat @ y) / (1 - hat.diagonal())) ** 2)
    standings = cross_validate(run, None)[1]
    assert len(standings["linear_regression"].scores) == 30
    assert standings["linear_regression"].mean == pytest.approx(1 - press / y.var(), abs=1e-5)


def test_folds_are_stratified_and_leave_the_test_rows_out():
    run = start(data={"builtin": "blobs", "classes": 3, "points": 300})
    folding, dataset = deal_folds(run.dataset, 4, 0), run.dataset
    assert np.array_equal(folding.folds < 0, dataset.parts == TEST)
    for fold in range(4):
        assert np.bincount(dataset.strata[folding.folds == fold]).tolist() == [20, 20, 20]
        parts = folding.parts(fold, 0.25)
        assert np.array_equal(parts == TEST, (folding.folds == fold) | (dataset.parts == TEST))
        assert np.sum(parts == VALIDATION) == 45


def test_a_series_is_learnt_only_from_its_past():
    folding = deal_folds(shipped("forecast").dataset, 5, 0)
    for fold in range(5):
        parts, held = folding.parts(fold, 0.25), np.flatnonzero(folding.folds == fold)
        assert np.array_equal(np.flatnonzero(parts != TEST), np.arange(held.min()))
        assert np.flatnonzero(parts == TRAIN).max() < np.flatnonzero(parts == VALIDATION).min()


def test_copies_of_a_row_share_a_fold(tmp_path):
    lines = [f"{n},{n * n % 101},{'ab'[n % 2]}" for n in range(120)]
    path = write(tmp_path, "\n".join(["u,v,kind", *lines, *lines]))
    folds = deal_folds(start(data={"file": str(path)}).dataset, 5, 0).folds
    assert np.array_equal(folds[:120], folds[120:])


def test_the_held_out_fold_does_not_steer_the_network():
    """With its labels flipped, every right answer becomes wrong, and nothing else changes."""
    run = start(data={"builtin": "moons", "noise": 0.3, "points": 200}, training={"patience": 20})
    fold = CrossValidation.plan(run.setup, {}, 4).tasks[0]
    flipped = with_targets(run, fold.folding.folds == 0, lambda y: 1 - y)
    other = replace(fold, trial=Trial.of(flipped.setup, {}))
    assert np.all(fold()["network"].scores + other()["network"].scores == 1)


def test_with_shuffled_labels_every_model_is_at_chance():
    run = start(data={"builtin": "moons", "points": 500}, training={"epochs": 100})
    standings = cross_validate(
        with_targets(run, slice(None), np.random.default_rng(0).permutation)
    )[1]
    assert all(abs(each.mean - 0.5) < 0.075 for each in standings.values())
    assert "No model is clearly better" in verdict(list(standings.values()), {})


def test_the_chance_of_a_gap_allows_for_the_folds_overlap():
    gaps = np.random.default_rng(0).normal(0.1, 1, 200)
    z = stats.ttest_1samp(gaps, 0).statistic / np.sqrt(1 + 5 * 0.25)
    assert chance_of_gap(np.full(5, gaps.mean()), gaps, 0.25) == pytest.approx(2 * stats.norm.sf(z))


@pytest.mark.parametrize(("name", "folds"), [("iris", 2), ("error-bars", 5)])
def test_a_huge_gap_is_trusted_even_with_few_folds(name, folds):
    standings = cross_validate(shipped(name), folds)[1]
    assert not standings["baseline"].is_close
    assert not standings.get("linear_regression", standings["baseline"]).is_close


def test_a_window_that_leaves_no_training_rows_is_refused_as_one_trial():
    assert Trial.of(shipped("forecast").setup, {"data.window": 450})().stopped == "refused"


def test_a_sweep_of_mixtures_is_decided_by_the_loss():
    run = start(data={"builtin": "inverse"}, training={"loss": "mixture", "epochs": 200})
    swept = Sweep.plan(run.setup, {"output.components": [1, 3]})
    assert swept.best(here(swept.trials)) == 1


def test_a_clear_gap_is_trusted_and_a_small_one_is_not():
    standings = cross_validate(start(data={"builtin": "circles", "noise": 0.12}))[1]
    assert not standings["logistic_regression"].is_close
    assert standings["network"].is_close or standings["network"].is_best
    assert "too small to trust" in verdict(list(standings.values()), {n: n for n in standings})


@pytest.mark.parametrize("name", ["iris", "fit-a-curve", "forecast", "printed-digits", "alvinn"])
def test_every_classical_model_that_applies_beats_nothing_on_each_kind_of_data(name):
    run = shipped(name)
    trial = Trial.of(run.setup, {})
    models = [model for model in ALGORITHMS.values() if model.applies_to(run.dataset)]
    scores = [summarise_model(model, trial).score for model in models]
    assert min(scores) > -0.5
    assert max(scores) > 0.7


def test_on_gaussian_blobs_the_discriminant_finds_the_bayes_boundary():
    run = start(data={"builtin": "blobs", "points": 4000, "noise": 0.5})
    trial, plane = Trial.of(run.setup, {}, (0, 1)), make_plane(run.dataset)
    bayes = summarise_bayes(run.experiment.data, plane)
    assert np.nanmax(np.abs(bayes.surface.boundary.sum(axis=1))) < 0.05  # the line x₁ + x₂ = 0
    assert bayes.score == pytest.approx(stats.norm.cdf(0.62 / np.hypot(0.14, 0.5)), abs=0.03)
    fitted = summarise_model(ALGORITHMS["linear_discriminant"], trial).surface
    assert np.abs(fitted.answers - bayes.surface.answers).mean() < 0.015


def test_support_vectors_lie_at_the_margin_and_clusters_at_the_blobs():
    run = start(data={"builtin": "blobs", "noise": 0})
    trial = Trial.of(run.setup, {}, (0, 1))
    ringed = summarise_model(ALGORITHMS["linear_svm"], trial).ringed
    away = np.abs(run.dataset.x.sum(axis=1))
    assert 2 <= len(ringed) < 10
    assert away[ringed].max() < np.quantile(away, 0.1)
    centres = summarise_model(KMeans(groups=2), trial).drawn.centres
    assert np.abs(centres) == pytest.approx(3.1 / 2**0.5, abs=0.15)


def test_a_trial_is_the_run_that_train_would_give():
    run = start(training={"epochs": 30})
    swept = Sweep.plan(run.setup, {"layers.*.units": [3, 8]}, seeds=2)
    assert swept.settings[3] == {"layers.*.units": 8, "seed": 1}
    assert swept.trials[2]().validation == trained(run, 30).final_scores()["validation"]


def test_a_sweep_never_sees_the_test_rows():
    run = start(data={"builtin": "moons"}, training={"epochs": 20})
    poisoned = with_targets(run, run.dataset.rows(TEST), lambda y: 1 - y)
    values = {"training.learning_rate": [0.01, 0.1], "data.scaling": ["range", "whiten"]}
    clean, dirty = (here(Sweep.plan(each.setup, values).trials) for each in (run, poisoned))
    assert [o.validation for o in clean.values()] == [o.validation for o in dirty.values()]


def test_another_window_leaves_each_row_in_its_part():
    run = shipped("forecast")
    for window in (3, 60):
        dataset = Trial.of(run.setup, {"data.window": window}).setup().dataset
        for part in (VALIDATION, TEST):
            rows = (each.source_rows[each.rows(part)] for each in (dataset, run.dataset))
            assert np.array_equal(*rows)


@pytest.mark.parametrize("changes", [{"data.seed": 1}, {"data.split": [0.5, 0.5, 0]}])
def test_settings_that_would_move_the_test_rows_cannot_be_varied(changes):
    with pytest.raises(InputError, match="cannot be varied"):
        Trial.of(shipped("iris").setup, changes)


def test_more_data_lowers_the_validation_error():
    run = start(data={"builtin": "moons", "noise": 0.1}, training={"epochs": 60})
    study = amount_study(run.setup)
    cells = study.cells(here(study.trials))
    assert [t.setup().training_rows for t in study.trials[::3]] == study.values["training rows"]
    assert cells[-1].mean("accuracy") > cells[0].mean("accuracy") + 0.05


def test_the_shortest_description_of_a_ring_has_three_or_four_lines():
    run = start(data={"builtin": "circles"}, layers=[dense(8)], training={"epochs": 300})
    study = width_study(run.setup, None)
    outcomes = here(study.trials)
    bits = description_lengths(study, outcomes)
    assert study.values["layers.*.units"][bits.argmin()] in (3, 4)
    loss = np.mean([outcomes[n].train["loss"] for n in range(3)])
    assert bits[0] == pytest.approx(360 * loss / np.log(2) + 5 / 2 * np.log2(360))


def test_a_line_has_bias_and_a_wide_network_has_variance():
    found = []
    for layers in ([], [dense(32), dense(32)]):
        study = Resampling.plan(start(layers=layers).setup, 30, 0.2)
        found.append(study.decompose(here(study.trials)))
    line, wide = found
    x = np.linspace(-5, 5, 1000)
    missed = np.polyfit(x, 0.7 * np.sin(1.3 * x), 1, full=True)[1][0] / len(x)
    assert line.bias_squared == pytest.approx(missed, rel=0.05)
    assert wide.bias_squared < line.bias_squared / 10
    assert wide.variance > line.variance


@pytest.mark.parametrize(
    ("key", "values"),
    [("training.optimizer", ["sgd", "adam"]), ("layers.*.activation", ["relu", "sigmoid"])],
)
def test_a_race_starts_from_the_same_weights(key, values):
    run = start(training={"epochs": 20})
    *_, (done, runners) = Race(run.setup, key, values, None).job(None, seconds=0.05)
    assert done == 1
    for runner in runners:
        first = runner.run.state.keyframes[0].weights
        assert np.array_equal(first[0]["weight"], run.state.weights[0]["weight"])
        assert runner.run.state.counters.epoch == 20
    assert not same_weights(runners[0].run, runners[1].run)


def test_pins_are_saved_with_the_run_and_share_its_data(tmp_path):
    run = trained(shipped("iris"), 5)
    pins = (trained(run, 3), trained(shipped("xor"), 2))
    save_run(run, tmp_path / "a.nnp", pins)
    work = read_work(tmp_path / "a.nnp")
    assert all(
        same_weights(*pair) for pair in zip((work.run, *work.pins), (run, *pins), strict=True)
    )
    assert work.pins[0].dataset is work.run.dataset
    assert work.pins[1].final_scores() == pins[1].final_scores()


def test_differences_list_only_what_differs():
    run = start()
    other = with_changes(run.experiment, {"layers.0.units": 3, "training.l2": 0.5})
    assert differences([run, Run.start(replace(run.setup, experiment=other))]) == {
        "Layers": ["Dense 8, Dense 8", "Dense 3, Dense 8"],
        "Parameters": ["105", "50"],
        "L2 penalty": ["0", "0.5"],
    }


def test_cancelling_keeps_what_has_finished_and_ends_the_busy_workers():
    tasks = [functools.partial(abs, -1), *[functools.partial(time.sleep, 600)] * 3]
    workers, results = Workers.local(1), []
    for result in workers.each(tasks, lambda: bool(results)):
        results.append(result)
    assert results == [(0, 1)]
    assert not workers.is_open
    assert not multiprocessing.active_children()


def test_a_lead_is_clear_though_some_folds_are_far_harder(tmp_path):
    random, days = np.random.default_rng(0), np.arange(600)
    x = random.normal(size=600) * np.where(days // 60 % 4 == 2, 6, 1)
    dates, y = np.datetime64("2020-01-01") + days, x + 0.3 * np.abs(x) * random.normal(size=600)
    text = "date,a,y\n" + "".join(f"{d},{a},{b}\n" for d, a, b in zip(dates, x, y, strict=True))
    setup = start(
        layers=[], data={"file": str(write(tmp_path, text))}, training={"epochs": 50}
    ).setup
    plan = CrossValidation.plan(setup, {}, 5)
    network, baseline = plan.standings({n: fold() for n, fold in enumerate(plan.tasks)})
    assert (network.is_best, baseline.is_close) == (True, False)


def test_the_additive_model_bends_but_cannot_learn_an_interaction():
    def score(name, builtin):
        dataset = (run := start(data={"builtin": builtin})).dataset
        return judge(fit_of(run, name), dataset, dataset.rows(VALIDATION)).score

    assert score("additive", "circles") > 0.95
    assert score("additive", "xor") < 0.7
    assert min(score(name, "xor") for name in ("random_forest", "gradient_boosting")) > 0.9
