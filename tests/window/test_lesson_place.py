"""A lesson's text, its start and the open run stay in step."""

import pytest
from helpers import write
from PySide6.QtGui import QGuiApplication

from engine.files.preset import parse_preset, read_preset
from presets import TOUR

LESSON = """
title = "Small spirals"
training.epochs = 3
layers = [{ kind = "dense", units = 8 }]
[[steps]]
title = "One"
[[steps]]
title = "Two"
set.layers.0.units = 12
"""


@pytest.fixture
def panel(user):
    return user.window.lessons.panel


@pytest.fixture
def at_step_two(user, panel, tmp_path):
    user.window.opener.open(str(write(tmp_path, LESSON, "lesson.toml")))
    user.click(panel.next_button)
    assert user.layers == [12]


def test_a_preset_saved_from_a_later_step_is_what_is_on_screen(user, at_step_two, tmp_path):
    user.press("F6", "Right", "Up")
    user.will_pick_file(tmp_path / "saved.toml", tmp_path / "exported.toml")
    user.press("Ctrl+Alt+S")
    user.window.saver.export(".toml")
    user.press("Ctrl+C")
    write(tmp_path, QGuiApplication.clipboard().text(), "copied.toml")
    for name in ("saved", "exported", "copied"):
        preset = read_preset(tmp_path / f"{name}.toml")
        assert (preset.layers[0].units, preset.steps) == (13, ())


def test_the_tour_is_finished_built_on_and_saved(user, panel, tmp_path):
    user.window.opener.open(TOUR)
    user.will_answer("Stay here")
    for _ in user.run.experiment.steps:
        user.click(panel.next_button)
    before = user.run.experiment.layers
    user.press("F6", "Right", "Ctrl+D")
    user.will_pick_file(tmp_path / "mine.toml")
    if user.run.state.marks:
        user.will_answer("OK")
    user.press("Ctrl+Alt+S")
    assert read_preset(tmp_path / "mine.toml").layers == user.run.experiment.layers != before


def test_a_lesson_saved_from_a_later_step_keeps_the_start(user, at_step_two, tmp_path):
    user.will_pick_file(tmp_path / "saved.toml")
    user.window.menus.save_lesson.trigger()
    lesson = read_preset(tmp_path / "saved.toml")
    assert (lesson.layers[0].units, len(lesson.steps)) == (8, 2)


def test_a_run_saved_from_a_later_step_keeps_the_start(user, panel, at_step_two, tmp_path):
    user.train(1)
    user.will_pick_file(tmp_path / "saved.nnp")
    user.press("Ctrl+S")
    user.window.opener.open("xor")
    user.window.preferences.keep_lesson_progress(read_preset(tmp_path / "lesson.toml"), 0)
    user.window.opener.open(str(tmp_path / "saved.nnp"))
    assert (panel.heading.text(), user.layers, user.run.has_trained) == ("Two", [12], True)
    user.click(panel.back_button)
    assert user.layers == [8]


def test_an_untrained_run_opens_as_saved_whatever_step_was_reached(
    user, panel, at_step_two, tmp_path
):
    user.click(panel.back_button)
    user.will_pick_file(tmp_path / "saved.nnp")
    user.press("Ctrl+S")
    user.window.opener.open("xor")
    user.window.preferences.keep_lesson_progress(read_preset(tmp_path / "lesson.toml"), 1)
    user.window.opener.open(str(tmp_path / "saved.nnp"))
    assert (panel.heading.text(), user.layers) == ("One", [8])


def test_saving_on_the_first_step_changes_the_start(user, panel, at_step_two, tmp_path):
    user.click(panel.back_button)
    user.press("F6", "Right", "Up")
    user.will_pick_file(tmp_path / "saved.toml")
    user.press("Ctrl+Alt+S")
    user.click(panel.next_button)
    user.window.menus.save_lesson.trigger()
    assert read_preset(tmp_path / "saved.toml").layers[0].units == 9


def test_locks_hold_for_the_whole_lesson(user, panel, at_step_two, tmp_path):
    user.will_answer("Apply", lambda dialog: user.choose(dialog.choices["speed"], "Locked"))
    user.window.choose_controls()
    for button in (panel.restart_button, panel.back_button, panel.next_button):
        user.click(button)
        assert not user.window.toolbar.speed.isEnabled()
    user.press("Ctrl+C")
    copied = parse_preset(QGuiApplication.clipboard().text().encode(), tmp_path)
    assert (copied.controls.lock, copied.layers[0].units) == (("speed",), 12)
    user.will_answer("Cancel")
    user.window.opener.open("xor")
    assert "Your changes" in user.messages[0]
    user.press(*["Ctrl+Z"] * 4)
    user.click(panel.restart_button)
    assert user.window.toolbar.speed.isEnabled()


def test_undo_turns_the_text_back_with_the_experiment(user, panel, at_step_two):
    user.press("Ctrl+Z")
    assert (panel.heading.text(), user.layers) == ("One", [8])
    user.press("Ctrl+Shift+Z")
    assert (panel.heading.text(), user.layers) == ("Two", [12])
    user.press("F6", "Right", "Up")
    user.window.opener.open("lesson-perceptron")
    user.press("Ctrl+Z")
    assert (panel.heading.text(), user.layers) == ("Two", [13])
    user.click(panel.back_button)
    assert user.layers == [8]


def test_coming_back_to_a_step_brings_the_training_that_it_assumes(user, panel):
    user.window.opener.open("lesson-your-data")
    user.click(panel.next_button)
    for epochs in (0, 100):  # Step 2 asks for the training, and step 3 looks at it.
        user.window.opener.open("xor")
        user.window.opener.open("lesson-your-data")
        user.settle()
        assert user.run.epochs_done == epochs
        assert not user.window.document.is_unsaved
        user.click(panel.next_button)


def test_pins_stay_behind_with_their_lesson(user, at_step_two):
    user.press("Ctrl+K")
    user.window.opener.open("xor")
    assert not user.window.document.pins
    assert not user.window.document.is_unsaved
    user.press("Ctrl+Z")
    assert len(user.window.document.pins) == 1


def test_delete_works_at_once_on_a_step_about_the_layers(user, panel):
    user.window.opener.open("lesson-convolution")
    for _ in range(3):
        user.click(panel.next_button)
    user.press("Right", "Del")
    assert len(user.run.experiment.layers) == 1


def test_a_clicker_turns_the_steps(user, at_step_two):
    user.press("PgUp")
    assert user.layers == [8]
    user.press("PgDown")
    assert user.layers == [12]


def test_leaving_a_shipped_lesson_is_no_work_but_building_on_it_is(user, panel):
    user.window.opener.open("lesson-memory")
    user.click(panel.close_button)
    assert not user.window.document.is_unsaved
    user.press("F6", "Right", "Up")
    assert user.window.document.is_unsaved
