"""The weights on screen are the ones that every view, prediction and export uses."""

import csv

import numpy as np
import pytest
from helpers import flat, same_weights, write
from PySide6.QtGui import QColor

from engine.comparing.differences import differences
from engine.files.saved_model import read_model
from playground.files.model_dialog import ModelDialog
from widgets.network.pictures import neuron_pictures

OVERFITS = """
layers = [{ kind = "dense", units = 32, activation = "relu" }, { kind = "dense", units = 32 }]
training.epochs = 300
data = { builtin = "moons", points = 160, noise = 0.25, split = [0.4, 0.4, 0.2] }
"""


@pytest.fixture
def finished(user, tmp_path):
    user.window.opener.open(str(write(tmp_path, OVERFITS, "a.toml")))
    user.window.live.set_speed(1e9)
    user.press("Space")
    user.wait(lambda: not user.window.live.orders.playing)
    user.settle()


def legend(user):
    return [text for *_, text in user.window.curves.legend.entries]


def accuracy_of_predictions(user, tmp_path):
    """Worked out from a saved file of predictions for the validation rows."""
    dataset = user.run.dataset
    rows = dataset.rows(dataset.judged_part)
    lines = "".join(f"{a!r},{b!r}\n" for a, b in dataset.raw_inputs(rows).tolist())
    user.window.predicting.open(write(tmp_path, "x1,x2\n" + lines, "new.csv"))
    user.will_pick_file(tmp_path / "out.csv")
    user.window.export_predictions()
    found = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    truth = [dataset.targets.classes[int(each)] for each in dataset.y[rows, 0]]
    return np.mean([row["prediction"] == label for row, label in zip(found, truth, strict=True)])


def test_one_choice_of_weights_holds_everywhere(user, finished, tmp_path):
    window, state, scores = user.window, user.run.state, []
    assert window.result.which.currentText() == "Best weights"
    for title, weights in (("Best weights", state.best.weights), ("Last weights", state.weights)):
        user.choose(window.result.which, title)
        user.turn_to("Judge")
        scores.append(score := window.result.score.text())
        assert f"accuracy {score}" in window.stage.page.current.summary.text().splitlines()[0]
        user.turn_to("Accuracy", window.curves.tabs)
        assert f"validation {score}" in legend(user)
        assert f"{accuracy_of_predictions(user, tmp_path):.1%}" == score
        user.press("Ctrl+K")
        user.will_pick_file(tmp_path / "weights.npz", tmp_path / "run.nnp")
        window.saver.export(".npz")
        window.saver.save_run(choose=True)
        exported = [dict(np.load(tmp_path / "weights.npz"))]
        used = user.snapshot.weights, window.document.pins[-1].weights(), exported
        for each in (*used, read_model(tmp_path / "run.nnp").weights):
            assert np.array_equal(flat(each), flat(weights))
    assert user.snapshot.scores["validation"]["loss"] > 1.2 * state.best.loss


def test_training_on_shows_the_last_weights_and_its_end_those_that_are_kept(user, finished):
    user.press("Ctrl+.")
    user.settle()
    assert user.window.result.which.currentText() == "Last weights"
    assert user.snapshot.weights is user.run.state.weights
    user.window.opener.open("overfitting")  # It keeps the last.
    user.window.live.set_speed(1e9)
    user.press("Space")
    user.wait(lambda: not user.window.live.orders.playing)
    assert (user.run.which, user.run.state.best.epoch < user.run.epochs_done) == ("last", True)


def test_after_a_paused_edit_the_legend_agrees_with_the_result(user, finished):
    user.turn_to("Accuracy", user.window.curves.tabs)
    before = legend(user)
    user.press("F6", "Right", "Ctrl+D")
    user.settle()
    assert f"validation {user.window.result.score.text()}" in legend(user) != before


def test_a_positive_output_is_coloured_as_positive(user):
    user.window.opener.open("backpropagation")
    user.settle()
    pictures = neuron_pictures(user.snapshot)
    for unit in range(2):  # They put out 0.75 and 0.77.
        colour = QColor(pictures[2, unit].pixel(3, 3))
        assert colour.blue() > colour.red()


def test_a_loss_on_scaled_targets_is_marked(user):
    user.window.opener.open("fit-a-curve")
    user.settle()
    assert user.window.curves.tabs.tabText(0) == "Scaled loss"


def test_a_model_without_its_data_opens_to_predict(user, tmp_path):
    user.window.opener.open("penguins")
    user.train(40)
    user.will_pick_file(tmp_path / "model.nnp")
    user.window.saver.export(".nnp")
    before = user.run
    user.window.opener.open(str(tmp_path / "model.nnp"))
    dialog = user.window.findChild(ModelDialog)
    for name, text in {
        "bill_length_mm": "47",
        "bill_depth_mm": "14.5",
        "flipper_length_mm": "220",
    }.items():
        user.type_into(dialog.page.fields[name], text)
    assert (dialog.page.answer.text(), user.run) == ("Gentoo", before)
    dialog.close()


def test_an_edit_is_made_to_the_weights_on_screen_and_undone_whole(user, finished):
    before = user.run
    user.press("F6", "Right", "Up")
    assert np.array_equal(user.run.weights()[0]["weight"][:32], before.weights()[0]["weight"])
    user.press("Ctrl+Z")
    assert same_weights(user.run, before)


def test_pins_of_the_best_and_the_last_weights_say_how_they_differ(user, finished):
    best = user.run
    user.choose(user.window.result.which, "Last weights")
    assert differences([best, user.run])["Weights"] == ["best", "last"]
