import numpy as np
import pytest
from helpers import same_weights, trained
from PySide6.QtCore import QPointF

from engine.common.shapes import FLAT
from engine.experiments.tabs import Tab
from engine.heads.choosing import loss_refusal
from engine.networks.layers import LAYERS
from engine.networks.losses import LOSSES
from engine.teaching.views import View

INSIDE = [view.title for view in View if view.tab is Tab.INSIDE]


def open_preset(user, name):
    user.window.opener.open(name)
    user.settle()


def look_inside(user, title):
    page = user.open_view("Inside", title)
    user.window.grab()
    return page


def play_until_it_stops(user):
    user.window.live.set_speed(np.inf)
    user.press("Space")
    user.wait(lambda: not user.window.live.orders.playing)
    user.settle()


def test_opening_every_view_and_scrubbing_leaves_the_final_weights_unchanged(user):
    user.type_into(user.window.training.basic.dropout.box, "0.1")
    expected, plot = trained(user.run, 500), user.window.curves.plot
    for title in INSIDE:
        look_inside(user, title)
        assert user.snapshot.finding is not None
        user.train(3)
    for title in ("Judge", "Predict", "Network"):
        user.turn_to(title)
        user.train(1)
    assert user.snapshot.finding is None
    user.stroke(*(user.on_plot(plot, epoch, 0.3) for epoch in (9, 2, 12, 5)))
    user.settle()
    assert user.snapshot.run.epochs_done == 5
    play_until_it_stops(user)
    assert same_weights(user.run, expected)


def test_rewinding_loses_nothing(user):
    first = user.run
    user.train(12)
    latest = user.run
    user.click(user.on_plot(user.window.curves.plot, 4, 0.3))
    user.settle()
    assert same_weights(user.snapshot.run, trained(first, 4))
    assert user.window.toolbar.epoch.text() == "4"
    user.press(*["Alt+Right"] * 30)
    assert same_weights(user.run, latest)
    user.press("Alt+Left", "Alt+Left", "Ctrl+,")
    user.settle()
    assert user.window.document.latest.epochs_done < latest.epochs_done
    user.press("Ctrl+Z")
    assert same_weights(user.run, latest)


def test_the_walk_through_steps_forward_and_back_through_mazurs_example(user):
    open_preset(user, "backpropagation")
    view = look_inside(user, "Backpropagation")
    user.click(view.phases["Update"])
    assert view.formulas.lines[-1].endswith("= 0.3589165")
    user.click(view.next)
    assert view.formulas.lines[-1].endswith("= 0.4086662")
    user.click(view.phases["Backward"])
    user.click(view.back)
    assert view.formulas.lines[-1].endswith("= 0.2983711")


def test_a_click_on_a_point_picks_it_for_the_walk_through(user):
    view, dataset = look_inside(user, "Backpropagation"), user.run.dataset
    row = max(dataset.rows(0), key=lambda row: dataset.table["x1"].values[row])
    user.click(user.on_plane(dataset.table["x1"].values[row], dataset.table["x2"].values[row]))
    user.settle()
    assert view.walk.row == row


@pytest.mark.parametrize("kind", [kind for kind in LAYERS if kind != "add"])  # See test_skips.
def test_every_kind_of_layer_works_on_the_canvas_and_in_every_view(user, kind):
    if FLAT not in LAYERS[kind].takes:
        user.choose_data("waves")
    palette = user.window.layer_palette
    is_usual = LAYERS[kind].is_common or kind == "embedding"  # which series and images are offered
    assert palette.layers[kind].isVisible() == is_usual
    if not is_usual:
        user.show_whole_palette()
    user.train(1)
    before = [layer.kind for layer in user.run.experiment.layers]
    # A global pool leaves no steps for a later GRU, a skip must go round something, and a
    # transformer needs more than one channel.
    place = len(before) if kind in ("global_pool", "concatenate", "transformer") else 0
    user.drag(user.at(palette.layers[kind]), user.gap(place))
    user.press("Up", "Down", "Ctrl+Right", "Ctrl+Left", "W")
    user.train(1)
    assert [layer.kind for layer in user.run.experiment.layers] == [
        *before[:place],
        kind,
        *before[place:],
    ]
    for title in INSIDE:
        look_inside(user, title)
    view = look_inside(user, "Backpropagation")
    for place, walk_step in enumerate(view.walk.steps):
        if walk_step.unit in (0, None) and walk_step.source in (0, None):
            view.slider.setValue(place)
            assert len(np.unique(view.formulas.grab().toImage().constBits())) > 20


