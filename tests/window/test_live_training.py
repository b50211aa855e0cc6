import numpy as np
import pytest
from helpers import flat, same_weights, trained
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QComboBox, QLineEdit, QScrollArea

from engine.data.builtin import BUILTIN, DOWNLOADS
from widgets.toolkit.theme import DARK, theme


def test_the_window_learns_exactly_what_the_command_line_does(user):
    expected = trained(user.run, 500)
    user.train(2)
    user.press("Ctrl+,", "Ctrl+.")
    user.click(user.window.result.test_button)
    user.type_into(user.window.toolbar.speed.box, "flat out")
    user.press("Space")
    user.wait(lambda: not user.window.live.orders.playing)
    assert same_weights(user.run, expected)
    user.train(1)
    assert user.run.state.counters.epoch > 500


def test_step_reset_and_new_seed(user):
    first, buttons = user.run, user.window.toolbar.buttons
    user.click(buttons["step"])
    user.click(buttons["step"])
    user.settle()
    stepped = user.run
    assert user.window.toolbar.epoch.text() == "2"
    user.click(buttons["reset"])
    assert same_weights(user.run, first)
    user.press("Ctrl+Z")
    assert same_weights(user.run, stepped)
    user.click(buttons["dice"])
    assert not user.run.has_trained
    assert not same_weights(user.run, first)


def test_first_screen_settings_apply_mid_run_and_leave_marks(user):
    basic = user.window.training.basic
    user.train(2)
    before = user.run
    user.choose(basic.loss, "Hinge")
    user.choose(basic.optimizer, "SGD")
    assert basic.rate.box.text() == "0.1"
    for slider, text in (
        (basic.rate, "0,25"),
        (basic.batch, "all"),
        (basic.decay, "0.001"),
        (basic.dropout, "0.2"),
    ):
        user.type_into(slider.box, text)
    user.click(basic.decay_switch)
    training = user.run.experiment.training
    assert (training.loss, training.rate, training.batch_size) == ("hinge", 0.25, "all")
    assert (training.l2, training.weight_decay, user.layers) == (0.001, 0, [8, 0.2, 6, 0.2])
    assert same_weights(user.run, before)
    assert len(user.run.state.marks) == 7


def test_a_slider_drag_is_one_undo_step_that_keeps_later_training(user):
    user.train(1)
    slider = user.window.training.basic.rate.slider
    user.stroke(*(user.at(slider, QPointF(x, 8)) for x in (60, 45, 30)))
    assert user.run.experiment.training.rate < 0.002
    assert len(user.run.state.marks) == 1
    user.train(2)
    later = user.run
    user.press("Ctrl+Z")
    assert user.run.experiment.training.rate == 0.01
    assert same_weights(user.run, later)


def test_a_value_out_of_range_is_explained_and_put_back(user):
    user.type_into(user.window.training.basic.dropout.box, "3")
    assert "below 1" in user.window.stage.banner.message.text()
    assert (user.layers, user.window.training.basic.dropout.box.text()) == ([8, 6], "off")


def test_divergence_pauses_and_says_why(user):
    user.choose_data("wave")
    user.choose(user.window.training.basic.optimizer, "SGD")
    user.type_into(user.window.training.basic.rate.box, "1000")
    user.press("Space")
    user.wait(user.window.stage.banner.isVisible)
    assert "learning rate of 1000" in user.window.stage.banner.message.text()
    assert not user.window.live.orders.playing
    assert np.isfinite(flat(user.run.state.weights)).all()
    assert np.isfinite(user.window.result.view.line.points).all()


def test_the_test_rows_and_score_stay_hidden_until_asked_for(user):
    def shown_points():
        return sum(len(group.points) for group in result.view.points.groups)

    result = user.window.result
    assert ("test" in user.snapshot.scores, shown_points()) == (False, 480)
    user.click(result.test_button)
    user.settle()
    assert f"{user.run.final_scores()['test']['accuracy']:.1%}" in result.test_button.text()
    assert shown_points() == 600


