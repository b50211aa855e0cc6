"""Does each action in the real window, and prints how long it took and held the window."""

import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QProgressDialog,
)

from engine.experiments import editing, layer_edits
from engine.networks.layers import Dense
from engine.teaching.views import View
from playground.window.application import make_window
from playground.window.main_window import MainWindow

_LONGEST_SECONDS, _QUIET_SECONDS = 60, 0.15


def actions(window: MainWindow, source: str) -> Iterator[tuple[str, Callable[[], object]]]:
    document, live = window.document, window.live
    yield "open", partial(window.opener.open, source)
    yield "an epoch", partial(live.step, "epoch")
    yield "pin", window.comparing.pin
    for view in View:
        if view.applies_to(document.run.setup):
            yield view.id, partial(window.stage.turn_to, view)
    if source.endswith(".csv") and not document.run.dataset.problem.series:
        yield "predict for the file", partial(window.predicting.open, Path(source))
    yield "dark theme", window.switch_theme
    yield "Network", partial(window.stage.turn_to, View.NETWORK)
    yield "rows", window.data.rows_requested.emit
    yield (
        "a rate",
        partial(document.edit, lambda e: editing.change(e, "training", learning_rate=0.02)),
    )
    yield "a layer", partial(document.edit, lambda e: layer_edits.insert_layer(e, 1, Dense()))
    yield "undo", document.undo
    yield (
        "a split",
        partial(document.edit, lambda e: editing.change(e, "data", split=(0.8, 0.1, 0.1))),
    )
    yield "save", window.saver.save_run
    yield "gallery", window.library.browse


def answer_dialogs() -> None:
    dialog = QApplication.activeModalWidget()
    if isinstance(dialog, QMessageBox):
        dialog.buttons()[-1].click()
    elif isinstance(dialog, QFileDialog):
        dialog.setDirectory(".")
        dialog.findChild(QLineEdit, "fileNameEdit").setText(f"{time.time_ns()}.nnp")
        dialog.accept()
    elif isinstance(dialog, QDialog) and not isinstance(dialog, QProgressDialog):
        dialog.reject() if dialog.windowTitle() == "Lessons and presets" else dialog.accept()


def timed(window: MainWindow, act: Callable[[], object]) -> tuple[float, float]:
    """Seconds until the window is up to date, and the longest gap between its events."""
    ticks, loop, ended = [time.perf_counter()], QEventLoop(), [0.0]

    def tick() -> None:
        ticks.append(now := time.perf_counter())
        if ended[0] and not window.live.is_up_to_date:
            ended[0] = now
        if ended[0] and (now > ended[0] + _QUIET_SECONDS or now > ticks[0] + _LONGEST_SECONDS):
            loop.quit()

    def do() -> None:
        act()
        ended[0] = time.perf_counter()

    timer = QTimer(window, interval=2)
    timer.timeout.connect(tick)
    timer.start()
    QTimer.singleShot(0, do)
    loop.exec()
    timer.stop()
    return ended[0] - ticks[0], max(b - a for a, b in pairwise(ticks))


def main(source: str) -> None:
    application = QApplication([])
    window = make_window(application)
    window.resize(1280, 720)
    window.show()
    answering = QTimer(interval=20)
    answering.timeout.connect(lambda: QTimer.singleShot(0, answer_dialogs))
    answering.start()
    timed(window, lambda: None)
    for name, act in actions(window, source):
        print(json.dumps([name, *timed(window, act)]), flush=True)
    window.stop_work()
