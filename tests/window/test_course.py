"""Questions, writing a lesson, handing in and marking, and the views that lessons rely on."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint

from engine.files.preset import read_preset
from widgets.dialogs.marks import MarksDialog


def step_of(user, lesson, number):
    user.window.opener.open(f"lesson-{lesson}")
    while user.window.document.bookmark.step < number - 1:
        user.settle()
        user.click(user.window.lessons.panel.next_button)
    user.window.live.set_speed(1000)
    user.settle()
    return user.window.lessons.panel


def test_play_waits_for_a_prediction_which_is_judged_at_the_end(user):
    panel = step_of(user, "batches", 2)
    user.press("Space")
    user.settle()
    assert not user.window.live.orders.playing
    assert not user.run.has_trained
    user.click(panel.question.options[0].button)
    assert "press Play" in panel.question.verdict.text()
    user.train(20 - user.run.epochs_done)
    user.wait(lambda: "Better, but restless" in panel.question.verdict.text())


def test_a_number_is_explained_once_it_is_given(user):
    question = step_of(user, "perceptron", 1).question
    user.type_into(question.box, "half")
    assert "one number" in question.verdict.text()
    user.type_into(question.box, "0,5")
    assert question.verdict.text().startswith("✓ Right. 1 + 1")


def test_a_goal_that_was_shown_or_skipped_is_not_earned(user):
    panel = step_of(user, "tour", 3)
    user.click(panel.solution_button)
    user.window.live.set_speed(1000)
    user.train(150)
    assert panel.goal.text().startswith("Shown, not earned")
    assert user.window.lessons.standing() == "You have earned 0 of 2 goals."


def test_a_lesson_is_written_done_handed_in_and_marked(user, tmp_path):
    window, actions = user.window, user.window.teaching.actions
    window.opener.open("xor")
    Image.new("RGB", (40, 30), "red").save(tmp_path / "sketch.png")

    def write_first(editor):
        editor.title.setText("Train")
        editor.text.setPlainText("See <b>this</b>, $x^2$.")
        user.will_pick_file(tmp_path / "sketch.png")
        editor.picture_button.click()
        editor.goal.setText("Train a little.")
        editor.conditions[0].measure.show_value("epochs")
        editor.conditions[0].value.setText("5")
        editor.check_button.click()
        assert editor.message.text() == "The check found no fault."

    def write_second(editor):
        editor.title.setText("Judge")
        editor.kind.show_value("choice")
        editor.question.setText("Good?")
        editor.choices.setPlainText("No\n*Yes")
        assert editor.preview.question.options[1].text.text() == "Yes"

    user.will_answer("OK", write_first)
    actions["add_step"].trigger()
    user.type_into(window.training.basic.rate.box, "0.2")
    user.turn_to("Judge")
    user.will_answer("OK", write_second)
    actions["add_step"].trigger()
    user.will_answer("OK", lambda dialog: dialog.title.setText("Week 1"))
    user.will_pick_file(tmp_path / "lesson.toml", tmp_path / "theirs.toml")
    window.saver.save_lesson()
    actions["save_for_students"].trigger()
    first, second = (lesson := read_preset(tmp_path / "lesson.toml")).steps
    assert (lesson.title, bool(first.picture), second.view) == ("Week 1", True, "Judge")
    assert (second.set, second.question.answer) == ({"training.learning_rate": 0.2}, "Yes")

    window.opener.open(str(tmp_path / "theirs.toml"))
    user.will_answer("Forget it")
    actions["start_afresh"].trigger()
    user.train(5)
    user.click(window.lessons.panel.next_button)
    user.click(window.lessons.panel.question.options[1].button)
    assert window.lessons.panel.question.verdict.text() == "Your answer is kept."
    (folder := tmp_path / "class").mkdir()
    user.will_answer("OK", lambda dialog: dialog.setTextValue("<i>Ada</i>"))
    user.will_pick_file(folder / "ada.nnp", folder)
    actions["hand_in"].trigger()

    window.opener.open(str(tmp_path / "lesson.toml"))
    actions["mark"].trigger()
    (marks,) = window.findChildren(MarksDialog)
    (ada,) = marks.students
    assert (ada.student, ada.marks) == ("<i>Ada</i>", [1, 1])
    marks.table.clicked.emit(marks.table.model().index(0, 2))
    assert (user.run.experiment.title, user.run.epochs_done >= 5) == ("<i>Ada</i>, goal 1", True)
    assert marks.isHidden()
    actions["show_marks"].trigger()
    assert marks.isVisible()
    marks.close()


def test_a_draft_survives_escape_and_one_undo_brings_a_step_back(user):
    step_of(user, "tour", 2)
    actions, document = user.window.teaching.actions, user.window.document
    user.will_answer("Cancel", lambda editor: editor.title.setText("Draft"))
    user.will_answer("Keep writing")
    user.will_answer("OK")
    actions["edit_step"].trigger()
    actions["delete_step"].trigger()
    assert len(document.bookmark.lesson.steps) == 5
    document.undo()
    assert document.bookmark.lesson.steps[1].title == "Draft"


def test_one_next_goes_through_the_walk_and_then_the_lesson(user):
    panel = step_of(user, "backpropagation", 1)
    walk = user.window.stage.page.current
    user.wait(lambda: walk.walk)
    assert walk.next.isHidden()
    for _ in range(3):
        user.press("PgDown")
    assert (panel.heading.text(), walk.slider.value()) == ("Forward", 3)
    user.press("PgDown")
    assert panel.heading.text() == "The loss"


def test_the_nine_products_add_up_to_the_map(user):
    step_of(user, "convolution", 2)
    view = user.window.stage.page.current
    user.wait(lambda: view.chart.slide)
    area, found = view.chart.pictures()[0], []
    for across in np.arange(0.025, 1, 0.05):
        point = QPoint(round(area.left() + across * area.width()), round(area.center().y() + 3))
        user.hover(user.at(view.chart, point))
        slide = view.chart.slide
        found.append((max((slide.values * slide.weights).sum(), 0), slide.map[slide.place]))
    worked, drawn = np.transpose(found)
    assert (slide.weights.shape, drawn.max() > 0.1) == ((3, 3), True)
    assert worked == pytest.approx(drawn, abs=1e-5)


def test_the_unrolled_gates_give_the_cell(user):
    step_of(user, "memory", 4)
    chart = user.window.stage.page.current.chart
    user.wait(lambda: "cell state" in chart.values)
    c, f, i, g = (chart.values[n] for n in ("cell state", "forget gate", "input gate", "new gate"))
    assert c[1:] == pytest.approx(f[1:] * c[:-1] + i[1:] * g[1:], abs=1e-5)
    assert (chart.steps[0], chart.steps[-1], set(chart.inputs)) == (0, 59, {"A", "B"})


def test_the_loss_surface_shows_the_valley_at_one_scale(user):
    step_of(user, "learning-rate", 1)
    plot = user.window.stage.page.current.plot
    user.wait(lambda: np.isclose(*plot.view_box.viewPixelSize(), rtol=0.03))
    dataset = user.run.dataset
    best = np.linalg.lstsq(dataset.x, dataset.y[:, 0])[0]
    assert all(
        low < w < high for w, (low, high) in zip(best, plot.view_box.viewRange(), strict=True)
    )


@pytest.mark.parametrize("title", ["Race", "Sweep", "Studies"])
def test_a_comparison_starts_by_itself(user, title):
    view = user.open_view("Compare", title)
    user.wait(lambda: view.is_wanted)


def test_a_pinned_run_of_pictures_shows_its_confusions(user):
    user.window.opener.open("printed-digits")
    user.train(10)
    user.press("Ctrl+K")
    pins = user.open_view("Compare", "Pinned")
    user.wait(lambda: pins.grid.items)
    assert all(item.summary.confusion.trace() > 5 for item in pins.grid.items)