def test_every_loss_is_typeset(user):
    view = look_inside(user, "Backpropagation")
    for tile in ("moons", "iris"):
        user.choose_data(tile)
        wanted = user.run.dataset.task, user.run.dataset.targets
        for loss in (each for each in LOSSES.values() if not loss_refusal(each, *wanted)):
            user.choose(user.window.training.basic.loss, loss.title)
            user.settle()
            for phase in ("Loss", "Backward"):
                user.click(view.phases[phase])
                assert len(np.unique(view.formulas.grab().toImage().constBits())) > 20


def test_a_weight_is_set_by_hand_and_a_neuron_silenced(user):
    editor, first = user.window.stage.weight_editor, user.snapshot
    user.click(user.on_canvas(QPointF(*user.canvas.diagram.bundles[2].points[0, 4, 3])))
    user.type_into(editor.value.box, "-7.5")
    user.settle()
    assert user.run.state.weights[2]["weight"][0, 4] == -7.5
    edited = user.snapshot
    assert np.abs(edited.surface.answers - first.surface.answers).max() > 0.2
    user.click(user.on_canvas(user.canvas.diagram.columns[2].neurons[4].center()))
    user.click(user.at(editor.silence, QPointF(8, editor.silence.height() / 2)))
    user.settle()
    assert (user.run.experiment.layers[1].silenced, user.run.state.weights[2]["weight"][0, 4]) == (
        (4,),
        -7.5,
    )
    assert np.abs(user.snapshot.surface.answers - edited.surface.answers).max() > 0.2
    user.press("Ctrl+Z", "Ctrl+Z")
    assert same_weights(user.run, first.run)


def test_the_perceptron_announces_convergence_or_says_why_not(user):
    open_preset(user, "perceptron")
    play_until_it_stops(user)
    assert user.window.stage.banner.message.text().startswith("Converged at epoch 8")
    assert len(user.window.result.view.landmarks.points) == 5
    open_preset(user, "perceptron-xor")
    play_until_it_stops(user)
    assert "never converge" in user.window.status.diagnosis.text


def test_a_remedy_is_one_click_and_can_be_undone(user):
    user.choose_data("circles")
    user.click(user.window.layer_palette.activations["linear"])
    play_until_it_stops(user)
    broken = user.run
    assert user.window.status.diagnosis.name == "linear stack"
    user.click(user.window.status.remedy_button)
    assert user.run.experiment.layers[0].activation == "tanh"
    user.press("Ctrl+Z")
    assert same_weights(user.run, broken)


def test_a_stopping_rule_is_set_in_the_window_and_play_goes_on_past_it(user):
    training = user.window.training
    user.turn_to("More", training.tabs)
    user.turn_to("Stop", training.tabs)
    user.type_into(training.controls["target_loss"].box, "0.5")
    play_until_it_stops(user)
    assert "reached the target of 0.5" in user.window.stage.banner.message.text()
    play_until_it_stops(user)
    assert user.run.state.counters.epoch == 500


def test_levenberg_marquardt_is_offered_only_where_it_works(user):
    optimizers = user.window.training.basic.optimizer
    item = optimizers.model().item(optimizers.findText("Levenberg-Marquardt"))
    assert not item.isEnabled()
    assert "squared loss" in item.toolTip()
    user.choose_data("wave")
    user.choose(optimizers, "Levenberg-Marquardt")
    user.train(25)
    assert user.snapshot.scores["validation"]["r2"] > 0.95
