"""Pictures of a world, and of a policy in it, for tiles and side-by-side views."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from engine.analysis.acting.maps import PolicyMap
from engine.common.numerics import Numbers
from engine.worlds.grids import Grid
from engine.worlds.world import World
from widgets.charts import colours
from widgets.charts.grid_map import cell_area, draw_grid
from widgets.charts.scenes import draw_scene
from widgets.toolkit.theme import theme

_POSES = {"cart_pole": (0, 0, 0.15, 0), "mountain_car": (-0.1, 0), "acrobot": (1.0, 1.3, 0, 0)}


def action_classes(world: World) -> list[int]:
    """The number of each action's colour: orange for left, blue for right, and grey between."""
    return [0, *[9] * (len(world.actions) - 2), 1]


def policy_picture(found: PolicyMap) -> QImage:
    """Each state's best action, paler where the next best is nearly as good."""
    second, first = np.sort(found.scores, axis=0)[-2:]
    leads = (first - second) / max(float(np.quantile(first - second, 0.8)), 1e-9)
    classes = np.array(action_classes(found.states.world))[found.scores.argmax(axis=0)]
    pixels = colours.class_pixels(classes, 0.35 + 0.65 * leads, 0.7)
    return colours.image(found.states.picture(pixels))


def draw_policy(painter: QPainter, area: QRectF, found: PolicyMap) -> None:
    if isinstance(world := found.states.world, Grid):
        draw_grid(painter, area, world, found)
    else:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(area, policy_picture(found))


def draw_world(painter: QPainter, area: QRectF, world: World) -> None:
    if isinstance(world, Grid):
        draw_grid(painter, area, world)
    elif world.name == "cart_pole":  # Most of its track is empty.
        painter.setClipRect(area)
        wider = area.adjusted(-0.4 * area.width(), 0, 0.4 * area.width(), 0)
        draw_scene(painter, wider, world, np.array(_POSES[world.name]))
    else:
        draw_scene(painter, area, world, np.array(_POSES[world.name]))


def draw_moment(
    painter: QPainter,
    area: QRectF,
    world: World,
    state: Numbers,
    action: int | None,
    found: PolicyMap | None,
) -> None:
    """The world in a state. A grid also shows the policy."""
    if not isinstance(world, Grid):
        draw_scene(painter, area, world, state, action)
        return
    draw_grid(painter, area, world, found)
    box = cell_area(area, world, int(state[0]))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(theme().card), max(box.width() / 16, 1)))
    painter.setBrush(QColor(theme().accent))
    painter.drawEllipse(box.center(), 0.33 * box.width(), 0.33 * box.width())
