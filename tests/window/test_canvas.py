import numpy as np
import pytest
from helpers import same_weights, write
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor

from widgets.network import painting
from widgets.toolkit.theme import theme


def test_a_layer_dragged_from_the_palette_is_trained(user):
    indicator = user.drag(user.at(user.window.layer_palette.layers["dense"]), user.gap(2))
    assert indicator is not None
    assert user.layers == [8, 6, 8]
    user.settle()
    before = user.run.state.weights[2]["weight"]
    user.window.live.set_speed(np.inf)
    user.train(500)
    assert np.abs(user.run.state.weights[2]["weight"] - before).min() > 0
    assert user.snapshot.scores["validation"]["accuracy"] > 0.9


def test_layers_are_reordered_and_given_activations_by_dragging(user):
    user.drag(user.card(0), user.gap(2))
    assert user.layers == [6, 8]
    palette = user.window.layer_palette
    assert not palette.activations["gelu"].isVisible()
    user.show_whole_palette()
    user.drag(user.at(palette.activations["gelu"]), user.card(1))
    assert [layer.activation for layer in user.run.experiment.layers] == ["tanh", "gelu"]


def test_a_cancelled_or_stray_drag_changes_nothing(user):
    user.train(2)
    before, palette = user.run, user.window.layer_palette
    assert user.drag(user.card(0), user.gap(2), cancel=True) is not None
    user.drag(user.card(0), user.at(user.window.curves), cancel=True)
    user.drag(user.card(0), user.at(user.canvas, QPoint(200, -10)))
    user.drag(user.at(palette.layers["dense"]), user.at(user.window.curves))
    assert user.drag(user.at(palette.activations["relu"]), user.card(-1)) is None
    assert user.run is before
    assert user.canvas.drop_area is user.canvas.removal_area is None
    assert not user.window.menus.undo.isEnabled()


def test_a_layer_dragged_off_the_canvas_is_crossed_out_and_removed(user, monkeypatch):
    crossed = []
    monkeypatch.setattr(user.canvas, "update", lambda: crossed.append(user.canvas.removal_area))
    user.train(2)
    before, card = user.run, user.canvas.diagram.columns[1].card
    user.drag(user.card(0), user.at(user.window.curves))
    assert card in crossed
    assert user.layers == [6]
    assert user.canvas.removal_area is None
    user.press("Ctrl+Z")
    assert same_weights(user.run, before)
    user.click(user.window.layer_palette.layers["dense"])
    assert len(user.layers) == 3


@pytest.mark.parametrize(
    ("kind", "lock"), [("dense", "structure"), ("dropout", "structure"), ("dropout", "dropout")]
)
def test_a_locked_layer_cannot_be_dragged_off(user, tmp_path, kind, lock):
    text = f"controls.lock = ['layers.{lock}']\n[[layers]]\nkind = '{kind}'"
    user.window.opener.open(str(write(tmp_path, text, "a.toml")))
    user.settle()
    user.drag(user.card(0), user.at(user.window.curves))
    assert [layer.kind for layer in user.run.experiment.layers] == [kind]


def test_every_edit_works_by_keyboard_and_can_be_undone_and_redone(user):
    seen = [user.layers]
    user.press("Right")
    for keys in ("Up", "Ctrl+D", "Down", "Ctrl+Right", "Ctrl+L", "Left Del"):
        user.press(*keys.split())
        seen.append(user.layers)
    assert seen == [[8, 6], [9, 6], [9, 9, 6], [9, 8, 6], [9, 6, 8], [9, 6, 8, 8], [9, 6, 8]]
    for layers in reversed(seen[:-1]):
        user.press("Ctrl+Z")
        assert user.layers == layers
    for layers in seen[1:]:
        user.press("Ctrl+Y")
        assert user.layers == layers


def test_the_cards_controls_and_the_context_menu(user):
    user.click(user.card(1, "fewer"))
    user.click(user.card(0, "delete"))
    assert user.layers == [5]
    user.click(user.card(0), Qt.MouseButton.RightButton)
    user.wait(user.canvas.commands.menu.isVisible)
    user.press("U")
    assert user.layers == [5, 5]
    user.click(user.card(0, "activation"))
    user.press("Down", "Down", "Return")
    assert user.run.experiment.layers[0].activation == "relu"


def test_undoing_a_deletion_brings_the_trained_weights_back(user):
    user.train(3)
    before = user.run
    user.click(user.card(0, "delete"))
    user.train(2)
    after = user.run
    user.press("Ctrl+Z")
    assert same_weights(user.run, before)
    user.press("Ctrl+Y")
    assert same_weights(user.run, after)


def test_hovering_enlarges_a_neuron_and_tells_an_edges_weight(user, monkeypatch):
    notes = []
    monkeypatch.setattr(painting, "draw_note", lambda *arguments, **_: notes.append(arguments[3:]))
    user.hover(user.on_canvas(user.canvas.diagram.columns[1].neurons[2].center()))
    user.canvas.grab()
    assert notes[-1][0][0] == "Layer 1, neuron 3"
    assert not notes[-1][1].isNull()
    user.hover(user.on_canvas(QPointF(*user.canvas.diagram.bundles[2].points[0, 4, 3])))
    user.canvas.grab()
    shown = float(notes[-1][0][0].removeprefix("Weight ").replace("−", "-"))
    assert shown == pytest.approx(user.run.state.weights[2]["weight"][0, 4], rel=1e-3)


def test_a_wide_layer_folds_and_pages(user):
    user.click(user.card(0))
    user.window.training.tabs.setCurrentIndex(1)
    user.type_into(user.window.training.layer_forms["dense"].controls["units"].box, "300")
    shown = user.canvas.diagram.columns[1].units
    assert 5 < len(shown) <= 16
    user.click(user.card(0, "page"))
    user.settle()
    assert user.snapshot.units[1].start == user.canvas.diagram.columns[1].units.start == shown.stop


def test_the_canvas_zooms_and_pans_and_clicks_still_land(user):
    user.press("Ctrl+-")
    start, before = user.gap(0), user.card(1)
    user.stroke(start, start + QPoint(30, 20))
    assert user.card(1) == before + QPoint(30, 20)
    user.click(user.card(1, "more"))
    assert user.layers == [8, 7]
    user.press("Ctrl+0")
    assert not user.canvas.is_zoomed


def test_only_a_recurrent_layer_has_a_loop(user):
    user.window.opener.open("long-memory")
    user.settle()
    canvas, image = user.canvas, user.canvas.grab().toImage()
    arrowheads = (column.card.topRight() + QPointF(5, 14) for column in canvas.diagram.columns[:-1])
    colours = [image.pixelColor(canvas.to_screen().map(at).toPoint()) for at in arrowheads]
    assert [colour == QColor(theme().muted) for colour in colours] == [False, True]
