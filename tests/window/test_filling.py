"""One view in the whole window."""

import pytest
from helpers import write
from PySide6.QtWidgets import QApplication


def places(window):
    QApplication.processEvents()
    panels = window.data, window.stage, window.curves, window.result, window.training
    return {each: each.geometry() for each in panels if each.isVisible()}


@pytest.mark.parametrize("name", ["stage", "result", "curves"])
@pytest.mark.parametrize("key", ["F4", "Esc"])
def test_the_view_under_the_pointer_fills_the_window_and_comes_back(user, name, key):
    window, panel = user.window, getattr(user.window, name)
    window.panel_layout._splitters["columns"].moveSplitter(560, 1)
    before = places(window)
    user.hover(user.at(window.toolbar))
    user.hover(user.at(panel))
    user.press("F4")
    assert list(places(window)) == [panel]
    user.wait(lambda: panel.width() > 1200 and panel.height() > 550)
    assert panel.isAncestorOf(window.focusWidget())
    user.train(3)
    user.press("Ctrl+Shift+R")
    assert list(places(window)) == [panel]
    assert not window.live.orders.playing
    user.press(key)
    user.wait(lambda: places(window) == before)
    assert window.focusWidget() is user.canvas


def test_the_focus_counts_if_it_moved_after_the_pointer(user):
    user.hover(user.at(user.canvas))
    user.window.result.which.setFocus()
    user.press("F4")
    assert list(places(user.window)) == [user.window.result]
    user.press("F6")
    assert user.canvas.isVisible()
    assert user.window.focusWidget() is user.canvas


def test_escape_leaves_the_filled_view_before_the_presentation(user):
    user.press("F5", "F4", "Esc")
    assert user.window.curves.isVisible()
    assert user.window.isFullScreen()
    user.press("Esc")
    assert not user.window.isFullScreen()


def test_the_filled_layout_is_not_saved(user):
    window, names = user.window, ("middle", "right", "columns")
    window.panel_layout.remember()
    before = [window.preferences.layout(name) for name in names]
    user.press("F4")
    user.wait(lambda: window.stage.width() > 1200)
    window.close()
    assert [window.preferences.layout(name) for name in names] == before


def test_what_a_preset_hides_stays_hidden(user, tmp_path):
    user.press("F4")
    user.window.opener.open(str(write(tmp_path, "controls.hide = ['curves']", "a.toml")))
    assert user.window.result.isVisible()
    user.press("F4", "F4")
    assert user.window.result.isVisible()
    assert not user.window.curves.isVisible()