def test_every_data_set_trains_and_is_drawn(user):
    for name in BUILTIN:
        if name in DOWNLOADS:
            continue
        user.choose_data(name)
        user.press("Ctrl+.")
        user.settle()
        assert (user.snapshot.run.experiment.data.builtin, user.run.state.counters.epoch) == (
            name,
            1,
        )
        assert user.window.data.sliders["points"].isVisible() == (
            "points" in BUILTIN[name].generator_settings
        )
        assert not user.window.grab().isNull()


def test_the_picture_agrees_with_the_points_and_up_is_up(user):
    user.choose_data("blobs")  # Class 0 is at the lower left.
    user.train(10)
    view = user.window.result.view
    picture = view.grab().toImage()
    for x, is_orange in ((-3.7, True), (3.7, False)):
        colour = picture.pixelColor(view.mapFromScene(view.view_box.mapViewToScene(QPointF(x, x))))
        assert (colour.red() > colour.blue()) == is_orange
    user.canvas.grab()
    output = user.canvas._pictures[3, 0]
    assert (
        output.pixelColor(2, output.height() - 3).red()
        > 200
        > output.pixelColor(output.width() - 3, 2).red()
    )


def test_features_and_slices_are_chosen_by_clicking(user):
    user.click(user.window.data.features.chips["x1*x2"])
    assert user.run.dataset.inputs.labels == ["x₁", "x₂", "x₁x₂"]
    user.choose_data("iris")
    user.settle()
    user.choose(user.window.result.across, "sepal length (cm)")
    user.settle()
    assert user.snapshot.plane.named_axes[0].name == "sepal length (cm)"


def test_curves_give_values_on_hover_and_have_a_log_scale(user):
    user.train(6)
    curves, losses = user.window.curves, user.run.state.history.curves["train_loss"]
    place = curves.plot.mapFromScene(curves.plot.view_box.mapViewToScene(QPointF(3, 0.5)))
    user.hover(user.at(curves.plot, place))
    assert [text for _, _, text in curves.legend.entries][:2] == [
        "epoch 3",
        f"train {losses[3]:.3f}",
    ]
    user.click(curves.log_button)
    assert curves.curves[0].points[:, 1] == pytest.approx(np.log10(losses))


def test_every_control_explains_itself(user):
    def has_tip(widget):
        return widget is not None and (bool(widget.toolTip()) or has_tip(widget.parentWidget()))

    page = user.window.centralWidget()
    controls = [
        c
        for kind in (QAbstractButton, QAbstractSlider, QComboBox, QLineEdit)
        for c in page.findChildren(kind)
    ]
    shown = [control for control in controls if control.isVisible()]
    assert len(shown) > 50
    assert [control for control in shown if not has_tip(control)] == []


def test_the_first_screen_fits_1280_by_720(user):
    assert (user.window.width(), user.window.height()) == (1280, 720)
    for area in user.window.findChildren(QScrollArea):
        assert not (area.isVisible() and area.verticalScrollBar().maximum())


def test_enter_works_the_focused_control_and_the_theme_is_remembered(user):
    user.window.data.tiles.tiles[3].setFocus(Qt.FocusReason.TabFocusReason)
    user.press("Return", "Ctrl+T")
    assert user.run.experiment.data.builtin == "moons"
    assert (theme(), user.window.preferences.theme) == (DARK, "dark")
    assert user.window.result.view.grab().toImage().pixelColor(1, 1).name() == DARK.card


def test_undoing_dropout_keeps_the_training_done_since(user):
    user.train(1)
    user.type_into(user.window.training.basic.dropout.box, "0.2")
    user.train(2)
    later = user.run
    for keys, layers in (("Ctrl+Z", [8, 6]), ("Ctrl+Y", [8, 0.2, 6, 0.2])):
        user.press(keys)
        assert user.layers == layers
        assert same_weights(user.run, later)


def test_a_typed_comma_groups_thousands_in_a_count_and_is_a_decimal_mark_in_a_rate(user):
    user.type_into(user.window.data.sliders["points"].box, "1,000")
    user.type_into(user.window.training.basic.rate.box, "1,250")
    assert (user.run.experiment.data.points, user.run.experiment.training.rate) == (1000, 1.25)
