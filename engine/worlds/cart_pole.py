"""A pole on a cart (Barto, Sutton and Anderson, 1983), as Gymnasium's CartPole-v1 has it.

p  = (F + m l ω² sin θ) / M                            M is the cart's mass and the pole's, m
ω' = (g sin θ − p cos θ) / l (4/3 − m cos² θ / M)      l is half the pole's length
v' = p − m l ω' cos θ / M                              Each step is one of Euler's.
"""

import math

from engine.kernels.vector import Doubles
from engine.worlds.world import World, around_zero, compile_dynamics

TRACK, FALLEN = 2.4, math.radians(12)  # each way from the middle

_GRAVITY, _POLE_MASS, _ALL_MASS, _HALF_POLE, _FORCE, _SECONDS = 9.8, 0.1, 1.1, 0.5, 10.0, 0.02


def _move(state: Doubles, action: int, chance: float, table: Doubles) -> tuple[float, bool]:
    speed, angle, spin = state[1], state[2], state[3]
    sine, cosine, lever = math.sin(angle), math.cos(angle), _POLE_MASS * _HALF_POLE / _ALL_MASS
    push = (_FORCE if action else -_FORCE) / _ALL_MASS + lever * spin * spin * sine
    turn = (_GRAVITY * sine - push * cosine) / (_HALF_POLE * 4 / 3 - lever * cosine * cosine)
    state[0] += _SECONDS * speed
    state[1] += _SECONDS * (push - lever * turn * cosine)
    state[2] += _SECONDS * spin
    state[3] += _SECONDS * turn
    return 1.0, abs(state[0]) > TRACK or abs(state[2]) > FALLEN


_STATE = (
    around_zero("position", TRACK),
    around_zero("speed", 2.0),
    around_zero("angle", FALLEN),
    around_zero("spin", 2.0),
)
CART_POLE = World(
    name="cart_pole",
    title="Cart-pole",
    help="Push the cart left or right to keep the pole up. Each step earns 1, up to 500.",
    dynamics=compile_dynamics("cart_pole", _move),
    actions=("left", "right"),
    state=_STATE,
    observed=_STATE,
    starts=((-0.05, 0.05),) * 4,
    limit=500,
    returns=(0, 500),
    aim=475,
    pace=1 / _SECONDS,
    axes=(2, 3),
    nudge=(3, 0.6),
)
