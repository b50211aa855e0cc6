"""Images and sequences in the real window."""

import numpy as np
import pytest
from helpers import write_images
from PySide6.QtCore import QPointF
from strokes import DIGITS

from engine.analysis.saliency import Attack
from engine.experiments import layer_edits
from engine.networks.layers import Conv
from widgets.network.fields import HoveredPixel


def open_trained(user, name, epochs):
    user.window.opener.open(name)
    user.window.live.set_speed(500)
    user.train(epochs)


def test_a_convolution_is_dragged_in_where_it_can_work_and_refused_where_it_cannot(user):
    assert "needs an image or a sequence" in user.window.layer_palette.layers["conv"].toolTip()
    user.choose_data("digits")
    user.settle()
    assert user.layers == [8, 2, 64]
    conv = user.at(user.window.layer_palette.layers["conv"])
    user.drag(conv, user.gap(3))
    assert "before the layers that flatten" in user.window.stage.banner.message.text()
    user.drag(conv, user.gap(2))
    before = user.run.state.weights[2]["weight"]
    user.train(3)
    card = user.canvas.diagram.columns[3]
    assert (card.lines["shape"], card.lines["parameters"]) == ("→ 4×4×8", "584 param.")
    assert not np.array_equal(user.run.state.weights[2]["weight"], before)


def test_a_hovered_pixel_shows_its_field_and_its_sum(user):
    open_trained(user, "convolution", 2)
    diagram, showcase = user.canvas.diagram, user.snapshot.showcase
    for place, seen in ((1, 3), (2, 4)):
        area = diagram.columns[place].neurons[1]
        user.hover(user.on_canvas(point := area.center() + QPointF(1, 1)))
        user.canvas.repaint()
        pixel = HoveredPixel(diagram, diagram.columns[place], 1, point)
        assert pixel.fields[-1].width() == pytest.approx(
            seen / 8 * diagram.columns[0].neurons[0].width()
        )
    weights = user.run.state.weights[0]
    z = np.sum(weights["weight"][1] * showcase.values[0][:, 3:6, 3:6]) + weights["bias"][1]
    lines = HoveredPixel(
        diagram, diagram.columns[1], 1, diagram.columns[1].neurons[1].center() + QPointF(1, 1)
    ).describe(showcase, user.snapshot.weights)
    assert lines[2].endswith(f"{z:.3g}".replace("-", "−"))


def test_a_drawn_digit_is_recognised_and_can_be_fooled(user):
    open_trained(user, "convolution", 60)
    view = user.open_view("Explore", "Draw")
    for stroke in DIGITS[3]:
        user.stroke(*(user.at(view.pad, QPointF(30 + 90 * x, 20 + 150 * y)) for y, x in stroke))
    user.settle()
    assert view.answer.text() == "3"
    view = user.open_view("Explore", "Saliency and fooling")
    assert isinstance(user.snapshot.finding, Attack)
    user.click(view.flip_button)
    assert view.before.text().startswith("Says class 3")
    assert not view.after.text().startswith("Now class 3")


def test_the_gallery_shows_mistakes_and_a_click_follows_one(user):
    open_trained(user, "convolution", 2)
    user.click(user.window.result.mistakes_button)
    grid, sample = user.window.result.picture.examples, user.snapshot.showcase.sample
    places = [place for place, _ in grid.cells()]
    assert (sample.predicted_classes[places] != sample.actual_classes[places]).all()
    user.click(user.at(grid, grid.cells()[1][1].center()))
    user.settle()
    assert user.snapshot.showcase.row == sample.rows[places[1]]


def test_an_autoencoders_code_is_explored_and_its_encoder_kept(user):
    open_trained(user, "autoencoder", 20)
    view = user.open_view("Explore", "Code")
    first, code = view.decoded.picture, user.run.state.weights[1]["weight"]
    user.hover(user.on_plot(view.plot, *view.space.points[5]))
    assert view.decoded.picture != first
    user.click(view.keep_button)
    user.settle()
    assert user.run.dataset.task.name == "classification"
    assert np.array_equal(user.run.state.weights[1]["weight"], code)


def test_the_car_drives_only_while_it_is_in_sight(user):
    open_trained(user, "alvinn", 100)
    view = user.open_view("Explore", "Drive")
    user.wait(lambda: view.drive and view.drive.distance > 4)
    assert view.log.text().endswith("m on the road.")
    user.turn_to("Network")
    distance = view.drive.distance
    user.qtbot.wait(100)
    assert view.drive.distance == distance


@pytest.mark.parametrize(
    "name", ["convolution", "autoencoder", "alvinn", "forecast", "long-memory"]
)
def test_every_page_opens_and_leaves_the_weights_alone(user, name, tmp_path):
    open_trained(user, name, 3)
    before = user.run.state.weights[0]
    for title in ("Explore", "Inside", "Judge", "Predict"):
        user.turn_to(title)
        for chip in getattr(user.window.stage.page, "buttons", {}).values():
            if chip.isVisible():
                user.click(chip)
                user.settle()
                user.window.repaint()
    assert all(
        np.array_equal(values, user.run.state.weights[0][key]) for key, values in before.items()
    )
    user.will_pick_file(tmp_path / "figure.svg")
    user.window.saver.export(".svg")
    assert (tmp_path / "figure.svg").stat().st_size > 20_000


def test_a_folder_of_images_is_opened_trained_and_used(user, tmp_path):
    write_images(tmp_path / "lines", each=40)
    write_images(tmp_path / "new", each=1, seed=5)
    user.will_pick_file(tmp_path / "lines")
    captions = []
    user.will_answer("Open a folder of images…")
    user.will_answer("Use this data", lambda dialog: captions.append(dialog.samples.item(0).text()))
    user.click(user.window.data.more_button)
    assert captions[0].endswith("1 of 40")
    user.window.live.set_speed(500)
    user.train(60)
    user.turn_to("Predict")
    user.will_pick_file(tmp_path / "new/upright/0.png")
    user.click(user.window.stage.predict.open_button)
    assert user.window.stage.predict.table.model().index(0, 0).data() == "upright"


def test_a_forecast_predicts_from_the_end_of_its_series(user):
    open_trained(user, "forecast", 3)
    user.turn_to("Predict")
    page, dataset = user.window.stage.predict, user.run.dataset
    series = dataset.source[dataset.problem.targets[0]].values
    assert list(map(float, page.typed.values()))[:3] == pytest.approx(series[:-4:-1], abs=1e-6)


def test_a_download_is_asked_for_and_cancel_changes_nothing(user, tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYGROUND_CACHE", str(tmp_path))
    user.will_answer("Cancel")
    user.choose_data("mnist")
    assert "MNIST is 12 MB" in user.messages[0]
    assert user.run.experiment.data.builtin == "spirals"


def test_a_slow_epoch_is_shown_as_it_goes_and_pauses_where_it_was_seen(user):
    user.window.opener.open("alvinn")
    for _ in range(2):
        user.window.document.edit(lambda e: layer_edits.insert_layer(e, 0, Conv(filters=48)))
    user.settle()
    user.press("Space")
    trail, counter = user.window.curves.trail, user.window.toolbar.epoch
    user.wait(lambda: "." in counter.text() and trail.isVisible())
    assert trail.points[-1, 0] == user.run.epochs_done
    user.press("Space")
    seen = user.run.epochs_done
    user.settle()
    assert user.run.epochs_done == seen
