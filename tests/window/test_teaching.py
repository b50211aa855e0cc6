import pytest
from helpers import flowers_csv, write
from photos import stand_in
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPainter
from PySide6.QtTest import QTest

from engine.experiments.controls import CONTROLS
from engine.files.preset import read_preset
from engine.teaching.lesson import Finding
from engine.teaching.views import VIEWS, View
from presets import LESSONS


def test_a_lesson_sets_up_points_checks_and_remembers(user):
    window, panel = user.window, user.window.lessons.panel
    window.opener.open("lesson-learning-rate")
    user.settle()
    assert window.data.isHidden()
    assert not window.training.basic.optimizer.isEnabled()
    user.wait(window.lessons.pointer.isVisible)
    assert window.lessons.pointer.geometry().contains(user.at(window.training.basic.rate))
    for _ in range(2):
        user.click(panel.next_button)
    assert window.stage.view is View.WEIGHT_SPACE
    window.live.set_speed(1000)
    user.train(20)
    assert not panel.is_met
    user.type_into(window.training.basic.rate.box, "0.3")
    user.press("Ctrl+R")
    user.train(20)
    assert panel.is_met

    window.opener.open("xor")
    assert panel.isHidden()
    assert window.data.isVisible()
    assert window.training.basic.optimizer.isEnabled()
    window.opener.open("lesson-learning-rate")
    assert panel.heading.text() == "In between"
    assert user.run.experiment.training.epochs == 20
    user.click(panel.solution_button)
    assert user.run.experiment.training.rate == 0.3
    user.click(panel.next_button)
    user.will_answer("Next lesson")
    user.click(panel.next_button)
    assert user.run.experiment.title == "Online, mini-batch and batch"


@pytest.mark.parametrize("names", [list(LESSONS)[start::3] for start in range(3)])
def test_every_step_opens_its_view_and_finds_its_control(user, names, monkeypatch, tmp_path):
    stand_in(monkeypatch, tmp_path)
    window, panel = user.window, user.window.lessons.panel
    for name in names:
        window.opener.open(name)
        steps = read_preset(LESSONS[name]).steps
        for place, step in enumerate(steps):
            user.settle()
            assert panel.heading.text() == step.title
            assert not window.stage.banner.isVisible()
            assert "$" not in panel.prose.toPlainText()
            assert "\\" not in panel.prose.toPlainText()
            if step.view:
                tab, _, view = step.view.partition("/")
                assert window.stage.tabs.tabText(window.stage.tabs.currentIndex()) == tab
                assert not view or window.stage.page.buttons[VIEWS[step.view]].isChecked()
            if step.point:
                user.wait(window.lessons.pointer.isVisible)
            while place + 1 < len(steps) and window.document.bookmark.step == place:
                user.click(panel.next_button)


def test_the_names_of_views_and_controls_are_those_of_the_window(user):
    stage = user.window.stage
    for index in range(stage.tabs.count()):
        stage.tabs.setCurrentIndex(index)
        declared = [v for v in View if v.tab.title == stage.tabs.tabText(index)]
        assert list(getattr(stage.page, "buttons", declared[:1])) == declared
    on_canvas = {"layers.width", "layers.weights"}
    unfound = {name for name in CONTROLS if not user.window.restrictions.widgets(name)}
    assert {name for name in unfound if not name.startswith("tabs")} == on_canvas


def test_a_strangers_lesson_shows_no_picture_or_html(user, tmp_path):
    Image.new("RGB", (300, 300), "#ff0000").save(secret := tmp_path / "secret.png")
    text = f"![a]({secret}) ![b](file://{secret}) ![c][r] <img src='{secret}'>"
    text += f" $\\frac{{$ costs $5 or $6\n\n[r]: {secret}"
    user.window.opener.open(str(write(tmp_path, f"[[steps]]\ntext = '''{text}'''", "a.toml")))
    user.settle()
    prose = user.window.lessons.panel.prose
    picture = prose.grab().toImage()
    assert QColor("#ff0000") not in [
        picture.pixelColor(x, y)
        for x in range(0, picture.width(), 5)
        for y in range(0, picture.height(), 5)
    ]
    assert "\ufffc" not in prose.toPlainText()
    assert "<img src=" in prose.toPlainText()
    assert "costs $5 or $6" in prose.toPlainText()


