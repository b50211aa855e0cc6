"""TensorFlow Playground's random numbers and data sets, as they are at its commit 02469bd."""

import math
from collections.abc import Callable, Iterator

Point = tuple[float, float, float]  # x, y and the target


class Stream:
    """The numbers that the seedrandom library makes from a string, by way of the RC4 cipher."""

    def __init__(self, seed: str) -> None:
        self._bytes = self._rc4([ord(each) & 255 for each in seed[:256]])
        for _ in range(256):
            next(self._bytes)

    def random(self) -> float:
        n, d, x = int.from_bytes([next(self._bytes) for _ in range(6)]), 2**48, 0
        while n < 2**52:
            n, d, x = (n + x) * 256, d * 256, next(self._bytes)
        while n >= 2**53:
            n, d, x = n // 2, d // 2, x >> 1
        return (n + x) / d

    def uniform(self, low: float, high: float) -> float:
        return self.random() * (high - low) + low

    def normal(self, mean: float, variance: float) -> float:
        while True:
            u, v = self.uniform(-1, 1), self.uniform(-1, 1)
            if 0 < (s := u * u + v * v) <= 1:
                return mean + math.sqrt(variance) * math.sqrt(-2 * math.log(s) / s) * u

    def shuffle(self, items: list[Point]) -> None:
        for count in range(len(items), 0, -1):
            other = int(self.random() * count)
            items[count - 1], items[other] = items[other], items[count - 1]

    @staticmethod
    def _rc4(key: list[int]) -> Iterator[int]:
        state, j = list(range(256)), 0
        for i in range(256):
            j = (j + state[i] + key[i % len(key)]) % 256
            state[i], state[j] = state[j], state[i]
        i = j = 0
        while True:
            i = (i + 1) % 256
            j = (j + state[i]) % 256
            state[i], state[j] = state[j], state[i]
            yield state[(state[i] + state[j]) % 256]


def _strayed(stream: Stream, x: float, y: float, reach: float, noise: float) -> tuple[float, float]:
    return x + stream.uniform(-reach, reach) * noise, y + stream.uniform(-reach, reach) * noise


def _circle(stream: Stream, noise: float) -> Iterator[Point]:
    for radii in [(0.0, 2.5)] * 250 + [(3.5, 5.0)] * 250:
        radius, angle = stream.uniform(*radii), stream.uniform(0, 2 * math.pi)
        x, y = radius * math.sin(angle), radius * math.cos(angle)
        yield x, y, 1 if math.hypot(*_strayed(stream, x, y, 5, noise)) < 2.5 else -1


def _xor(stream: Stream, noise: float) -> Iterator[Point]:
    for _ in range(500):
        x, y = (
            v + (0.3 if v > 0 else -0.3) for v in (stream.uniform(-5, 5), stream.uniform(-5, 5))
        )
        yield x, y, 1 if math.prod(_strayed(stream, x, y, 5, noise)) >= 0 else -1


def _gauss(stream: Stream, noise: float) -> Iterator[Point]:
    for label in [1] * 250 + [-1] * 250:
        variance = 0.5 + 7 * noise
        yield stream.normal(2 * label, variance), stream.normal(2 * label, variance), label


def _spiral(stream: Stream, noise: float) -> Iterator[Point]:
    for label, turn in ((1, 0.0), (-1, math.pi)):
        for i in range(250):
            radius, angle = 5 * i / 250, 3.5 * math.pi * i / 250 + turn
            yield (
                *_strayed(stream, radius * math.sin(angle), radius * math.cos(angle), 1, noise),
                label,
            )


def _plane(x: float, y: float) -> float:
    return (x + y) / 10


def _cones(x: float, y: float) -> float:
    heights = (
        side * sign * max(0, 1 - math.hypot(x - centre, y - 2.5 * side) / 2)
        for side in (1, -1)
        for centre, sign in ((-4, 1), (0, -1), (4, 1))
    )
    return max(heights, key=abs)


def on_surface(
    stream: Stream, noise: float, height: Callable[[float, float], float]
) -> Iterator[Point]:
    for _ in range(1200):
        x, y = stream.uniform(-6, 6), stream.uniform(-6, 6)
        yield x, y, height(*_strayed(stream, x, y, 6, noise))


CLASSES = {"circle": _circle, "xor": _xor, "gauss": _gauss, "spiral": _spiral}
SURFACES = {"reg-plane": _plane, "reg-gauss": _cones}
