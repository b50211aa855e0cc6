"""A network that is too long for the canvas."""

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QImage, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from user import LEFT

from widgets.network import painting


@pytest.fixture
def long(user):
    """The user, after adding layers until there are ten. The last is selected."""
    user.press(*["Ctrl+L"] * 8)
    user.settle()
    return user


def is_in_sight(user, index):
    return user.canvas.in_sight().contains(user.canvas.diagram.columns[index + 1].card)


def turn_wheel(user, turn, keys=Qt.KeyboardModifier.NoModifier):
    at = QPointF(user.canvas.rect().center())
    phase, buttons = Qt.ScrollPhase.NoScrollPhase, Qt.MouseButton.NoButton
    event = QWheelEvent(at, at, QPoint(), QPoint(0, turn), buttons, keys, phase, False)
    QApplication.sendEvent(user.canvas, event)


def test_it_keeps_its_size_and_has_a_strip_only_while_it_does_not_fit(long):
    strip = long.window.stage.overview
    assert long.canvas.to_screen().m11() == pytest.approx(1)
    assert strip.isVisible()
    assert is_in_sight(long, 9)
    long.press(*["Ctrl+-"] * 6)
    assert not strip.isVisible()
    assert all(is_in_sight(long, index) for index in range(-1, 11))
    long.press("Ctrl+0")
    assert strip.isVisible()
    long.press(*["Ctrl+Z"] * 8)
    assert not strip.isVisible()
    assert long.canvas.to_screen().isIdentity()


def test_it_scrolls_by_key_wheel_and_drag(long):
    canvas = long.canvas
    long.press("Home")
    assert canvas.in_sight().left() == 0
    turn_wheel(long, -120)
    assert canvas.in_sight().left() == 120
    long.press("Ctrl+Shift+Right")
    assert canvas.in_sight().left() == pytest.approx(120 + canvas.width() / 2, abs=1)
    before, start = canvas.in_sight(), long.gap(4)
    long.stroke(start, start + QPoint(40, 25))
    assert canvas.in_sight() == before.translated(-40, 0)
    long.press("End")
    assert is_in_sight(long, 10)
    long.press("Right")
    assert is_in_sight(long, 0)
    turn_wheel(long, 120, Qt.KeyboardModifier.ControlModifier)
    assert canvas.is_zoomed


def test_the_strip_moves_the_view(long):
    strip = long.window.stage.overview
    left, right = (long.at(strip, QPoint(x, 12)) for x in (5, strip.width() - 5))
    long.click(left)
    assert is_in_sight(long, -1)
    long.stroke(left, long.at(strip), right)
    assert is_in_sight(long, 10)


def test_other_edits_leave_the_view_where_it_is(long):
    long.press("Home", "Ctrl+Shift+R")
    assert is_in_sight(long, -1)
    long.press("Up")
    assert is_in_sight(long, 9)


def test_a_layer_held_at_the_edge_scrolls_to_the_far_end(long):
    canvas, handle = long.canvas, long.window.windowHandle()
    long.press("Home")
    start, edge = long.card(1), long.at(canvas, QPoint(canvas.width() - 4, 100))
    ticks = iter(range(500))

    def hold():
        QTest.mouseMove(handle, edge)
        if is_in_sight(long, 10) or next(ticks, None) is None:
            timer.stop()
            QTest.mouseRelease(handle, LEFT, pos=edge)

    timer = QTimer(interval=40, timeout=hold)
    QTest.mousePress(handle, LEFT, pos=start)
    timer.start()
    QTest.mouseMove(handle, start + QPoint(30, 0))
    long.wait(lambda: not timer.isActive())
    assert long.layers == [8] * 9 + [6]


def test_only_what_is_in_sight_is_drawn_but_an_export_has_it_all(long, tmp_path, monkeypatch):
    drawn = set()
    monkeypatch.setattr(painting, "draw_card", lambda _, column, **__: drawn.add(column.depth))
    long.press("Home")
    long.canvas.grab()
    assert drawn < set(range(8))
    long.will_pick_file(tmp_path / "network.png")
    exports = {each.text(): each for each in long.window.menus.export_menu.actions()}
    exports["Network Alone"].menu().actions()[0].trigger()
    assert drawn == set(range(12))
    assert QImage(str(tmp_path / "network.png")).width() == 2 * long.canvas.diagram.size.width()
