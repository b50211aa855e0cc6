"""The profiler and the waterfall, worked with the mouse and the keys."""

import time

import numpy as np
import pytest
from helpers import write
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication
from tables import rentals_csv

from engine.analysis.explaining.shapley import Shapley
from engine.common.jobs import end_if_cancelled
from engine.data.split import VALIDATION
from engine.predicting.files import predict_row
from engine.teaching.views import View


def rest(user, view):
    user.settle()
    user.wait(lambda: view.snapshot and view.scenario.dataset is user.run.dataset)
    user.wait(lambda: not view.is_busy)
    user.qtbot.wait(10)  # for new tiles to be laid out
    QApplication.processEvents()
    return view


def open_view(user, title):
    return rest(user, user.open_view("Judge", title))


def tiles(profiler):
    return {tile.factor.name: tile for tile in profiler.grid.tiles.values()}


def predicted(user, profiler):
    """What the Predict tab would say for the values in the boxes."""
    typed = {name: tile.box.text().replace("(empty)", "") for name, tile in tiles(profiler).items()}
    return float(predict_row(user.run.model(), typed).answers[0, 0])


def shown(profiler):
    return pytest.approx(float(profiler.prediction.text().replace(",", "")), abs=0.6)


def test_a_row_is_changed_searched_from_and_explained(user, tmp_path):
    user.will_answer("Use this data")
    user.window.opener.open(str(write(tmp_path, rentals_csv())))
    user.settle()
    user.train(15)
    profiler = open_view(user, "Profiler")
    assert list(tiles(profiler))[:2] == ["area", "town"]
    area, town = tiles(profiler)["area"], tiles(profiler)["town"]
    assert (before := predicted(user, profiler)) == shown(profiler)

    town_curve, chart = town.chart.curve, area.chart
    user.stroke(user.at(chart), user.at(chart, QPointF(chart.width() + 40, 20)))
    assert float(area.box.text()) == user.run.dataset.signature.table.by_name["area"].span[1]
    assert before < predicted(user, profiler) == shown(profiler)  # before any job has ended
    rest(user, profiler)
    assert np.all(town.chart.curve > town_curve)

    user.press("Tab", "Tab", "Home")
    assert town.box.text() == "<b>Hull"
    user.press("Right")
    assert town.box.text() == "Bath"
    rest(user, profiler)
    user.type_into(area.box, "large")
    assert "“area” takes values such as" in profiler.message.text()
    user.type_into(area.box, "55.5")
    assert predicted(user, rest(user, profiler)) == shown(profiler)
    assert area.box.text() == "55.5"

    every = user.run.model().answers(user.run.dataset.x)
    user.click(profiler.lowest_button)
    assert predicted(user, rest(user, profiler)) == shown(profiler)
    assert predicted(user, profiler) < every.min()
    user.click(profiler.highest_button)
    assert (highest := predicted(user, rest(user, profiler))) > every.max()

    why = open_view(user, "Why")

    def total():
        return why.waterfall.baseline + sum(step.effect for step in why.waterfall.shown())

    assert total() == pytest.approx(highest, rel=1e-5)
    user.choose(why.picker.choice, why.picker.choice.itemText(2))
    rest(user, why)
    assert total() == pytest.approx(every[user.run.dataset.rows(VALIDATION)[0], 0], rel=1e-5)
    user.type_into(why.picker.number, "8")
    rest(user, why)
    assert "area = (empty)" in [step.title for step in why.waterfall.steps]
    user.type_into(why.picker.number, "999")
    assert "no number “999”" in why.message.text()
    assert predicted(user, open_view(user, "Profiler")) == shown(profiler)
    assert profiler.picker.choice.currentText().startswith("Row 8:")


def test_they_follow_the_class_the_training_and_the_data(user):
    user.window.opener.open("penguins")
    profiler = open_view(user, "Profiler")
    assert "press Play" in profiler.message.text()
    untrained, chances = profiler.prediction.text(), []
    user.train(5)
    user.wait(lambda: rest(user, profiler).prediction.text() != untrained)
    for name in user.run.dataset.targets.classes:
        user.choose(profiler.outcome, name)
        chances.append(float(rest(user, profiler).prediction.text().rstrip("%")))
    assert sum(chances) == pytest.approx(100, abs=0.2)
    waterfall = open_view(user, "Why").waterfall
    total = waterfall.baseline + sum(step.effect for step in waterfall.steps)
    assert 100 * total == pytest.approx(max(chances), abs=0.06)

    user.window.opener.open("xor")
    assert set(tiles(open_view(user, "Profiler"))) == {"x1", "x2"}
    user.window.opener.open("printed-digits")
    user.turn_to("Judge")
    chooser = user.window.stage.page
    assert chooser.view is View.JUDGE
    assert not any(chip.isVisible() for chip in chooser.buttons.values())


def test_a_long_explanation_stops_out_of_sight_and_starts_again_in_it(user, monkeypatch):
    def endless(*_):
        while True:
            end_if_cancelled()
            time.sleep(0.01)

    user.window.opener.open("penguins")
    user.settle()
    with monkeypatch.context() as patch:
        patch.setattr(Shapley, "explain", endless)
        why = user.open_view("Judge", "Why")
        user.wait(lambda: why.is_busy)
        user.turn_to("Network")
        user.wait(lambda: not why.is_busy)
    user.turn_to("Judge")
    user.wait(lambda: "Shapley contributions" in why.message.text())
