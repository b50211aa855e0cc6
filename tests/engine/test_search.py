"""Finding the best model."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import start

from engine.classical.algorithms import ALGORITHMS
from engine.common.errors import InputError
from engine.comparing.cross_validation import Standing
from engine.comparing.search import Search, fit_winner, with_winner
from engine.comparing.trials import Trial
from engine.data.folds import deal_folds
from engine.data.split import TEST
from engine.experiments import editing
from engine.training.edits import apply_edit

SOME = {name: ALGORITHMS[name] for name in ("ridge_regression", "additive", "decision_tree")}
SOME |= {name: ALGORITHMS[name] for name in ("logistic_regression", "nearest_neighbours")}


def run_on(x, y, parts=None):
    data = {"x": x.tolist(), "y": y.tolist(), "parts": parts}
    return start(data=data, training={"epochs": 30})


def searched(run):
    search = Search.plan(run.setup, SOME, 4)
    finished = {index: task() for index, task in enumerate(search.validation.tasks)}
    method = search.methods_of(finished)[search.winner(finished)]
    best = with_winner(run, fit_winner(Trial.of(run.setup, {}), method))
    return {each.name: each for each in search.standings(finished)}, best


@pytest.fixture
def x():
    return np.random.default_rng(0).uniform(-2, 2, (600, 4))


def test_a_blend_wins_where_models_go_wrong_in_different_ways(x):
    standings, best = searched(run_on(x, np.sin(5 * x[:, 0]) + x[:, 1] * x[:, 2]))
    assert standings["blend"].is_best
    assert "additive" in [part.kind for part in best.experiment.method.parts]
    assert best.final_scores()["test"]["r2"] > standings["additive"].mean + 0.3


def test_a_model_that_is_clearly_best_is_kept_alone(x):
    _, best = searched(run_on(x, (x[:, 0] > 0.3) * 5.5 + (x[:, 1] > -1)))
    assert best.experiment.method.kind == "decision_tree"


def test_the_test_rows_play_no_part_and_shuffled_labels_are_at_chance(x):
    y = np.random.default_rng(1).integers(0, 2, len(x))
    run = run_on(x, y)
    is_test, source = run.dataset.parts == TEST, run.dataset.source
    *inputs, target = source.columns
    flipped = replace(target, values=np.where(is_test, 1 - target.values, target.values))
    other = replace(Trial.of(run.setup, {}), source=replace(source, columns=(*inputs, flipped)))
    (standings, best), (_, again) = searched(run), searched(run.start(other.setup()))
    assert np.array_equal(best.model().answers(run.dataset.x), again.model().answers(run.dataset.x))
    scores = [each.final_scores()["test"]["accuracy"] for each in (best, again)]
    assert sum(scores) == pytest.approx(1)
    assert scores[0] == pytest.approx(0.5, abs=0.12)
    assert all(abs(each.mean - 0.5) < 0.07 for each in standings.values())


def test_the_network_scores_the_same_alone_as_inside_its_ensemble(x):
    search = Search.plan(run_on(x, x[:, 0] ** 2).setup, {}, 2)
    fold = search.validation.tasks[0]
    alone = replace(fold, contenders={"network": fold.contenders["network"]})
    assert np.array_equal(fold()["network"].answers, alone()["network"].answers)


def test_a_winner_is_not_kept_for_other_settings(x):
    run = run_on(x, x[:, 0] ** 2)
    winner = fit_winner(Trial.of(run.setup, {}), ALGORITHMS["additive"])
    changed = apply_edit(run, editing.change(run.experiment, "data", scaling="none"))
    with pytest.raises(InputError, match="settings changed"):
        with_winner(changed, winner)


def test_thinned_folds_hold_a_sample_and_no_test_row(x):
    dataset = run_on(x, x[:, 0]).dataset
    folding = deal_folds(dataset, 4, 0).thinned(100)
    assert (folding.rows, len(folding.sizes)) == (100, 4)
    assert np.sum(folding.parts(0) != TEST) == 100 - folding.sizes[0]
    assert np.all(folding.folds[dataset.parts == TEST] < 0)


@pytest.mark.parametrize(("score", "is_kept"), [(0.88, True), (0.7, False)])
def test_a_blend_that_most_models_beat_is_not_kept(x, monkeypatch, score, is_kept):
    search = Search.plan(run_on(x, x[:, 0] ** 2).setup, SOME, 4)
    means = dict(zip(search.methods, np.linspace(0.9, 0.8, len(search.methods)), strict=True))
    standings = [
        Standing(name, x[0], x[0], mean, is_best=mean == 0.9, is_close=mean < 0.9)
        for name, mean in (means | {"blend": score}).items()
    ]
    monkeypatch.setattr(Search, "standings", lambda *_: standings)
    assert search.winner({}) == ("blend" if is_kept else "network")
    assert ("blend is kept" in search.verdict(standings, search.titles)) == is_kept
