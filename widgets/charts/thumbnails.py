"""Small pictures of data sets and of trained networks."""

import functools
import math
import textwrap
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPixmap

from engine.analysis.acting.maps import PolicyMap
from engine.analysis.grouping.scene import GroupScene
from engine.analysis.plane import Plane, padded_range
from engine.analysis.samples import excerpt
from engine.common.numerics import Numbers, evenly
from engine.comparing.summaries import Summary
from engine.data.dataset import Dataset
from engine.data.split import TEST
from engine.kernels.memory import Array
from engine.worlds.world import World
from widgets.charts import colours, maps
from widgets.charts.passages import pointing_right, text_font
from widgets.charts.photos import tile_picture
from widgets.charts.plane_points import PlanePoints
from widgets.charts.plot_items import draw_specks
from widgets.charts.policy_pictures import draw_policy, draw_world
from widgets.charts.sample_points import coloured, heights, placed
from widgets.charts.spans import plain
from widgets.toolkit.icons import blank, symbol
from widgets.toolkit.text import draw_text
from widgets.toolkit.theme import Theme, theme

_LONGEST_UNWRAPPED, _LONGEST_PAIR = 40, 15  # letters
_LONGEST_LINE = 3000  # points; beyond that it is noise


def thumbnail(plane: Plane, side: int, summary: Summary | None = None) -> QPixmap:
    """A picture of the plane's points and, given a summary, what a model makes of them."""
    if len(plane.dataset.parts) == 1:  # A worked example is about its network.
        return symbol("network", side, theme().accent)
    if world := plane.dataset.problem.world:
        return world_picture(world, side)
    if form := plane.dataset.problem.text:
        rows = excerpt(plane.dataset, 8)
        lines = [" → ".join(plain(form, each) for each in pair if each) for pair in rows]
        if form.has_source and max(map(len, lines)) > _LONGEST_PAIR:
            lines = [half for line in lines for half in line.replace(" → ", "\n→ ").split("\n", 1)]
        return text_picture(lines, side, 8)
    if plane.dataset.is_shaped:
        return _examples(
            plane.dataset, side, 1 if side < 200 or not plane.dataset.inputs.takes_pictures else 3
        )
    pixmap = blank(side)
    with QPainter(pixmap) as painter:
        if summary:
            draw_summary(painter, side, plane, summary)
        else:
            radius = side / (12 if len(plane.shown_rows) <= 4 else 42)
            painter.drawImage(0, 0, _dots(plane, side, radius, theme(), is_grey=False))
    return pixmap


def world_picture(world: World, side: int) -> QPixmap:
    pixmap = blank(side)
    with QPainter(pixmap) as painter:
        draw_world(painter, QRectF(0, 0, side, side), world)
    return pixmap


def text_picture(lines: Sequence[str], side: int, rows: int) -> QPixmap:
    """Lines in a type of which so many rows fill the square. Few are centred."""
    pixmap = blank(side)
    with QPainter(pixmap) as painter:
        draw_lines(
            painter, QRectF(0, 0, side, side), lines, side // rows, is_centred=len(lines) > 1
        )
    return pixmap


