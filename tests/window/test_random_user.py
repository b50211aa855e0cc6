"""A seeded user who does anything at all, mostly during training.

RANDOM_USER_ACTIONS=2000 makes a long run of it, and RANDOM_USER_SEED another.
"""

import itertools
import os
import re

import numpy as np
from helpers import flowers_csv, write
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QLabel,
    QMenu,
    QMessageBox,
    QProgressDialog,
    QSlider,
    QTabBar,
)

from engine.data.builtin.downloads import DOWNLOADS
from engine.teaching.views import View
from presets import SHIPPED_PRESETS
from widgets.charts.legend import Legend
from widgets.charts.plots import Plot
from widgets.charts.summary_grid import SummaryGrid
from widgets.pages.text.sampling import TextBox
from widgets.panels.data_tiles import DataDialog, DataTile
from widgets.toolkit.controls import Choice
from widgets.toolkit.pictured import Pictured

ACTIONS, STEPS = int(os.environ.get("RANDOM_USER_ACTIONS", 150)), 50
SEED = int(os.environ.get("RANDOM_USER_SEED", 0))
KINDS_OF_WORK = (
    *("two-spirals", "resnet", "u-net", "thirty-layers-with-skips", "sorting", "names", "casino"),
    *("diffusion", "vae", "gan", "cart-pole", "grid", "acrobot", "k-means", "penguin-groups"),
)
KEYS = (
    "Space Space Tab Ctrl+Z Ctrl+Z Ctrl+Y Ctrl+R Ctrl+Shift+R Ctrl+. Ctrl+, Ctrl+K Alt+Left Ctrl+L"
)
CANVAS_KEYS = "Up Up Down Del Ctrl+D Ctrl+Left Ctrl+Right W"
NOT_A_NUMBER = re.compile(r"(?i)(?<![a-z])(nan|inf)(?![a-z])")

TURNS = itertools.count(step=7)
DISMISSED = []

any_of = st.integers(0, 9999)


def dismiss_dialogs():
    dialog = QApplication.activeModalWidget()
    if isinstance(dialog, QMessageBox):
        answers = {each.text(): each for each in dialog.buttons()}
        assert "Unexpected" not in dialog.windowTitle()
        DISMISSED.append(dialog.text())
        (answers.get("Don't save") or dialog.escapeButton()).click()
    elif isinstance(dialog, DataDialog):
        tiles = [each for each in dialog.findChildren(DataTile) if each.name not in DOWNLOADS]
        tiles[next(TURNS) % len(tiles)].click()
    elif dialog and not isinstance(dialog, QProgressDialog):
        openers = [each for each in dialog.findChildren(QAbstractButton) if "Use" in each.text()]
        openers[0].click() if openers and openers[0].isEnabled() else dialog.reject()
    elif popup := QApplication.activePopupWidget():
        popup.close()


