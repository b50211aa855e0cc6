import csv

import numpy as np
import pytest
from helpers import same_weights, write
from series import shops_csv

from engine.experiments import layer_edits
from engine.networks.layers import Gru


@pytest.fixture
def chart(user, tmp_path):
    user.will_answer("Use this data")
    user.window.opener.open(str(write(tmp_path, shops_csv())))
    user.window.live.set_speed(1000)
    user.settle()
    user.train(60)
    view = user.window.result.picture.forecast
    user.wait(lambda: view.future)
    return view


def test_the_horizon_draws_the_chosen_series_future_and_keeps_the_training(user, chart):
    before, slider = user.run, user.window.data.sliders["horizon"]
    user.type_into(slider.box, "7")
    user.choose(chart.series, "shop: west")
    user.settle()
    user.wait(lambda: chart.future)
    assert (user.run.experiment.data.horizon, same_weights(user.run, before)) == (7, True)
    line, band = chart.plot.future.points, chart.plot.band.outline[:, 1]
    assert np.diff(line[:, 0]).tolist() == [1] * 7
    assert line[1, 1] == pytest.approx(9000, rel=0.03)
    assert np.all((band[1:8] < line[1:, 1]) & (line[1:, 1] < band[:7:-1][1:]))
    assert "2021-03" in dict(chart.plot.axes["bottom"]._tickLevels[0]).values()
    user.turn_to("Judge")
    summary = user.window.stage.page.current.summary
    user.wait(lambda: "7 days ahead" in summary.text() and "last season" in summary.text())


def test_the_future_is_saved_as_it_is_drawn_and_shown_in_the_predict_tab(user, chart, tmp_path):
    user.will_pick_file(tmp_path / "future.csv")
    user.click(chart.save_button)
    with (tmp_path / "future.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["shop"] for row in rows] == ["north", "south", "west"]
    assert [float(row["upper"]) for row in rows] == pytest.approx(chart.future.bounds[:, 1, 0])
    user.turn_to("Predict")
    table = user.window.stage.predict.table
    user.wait(table.isVisible)
    assert table.model().rowCount() == 3


def test_the_built_in_series_gets_a_future_only_with_a_horizon(user):
    user.window.opener.open("forecast")
    user.window.live.set_speed(1000)
    user.train(5)
    picture = user.window.result.picture
    assert picture.currentWidget() is picture.series
    user.type_into(user.window.data.sliders["horizon"].box, "12")
    user.wait(lambda: picture.currentWidget() is picture.forecast and picture.forecast.future)
    assert len(picture.forecast.plot.future.points) == 13
    user.press("Ctrl+Z")
    user.settle()
    assert (picture.currentWidget(), user.run.has_trained) == (picture.series, True)


def test_rewinding_works_out_the_future_of_the_earlier_weights(user, chart):
    latest = chart.future
    user.window.rewind(1)
    user.settle()
    user.wait(lambda: chart.future not in (None, latest))
    assert not np.array_equal(chart.future.answers, latest.answers)


def test_a_first_hidden_layer_eases_the_training_until_it_is_undone(user, chart):
    before = user.run.experiment
    user.window.document.edit(lambda old: layer_edits.insert_layer(old, 0, Gru()))
    user.settle()
    assert user.run.experiment.training.l2 <= 0.001 < before.training.l2
    user.press("Ctrl+Z")
    user.settle()
    assert user.run.experiment == before
