"""Trains each kind of work flat out in a window of its own, all at once, and watches the memory."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from engine.experiments import editing
from playground.window.application import make_window

PRESETS = "two-spirals", "resnet", "names", "casino", "gan", "draw-a-digit", "acrobot", "k-means"
MARKS = 3


def endure(preset: str, minutes: float) -> None:
    window = make_window(application := QApplication([]))
    window.show()
    window.opener.open(preset)
    window.document.edit(lambda e: editing.change(e, "training", epochs=0))
    window.live.set_speed(float("inf"))
    peaks: list[int] = []

    def mark() -> None:
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
        if len(peaks) == MARKS:
            application.exit()

    marking = QTimer(interval=round(60_000 * minutes / MARKS))
    playing = QTimer(interval=1000)  # Some methods pause once they have converged.
    marking.timeout.connect(mark)
    playing.timeout.connect(lambda: window.live.set_playing(True))
    marking.start()
    playing.start()
    application.exec()
    window.stop_work()
    cells = preset, f"{window.document.run.epochs_done:,.0f}", ", ".join(map(str, peaks))
    print("|", " | ".join(cells), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=PRESETS)
    parser.add_argument("--minutes", type=float, default=30)
    arguments = parser.parse_args()
    if len(arguments.presets) == 1:
        with tempfile.TemporaryDirectory() as os.environ["PLAYGROUND_CONFIG"]:
            return endure(arguments.presets[0], arguments.minutes)
    print("| Preset | Epochs | Peak MB after each third |\n|---|---|---|", flush=True)
    command = sys.executable, __file__, f"--minutes={arguments.minutes}"
    processes = [subprocess.Popen([*command, preset]) for preset in arguments.presets]
    sys.exit(max(abs(process.wait()) for process in processes))


if __name__ == "__main__":
    main()
