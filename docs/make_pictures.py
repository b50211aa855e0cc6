"""Makes the manual's screenshots with the real window. It needs a display."""

import os
import tempfile
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from engine.teaching.views import View
from playground.window.application import make_window

FOLDER, SIZE, GAP = Path(__file__).parent, (1280, 720), 16
TOUR = (
    ("penguins", View.WHY),
    ("lesson-backpropagation", View.BACKPROP),
    ("convolution", View.SLIDING),
    ("names", View.ATTENTION),
    ("diffusion", View.DENOISING),
    ("frozen-lake", View.VALUES),
)


def wait(milliseconds: int) -> None:
    """`QTest.qWait` would keep the GIL from the training thread."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def picture_of(application: QApplication, preset: str, view: View) -> Image.Image:
    window = make_window(application)
    window.resize(*SIZE)
    window.show()
    window.opener.open(preset)
    speed = window.live.orders.speed
    window.live.set_speed(1000)
    window.live.set_playing(window.document.run.experiment.training.epochs > 0)
    while window.live.orders.playing:
        wait(50)
    window.live.set_speed(speed)
    window.stage.turn_to(view)
    wait(2500)  # so that what moves is on its way
    while not window.live.is_up_to_date:
        wait(50)
    picture = ImageQt.fromqpixmap(window.grab()).convert("RGB")
    window.stop_work()
    window.hide()
    return picture


def main() -> None:
    application = QApplication([])
    picture_of(application, "two-spirals", View.NETWORK).save(FOLDER / "window.png", optimize=True)
    width, height = (side + GAP for side in SIZE)
    sheet = Image.new("RGB", (2 * width - GAP, len(TOUR) // 2 * height - GAP), "white")
    for place, (preset, view) in enumerate(TOUR):
        sheet.paste(picture_of(application, preset, view), (place % 2 * width, place // 2 * height))
    sheet.save(FOLDER / "tour.webp", quality=85)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["PLAYGROUND_CONFIG"]:
        main()
