"""Two hanging links with a motor between them, as Gymnasium's Acrobot-v1 has them.

These are Sutton and Barto's equations (1998), with every mass, length and inertia 1:

d₁ = 3.5 + cos θ₂             φ₂ = g sin(θ₁ + θ₂) / 2
d₂ = 1.25 + cos θ₂ / 2        φ₁ = 1.5 g sin θ₁ − (ω₁ + ω₂ / 2) ω₂ sin θ₂ + φ₂
ω₂' = (τ + φ₁ d₂ / d₁ − ω₁² sin θ₂ / 2 − φ₂) / (1.25 − d₂² / d₁)
ω₁' = −(d₂ ω₂' + φ₁) / d₁     Each step is one of Runge and Kutta's, of the fourth order.
"""

import math

from engine.kernels.compiler import inline
from engine.kernels.vector import Doubles
from engine.worlds.world import World, around_zero, bounded, compile_dynamics

GOAL_HEIGHT = 1.0

_GRAVITY, _SECONDS = 9.8, 0.2

_Four = tuple[float, float, float, float]


@inline
def _rates(state: Doubles, towards: _Four, seconds: float, torque: float) -> _Four:
    """How fast the state changes, once it has gone on for so long at the rates given."""
    upper, lower = state[0] + seconds * towards[0], state[1] + seconds * towards[1]
    first, second = state[2] + seconds * towards[2], state[3] + seconds * towards[3]
    sine, cosine = math.sin(lower), math.cos(lower)
    d1, d2, phi2 = 3.5 + cosine, 1.25 + cosine / 2, _GRAVITY * math.sin(upper + lower) / 2
    phi1 = 1.5 * _GRAVITY * math.sin(upper) - (first + second / 2) * second * sine + phi2
    turn = (torque + phi1 * d2 / d1 - first * first * sine / 2 - phi2) / (1.25 - d2 * d2 / d1)
    return first, second, -(d2 * turn + phi1) / d1, turn


def _move(state: Doubles, action: int, chance: float, table: Doubles) -> tuple[float, bool]:
    a = _rates(state, (0.0, 0.0, 0.0, 0.0), 0.0, action - 1.0)
    b = _rates(state, a, _SECONDS / 2, action - 1.0)
    c = _rates(state, b, _SECONDS / 2, action - 1.0)
    d = _rates(state, c, _SECONDS, action - 1.0)
    for i in range(4):
        state[i] += _SECONDS / 6 * (a[i] + 2 * b[i] + 2 * c[i] + d[i])
    for i in range(2):
        state[i] -= 2 * math.pi * math.floor(state[i] / (2 * math.pi) + 0.5)
    state[2] = bounded(state[2], -4 * math.pi, 4 * math.pi)
    state[3] = bounded(state[3], -9 * math.pi, 9 * math.pi)
    is_up = -math.cos(state[0]) - math.cos(state[0] + state[1]) > GOAL_HEIGHT
    return 0.0 if is_up else -1.0, is_up


def _observe(seen: Doubles, state: Doubles) -> None:
    for i in range(2):
        seen[2 * i], seen[2 * i + 1] = math.cos(state[i]), math.sin(state[i])
        seen[4 + i] = state[2 + i]


_SPINS = around_zero("upper spin", 5.0), around_zero("lower spin", 9.0)
_WAVES = (f"{wave} {link}" for link in ("upper", "lower") for wave in ("cos", "sin"))
ACROBOT = World(
    name="acrobot",
    title="Acrobot",
    help="Twist the middle joint to swing the tip above the line. Each step costs 1.",
    dynamics=compile_dynamics("acrobot", _move, _observe),
    actions=("left", "rest", "right"),
    state=(around_zero("upper angle"), around_zero("lower angle"), *_SPINS),
    observed=(*(around_zero(name, 1.0) for name in _WAVES), *_SPINS),
    starts=((-0.1, 0.1),) * 4,
    limit=500,
    returns=(-500, 0),
    aim=-100,
    pace=15,
    axes=(2, 3),
    idle=1,
    nudge=(2, 1.0),
)
