"""Using a model that is not the live network, and finding the best."""

import pytest
from helpers import patients_csv, same_weights, write
from PySide6.QtWidgets import QApplication

from engine.classical.algorithms import ALGORITHMS
from engine.comparing.search import Search
from engine.experiments.editing import use_method
from engine.experiments.methods import Blend
from engine.files.saved_run import read_run


@pytest.fixture
def view(user, tmp_path):
    preset = '[data]\nfile = "data.csv"\ninputs = ["id", "dose", "age"]\n[training]\nepochs = 10'
    write(tmp_path, patients_csv())
    user.window.opener.open(str(write(tmp_path, preset, "patients.toml")))
    user.train(2)
    view = user.open_view("Compare", "Other models")
    user.wait(lambda: view.summaries and not view.is_busy)
    return view


def tabs(user):
    bar = user.window.stage.tabs
    return [bar.tabText(n) for n in range(bar.count()) if bar.isTabVisible(n)]


def pick(user, view, name):
    table = view.ranking
    index = table.model().index([each.name for each in table.entries].index(name), 0)
    table.scrollTo(index)
    user.click(user.at(table.viewport(), table.visualRect(index).center()))


def test_a_forest_is_judged_explained_saved_and_left_again(user, view, tmp_path):
    scores = [each.score for each in view.ranking.entries]
    assert scores == sorted(scores, reverse=True)
    assert view.grid.isHidden()
    network = user.run
    pick(user, view, "random_forest")
    user.click(view.use_button)
    user.settle()
    forest = next(each for each in view.ranking.entries if each.name == "random_forest")
    assert (forest.note, user.window.result.score.text()) == ("in use", f"{forest.score:.1%}")
    assert tabs(user) == ["Model", "Judge", "Compare", "Predict"]
    user.press("Space", "Ctrl+.")
    user.settle()
    assert same_weights(user.run, network)

    user.turn_to("Model")
    page = user.window.stage.model_page
    user.wait(lambda: len(page.curves.grid.tiles) == 3)
    user.type_into(page.form.forms["random_forest"].controls["trees"].box, "7")
    assert len(user.run.fit.members[0].estimates[0].function.roots) == 7
    user.will_pick_file(tmp_path / "a.nnp")
    user.press("Ctrl+S")
    assert read_run(tmp_path / "a.nnp").final_scores() == user.run.final_scores()

    user.click(page.back_button)
    user.settle()
    assert (tabs(user)[0], same_weights(user.run, network)) == ("Network", True)
    user.press("Ctrl+Z", "Ctrl+Z")
    assert user.run.experiment.method.trees == 100
    assert user.run.final_scores()["validation"]["accuracy"] == forest.score


def test_find_the_best_can_be_cancelled_keeps_its_winner_and_offers_a_final_fit(user, view):
    search, banner = view.search, user.window.stage.banner
    user.click(search.start_button)
    user.click(search.start_button)
    user.wait(lambda: not search.is_busy)
    assert (user.run.fit, search.message.text()[:9]) == (None, "Cancelled")
    user.run_job(search)
    user.settle()
    folds = [e.cross_validated for e in view.ranking.entries if e.cross_validated is not None]
    assert folds == sorted(folds, reverse=True)
    assert [each.name for each in view.ranking.entries if "in use" in each.note] == [view.chosen]
    score = user.window.result.score.text()
    user.click(banner.remedy_button)
    user.settle()
    assert user.run.final_model().origin.endswith("fitted on all the rows")
    assert user.window.result.score.text() == score
    user.press("Ctrl+Z", "Ctrl+Z")
    assert user.run.setup.is_live


def test_a_model_follows_the_data_until_it_no_longer_suits(user, tmp_path):
    preset = write(tmp_path, '[method]\nkind = "logistic_regression"', "linear.toml")
    user.window.opener.open(str(preset))
    user.choose_data("blobs")
    user.settle()
    assert user.run.final_scores()["validation"]["accuracy"] > 0.95
    user.choose_data("wave")
    assert (user.run.setup.is_live, tabs(user)[0]) == (True, "Network")
    user.press("Ctrl+Z")
    assert user.run.fit.origin == "the logistic regression"


def test_whatever_wins_is_the_chosen_row_and_in_use(user, view, monkeypatch):
    """The network alone, a blend, and then another blend in its place."""
    usual, parts = Search.methods_of, [view.models["decision_tree"], view.models["additive"]]
    for name, shares in (("network", [1, 1]), ("blend", [1, 2]), ("blend", [2, 1])):
        blend = {"blend": Blend().changed(parts=parts, shares=shares)}
        monkeypatch.setattr(Search, "methods_of", lambda *args, b=blend: usual(*args) | b)
        monkeypatch.setattr(Search, "winner", lambda *_, name=name: name)
        user.run_job(view.search)
        user.settle()
        assert view.chosen == name
        (entry,) = (each for each in view.ranking.entries if "in use" in each.note)
        assert (entry.name, f"{entry.score:.1%}") == (name, user.window.result.score.text())
        assert user.run.fit.origin == {"network": "the trained network", "blend": "the blend"}[name]


def test_the_train_menu_starts_a_search_and_shows_its_ranking(user):
    view = user.open_view("Compare", "Other models")
    assert view.grid.isVisible()
    assert not view.progress.isWindow()
    bar = user.window.menuBar()
    train = next(each for each in bar.actions() if each.text() == "&Train")
    user.click(user.at(bar, bar.actionGeometry(train).center()))
    menu = QApplication.activePopupWidget()
    menu.setActiveAction(next(each for each in menu.actions() if "Best" in each.text()))
    user.press("Return")
    user.wait(lambda: view.search.is_busy)
    notes = {each.name: each.note for each in view.ranking.entries}
    assert (view.ranking.isVisible(), notes["network"]) == (True, "in use, untrained")
    user.click(view.search.start_button)


def test_a_pinned_model_does_not_lend_the_waiting_networks_curve(user):
    user.train(3)
    user.window.document.edit(lambda e: use_method(e, ALGORITHMS["decision_tree"]))
    user.press("Ctrl+K")
    user.click(user.window.stage.model_page.back_button)
    user.settle()
    assert len(user.window.document.pins) == 1
    assert not any(line.isVisible() for line in user.window.curves.rivals.lines)


def test_a_search_says_that_other_data_has_stopped_it(user):
    search = user.open_view("Compare", "Other models").search
    user.click(search.start_button)
    user.choose_data("moons")
    user.wait(lambda: not search.is_busy)
    assert ("has stopped" in search.message.text(), user.run.fit) == (True, None)
