"""The menu bar, and the actions that the window's buttons share with it."""

import functools
from collections.abc import Callable
from importlib.metadata import version

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from engine.classical.hidden_markov import HiddenMarkov
from engine.data.table import TaskName
from engine.experiments import editing
from engine.experiments.methods import Backpropagation
from playground.common.messages import ask
from playground.document.document import Document
from playground.document.live import LiveTraining
from playground.files.baskets import find_rules
from playground.files.exporting import ALL_EXPORTS, export_refusal
from playground.files.opening import Opener
from playground.files.saving import Saver
from playground.window.comparing import Comparing
from playground.window.library import Library
from playground.window.panels import Panels
from presets import TOUR
from widgets.dialogs.gallery import LESSONS
from widgets.toolkit.text import for_button, tip

_HOW_TO = """\
Choose data on the left and press Play (Space).

Drag a layer from the palette into a gap in the network, or an activation onto a layer. Drag a \
layer to move it, or off the network to remove it. Scroll or drag the background to move along the \
network, and Ctrl+scroll to zoom.

With the keyboard, Tab moves between controls and Enter presses one. In the network (F6), Left and \
Right select a layer, Up and Down change its width, and Enter opens its menu.

F4 lets the view under the pointer fill the window, and F4 or Esc brings the rest back.

Hover over anything to learn what it is. Every change can be undone."""

_SIDEWAYS = (Qt.Key.Key_Left, Qt.Key.Key_Right)