def test_the_window_asks_before_a_preset_reads_outside_its_folder(user, tmp_path):
    (tmp_path / "course").mkdir()
    write(tmp_path, flowers_csv())
    preset = write(tmp_path / "course", "data.file = '../data.csv'", "a.toml")
    user.will_answer("Cancel")
    user.window.opener.open(str(preset))
    assert str(tmp_path / "data.csv") in user.messages[0]
    assert user.run.experiment.data.file is None
    user.will_answer("Read it")
    user.window.opener.open(str(preset))
    assert user.run.dataset.targets.names == ("kind",)


def test_enter_does_not_allow_reading_outside_the_folder(user, tmp_path):
    (tmp_path / "course").mkdir()
    write(tmp_path, flowers_csv())
    preset = write(tmp_path / "course", "data.file = '../data.csv'", "a.toml")
    defaults = []
    user.will_answer("Cancel", lambda box: defaults.append(box.defaultButton().text()))
    user.window.opener.open(str(preset))
    assert defaults == ["Cancel"]


def test_a_formula_may_stand_on_lines_of_its_own(user, tmp_path):
    text = "So\n\n$$\ny = x^2\n$$\n\nand $$ a $$ or $b$"
    user.window.opener.open(str(write(tmp_path, f"[[steps]]\ntext = '''{text}'''", "a.toml")))
    assert user.window.lessons.panel.prose.toPlainText() == "So\n\ufffc\nand \ufffc or \ufffc"


def test_a_teacher_locks_controls_and_the_experiment_travels_as_text(user):
    window = user.window

    def choose(dialog):
        states = {"layers.width": "Locked", "play": "Hidden", "tabs.judge": "Hidden"}
        for name, state in states.items():
            user.choose(dialog.choices[name], state)

    user.will_answer("Apply", choose)
    window.choose_controls()
    user.press("Ctrl+C", "Ctrl+Z")
    assert window.toolbar.buttons["play"].isVisible()
    user.press("Ctrl+V")
    assert not window.toolbar.buttons["play"].isVisible()
    assert "more" not in user.canvas.diagram.columns[1].controls
    user.press("Space", "F6", "Right", "Up")
    assert not window.live.orders.playing
    assert user.layers == [8, 6]
    assert "has locked" in window.stage.banner.message.text()


def test_a_pasted_link_opens_with_its_hidden_controls(user):
    QGuiApplication.clipboard().setText(
        "https://playground.tensorflow.org/#dataset=xor&networkShape=3&batchSize_hide=true"
    )
    user.press("Ctrl+V")
    user.train(2)
    assert user.layers == [3]
    assert not user.window.training.basic.batch.isVisible()
    assert user.window.training.basic.rate.isVisible()


def test_the_gallery_searches_pictures_and_lists_my_presets(user, tmp_path):
    user.will_pick_file(tmp_path / "mine.toml")
    user.press("Ctrl+Alt+S")

    def shown(gallery):
        return [gallery.list.item(n).text() for n in range(gallery.list.count())]

    def look(gallery):
        waiting = gallery.list.item(0).icon().cacheKey()
        user.wait(lambda: gallery.list.item(0).icon().cacheKey() != waiting)
        gallery.topics.setCurrentItem(
            gallery.topics.findItems("My presets", Qt.MatchFlag.MatchExactly)[0]
        )
        assert shown(gallery) == ["Two spirals (mine)"]
        QTest.keyClicks(gallery.search, "rolling BALL")
        assert shown(gallery) == ["6. Momentum and a race"]

    user.will_answer("Open", look)
    user.press("Ctrl+P")
    assert user.window.lessons.panel.heading.text() == "A long plateau"