class RandomUser(RuleBasedStateMachine):
    def __init__(self, user, folder, count):
        super().__init__()
        self.user, self.window, self.folder, self.count = user, user.window, folder, count

    @initialize(preset=st.sampled_from(KINDS_OF_WORK))
    def begin(self, preset):
        self.open_something_and_play(preset)

    def pick(self, kind, number, parent=None):
        found = [
            each
            for each in (parent or self.window.centralWidget()).findChildren(kind)
            if each.isEnabled() and each.isVisible() and each.window() is self.window
        ]
        return found[number % len(found)] if found else None

    def spot(self, widget, across, down):
        return self.user.at(widget, QPoint(across % widget.width(), down % widget.height()))

    @rule(keys=st.sampled_from(KEYS.split()))
    def press_a_key(self, keys):
        self.user.press(keys)

    @rule(layer=any_of, keys=st.sampled_from(CANVAS_KEYS.split()))
    def edit_a_layer(self, layer, keys):
        self.user.press("F6", *["Right"] * (1 + layer % 3), keys)

    @rule(what=any_of, gap=any_of)
    def drag_from_the_palette(self, what, gap):
        self.user.press("F6")
        source = self.pick(QAbstractButton, what, self.window.layer_palette)
        if source and source.visibleRegion().contains(source.rect().center()):
            layers = len(self.user.canvas.diagram.columns) - 2  # A folded block is one card.
            target = (
                self.user.card(gap % (layers + 1))
                if what % 2
                else self.user.gap(gap % (layers + 1))
            )
            if self.window.childAt(target) is self.user.canvas:
                self.user.drag(self.user.at(source), target)

    @rule(start=any_of, length=any_of)
    def drag_a_skip(self, start, length):
        self.user.press("F6")
        if layers := len(self.user.canvas.diagram.columns) - 2:
            source, target = (self.user.card(n % layers) for n in (start, start + length))
            self.user.hover(source)
            if "skip" in self.user.canvas.diagram.columns[start % layers + 1].controls:
                ring = self.user.card(start % layers, "skip")
                if all(self.window.childAt(each) is self.user.canvas for each in (ring, target)):
                    self.user.drag(ring, target)

    @rule(menu=st.sampled_from(["&Layer", "&Train"]), number=any_of)
    def use_a_menu(self, menu, number):
        (found,) = (each for each in self.window.findChildren(QMenu) if each.title() == menu)
        found.aboutToShow.emit()
        usable = [a for a in found.actions() if a.isEnabled() and a.isVisible() and a.text()]
        if usable and found.isEnabled():
            usable[number % len(usable)].trigger()

    @rule(number=any_of)
    def open_a_view(self, number):
        views = [view for view in View if view.applies_to(self.user.run.setup)]
        self.window.stage.turn_to(views[number % len(views)])

    @rule(keys=st.sampled_from(["Left", "Right", "Up", "Down", "PgDown", "PgUp"]))
    def steer_or_turn_a_step(self, keys):
        self.user.press(keys)

    @rule(number=any_of)
    def click_a_button(self, number):
        button = self.pick(QAbstractButton, number)
        opens_files = re.search("Open|file|Save|Export|Presets|Download", button.text())
        if not opens_files:
            self.user.click(button)

    @rule(number=any_of)
    def use_the_page(self, number):
        if (button := self.pick(QAbstractButton, number, self.window.stage)) and not re.search(
            "file|Save", button.text()
        ):
            self.user.click(button)

    @rule(number=any_of)
    def swap_the_data(self, number):
        if tile := self.pick(QAbstractButton, number, self.window.data):
            self.user.click(tile) if not re.search("Open", tile.text()) else None

    @rule(number=any_of, across=any_of)
    def move_a_slider(self, number, across):
        if slider := self.pick(QSlider, number):
            QTest.mouseClick(
                slider, Qt.MouseButton.LeftButton, pos=QPoint(across % slider.width(), 8)
            )

    @rule(number=any_of, option=any_of)
    def choose_from_a_list(self, number, option):
        if (choice := self.pick(Choice, number)) and choice.count():
            self.user.choose(choice, choice.itemText(option % choice.count()))

    @rule(number=any_of, tab=any_of)
    def turn_a_tab(self, number, tab):
        if tabs := self.pick(QTabBar, number):
            QTest.mouseClick(
                tabs, Qt.MouseButton.LeftButton, pos=tabs.tabRect(tab % tabs.count()).center()
            )

    @rule(number=any_of, across=any_of, down=any_of)
    def scrub_paint_or_pick(self, number, across, down):
        if chart := self.pick(Plot if number % 4 else SummaryGrid, number // 4):
            start = self.spot(chart, across, down)
            self.user.hover(start)
            self.user.stroke(start, self.spot(chart, across + 15, down + 9))

    @rule(number=any_of, across=any_of, down=any_of)
    def click_a_painted_chart(self, number, across, down):
        if chart := self.pick(Pictured, number):
            self.user.hover(spot := self.spot(chart, across, down))
            self.user.click(spot)

    @rule(number=any_of, text=st.sampled_from(["", " ", "an", "12 7", "<b>&", "a" * 300]))
    def type_a_text(self, number, text):
        if box := self.pick(TextBox, number):
            self.user.type_into(box, text)

    @rule(across=any_of, down=any_of)
    def hover_over_the_network(self, across, down):
        self.user.hover(self.spot(self.user.canvas, across, down))

    @rule(preset=st.sampled_from([*SHIPPED_PRESETS, *["data.csv"] * 4]))
    def open_something_and_play(self, preset):
        self.window.opener.open(preset)
        self.user.press("Space")

    @rule(is_run=st.booleans())
    def save_and_load(self, is_run):
        self.user.will_pick_file(self.folder / ("a.nnp" if is_run else "a.toml"))
        dismiss_dialogs()  # An open menu would take the keys.
        DISMISSED.clear()
        self.user.press("Ctrl+Shift+S" if is_run else "Ctrl+Alt+S", "Ctrl+O")
        document = self.window.document
        resumes_lesson = not is_run and document.bookmark
        said = DISMISSED, [each.text() for each in self.window.status.findChildren(QLabel)]
        assert document.undo_text.startswith(("Open", "Step") if resumes_lesson else "Open"), said

    @invariant()
    def shows_only_numbers(self):
        self.count.append(1)
        self.user.settle()
        window = self.window
        texts = [each.text() for each in window.findChildren(QLabel) if each.isVisible()]
        texts += [
            e[2] for each in window.findChildren(Legend) if each.isVisible() for e in each.entries
        ]
        assert not [text for text in texts if NOT_A_NUMBER.search(text)]
        weights = window.document.run.state.weights
        assert all(np.isfinite(values).all() for layer in weights for values in layer.values())


def test_whatever_a_user_does_the_window_keeps_working(user, tmp_path):
    write(tmp_path, flowers_csv())
    timer, count = QTimer(interval=20), []
    timer.timeout.connect(dismiss_dialogs)
    timer.start()
    run_state_machine_as_test(
        seed(SEED)(lambda: RandomUser(user, tmp_path, count)),
        settings=settings(
            max_examples=ACTIONS // STEPS + 1,
            stateful_step_count=STEPS,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
    timer.stop()
    print(len(count), "actions")
    assert len(count) > ACTIONS / 2
