import numpy as np
import pytest
from helpers import flat, same_weights
from PySide6.QtCore import QPoint

from playground.files.model_dialog import ModelDialog
from widgets.charts.grid_map import cell_area
from widgets.charts.world_view import WorldView
from widgets.panels.data_tiles import DataTiles


def open_preset(user, name):
    user.window.opener.open(name)
    user.window.live.set_speed(1000)
    user.settle()
    return user.window.result.picture.world


def on_cell(user, view, cell):
    return user.at(view, cell_area(view._area, view.player.world, cell).center())


def test_a_world_is_chosen_played_in_and_left_again(user):
    window = user.window
    user.will_answer("Cart-pole")
    user.click(window.data.more_button)
    user.train(2)
    view = window.result.picture.world
    user.wait(lambda: view.player.steps > 3)
    assert {"discount", "exploration"} <= window.training.method.form.controls.keys()
    assert window.training.method.isVisible()
    assert len(window.curves.episodes.groups[0][0]) > 20
    user.click(window.data.tiles.tiles[3])
    user.settle()
    assert view.player.world.name == "frozen_lake"
    user.choose_data("moons")
    user.train(1)
    assert (user.layers, view.isVisible(), window.result.world_tools.isVisible()) == ([8, 8], 0, 0)


def test_a_click_pushes_the_pole(user):
    view = open_preset(user, "cart-pole")
    view.restart()
    spin = view.player.state[3]
    view._timer.stop()
    user.click(user.at(view, QPoint(view.width() - 5, 60)))
    assert view.player.state[3] == pytest.approx(spin + 0.6)


def test_the_user_takes_the_controls_and_walks_the_cliff(user):
    view = open_preset(user, "cliff-walking")
    user.click(user.window.result.world_tools.controls)
    user.press("Right", "Up", *["Right"] * 11, "Down")
    assert view.best_by_hand == -113
    assert not user.run.has_trained


def test_a_wall_is_painted_while_it_learns_and_undone(user):
    view = open_preset(user, "grid")
    user.train(3)
    before = user.run
    user.stroke(*(on_cell(user, view, cell) for cell in (0, 1, 2)))
    user.settle()
    assert user.run.experiment.data.map[0] == "###..#.G"
    assert view.player.world.rows == user.run.experiment.data.map
    assert same_weights(user.run, before)
    user.press("Ctrl+Z")
    assert user.run.experiment.data.map is None


def test_a_painted_grid_is_still_there_after_another_world(user):
    view = open_preset(user, "grid")
    user.stroke(*(on_cell(user, view, cell) for cell in (0, 1, 2)))
    tiles = user.window.findChild(DataTiles).tiles
    for tile in (tiles[0], tiles[-1]):
        user.settle()
        user.click(tile)
    user.settle()
    assert user.run.experiment.data.map[0] == "###..#.G"


def test_one_update_is_stepped_through_beside_the_exact_answer(user):
    open_preset(user, "cliff-walking")
    view = user.open_view("Explore", "One update")
    user.click(view.step_button)
    user.settle()
    assert view.story.text().startswith("In s = cell 36")
    assert (
        f"= 0 + 0.5 × (−{-view.found.reward:g}) = −{-view.found.reward / 2:g}"
        in view.working.text()
    )
    user.train(30)
    values = user.open_view("Explore", "Values and policy")
    assert "start at −13, and the exact answer is −13" in values.verdict.text()
    assert "best possible mean is −13" in user.open_view("Judge", "Episodes").about.text()


def test_other_axes_are_chosen_and_rewinding_shows_the_earlier_agent(user):
    world = open_preset(user, "acrobot")
    first = flat(user.run.state.weights)
    user.train(2)
    view = user.open_view("Explore", "Values and policy")
    user.choose(view.across, "upper angle")
    user.settle()
    assert user.snapshot.finding.learnt.states.axes == (0, 3)
    assert np.abs(view.values.visited.groups[0][0][:, 0]).max() <= np.pi
    user.window.rewind(0)
    user.settle()
    network = world.player.network
    assert np.array_equal(flat(network.architecture.views(network.memory)), first)


def test_an_exported_agent_opens_and_plays(user, tmp_path):
    open_preset(user, "mountain-car")
    user.will_pick_file(tmp_path / "agent.nnp")
    user.window.saver.export(".nnp")
    user.window.opener.open(str(tmp_path / "agent.nnp"))
    dialog = user.window.findChild(ModelDialog)
    user.wait(lambda: dialog.findChild(WorldView).player.steps > 2)
    dialog.close()
