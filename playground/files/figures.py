"""Pictures and animations of a run, drawn with the window's own views but with no window."""

import io
import math
import sys
from dataclasses import replace

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from engine.analysis.acting.maps import map_of
from engine.analysis.plane import Axes
from engine.common.numerics import evenly
from engine.common.progress import Progress
from engine.files.outputs import MARK
from engine.training.acting import agent_ends
from engine.training.run import Run
from engine.training.state import Counters, State
from engine.views.observers import observer_of
from engine.views.snapshot import Viewpoint
from widgets.charts.world_view import WorldView
from widgets.panels.figure import Figure
from widgets.toolkit.capture import capture, capture_image
from widgets.toolkit.theme import LIGHT, apply_theme

_MOST_FRAMES = 48
_FRAME_MILLISECONDS, _LAST_FRAME_MILLISECONDS = 100, 2000
_EPISODE_SIZE, _MOST_FRAMES_A_SECOND = (480, 320), 25


def draw_figure(
    run: Run, suffix: str, progress: Progress, axes: Axes | None, pins: tuple[Run, ...]
) -> bytes:
    if QApplication.instance() is None:
        # On Windows the offscreen platform finds no fonts. Its own needs no display either.
        platform = "windows" if sys.platform == "win32" else "offscreen"
        apply_theme(QApplication([sys.argv[0], "-platform", platform]), LIGHT)
    if suffix == ".gif" and run.dataset.problem.world:
        return _episode(run, progress)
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


def _episode(run: Run, progress: Progress) -> bytes:
    """The agent playing one, at the speed of the window."""
    view, ends, network = WorldView(), agent_ends(run.setup), run.network()
    view.resize(*_EPISODE_SIZE)
    world, images = ends.world, list[QImage]()
    view.show_agent(world, network.architecture, run.weights(), map_of(ends, network, world.axes))
    stride = math.ceil(world.pace / _MOST_FRAMES_A_SECOND)
    assert view.player
    while True:
        progress(view.player.steps / world.limit)
        if view.player.is_over or view.player.steps % stride == 0:
            images.append(capture_image(view, scale=1))
        if view.player.is_over:
            break
        view.advance()
    view.deleteLater()
    return _gif(images, round(1000 * stride / world.pace))


def _animation(run: Run, figure: Figure, progress: Progress, axes: Axes | None) -> bytes:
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
    frames: list[QImage] = []
    for moment in [*moments, run.showing("last")]:
        progress(len(frames) / (len(moments) + 2))
        figure.show_snapshot(observer.observe(moment), f"at epoch {moment.state.counters.epoch:,}")
        frames.append(capture_image(figure, scale=1))
    return _gif(frames, _FRAME_MILLISECONDS)


def _gif(images: list[QImage], milliseconds: int) -> bytes:
    from PIL import Image

    frames = [
        Image.frombytes(
            "RGB", (each.width(), each.height()), bytes(each.constBits()), "raw", "BGRX"
        )
        for each in images
    ]
    # One palette for all frames is many times faster than one for each, and does not flicker.
    both = Image.new("RGB", (frames[0].width, 2 * frames[0].height))
    both.paste(frames[len(frames) // 2])
    both.paste(frames[-1], (0, frames[0].height))
    palette = both.quantize(255)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [milliseconds] * len(rest) + [_LAST_FRAME_MILLISECONDS]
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