class Menus(QObject):
    """The menus and their actions. One that concerns the whole window only sends a signal."""

    predictions_requested = Signal()
    controls_requested = Signal()
    rename_requested = Signal()
    theme_requested = Signal()
    presenting_requested = Signal(bool)
    filling_requested = Signal()
    stage_requested = Signal()  # A command needs the middle card to be in sight.
    wound = Signal(float)  # to this epoch

    def __init__(
        self,
        window: QMainWindow,
        panels: Panels,
        document: Document,
        live: LiveTraining,
        opener: Opener,
        saver: Saver,
        library: Library,
        comparing: Comparing,
    ) -> None:
        super().__init__(window)
        self._window, self._panels, self._document, self._live = window, panels, document, live
        self._opener, self._saver, self._library, self._comparing = (
            opener,
            saver,
            library,
            comparing,
        )
        window.menuBar().installEventFilter(self)
        self._add_file_menu()
        self._add_edit_menu()
        window.menuBar().addMenu(panels.stage.canvas.commands.menu)
        self._add_train_menu()
        self._add_view_menu()
        self.lesson_menu = self._menu("Le&sson")
        add_action(
            self.lesson_menu,
            "The C&ourse…",
            "",
            "Lessons in units, from the perceptron on.",
            lambda: library.browse(LESSONS),
        )
        menu = self._menu("&Help")
        add_action(
            menu,
            "&How to Use It",
            "F1",
            "The mouse and the keys.",
            lambda: ask(window, "How to use it", _HOW_TO, "OK"),
        )
        add_action(menu, "Take the &Tour", "", "A minute's look around.", lambda: opener.open(TOUR))
        add_action(
            menu,
            "&Lessons…",
            "",
            "A course, from the perceptron on.",
            lambda: library.browse(LESSONS),
        )
        add_action(menu, "&About", "", "The version.", self._about)

    def show_document(self, document: Document) -> None:
        self.save_lesson.setVisible(document.bookmark is not None)
        run, method = document.run, document.run.experiment.method
        for suffix, export in ALL_EXPORTS.items():
            self._exports[suffix].setVisible(not export_refusal(export, method))
        self._pictures["Network"].setVisible(method.is_network)
        self._pictures["Curves"].setVisible(run.setup.is_live)
        self.markov.setVisible(HiddenMarkov().applies_to(run.dataset))
        self.markov.setChecked(isinstance(method, HiddenMarkov))
        self._find_best.setVisible(document.run.setup.predicts)
        problem = run.dataset.problem
        self._predictions.setVisible(run.setup.predicts or problem.task == "clustering")
        for action, task in ((self.generate, "generation"), (self.group, "clustering")):
            action.setVisible(not (problem.world or problem.text))
            action.setChecked(problem.task == task)
        for action, verb, text in (
            (self.undo, "&Undo", document.undo_text),
            (self.redo, "&Redo", document.redo_text),
        ):
            action.setEnabled(bool(text))
            action.setText(f"{verb} {for_button(text[:50])}".strip())

    def show_modes(self, *, is_filled: bool, is_presenting: bool) -> None:
        """Tick the modes that are on. Esc leaves the filled view first, then the presentation."""
        for action, key, is_on, takes_escape in (
            (self.fill, "F4", is_filled, is_filled),
            (self.presentation, "F5", is_presenting, is_presenting and not is_filled),
        ):
            action.setChecked(is_on)
            action.setShortcuts([QKeySequence(each) for each in (key, "Esc")[: 1 + takes_escape]])

    def _add_file_menu(self) -> None:
        menu, opener, saver = self._menu("&File"), self._opener, self._saver
        self.gallery = add_action(
            menu,
            "&Presets…",
            "Ctrl+P",
            "Lessons, and ready-made experiments to start from.",
            lambda: self._library.browse(),
        )
        self.open = add_action(
            menu,
            "&Open…",
            "Ctrl+O",
            "A saved run, a preset or a data file.",
            opener.choose_and_open,
        )
        add_action(
            menu,
            "Open &Data…",
            "Ctrl+Shift+O",
            "A table of your own.",
            lambda: opener.choose_and_open(data=True),
        )
        add_action(menu, "Open Te&xt…", "", "Any file as a text to learn from.", opener.choose_text)
        add_action(
            menu,
            "Open Image &Folder…",
            "",
            "A folder with a subfolder for each class.",
            opener.choose_folder,
        )
        add_action(
            menu,
            "Find Association R&ules…",
            "",
            "Which items go together in a file of baskets, or which categories in a table.",
            lambda: find_rules(self._window, opener, saver, self._comparing.jobs),
        )
        self.recent = menu.addMenu("Open &Recent")
        menu.aboutToShow.connect(self._list_recent_files)
        menu.addSeparator()
        self.save_menu = QMenu(self._window, toolTipsVisible=True)
        whole = "Everything in one file: settings, data, trained weights and curves."
        self.save_menu.addActions(
            [
                add_action(menu, "&Save Run", "Ctrl+S", whole, saver.save_run),
                add_action(
                    menu,
                    "Save Run &As…",
                    "Ctrl+Shift+S",
                    whole,
                    lambda: saver.save_run(choose=True),
                ),
                add_action(
                    menu,
                    "Save Prese&t…",
                    "Ctrl+Alt+S",
                    "The settings alone, as text.",
                    saver.save_preset,
                ),
            ]
        )
        self.save_lesson = add_action(
            menu, "Save &Lesson…", "", "All its steps, from the start.", saver.save_lesson
        )
        self.save_menu.addAction(self.save_lesson)
        self.export_menu = menu.addMenu("&Export")
        self.export_menu.setToolTipsVisible(True)
        self._predictions = add_action(
            self.export_menu,
            "Predictions for a File…",
            "",
            "Choose a file of new rows, and save it again with the network's answers.",
            self.predictions_requested.emit,
        )
        self._pictures: dict[str, QAction] = {}
        self._exports: dict[str, QAction] = {}
        for suffix, export in ALL_EXPORTS.items():
            self._exports[suffix] = add_action(
                self.export_menu,
                f"{export.title} ({suffix})…",
                "",
                export.help,
                functools.partial(saver.export, suffix),
            )
        self.export_menu.addSeparator()
        panels = self._panels
        views: dict[str, Callable[[], QWidget]] = {
            "Network": panels.stage.canvas.portrait,
            "Result": lambda: panels.result.picture,
            "Curves": lambda: panels.curves.plot,
        }
        for name, view in views.items():
            pictures = self.export_menu.addMenu(f"{name} Alone")
            self._pictures[name] = pictures.menuAction()
            for suffix in (".png", ".svg"):
                pictures.addAction(
                    f"{suffix[1:].upper()}…", functools.partial(self._save_picture, view, suffix)
                )
        menu.addSeparator()
        add_action(menu, "&Quit", "Ctrl+Q", "Close the program.", self._window.close)

    def _add_edit_menu(self) -> None:
        menu, document = self._menu("&Edit"), self._document
        self.undo = add_action(menu, "&Undo", "Ctrl+Z", "Take back the last change.", document.undo)
        self.redo = add_action(
            menu, "&Redo", "Ctrl+Shift+Z", "Make the change again.", document.redo
        )
        self.redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        menu.addSeparator()
        add_action(
            menu,
            "&Copy Experiment",
            "Ctrl+C",
            "Its settings as text, to send to someone.",
            self._saver.copy,
        )
        add_action(
            menu,
            "&Paste",
            "Ctrl+V",
            "Cells from a spreadsheet, a text, an experiment or a TensorFlow Playground link.",
            self._opener.paste,
        )
        menu.addSeparator()
        add_action(
            menu,
            "&Hide or Lock Controls…",
            "",
            "Make a preset for a class show only what it needs.",
            self.controls_requested.emit,
        )
        add_action(
            menu,
            "Re&name…",
            "F2",
            "Change the experiment's title and description.",
            self.rename_requested.emit,
        )

    def _add_train_menu(self) -> None:
        menu, live, edit = self._menu("&Train"), self._live, self._document.edit
        self.play = add_action(
            menu,
            "&Play or Pause",
            "Space",
            "Start or stop training.",
            lambda: live.set_playing(not live.orders.playing),
        )
        self.step = add_action(
            menu, "&Step", "Ctrl+.", "Train for one epoch.", lambda: live.step("epoch")
        )
        self.step_batch = add_action(
            menu,
            "Step One &Batch",
            "Ctrl+,",
            "Make one update of the weights.",
            lambda: live.step("batch"),
        )
        menu.addSeparator()
        self.winding = [
            add_action(
                menu, title, keys, "Or drag along the curve.", functools.partial(self._wind, way)
            )
            for title, keys, way in (("Re&wind", "Alt+Left", -1), ("Wind &Forward", "Alt+Right", 1))
        ]
        menu.addSeparator()
        self.reset = add_action(
            menu,
            "&Reset",
            "Ctrl+R",
            "Go back to the same starting weights.",
            lambda: edit(editing.reset),
        )
        self.new_seed = add_action(
            menu,
            "&New Seed",
            "Ctrl+Shift+R",
            "Start again from other random weights.",
            lambda: edit(editing.new_seed),
        )
        menu.addSeparator()
        comparing = self._comparing
        self._find_best = add_action(
            menu,
            "Find the Best &Model",
            "",
            "Try networks, ensembles and other models by cross-validation, and keep the winner.",
            self.stage_requested.emit,
        )
        self._find_best.triggered.connect(comparing.find_best)
        self.generate = self._add_task(
            menu,
            "&Generate More Like the Data",
            "Learn to make new rows, by diffusion, a VAE or a GAN.",
            "generation",
        )
        self.group = self._add_task(
            menu,
            "Find Groups and &Unusual Rows",
            "With no look at any labels: by k-means, a Gaussian mixture or a self-organising map.",
            "clustering",
        )
        self.markov = add_action(
            menu,
            "Use a &Hidden Markov Model",
            "",
            "Explain the text by hidden states, rather than by a network.",
            lambda: edit(
                lambda e: editing.use_method(
                    e, HiddenMarkov() if self.markov.isChecked() else Backpropagation()
                )
            ),
        )
        self.markov.setCheckable(True)
        self.pin = add_action(
            menu, "P&in Run", "Ctrl+K", "Keep this run, to compare others with it.", comparing.pin
        )
        add_action(
            menu,
            "Use a &Cluster…",
            "",
            "Run sweeps and cross-validation on a Dask cluster.",
            comparing.choose_cluster,
        )

    def _add_task(self, menu: QMenu, title: str, help: str, task: TaskName) -> QAction:
        def switch() -> None:
            chosen = task if action.isChecked() else None
            self._document.edit(lambda e: editing.set_unsupervised(e, chosen))

        action = add_action(menu, title, "", help, switch)
        action.setCheckable(True)
        return action

    def _add_view_menu(self) -> None:
        menu, stage = self._menu("&View"), self._panels.stage
        canvas = stage.canvas
        zoom_in = add_action(
            menu, "Zoom &In", "Ctrl++", "Enlarge the network.", lambda: canvas.zoom(1.25)
        )
        zoom_in.setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])
        add_action(menu, "Zoom &Out", "Ctrl+-", "Shrink the network.", lambda: canvas.zoom(0.8))
        add_action(menu, "&Actual Size", "Ctrl+0", "Undo zooming.", canvas.reset_zoom)
        for title, keys, help, go in (
            ("Go to the &Network", "F6", "Edit the layers by keyboard.", stage.show_network),
            ("Next &Tab", "Ctrl+PgDown", "Go to the tab on the right.", lambda: stage.turn_by(1)),
            ("Pre&vious Tab", "Ctrl+PgUp", "Go to the tab on the left.", lambda: stage.turn_by(-1)),
        ):
            add_action(menu, title, keys, help, self.stage_requested.emit).triggered.connect(go)
        menu.addSeparator()
        self.dark = add_action(
            menu,
            "&Dark Theme",
            "Ctrl+T",
            "Switch between light and dark.",
            self.theme_requested.emit,
        )
        self.dark.setCheckable(True)
        self.fill = add_action(
            menu,
            "&Fill the Window",
            "F4",
            "Show only the open tab, or the result or the curves if you point at them.",
            self.filling_requested.emit,
        )
        self.fill.setCheckable(True)
        self.presentation = add_action(
            menu,
            "&Presentation",
            "F5",
            "The whole screen, with large type for a projector.",
            lambda: self.presenting_requested.emit(self.presentation.isChecked()),
        )
        self.presentation.setCheckable(True)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Left and Right go to the next menu, though the canvas has them as shortcuts."""
        is_asking = event.type() == QEvent.Type.ShortcutOverride
        if is_asking and isinstance(event, QKeyEvent) and event.key() in _SIDEWAYS:
            event.accept()
            return True
        return False

    def _menu(self, title: str) -> QMenu:
        menu = self._window.menuBar().addMenu(title)
        menu.setToolTipsVisible(True)
        return menu

    def _save_picture(self, view: Callable[[], QWidget], suffix: str) -> None:
        self._saver.save_picture(view(), suffix)

    def _list_recent_files(self) -> None:
        self.recent.clear()
        for path in self._opener.recent_files:
            self.recent.addAction(
                for_button(path.name), functools.partial(self._opener.open, str(path))
            )
        self.recent.setEnabled(not self.recent.isEmpty())

    def _wind(self, direction: int) -> None:
        document = self._document
        self.wound.emit(
            document.run.epochs_done + direction * max(document.latest.epochs_done // 25, 1)
        )

    def _about(self) -> None:
        text = f"nn-playground {version('nn-playground')}\nDrag a network together; watch it learn."
        ask(self._window, "About", text, "OK")


def add_action(menu: QMenu, title: str, keys: str, help: str, run: Callable[[], object]) -> QAction:
    action = menu.addAction(title)
    action.setShortcut(QKeySequence(keys))
    shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setToolTip(tip(action.iconText() + (f" ({shortcut})" if keys else ""), help))
    action.triggered.connect(lambda: run())
    return action
