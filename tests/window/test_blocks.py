"""Making, folding and saving blocks on the canvas."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from playground.common.preferences import Preferences


def titles(user):
    return [column.title for column in user.canvas.diagram.columns[1:-1]]


def brackets(user):
    return [bracket.text for bracket in user.canvas.diagram.brackets]


def on_bracket(user, number, control=None):
    bracket = user.canvas.diagram.brackets[number]
    user.canvas.bring_into_sight(area := bracket.controls.get(control, bracket.area))
    return user.on_canvas(area.center())


def loss(user):
    return user.run.showing("last").final_scores()["train"]["loss"]


def test_layers_are_selected_grouped_folded_and_ungrouped_mid_run(user):
    user.train(3)
    before = loss(user)
    user.click(user.card(0))
    shift = Qt.KeyboardModifier.ShiftModifier
    QTest.mouseClick(user.window.windowHandle(), Qt.MouseButton.LeftButton, shift, user.card(1))
    user.press("Ctrl+G")
    assert (titles(user), brackets(user)) == (["Dense", "Dense"], ["Block"])
    user.click(on_bracket(user, 0, "fold"))
    assert (titles(user), brackets(user)) == (["Block"], [])
    user.press("F", "Ctrl+Shift+G")
    assert (titles(user), brackets(user)) == (["Dense", "Dense"], [])
    assert (loss(user), user.run.state.marks) == (before, ())
    user.press("Ctrl+Z", "Ctrl+Z")
    assert titles(user) == ["Block"]
    user.train(2)


def test_a_transformer_is_dragged_in_and_unfolds_into_layers_that_can_be_removed(user):
    user.choose_data("waves")
    user.show_whole_palette()
    before = titles(user)
    assert user.drag(
        user.at(user.window.layer_palette.layers["transformer"]), user.gap(len(before))
    )
    user.train(1)
    assert titles(user) == [*before, "Transformer"]
    trained = loss(user)
    user.press("F")
    parts = ["Layer norm", "Attention", "Add", "Layer norm", "Dense", "Dense", "Add"]
    assert (titles(user), brackets(user), loss(user)) == (
        [*before, *parts],
        ["Transformer"],
        trained,
    )
    user.press("Right", "Del")
    assert titles(user) == [*before, *parts[1:]]
    user.click(user.card(len(before)))
    user.press("+")
    assert user.run.experiment.unrolled.layers[len(before)].heads == 8
    user.train(1)


def test_a_residual_block_is_dragged_in_repeated_and_edited_in_every_repeat(user):
    user.train(3)
    before = loss(user)
    user.show_whole_palette()
    assert user.drag(user.at(user.window.layer_palette.residual), user.gap(1))
    user.click(on_bracket(user, 0, "more"))
    assert brackets(user) == ["Residual, 1 of 2", "Residual, 2 of 2"]
    assert loss(user) == pytest.approx(before)
    user.press("Right", "Ctrl+D")
    assert titles(user) == ["Dense", *["Dense", "Dense", "Dense", "Add"] * 2, "Dense"]
    user.press("Right", "Right", "Del")
    assert brackets(user) == ["Block, 1 of 2", "Block, 2 of 2"]


def test_making_layers_residual_offers_the_projection_that_it_needs(user):
    user.press("Right", "Shift+Right")
    action = user.canvas.commands.blocks.actions["residual"]
    assert action.text() == "Make &Residual, through a new Dense layer (2 does not fit 6)"
    user.press("R")
    assert (titles(user), brackets(user)) == (["Dense", "Dense", "Dense", "Add"], ["With skip"])


def test_a_drop_on_a_blocks_card_goes_inside_it_and_one_beside_it_outside(user):
    user.press("Right", "Ctrl+G")
    dropout = user.at(user.window.layer_palette.layers["dropout"])
    user.drag(dropout, user.gap(1))
    card = user.canvas.diagram.columns[1].card
    user.drag(dropout, user.on_canvas(card.adjusted(0, 0, -4, -4).bottomRight()))
    block, *others = user.run.experiment.layers
    assert [layer.kind for layer in (*block.layers, *others)] == [
        "dense",
        *["dropout"] * 2,
        "dense",
    ]
    assert len(block.layers) == 2


def test_a_saved_block_stays_in_the_palette_and_is_dragged_in_again(user):
    user.press("Right", "Right", "Ctrl+G")
    user.will_answer("Save", lambda dialog: dialog.name.setText("<b>R&D"))
    user.canvas.commands.blocks.actions["save"].trigger()
    assert [block.label for block in Preferences().own_blocks] == ["<b>R&D"]
    (button,) = user.window.layer_palette.blocks
    user.wait(lambda: button.visibleRegion().boundingRect() == button.rect())
    assert user.drag(user.at(button), user.gap(0))
    assert titles(user) == ["<b>R&D", "Dense", "Dense"]
    button.actions()[0].trigger()
    assert (user.window.layer_palette.blocks, Preferences().own_blocks) == ([], [])
