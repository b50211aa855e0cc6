"""Works the window with real mouse and key events."""

import itertools
import warnings

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QThread, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QMessageBox

from engine.data.builtin import BUILTIN
from engine.teaching.views import VIEWS

LEFT = Qt.MouseButton.LeftButton


class User:
    def __init__(self, window, qtbot, monkeypatch):
        self.window, self.qtbot, self._monkeypatch = window, qtbot, monkeypatch
        self.canvas = window.stage.canvas
        self.messages, self.snapshot, self._failures = [], None, []
        self._dialog_actions = []
        self._watch = QTimer(interval=10)
        self._watch.timeout.connect(self._attend_to_dialogs)
        self._watch.start()
        window.live.failed.connect(self._failures.append)
        window.live.snapshot_ready.connect(self._note_snapshot)
        window.resize(1280, 720)
        window.show()
        self._activate()
        self.settle()

    def leave(self):
        self._watch.stop()
        self.window.stop_work()
        self.window.hide()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        assert not self._failures
        assert not self._dialog_actions, "An expected dialog never came."

    @property
    def run(self):
        return self.window.document.run

    @property
    def layers(self):
        return [
            getattr(layer, layer.main_setting, layer.kind) for layer in self.run.experiment.layers
        ]

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def settle(self):
        """Wait until the window shows what was last asked of it."""
        self.wait(lambda: self.window.live.is_up_to_date)

    def train(self, epochs):
        goal = self.run.state.counters.epoch + epochs
        self.press("Space")
        self.wait(lambda: self.run.state.counters.epoch >= goal)
        if self.window.live.orders.playing:
            self.press("Space")
        self.settle()

    def press(self, *sequences):
        for keys in sequences:
            self._activate()
            combination = QKeySequence(keys)[0]
            target = QApplication.activePopupWidget() or self.window.windowHandle()
            QTest.keyClick(target, combination.key(), combination.keyboardModifiers())

    def type_into(self, box, text):
        box.setFocus()
        box.selectAll()
        QTest.keyClicks(box, text)
        QTest.keyClick(box, Qt.Key.Key_Return)

    def choose(self, choice, text):
        choice.showPopup()
        view = choice.view()
        view.setCurrentIndex(view.model().index(choice.findText(text), 0))
        QTest.keyClick(view, Qt.Key.Key_Return)

    def at(self, widget, point=None):
        point = widget.rect().center() if point is None else QPointF(point).toPoint()
        return widget.mapTo(self.window, point)

    def on_canvas(self, point):
        return self.at(self.canvas, self.canvas.to_screen().map(point))

    def card(self, index, control=None):
        column = self.canvas.diagram.columns[index + 1]
        header = QPointF(column.card.center().x(), column.card.top() + 12)
        return self.on_canvas(column.controls[control].center() if control else header)

    def gap(self, index):
        return self.on_canvas(self.canvas.diagram.gap_area(index).center())

    def on_plot(self, plot, x, y):
        return self.at(plot, plot.mapFromScene(plot.view_box.mapViewToScene(QPointF(x, y))))

    def on_plane(self, x, y):
        return self.on_plot(self.window.result.view, x, y)

    def turn_to(self, title, tabs=None):
        tabs = tabs or self.window.stage.tabs
        place = [tabs.tabText(n) for n in range(tabs.count())].index(title)
        self.click(self.at(tabs, tabs.tabRect(place).center()))
        self.settle()

    def choose_data(self, name):
        data = self.window.data
        if tile := next((tile for tile in data.tiles.tiles if tile.name == name), None):
            self.click(tile)
        else:
            self.will_answer(BUILTIN[name].title, is_first=True)
            self.click(data.more_button)

    def show_whole_palette(self):
        """Unfold the palette, and wait until it has its full height and has scrolled into view."""
        palette = self.window.layer_palette
        self.click(palette.more_button)
        self.wait(
            lambda: palette.visibleRegion().boundingRect().height() >= palette.sizeHint().height()
        )

    def open_view(self, tab, title):
        self.turn_to(tab)
        chooser = self.window.stage.page
        self.click(chooser.buttons[VIEWS[f"{tab}/{title}"]])
        self.settle()
        return chooser.current

    def run_job(self, view):
        if view.is_busy:  # It has started by itself.
            self.click(view.start_button)
            self.wait(lambda: not view.is_busy)
        self.click(view.start_button)
        assert view.is_busy, view.message.text()
        self.wait(lambda: not view.is_busy)

    def pick(self, grid, place):
        self.click(self.at(grid, grid.cells()[place].center()))
        self.settle()

    def click(self, target, button=LEFT):
        if isinstance(target, QPoint):
            QTest.mouseClick(self.window.windowHandle(), button, pos=target)
        else:
            QTest.mouseClick(target, button)

    def hover(self, point):
        QTest.mouseMove(self.window.windowHandle(), point)

    def stroke(self, *points):
        """Press, move and release, where that starts no drag and drop."""
        handle = self.window.windowHandle()
        QTest.mousePress(handle, LEFT, pos=points[0])
        for point in points[1:]:
            QTest.mouseMove(handle, point)
        QTest.mouseRelease(handle, LEFT, pos=points[-1])

    def drag(self, start, end, *, cancel=False):
        """A real drag and drop. Returns the drop indicator as it was just before the end."""
        handle, seen, has_moved = self.window.windowHandle(), [], False
        thread = QThread.currentThread()
        outer_loops = thread.loopLevel()

        def finish():
            if thread.loopLevel() == outer_loops and not has_moved:
                # The drag's own event loop has yet to begin, and would never see this release.
                QTimer.singleShot(5, finish)
                return
            QTest.mouseMove(handle, end + QPoint(1, 0))
            QTest.mouseMove(handle, end)
            seen.append(self.canvas.drop_area)
            if cancel:
                QTest.keyClick(handle, Qt.Key.Key_Escape)
            QTest.mouseRelease(handle, LEFT, pos=end)

        QTest.mousePress(handle, LEFT, pos=start)
        QTest.mouseMove(handle, start + QPoint(2, 0))
        QTimer.singleShot(20, finish)
        QTest.mouseMove(handle, start + QPoint(30, 0))
        has_moved = True
        self.wait(lambda: seen)
        return seen[0]

    def will_pick_file(self, *paths):
        """In turn, and then the last one again and again."""
        picks = itertools.chain(paths, itertools.repeat(paths[-1]))
        self._monkeypatch.setattr(QFileDialog, "exec", lambda _: True)
        self._monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(next(picks))])

    def will_answer(self, text, before=None, *, is_first=False):
        """In the next dialog that has this button, do `before(dialog)` and then press it."""
        self._dialog_actions.insert(0 if is_first else len(self._dialog_actions), (text, before))

    def _attend_to_dialogs(self):
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QMessageBox) and not self._dialog_actions:
            self._dismiss_if_forgotten(dialog)
        if dialog is None or not self._dialog_actions:
            return
        text, before = self._dialog_actions[0]
        for button in dialog.findChildren(QAbstractButton):
            if text in (button.text().replace("&", ""), button.accessibleName()):
                self._dialog_actions.pop(0)
                if isinstance(dialog, QMessageBox):
                    self.messages.append(dialog.text())
                try:
                    if before:
                        before(dialog)
                except BaseException:
                    dialog.reject()
                    raise
                QTest.mouseClick(button, LEFT)
                return

    def _dismiss_if_forgotten(self, box):
        """A message that no test answers fails its test, where it would otherwise hang it."""
        box.setProperty("seen", seen := (box.property("seen") or 0) + 1)
        if seen > 300:
            self._failures.append(box.text())
            box.escapeButton().click()

    def _activate(self):
        if not self.window.isActiveWindow() and not QApplication.activePopupWidget():
            self.window.activateWindow()
            QApplication.processEvents()
            if not self.window.isActiveWindow():  # On Windows, the minimal platform ignores that.
                with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                    QApplication.setActiveWindow(self.window)

    def _note_snapshot(self, snapshot):
        self.snapshot = snapshot
