"""Pictures and animations of a run, drawn with the window's own views but with no window."""

import io
import sys
from dataclasses import replace

from PySide6.QtWidgets import QApplication

from engine.analysis.plane import Axes
from engine.common.numerics import evenly
from engine.common.progress import Progress
from engine.files.outputs import MARK
from engine.training.run import Run
from engine.training.state import Counters, State
from engine.views.observers import observer_of
from engine.views.snapshot import Viewpoint
from widgets.panels.figure import Figure
from widgets.toolkit.capture import capture, capture_image
from widgets.toolkit.theme import LIGHT, apply_theme

_MOST_FRAMES = 48
_FRAME_MILLISECONDS, _LAST_FRAME_MILLISECONDS = 100, 2000


def draw_figure(
    run: Run, suffix: str, progress: Progress, axes: Axes | None, pins: tuple[Run, ...]
) -> bytes:
    if QApplication.instance() is None:
        # On Windows the offscreen platform finds no fonts. Its own needs no display either.
        platform = "windows" if sys.platform == "win32" else "offscreen"
        apply_theme(QApplication([sys.argv[0], "-platform", platform]), LIGHT)
    figure = Figure(run, pins)
    try:
        if suffix == ".gif":
            return _animation(run, figure, progress, axes)
        figure.show_snapshot(
            observer_of(run.setup, Viewpoint(axes)).observe(run),
            f"with {run.describe_weights()}",
        )
        return capture(figure, suffix)
    finally:
        figure.deleteLater()


def _animation(run: Run, figure: Figure, progress: Progress, axes: Axes | None) -> bytes:
    from PIL import Image

    keyframes = [
        keyframe for keyframe in run.state.keyframes if keyframe.epoch < run.state.counters.epoch
    ]
    keyframes = [keyframes[index] for index in evenly(len(keyframes), _MOST_FRAMES)]
    moments = [
        replace(
            run,
            state=State(
                keyframe.weights,
                counters=Counters(epoch=keyframe.epoch),
                history=run.state.history.until(keyframe.epoch),
                marks=tuple(mark for mark in run.state.marks if mark.epoch <= keyframe.epoch),
            ),
        )
        for keyframe in keyframes
    ]
    observer = observer_of(run.setup, Viewpoint(axes))
    frames: list[Image.Image] = []
    for moment in [*moments, run.showing("last")]:
        progress(len(frames) / (len(moments) + 2))
        figure.show_snapshot(observer.observe(moment), f"at epoch {moment.state.counters.epoch:,}")
        image = capture_image(figure, scale=1)
        frames.append(
            Image.frombytes(
                "RGB", (image.width(), image.height()), bytes(image.constBits()), "raw", "BGRX"
            )
        )
    # One palette for all frames is many times faster than one for each, and does not flicker.
    palette = frames[-1].quantize(255)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [_FRAME_MILLISECONDS] * len(rest) + [_LAST_FRAME_MILLISECONDS]
    content = io.BytesIO()
    first.save(
        content,
        "GIF",
        save_all=True,
        append_images=rest,
        duration=durations,
        loop=0,
        comment=MARK,
        optimize=True,
    )
    return content.getvalue()
