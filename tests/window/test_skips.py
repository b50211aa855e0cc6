"""Drawing skip connections on the canvas."""

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from widgets.network.diagram import WIRE_PITCH


def kinds(user):
    return [layer.kind for layer in user.run.experiment.layers]


def wires(user):
    return [(wire.source.depth, wire.target.depth) for wire in user.canvas.diagram.wires]


def choose(user, menu, number):
    user.wait(menu.isVisible)
    QTest.mouseClick(
        menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(menu.actions()[number]).center()
    )
    user.settle()


def test_a_skip_is_dragged_from_a_handle_mid_run_and_undone(user):
    user.train(3)
    loss = user.run.showing("last").final_scores()["train"]["loss"]
    assert user.drag(user.card(0, "skip"), user.card(1))
    menu = user.canvas.commands.join_menu
    assert [action.text() for action in menu.actions()] == [
        "Add, through a new Dense layer (8 does not fit 6)",
        "Concat",
    ]
    choose(user, menu, 0)
    assert (kinds(user), wires(user)) == (["dense", "dense", "dense", "add"], [(1, 3), (2, 4)])
    assert user.run.showing("last").final_scores()["train"]["loss"] == pytest.approx(loss)
    user.train(2)
    user.press("Ctrl+Z")
    assert (kinds(user), wires(user)) == (["dense", "dense"], [])


def test_add_from_the_palette_makes_the_shortest_skip_that_fits(user):
    user.click(user.card(1))
    user.press("Ctrl+D")
    user.show_whole_palette()
    user.click(user.window.layer_palette.layers["add"])
    assert (kinds(user), wires(user)) == (["dense", "dense", "dense", "add"], [(2, 4)])


def test_a_skip_cannot_be_dragged_backwards(user):
    assert user.drag(user.card(0, "skip"), user.card(-1)) is None
    assert not user.canvas.commands.join_menu.isVisible()


def test_a_skip_is_made_from_the_menu_and_goes_with_its_join(user):
    user.click(user.card(1))
    menu = list(user.canvas.commands.skip_menus.values())[1]
    menu.popup(user.canvas.mapToGlobal(user.canvas.rect().center()))
    assert [action.text() for action in menu.actions()] == ["Layer 1", "Input"]
    choose(user, menu, 1)
    assert (kinds(user), wires(user)) == (["dense", "dense", "concatenate"], [(0, 3)])
    user.click(user.card(2))
    user.press("Del")
    assert (kinds(user), wires(user)) == (["dense", "dense"], [])


def test_a_skip_is_removed_by_its_line(user):
    user.click(user.card(1))
    user.press("Ctrl+D")
    user.show_whole_palette()
    user.click(user.window.layer_palette.layers["add"])
    user.click(user.card(0))
    (wire,) = user.canvas.diagram.wires
    y = wire.source.card.bottom() + 0.6 * WIRE_PITCH
    user.click(user.on_canvas(QPointF(wire.source.card.right() + 40, y)))
    user.press("Del")
    assert (kinds(user), wires(user)) == (["dense", "dense", "dense"], [])
