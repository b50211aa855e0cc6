"""Elementary functions of a vector, good to about 3e-7. Every one of them passes NaN through."""

import math

from engine.kernels.compiler import inline
from engine.kernels.vector import Vector, absolute, exponent, polynomial, power_of_two, sqrt, where

_EXP_SERIES = tuple(1 / math.factorial(n) for n in range(8))
_SINE_SERIES = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(7))
_COSINE_SERIES = tuple((-1) ** n / math.factorial(2 * n) for n in range(7))
_ATANH_SERIES = tuple(1 / (2 * n + 1) for n in range(5))

# tanh x = x P(x²) / Q(x²): the minimax fit up to the limit, with a relative error of 6e-9 before
# rounding. Q ends in 1, which saves a multiplication. Up to the limit, no result rounds above 1.
_TANH_LIMIT = 7.9
_TANH_P = (1159592.5, 155998.328, 4153.24658, 25.5886612, 0.0179616641)
_TANH_Q = (1159592.5, 542529.125, 30384.0352, 397.50647, 1.0)

# The same for ½ tanh(x / 2) = x P(x²/4) / 4 Q(x²/4), scaled by 4³ so that Q still ends in 1.
_GATE_P = tuple(c * 4.0 ** (3 - n) for n, c in enumerate(_TANH_P))
_GATE_Q = tuple(c * 4.0 ** (4 - n) for n, c in enumerate(_TANH_Q))

# Abramowitz and Stegun, formula 26.2.17.
_NORMAL_TAIL_SCALE = 0.2316419
_NORMAL_TAIL = (0.0, 0.319381530, -0.356563782, 1.781477937, -1.821255978, 1.330274429)

# A constant split into a short head and the rest, so that n times the head is exact in float32.
_LN2_HEAD, _PI_HEAD = 355 / 512, 201 / 64
_LN2_REST, _PI_REST = math.log(2) - _LN2_HEAD, math.pi - _PI_HEAD
_LOG2_E, _LN2 = 1 / math.log(2), math.log(2)
_SQRT_2, _NORMAL_PEAK = math.sqrt(2), 1 / math.sqrt(2 * math.pi)


@inline
def at_least(x: Vector, low: float) -> Vector:
    return where(x < low, low, x)


@inline
def clamp(x: Vector, limit: float) -> Vector:
    """x held between -limit and limit."""
    x = where(x < -limit, -limit, x)
    return where(x > limit, limit, x)


@inline
def sign(x: Vector) -> Vector:
    return where(x > 0.0, 1.0, where(x < 0.0, -1.0, x))


@inline
def flush(x: Vector, smallest: float) -> Vector:
    """Zero in place of tiny numbers: many processors take 100 times longer over denormals."""
    return where(absolute(x) < smallest, 0.0, x)


@inline
def nearest_whole(x: Vector) -> Vector:
    """x rounded to a whole number: adding 1.5 · 2²³ leaves float32 no bits for a fraction."""
    return (x + 12582912.0) - 12582912.0


@inline
def exp(x: Vector) -> Vector:
    """eˣ = 2ⁿ eʳ with r small. It saturates at e^±80, clear of overflow and of denormals."""
    x = clamp(x, 80.0)
    n = nearest_whole(x * _LOG2_E)
    return polynomial(x - n * _LN2_HEAD - n * _LN2_REST, _EXP_SERIES) * power_of_two(n)


@inline
def log(x: Vector) -> Vector:
    """log(2ⁿ m) = n log 2 + 2 atanh((m - 1) / (m + 1)), with m near 1. For positive x."""
    n = exponent(x * _SQRT_2)
    m = x * power_of_two(-n)
    s = (m - 1.0) / (m + 1.0)
    return n * _LN2 + 2.0 * s * polynomial(s * s, _ATANH_SERIES)


@inline
def softplus(x: Vector) -> Vector:
    """log(1 + eˣ), with no overflow for large x and no rounding to zero for very negative x."""
    small = exp(-absolute(x))
    rounded = 1.0 + small
    return at_least(x, 0.0) + log(rounded) + (small - (rounded - 1.0))


@inline
def sigmoid(x: Vector) -> Vector:
    return 1.0 / (1.0 + exp(-x))


@inline
def tanh(x: Vector) -> Vector:
    x = clamp(x, _TANH_LIMIT)
    square = x * x
    return x * polynomial(square, _TANH_P) / polynomial(square, _TANH_Q)


@inline
def gate(x: Vector) -> Vector:
    """A sigmoid that is faster, but whose smallest values are only near zero rather than right."""
    x = clamp(x, 2 * _TANH_LIMIT)
    square = x * x
    return 0.5 + x * polynomial(square, _GATE_P) / polynomial(square, _GATE_Q)


@inline
def _half_turns(x: Vector) -> tuple[Vector, Vector]:
    """For x = nπ + r, the pair r and (-1)ⁿ."""
    n = nearest_whole(x * (1 / math.pi))
    is_odd = absolute(n - 2.0 * nearest_whole(0.5 * n)) > 0.5
    return clamp(x - n * _PI_HEAD - n * _PI_REST, 1.6), where(is_odd, -1.0, 1.0)


@inline
def sin(x: Vector) -> Vector:
    r, flip = _half_turns(x)
    return flip * r * polynomial(r * r, _SINE_SERIES)


@inline
def cos(x: Vector) -> Vector:
    r, flip = _half_turns(x)
    return flip * polynomial(r * r, _COSINE_SERIES)


@inline
def normal(first: Vector, second: Vector) -> Vector:
    """Normal numbers from two uniform ones, by Box and Muller's transform."""
    return sqrt(at_least(-2.0 * log(1.0 - first), 0.0)) * cos(2 * math.pi * second)


@inline
def normal_density(x: Vector) -> Vector:
    return _NORMAL_PEAK * exp(-0.5 * x * x)


@inline
def normal_cdf(x: Vector) -> Vector:
    t = 1.0 / (1.0 + _NORMAL_TAIL_SCALE * absolute(x))
    tail = normal_density(x) * polynomial(t, _NORMAL_TAIL)
    return where(x < 0.0, tail, 1.0 - tail)