@pytest.mark.parametrize(
    ("words", "title"), [("Mazur", "Backpropagation by hand"), ("Small spirals", "Small spirals")]
)
def test_a_search_puts_the_title_and_the_highlighted_topic_first(user, tmp_path, words, title):
    for name in ("a.toml", "b.toml"):
        user.window.opener.open(str(write(tmp_path, "title = 'Small spirals'", name)))
    user.window.opener.open("xor")

    def search(gallery):
        gallery.topics.setCurrentRow(1)
        QTest.keyClicks(gallery.search, words)
        titles = [entry.title for entry in gallery.shown]
        assert len(set(titles)) == len(titles) > 1

    user.will_answer("Open", search)
    user.press("Ctrl+P")
    assert user.run.experiment.title == title


def test_the_tour_is_offered_once_and_can_be_left(user):
    window = user.window
    assert [window.preferences.is_first_start() for _ in range(2)] == [True, False]
    window.offer_tour()
    user.click(window.stage.banner.remedy_button)
    assert window.lessons.panel.isVisible()
    user.click(window.lessons.panel.close_button)
    assert not window.lessons.panel.isVisible()
    assert not window.lessons.pointer.isVisible()


def test_the_presentation_mode_enlarges_the_type_and_goes_back(user):
    box = user.window.training.basic.rate.box
    usual = box.font().pixelSize(), box.width()
    user.press("F5")
    assert box.font().pixelSize() >= 1.25 * usual[0]
    assert user.window.windowState() & Qt.WindowState.WindowFullScreen
    user.press("Esc")
    assert (box.font().pixelSize(), box.width()) == usual


def test_presenting_leaves_the_window_its_size(user):
    window = user.window
    window.opener.open("lesson-weight-decay")
    window.resize(1200, 700)
    user.press("F5")
    user.wait(lambda: window.minimumWidth() > 1200)
    user.press("Esc")
    user.wait(lambda: window.width() == 1200)


def test_the_buttons_of_a_tabs_views_wrap_rather_than_lose_letters(user):
    user.window.opener.open("lesson-weight-decay")
    user.turn_to("Compare")
    user.press("F5")
    chips = [each for each in user.window.stage.page.buttons.values() if each.isVisible()]
    user.wait(lambda: chips[-1].y() > chips[0].y())
    assert all(each.width() >= each.sizeHint().width() for each in chips)
    user.press("Esc")


def test_presenting_on_a_small_screen_keeps_the_palette_for_a_step_that_needs_it(user):
    window = user.window
    window.opener.open("lesson-perceptron")
    user.press("F5")
    assert not window.layer_palette.isVisible()
    for _ in range(3):
        user.click(window.lessons.panel.next_button)
    assert window.layer_palette.isVisible()
    user.press("Esc")


def test_a_short_text_leaves_the_goal_its_room(user, tmp_path):
    text = "[[steps]]\ntext = 'Go.'\ngoal = { text = 'Shrink it.', at_most.parameters = 9 }"
    user.window.opener.open(str(write(tmp_path, text, "a.toml")))
    user.settle()
    panel = user.window.lessons.panel
    user.wait(lambda: panel.height() >= panel.layout().totalMinimumHeightForWidth(panel.width()))


def test_a_score_next_to_its_limit_gets_more_digits(user):
    panel = user.window.lessons.panel
    user.window.opener.open("lesson-backpropagation")
    panel.show_findings([Finding("train.loss", "≤", 0.002, 0.001998, holds=True)], is_own=True)
    assert panel.standing.text().endswith("✓ train loss: 0.001998")


def test_the_loss_axis_has_room_for_large_labels(user):
    user.window.opener.open("lesson-learning-rate")
    user.type_into(user.window.training.basic.rate.box, "1")
    user.window.live.set_speed(1000)
    user.train(20)
    axis = user.window.curves.plot.axes["left"]
    image = QImage(10, 10, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        *_, labels = axis.generateDrawSpecs(painter)
    assert len(labels) > 2


def test_layers_that_fit_nowhere_are_dimmed_with_the_reason(user):
    layers = user.window.layer_palette.layers
    dimmed = {name for name, button in layers.items() if not button.isEnabled()}
    for_steps = {"rnn", "gru", "lstm", "embedding", "attention", "transformer"}
    assert dimmed == {"conv", "pool", "global_pool", "upsample", *for_steps}
    assert "sequence" in layers["rnn"].toolTip()
    user.window.opener.open("lesson-memory")
    assert layers["conv"].isEnabled()
