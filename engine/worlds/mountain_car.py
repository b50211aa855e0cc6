"""A car too weak to climb its hill (Moore, 1990), as Gymnasium's MountainCar-v0 has it.

v ← v + 0.001 a − 0.0025 cos 3x        for a of −1, 0 or 1, and then x ← x + v
"""

import math

from engine.kernels.vector import Doubles
from engine.worlds.world import Variable, World, around_zero, bounded, compile_dynamics

LEFT, RIGHT, FLAG = -1.2, 0.6, 0.5

_ENGINE, _GRAVITY, _TOP_SPEED = 0.001, 0.0025, 0.07


def _move(state: Doubles, action: int, chance: float, table: Doubles) -> tuple[float, bool]:
    gain = (action - 1) * _ENGINE - _GRAVITY * math.cos(3 * state[0])
    speed = bounded(state[1] + gain, -_TOP_SPEED, _TOP_SPEED)
    state[0] = bounded(state[0] + speed, LEFT, RIGHT)
    state[1] = max(speed, 0.0) if state[0] == LEFT else speed  # The wall stops it.
    return -1.0, state[0] >= FLAG and speed >= 0


_STATE = Variable("position", LEFT, RIGHT), around_zero("speed", _TOP_SPEED)
MOUNTAIN_CAR = World(
    name="mountain_car",
    title="Mountain car",
    help="The car is too weak for the hill, and must rock to reach the flag. Each step costs 1.",
    dynamics=compile_dynamics("mountain_car", _move),
    actions=("left", "coast", "right"),
    state=_STATE,
    observed=_STATE,
    starts=((-0.6, -0.4), (0, 0)),
    limit=200,
    returns=(-200, -80),
    aim=-110,
    epoch_steps=4096,
    pace=40,
    idle=1,
    nudge=(1, 0.01),
)
