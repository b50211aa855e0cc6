"""Starting and ending the windowed program."""

import gc
import signal
import sys

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from engine.files.preset import read_preset
from engine.training.run import Run
from engine.training.setup import Setup
from engine.training.warmup import BackgroundCompiler
from playground.common.preferences import Preferences
from playground.common.signals import stop_signals
from playground.window.main_window import MainWindow
from presets import FIRST, SHIPPED_PRESETS
from widgets.toolkit.emblem import window_icon
from widgets.toolkit.formulas import load_typesetter
from widgets.toolkit.theme import DARK, LIGHT, THEMES, apply_theme


def collect_garbage_between_events(window: MainWindow) -> None:
    """Collect on a timer, or Python may free a Qt object in the training thread or mid-restyle."""

    def collect() -> None:
        due = [
            n
            for n, (count, most) in enumerate(zip(gc.get_count(), gc.get_threshold(), strict=True))
            if count > most
        ]
        if due:
            gc.collect(due[-1])

    gc.disable()
    timer = QTimer(window, interval=500)
    timer.timeout.connect(collect)
    timer.start()


def keep_work_when_signalled(window: MainWindow) -> None:
    """Autosave before ending on Ctrl-C, a closed terminal or a shutdown, for the next start."""

    def end(number: int) -> None:
        window.autosave.keep_now()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    for number in stop_signals():
        signal.signal(number, lambda n, _: QTimer.singleShot(0, window, lambda: end(n)))


def make_window(application: QApplication) -> MainWindow:
    # Each of Qt's calls into Python may have to wait this long for a busy thread's turn to end.
    sys.setswitchinterval(0.0005)
    preferences = Preferences()
    usual = DARK if application.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT
    apply_theme(application, THEMES.get(preferences.theme, usual))
    window = MainWindow(Run.start(Setup.load(read_preset(SHIPPED_PRESETS[FIRST]))), preferences)
    collect_garbage_between_events(window)
    window.live.snapshot_ready.connect(
        lambda: load_typesetter(), Qt.ConnectionType.SingleShotConnection
    )
    return window


def begin(window: MainWindow, source: str | None) -> None:
    has_recovered = window.opener.offer_recovery(window.autosave)
    if source and has_recovered:
        window.opener.done.emit(f"Recovered, and not saved yet. {source} was not opened.")
    elif source:
        window.opener.open(source)


def run_application(source: str | None) -> int:
    application = QApplication(sys.argv[:1])
    application.setApplicationName("nn-playground")
    application.setDesktopFileName("nn-playground")  # Wayland takes the icon from the launcher.
    application.setWindowIcon(window_icon())
    window, compiler = make_window(application), BackgroundCompiler()
    keep_work_when_signalled(window)
    window.show()
    window.error_reporter.catch_all()
    if window.preferences.is_first_start() and not source:
        window.offer_tour()
    QTimer.singleShot(0, window, lambda: begin(window, source))
    # Once training is possible, get every other kernel ready before it is asked for.
    window.live.snapshot_ready.connect(
        lambda: compiler.start(), Qt.ConnectionType.SingleShotConnection
    )
    gc.freeze()  # A full collection of all that was imported would drop several frames.
    try:
        return application.exec()
    finally:
        window.stop_work()
        compiler.stop()
