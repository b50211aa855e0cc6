"""Times the real window: its start, cold and warm, and its frames while training.

It needs a display. Each measurement runs in a fresh process with settings of its own.
"""

import argparse
import gc
import json
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from typing import Any

SECONDS_OF_TRAINING = 6
TEXT_VIEWS = ("Write", "Attention", "Embeddings")
OWN_VIEWS = {"diffusion": "Denoising", "vae": "Codes", "gan": "Duel", "draw-a-digit": "Denoising"}
OWN_VIEWS |= dict.fromkeys(("cart-pole", "acrobot", "grid"), "Values and policy")
COMPILE_THE_REST = """
import engine.training.trainer
from engine.kernels.compiler import KERNELS
for kernel in KERNELS.values():
    kernel.machine_code()
"""


def measure(preset: str, speed: float, view: str, launched: float) -> None:
    """A frame is all the work of the window's thread for one snapshot, painting included."""
    from PySide6.QtCore import QEvent, QTimer
    from PySide6.QtWidgets import QApplication

    import playground.cli.main  # noqa: F401  (The real command imports it too.)

    gc.disable()  # as the real command does
    from engine.experiments import editing
    from engine.teaching.views import VIEWS
    from playground.window.application import make_window

    application = QApplication([])
    window = make_window(application)
    window.resize(1400, 900)
    window.show()
    application.processEvents()
    result = {"window up (s)": time.time() - launched}
    window.opener.open(preset)
    window.document.edit(lambda e: editing.change(e, "training", epochs=200 * ("Sweep" in view)))
    if view:
        window.stage.turn_to(VIEWS[view])
    if view == "Compare/Sweep":
        _keep_sweeping(window)
    window.live.set_speed(speed)
    window.live.set_playing(True)
    frames: list[float] = []
    ticks = [time.perf_counter()]
    window.live.snapshot_ready.disconnect()

    def show(snapshot: object) -> None:
        if not frames:
            result["training (s)"] = time.time() - launched
            result["longest stall before (ms)"] = 1000 * max(
                b - a for a, b in pairwise([*ticks, time.perf_counter()])
            )
            QTimer.singleShot(1000 * SECONDS_OF_TRAINING, lambda: application.exit())
        began = time.perf_counter()
        window.show_snapshot(snapshot)
        for _ in range(3):  # Scenes hand their updates on to views, and views to the window.
            application.sendPostedEvents(None, QEvent.Type.MetaCall)
            application.sendPostedEvents(None, QEvent.Type.UpdateRequest)
        frames.append(1000 * (time.perf_counter() - began))

    window.live.snapshot_ready.connect(show)
    heartbeat = QTimer(interval=5)
    heartbeat.timeout.connect(lambda: ticks.append(time.perf_counter()))
    heartbeat.start()
    application.exec()
    window.stop_work()
    result["median frame (ms)"] = statistics.median(frames)
    result["99th percentile (ms)"] = statistics.quantiles(frames, n=100)[-1]
    result["frames a second"] = len(frames) / SECONDS_OF_TRAINING
    result["memory (MB)"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps(result))


def _keep_sweeping(window: Any) -> None:
    """A hundred trials of workload A's size, again and again."""
    from PySide6.QtCore import QTimer

    view = window.stage.page.current
    view.across.show_key("training.learning_rate", tuple(n / 100 for n in range(1, 11)))
    view.down.show_key("training.l2", tuple(n / 10_000 for n in range(10)))
    view.seeds.show_value(1)
    timer = QTimer(window, interval=100)
    timer.timeout.connect(lambda: view.is_busy or view.start())
    timer.start()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--child", nargs=4, help=argparse.SUPPRESS)
    parser.add_argument("--only", default="", help="A pattern that the cases' names must have.")
    arguments = parser.parse_args()
    if child := arguments.child:
        return measure(child[0], float(child[1]), child[2], float(child[3]))
    cases = {
        "first start": ("two-spirals", "30"),
        "two-spirals": ("two-spirals", "30"),
        "two-spirals, flat out": ("two-spirals", "inf"),
        "five-arms": ("five-arms", "30"),
        "overfitting, flat out": ("overfitting", "inf"),
        "penguins: confusion matrix": ("penguins", "30"),
        "diabetes: predicted against actual": ("lesson-cross-validation", "30"),
    }
    inside = ("Backpropagation", "Hidden space", "Weight space", "Layers", "Whitening")
    views = (*(f"Inside/{view}" for view in inside), "Judge", "Predict", "Compare/Sweep")
    cases = {name: (*case, "") for name, case in cases.items()}
    cases |= {f"with {view} open": ("two-spirals", "30", view) for view in views}
    cases["names: samples"] = ("names", "30", "")
    cases |= {f"names, with {view} open": ("names", "30", f"Explore/{view}") for view in TEXT_VIEWS}
    for preset, view in OWN_VIEWS.items():
        cases[preset] = (preset, "inf", "")
        cases[f"{preset}, with {view} open"] = (preset, "inf", f"Explore/{view}")
    cases = {name: case for name, case in cases.items() if re.search(arguments.only, name)}
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"PLAYGROUND_CACHE": folder, "PLAYGROUND_CONFIG": folder}
        for index, (name, case) in enumerate(cases.items()):
            command = [sys.executable, __file__, "--child", *case, str(time.time())]
            result = json.loads(subprocess.check_output(command, env=environment))
            if not index:
                # In the real program, the other kernels are compiled in the background next.
                subprocess.run(
                    [sys.executable, "-c", COMPILE_THE_REST], env=environment, check=True
                )
                print("| |", " | ".join(result), "|\n" + "|---" * (len(result) + 1) + "|")
            print(f"| {name} |", " | ".join(f"{value:.3g}" for value in result.values()), "|")
    return None


if __name__ == "__main__":
    main()
