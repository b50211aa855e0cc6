import csv

import numpy as np
from helpers import same_weights
from PIL import Image

from engine.data.split import VALIDATION


def open_preset(user, name):
    user.window.opener.open(name)
    user.window.live.set_speed(1000)
    user.settle()


def test_a_ring_is_chosen_generated_and_left_again(user):
    window = user.window
    assert window.data.generate.isHidden()
    user.choose_data("ring")
    user.settle()
    assert user.run.experiment.method.kind == "diffusion"
    user.train(3)
    points = window.result.view.samples.groups[0][0]
    assert abs(np.median(np.hypot(*points.T)) - 2) < 0.1
    quality = user.run.final_scores([VALIDATION])["validation"]["quality"]
    assert window.result.score.text() == f"{quality:.1%}"
    user.choose_data("moons")
    assert user.run.dataset.task.name == "generation"
    user.click(window.data.generate)
    user.train(1)
    assert (user.run.dataset.task.name, user.layers) == ("classification", [8, 8])


def test_a_gan_has_both_networks_on_the_canvas_and_undo_brings_the_last_method_back(user):
    open_preset(user, "diffusion")
    user.train(1)
    before = user.run
    user.choose(user.window.training.method.choice, "GAN")
    user.train(1)
    assert list(user.canvas.diagram.networks) == ["generator", "discriminator"]
    assert user.window.result.view.backdrop.isVisible()
    user.press("F6", "Right", "Right", "Up")
    assert user.run.experiment.layers[1].units == 65
    view = user.open_view("Explore", "Duel")
    assert len(view.plot.bold.points) > 500
    user.press("Ctrl+Z", "Ctrl+Z")
    user.settle()
    assert same_weights(user.run, before)


def test_the_time_slider_goes_from_noise_to_the_data(user):
    open_preset(user, "diffusion")
    user.train(10)
    view = user.open_view("Explore", "Denoising")
    view.time.setFocus()
    offsets = []
    for key in ("Home", "End"):
        user.press(key)
        points = view.returning.samples.groups[0][0]
        offsets.append(np.median(np.abs((points + 1) % 2 - 1)))
    assert offsets[0] > 0.4 > 0.15 > offsets[1]
    user.type_into(view.form.controls["steps"].box, "5")
    user.settle()
    assert len(view.found.times) == 6


def test_a_click_walks_on_to_another_rows_code(user):
    open_preset(user, "plane-of-digits")
    user.train(2)
    view = user.open_view("Explore", "Codes")
    last, goal = view.found.ends[1], int(np.hypot(*view.found.means.T).argmin())
    user.click(user.on_plot(view.plot, *view.found.means[goal]))
    user.settle()
    assert view.found.ends[0] == last
    assert np.hypot(*(view.found.means[view.found.ends[1]] - view.found.means[goal])) < 0.1
    user.turn_to("Loss", user.window.curves.tabs)
    names = [text.split()[0] for _, _, text in user.window.curves.legend.entries]
    assert names[-2:] == ["reconstruction", "divergence"]


def test_a_shape_is_painted_from_nothing_while_it_trains(user):
    open_preset(user, "flow-matching")
    user.click(user.window.data.paint_button)
    user.train(1)
    user.click(user.window.result.paint_tools.clear)
    user.settle()
    for _ in range(3):
        user.stroke(user.on_plane(-4, 3), user.on_plane(4, 3))
    assert user.run.has_trained
    user.train(5)
    points = user.window.result.view.samples.groups[0][0]
    assert np.mean(np.abs(points[:, 1] - 3) < 0.7) > 0.8


def test_sevens_are_asked_for_judged_and_saved(user, tmp_path):
    open_preset(user, "draw-a-digit")
    user.train(1)
    assert len(user.open_view("Judge", "Samples").closest.rows) == 2
    assert len(user.open_view("Explore", "Denoising").strips.rows) == 5
    user.turn_to("Generate")
    page = user.window.stage.generate
    user.choose(page.class_choice, "class 7")
    user.will_pick_file(tmp_path / "a.csv", tmp_path / "a.png")
    user.click(page.save_button)
    user.click(page.sheet_button)
    rows = list(csv.DictReader((tmp_path / "a.csv").open(encoding="utf-8")))
    assert [row["y"] for row in rows] == ["7"] * 100
    assert Image.open(tmp_path / "a.png").size == (498, 498)


def test_the_three_methods_race_on_one_score(user):
    open_preset(user, "gan")
    race = user.open_view("Compare", "Race")
    user.wait(lambda: race.runners)
    assert [runner.name for runner in race.runners] == ["Diffusion", "VAE", "GAN"]
    assert all(runner.summary.drawn is not None for runner in race.runners)
    user.pick(race.grid, 1)
    assert user.run.experiment.method.kind == "vae"
