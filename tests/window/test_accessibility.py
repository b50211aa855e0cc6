"""A screen reader can name everything that the keyboard can reach."""

from itertools import pairwise

import pytest
from helpers import flowers_csv, write
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QComboBox,
    QTabBar,
    QWidget,
    QWidgetItem,
)
from shiboken6 import Shiboken

from widgets.pages.chooser import Chooser


def nameless(window):
    for widget in window.findChildren(QWidget):
        is_reachable = widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        if is_reachable and widget.focusProxy() is None and not name_of(widget):
            owners, owner = [], widget
            while owner := owner.parentWidget():
                owners.append(type(owner).__name__)
            yield " in ".join([type(widget).__name__, *owners])


def name_of(widget):
    if isinstance(widget, QComboBox):  # Qt would give its value for its name.
        return widget.accessibleName()
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


def test_a_control_without_a_name_is_noticed(user):
    user.window.training.basic.rate.box.setAccessibleName("")
    assert len(list(nameless(user.window))) == 1


@pytest.mark.parametrize(
    "source",
    [
        "xor",
        "sorting",
        *(
            f"lesson-{n}"
            for n in ("your-data", "digits", "memory", "autoencoders", "mixtures", "steering")
        ),
    ],
)
def test_every_control_has_a_name(user, source):
    window, found = user.window, set()
    window.opener.open(source)
    window.live.step("epoch")  # Play may be waiting for a prediction.
    user.wait(lambda: user.run.has_trained)
    user.click(user.card(0))
    for tabs in (window.training.tabs, window.stage.tabs):
        for place in filter(tabs.isTabVisible, range(tabs.count())) if tabs.isVisible() else ():
            user.turn_to(tabs.tabText(place), tabs)
            found.update(nameless(window))
            page = window.stage.page
            for chip in page.buttons.values() if isinstance(page, Chooser) else ():
                if chip.isVisible():
                    user.click(chip)
                    user.settle()
                    found.update(nameless(window))
    assert not found, "\n".join(sorted(found))


def test_every_control_in_a_dialog_has_a_name(user, tmp_path):
    window, found = user.window, {}
    openers = (
        window.data.more_button.click,
        window.data.features.add_button.click,
        window.library.browse,
        window.choose_controls,
        window.rename,
        window.comparing.choose_cluster,
        lambda: window.opener.open(str(write(tmp_path, flowers_csv()))),
    )
    for open_dialog in openers:
        user.will_answer(
            "Cancel", lambda dialog: found.update({dialog.windowTitle(): list(nameless(dialog))})
        )
        open_dialog()
    assert list(found.values()) == [[]] * len(openers), found


def test_the_first_screen_has_no_more_controls_than_a_beginner_can_take_in(user):
    page = user.window.centralWidget()
    controls = [
        each
        for kind in (QAbstractButton, QAbstractSlider, QComboBox)
        for each in page.findChildren(kind)
        if each.isVisible()
    ]
    bars = [bar for bar in page.findChildren(QTabBar) if bar.isVisible()]
    tabs = [bar.isTabVisible(n) for bar in bars for n in range(bar.count())]
    assert 40 < len(controls) + sum(tabs) <= 60
    assert not user.window.panel_layout.side_scroll.verticalScrollBar().isVisible()


def test_tab_leaves_no_layout_item_behind_to_go_stale(user):
    """Its address is used again once Qt has deleted it, and PySide then crashes."""

    def items():
        return {each for each in Shiboken.getAllValidWrappers() if isinstance(each, QWidgetItem)}

    before = items()
    user.press("Tab", "Tab")
    assert not items() - before


def test_tab_goes_down_the_side_panel_in_order_and_keys_turn_the_pages(user):
    window, visited = user.window, []
    window.data.tiles.tiles[0].setFocus()
    while window.panel_layout.side_scroll.isAncestorOf(window.focusWidget()):
        visited.append(window.focusWidget())
        user.press("Tab")
    assert window.layer_palette.layers["dense"] in visited
    heights = [user.at(each).y() for each in visited]
    assert all(later > earlier - 20 for earlier, later in pairwise(heights))
    tabs = window.stage.tabs
    for keys, title in (
        ("Ctrl+PgDown", "Inside"),
        ("Ctrl+PgUp", "Network"),
        ("Ctrl+PgUp", "Predict"),
    ):
        user.press(keys)
        assert tabs.tabText(tabs.currentIndex()) == title


def test_the_arrow_keys_walk_along_the_menus(user):
    bar = user.window.menuBar()
    user.window.stage.canvas.setFocus()
    user.click(user.at(bar, bar.actionGeometry(bar.actions()[0]).center()))
    user.press("Right")
    assert bar.activeAction().text() == "&Edit"
    user.press("Esc", "Esc")
