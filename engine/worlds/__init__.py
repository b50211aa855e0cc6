"""Worlds for an agent to act in, compiled so that they run inside the training loop."""

from engine.worlds.acrobot import ACROBOT
from engine.worlds.cart_pole import CART_POLE
from engine.worlds.grids import CLIFF_WALKING, FROZEN_LAKE, USUAL_MAP, painted_grid
from engine.worlds.mountain_car import MOUNTAIN_CAR
from engine.worlds.world import World

__all__ = ["WORLDS", "World", "world_named"]

WORLDS: dict[str, World] = {
    each.name: each
    for each in (
        CART_POLE,
        ACROBOT,
        MOUNTAIN_CAR,
        FROZEN_LAKE,
        CLIFF_WALKING,
        painted_grid(USUAL_MAP),
    )
}


def world_named(name: str, rows: tuple[str, ...] | None = None) -> World:
    """`rows` is the map of a painted grid."""
    return painted_grid(rows) if rows else WORLDS[name]
