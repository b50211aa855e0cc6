import pytest
from PySide6.QtCore import QPoint

from engine.experiments import editing
from engine.experiments.methods import METHODS


def opened(user, name, epochs):
    user.window.opener.open(name)
    user.window.live.set_speed(1000)
    user.settle()
    user.train(epochs)


def test_a_click_on_the_raster_shows_that_neurons_membrane(user):
    opened(user, "spiking", 1)
    view = user.open_view("Explore", "Spikes")
    neuron = int(view.found.fired.sum(axis=1).argmax())
    user.click(user.on_plot(view.raster, 3, neuron + 1))
    assert view.trace.points[1::2, 1] == pytest.approx(view.found.membranes[view.neuron])
    assert abs(view.neuron - neuron) <= 1
    assert len(view.strokes.points) == 3 * view.found.fired.sum()


def test_fuzzy_rules_are_read_in_the_tables_own_words(user):
    opened(user, "fuzzy-rules", 60)
    view = user.open_view("Explore", "Fuzzy rules")
    (setosa,) = (text for text in view.found.sentences if "species is setosa" in text)
    assert "petal length (cm) is low" in setosa
    assert view.found.shares.sum() == pytest.approx(1)
    user.choose(view.columns[0], "sepal width (cm)")
    assert view.plots[0].lines[0].points[[0, -1], 0] == pytest.approx([2, 4.4], abs=0.3)


def test_the_casinos_states_colour_typed_rolls(user):
    opened(user, "casino", 60)
    page = user.window.stage.page
    user.type_into(page.box, "1234512345123451234566666666666666")
    user.wait(lambda: "34 tokens" in page.summary.text())
    assert [span.text for span in page.path.passages[0]] == ["12345" * 4, "6" * 14]
    user.type_into(page.box, "7")
    user.wait(lambda: "has no “7”" in page.summary.text())
    user.click(page.back_button)
    user.settle()
    assert user.window.stage.tabs.tabText(0) == "Network"
    user.press("Ctrl+Z")
    assert user.run.state.counters.epoch >= 60


def test_a_hidden_markov_model_is_ranked_beside_a_bigram_and_no_trained_network(user):
    opened(user, "casino", 20)
    view = user.open_view("Compare", "Other models")
    user.wait(lambda: view.summaries and not view.is_busy)
    scores = {each.title: each.score for each in view.ranking.entries}
    assert scores["Your network"] is None
    assert 1.6 < scores["Hidden Markov model"] < 1.8  # A fair die gives ln 6 = 1.79.


def test_groups_are_found_named_and_saved(user, tmp_path):
    opened(user, "penguin-groups", 10)
    page, plane = user.window.stage.page, user.window.result.view
    user.wait(lambda: "species is Gentoo" in page.lines.text())
    user.click(user.on_plane(*plane.snapshot.plane.points[6]))
    assert "Row 7" in plane.naming.text
    user.click(user.on_plot(page.plot, 2, page.found.survey.merits[2]))
    user.wait(lambda: page.use_button.isVisible())
    assert (user.run.experiment.method.groups, page.use_button.text()) == (2, "Use 3")
    user.turn_to("Judge")
    view = user.window.stage.page.current
    user.wait(lambda: view.found)
    user.click(view.table.viewport())
    user.wait(lambda: len(plane.ringed.groups[0].points) == 1)
    user.will_pick_file(tmp_path / "groups.csv")
    user.click(view.save_button)
    assert len((tmp_path / "groups.csv").read_text("utf-8").splitlines()) == 345
    user.will_pick_file(tmp_path / "words.csv")
    view.table_saved.emit("groups", "côté".encode())
    assert (tmp_path / "words.csv").read_bytes() == "côté".encode("utf-8-sig")  # for Excel
    user.turn_to("Predict")
    user.wait(lambda: "Unusual: " in user.window.stage.predict.bounds.text())


def test_rules_are_sorted_and_filtered(user):
    opened(user, "shopping-baskets", 1)
    view = user.open_view("Judge", "Association rules")
    user.wait(lambda: view.shown)
    assert view.shown[0].lift == max(rule.lift for rule in view.shown)
    header = view.table.horizontalHeader()
    user.click(user.at(header, QPoint(header.sectionViewportPosition(2) + 20, 8)))
    user.type_into(view.filter, "jam")
    assert all("jam" in rule.given + rule.then for rule in view.shown)
    assert [rule.support for rule in view.shown] == sorted(rule.support for rule in view.shown)


def test_a_model_is_never_asked_for_the_view_of_the_one_before(user, monkeypatch):
    opened(user, "names", 0)
    user.open_view("Inside", "Layers")
    live, handed, load = user.window.live, [], user.window.live.load
    monkeypatch.setattr(live, "load", lambda run: (load(run), handed.append(live.orders)))
    user.window.document.edit(lambda e: editing.use_method(e, METHODS["hmm"]))
    user.settle()
    assert [each.viewpoint.query for each in handed] == [None]


def test_a_table_with_categories_has_six_tabs(user):
    opened(user, "penguins", 0)
    tabs = user.window.stage.tabs
    assert sum(map(tabs.isTabVisible, range(tabs.count()))) == 6