def draw_lines(
    painter: QPainter, area: QRectF, lines: Sequence[str], pitch: int, *, is_centred: bool = False
) -> None:
    """As many lines as fit, in columns if they are short. Long ones wrap if there are few."""
    painter.save()
    painter.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
    painter.setFont(text_font(round(0.8 * pitch)))
    rows, letter = max(int(area.height() / pitch), 1), painter.fontMetrics().horizontalAdvance("n")
    if len(lines) < rows and max(map(len, lines), default=0) > _LONGEST_UNWRAPPED:
        lines = textwrap.wrap(" ".join(lines), max(int(area.width() / letter), 1))
    widest = letter * (max(map(len, lines), default=0) + 1)
    columns = 1 if is_centred else max(int(area.width() / widest), 1)
    top = area.top() + is_centred * max(area.height() - pitch * len(lines), 0) / 2
    align = Qt.AlignmentFlag.AlignHCenter if is_centred else Qt.AlignmentFlag.AlignLeft
    for n, line in enumerate(lines[: rows * columns]):
        width = area.width() / columns
        box = QRectF(area.left() + n // rows * width, top + n % rows * pitch, width, pitch)
        ink = theme().warning if line.startswith("✗") else theme().text
        draw_text(painter, box, pointing_right(line), ink, align)
    painter.restore()


def draw_summary(
    painter: QPainter, side: int, plane: Plane, summary: Summary, *, with_points: bool = True
) -> None:
    """Draw a model's summary in the square at the painter's origin."""
    if isinstance(summary.drawn, PolicyMap):
        draw_policy(painter, QRectF(0, 0, side, side), summary.drawn)
        return
    if isinstance(summary.drawn, GroupScene):
        _draw_groups(painter, side, plane, summary.drawn)
        return
    if summary.drawn is not None:
        _draw_samples(painter, side, plane, summary.drawn)
        return
    style, points, surface = theme(), _points(plane, theme()), summary.surface
    is_curve = len(plane.axes) == 1 and not plane.dataset.has_classes
    painter.setRenderHints(
        QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
    )

    def trace(line: Numbers | None, pen: QPen) -> None:
        if line is not None and len(line) < _LONGEST_LINE:
            pixels = _pixels(points, side, *line.T)
            ends = np.hstack([pixels[:-1], pixels[1:]])
            painter.setPen(pen)
            painter.drawLines(
                [QLineF(*each) for each in ends[~np.isnan(ends).any(axis=1)].tolist()]
            )

    if surface and not is_curve:
        strength = style.backdrop if with_points else 0.75
        pixels = colours.answer_pixels(surface, plane.dataset, strength=strength)
        painter.drawImage(QRectF(0, 0, side, side), colours.image(pixels))
    if surface and surface.gaussians:
        pixels = colours.density_pixels(surface.gaussians, 0, points.y_range)
        painter.drawImage(QRectF(0, 0, side, side), colours.image(pixels))
    if with_points:
        radius = side / 25 if len(points.x) <= 12 else max(side / 90, 1.2)
        painter.drawImage(0, 0, _dots(plane, side, radius, style, is_grey=False))
        trace(surface.boundary if surface else None, QPen(QColor(style.muted), side / 170))
    if surface and is_curve and not surface.gaussians:
        values = surface.answers[0, ::2, 0]
        curve = np.column_stack([plane.ticks(len(values))[0], values])
        trace(curve, QPen(QColor(style.text), max(side / 90, 1.2)))
    trace(summary.guide, QPen(QColor(style.text), side / 130))
    painter.setPen(QPen(QColor(style.text), side / 250))
    is_ringed = np.isin(plane.shown_rows, summary.ringed)
    for x, y in _pixels(points, side, points.x[is_ringed], points.y[is_ringed]).tolist():
        painter.drawEllipse(QPointF(x, y), side / 55, side / 55)


def _draw_groups(painter: QPainter, side: int, plane: Plane, scene: GroupScene) -> None:
    points, arm = _points(plane, theme()), side / 36
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for own, colour in coloured(
        _pixels(points, side, *heights(plane, scene.points).T), scene.members
    ):
        draw_specks(painter, own, colour, max(side / 45, 1.8))
    painter.setPen(QPen(QColor(theme().text), max(side / 90, 1)))
    for x, y in _pixels(points, side, *heights(plane, scene.centres).T).tolist():
        painter.drawLines([QLineF(x - arm, y - d, x + arm, y + d) for d in (-arm, arm)])


def _draw_samples(painter: QPainter, side: int, plane: Plane, x: Array) -> None:
    dataset, style = plane.dataset, theme()
    if dataset.is_shaped:
        across = min(max(side // 28, 1), math.isqrt(len(x)))
        for index, picture in enumerate(maps.row_pictures(dataset.signature, x[: across**2])):
            area = QRectF(*(side / across * n for n in (index % across, index // across, 1, 1)))
            maps.draw_map(painter, maps.fitted(area, *maps.aspect(dataset)), picture)
        return
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setOpacity(0.3)
    painter.drawImage(0, 0, _dots(plane, side, max(side / 70, 1.5), style, is_grey=True))
    painter.setOpacity(1)
    pixels = _pixels(_points(plane, style), side, *placed(plane, x).T)
    draw_specks(painter, pixels, QColor(style.accent), max(side / 70, 1.6))


def draw_answers(painter: QPainter, area: QRectF, summary: Summary) -> bool:
    """Draw a confusion matrix, or predicted against true numbers. False if it has neither."""
    if summary.confusion is not None:
        maps.draw_map(painter, area, maps.upright(colours.shade_pixels(np.sqrt(summary.confusion))))
    elif summary.pairs is not None:
        (actual, predicted), span = summary.pairs, padded_range(summary.pairs[0], 0.1)
        across = np.interp(actual, span, (area.left(), area.right()))
        up = np.interp(np.nan_to_num(predicted), span, (area.bottom(), area.top()))
        painter.setPen(QColor(theme().line))
        painter.drawLine(area.bottomLeft(), area.topRight())
        draw_specks(painter, np.column_stack([across, up]), QColor(theme().accent), 2)
    return summary.confusion is not None or summary.pairs is not None


def draw_trace(painter: QPainter, area: QRectF, trace: Numbers) -> None:
    """Draw a series in grey, and its forecast over it."""
    across = np.linspace(area.left(), area.right(), trace.shape[1])
    heights = np.interp(trace, padded_range(trace[0], 0.2), (area.bottom(), area.top()))
    for up, colour in zip(heights, (theme().muted, theme().positive), strict=True):
        painter.setPen(QPen(QColor(colour), 1.3))
        painter.drawPolyline([QPointF(*point) for point in zip(across, up, strict=True)])


@functools.lru_cache(maxsize=10)
def _points(plane: Plane, style: Theme) -> PlanePoints:
    return PlanePoints(plane)


@functools.lru_cache(maxsize=10)
def _dots(plane: Plane, side: int, radius: float, style: Theme, *, is_grey: bool) -> QImage:
    points = _points(plane, style)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    shown = np.flatnonzero(points.parts != TEST)
    shown = shown[evenly(len(shown), 500)]
    centres = _pixels(points, side, points.x[shown], points.y[shown]).tolist()
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for (x, y), colour in zip(centres, points.colours[shown], strict=True):
            painter.setBrush(QColor(style.muted) if is_grey else QColor.fromRgba(int(colour)))
            painter.drawEllipse(QPointF(x, y), radius, radius)
    return image


def _pixels(points: PlanePoints, side: int, x: Numbers, y: Numbers) -> Numbers:
    return np.column_stack(
        [np.interp(x, points.x_range, (0, side)), np.interp(y, points.y_range, (side, 0))]
    )


def _examples(dataset: Dataset, side: int, across: int) -> QPixmap:
    pixmap, cell, x = blank(side), side / across, dataset.x[:16]
    liveliest = int(np.abs(np.diff(x)).sum(axis=1).argmax())
    with QPainter(pixmap) as painter:
        for index in range(across * across):
            area = QRectF(index % across * cell, index // across * cell, cell, cell).adjusted(
                3, 3, -3, -3
            )
            picture = tile_picture(dataset, (index + 3) % len(x) if across > 1 else liveliest)
            maps.draw_map(painter, maps.fitted(area, *maps.aspect(dataset)), picture)
    return pixmap
