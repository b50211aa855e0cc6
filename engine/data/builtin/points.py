"""Generated points on a line or a plane, and the logic gates."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from engine.common.numerics import Numbers
from engine.data.builtin.base import Builtin, GeneratorSettings
from engine.data.table import Column, Table, TaskName

# Generated points lie within about this distance of zero: far enough for sin x to turn twice.
RADIUS = 5.0
_BLOB_SPREAD = 0.14


@dataclass(frozen=True)
class GeneratedSet(Builtin):
    draw: Callable[[Generator, int, int], tuple[Numbers, Numbers]]  # (random, points, classes)
    classes_title: str  # what the number of classes is called, if it can be chosen

    @property
    def generator_settings(self) -> dict[str, str]:
        classes = {"classes": self.classes_title} if self.classes_title else {}
        return {"points": "Points", "noise": "Noise", **classes}

    def table(self, generator_settings: GeneratorSettings) -> Table:
        """Draw the points. Noise moves those of a classification, and a regression's values."""
        random = np.random.default_rng(generator_settings.seed)
        x, y = self.draw(random, generator_settings.points, generator_settings.classes)
        if self.task == "classification":
            x = x + random.normal(0, generator_settings.noise * RADIUS, x.shape)
        else:
            y = y + random.normal(0, generator_settings.noise, y.shape)
        return _table(x, y)


@dataclass(frozen=True)
class Gate(Builtin):
    """A truth table. All its rows are for training, as there are no others to hold out."""

    outputs: tuple[int, ...]

    def table(self, generator_settings: GeneratorSettings) -> Table:
        x = np.array(list(itertools.product((0.0, 1.0), repeat=len(self.outputs) // 2)))
        return _table(x, np.array(self.outputs))


def _inputs(x: Numbers) -> tuple[Column, ...]:
    return tuple(Column(f"x{i}", "number", values) for i, values in enumerate(x.T, 1))


def _table(x: Numbers, y: Numbers) -> Table:
    return Table((*_inputs(x), Column("y", "number", y.astype(float))))


GENERATED: dict[str, GeneratedSet] = {}


def _declare(title: str, task: TaskName, classes_title: str = "") -> Callable[..., None]:
    def declare(draw: Callable[[Generator, int, int], tuple[Numbers, Numbers]]) -> None:
        name, help = draw.__name__, draw.__doc__ or ""
        GENERATED[name] = GeneratedSet(name, title, help, task, draw, classes_title)

    return declare


def _in_turn(points: int, classes: int) -> Numbers:
    return np.arange(points, dtype=float) % classes


def _polar(radius: Numbers | float, angle: Numbers) -> Numbers:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def blob_centres(classes: int) -> Numbers:
    return _polar(0.62 * RADIUS, 2 * np.pi * (np.arange(classes) / classes + 5 / 8))


def blob_variance(noise: float) -> float:
    return (_BLOB_SPREAD**2 + noise**2) * RADIUS**2


def _square(random: Generator, points: int, inputs: int = 2) -> Numbers:
    return random.uniform(-RADIUS, RADIUS, (points, inputs))


@_declare("Spirals", "classification", "Arms")
def spirals(random: Generator, points: int, classes: int) -> tuple[Numbers, Numbers]:
    """Arms that wind around each other: the classic hard case."""
    arm, along = _in_turn(points, classes), random.uniform(0.02, 1, points) ** 0.65
    turns = 3 / classes  # The arms stay equally far apart, however many there are.
    return _polar(RADIUS * along, 2 * np.pi * (turns * along + arm / classes)), arm


@_declare("Circles", "classification")
def circles(random: Generator, points: int, _: int) -> tuple[Numbers, Numbers]:
    """A disc inside a ring. No straight line parts them, but three lines can."""
    inside = _in_turn(points, 2)
    disc, ring = 0.45 * np.sqrt(random.random(points)), random.uniform(0.7, 1, points)
    angle = random.uniform(0, 2 * np.pi, points)
    return _polar(RADIUS * np.where(inside, disc, ring), angle), inside


@_declare("XOR", "classification")
def xor(random: Generator, points: int, _: int) -> tuple[Numbers, Numbers]:
    """Opposite corners belong together. It is the simplest problem that needs a hidden layer."""
    x = _square(random, points)
    return 0.92 * x + 0.08 * RADIUS * np.sign(x), (x[:, 0] * x[:, 1] < 0).astype(float)


@_declare("Moons", "classification")
def moons(random: Generator, points: int, _: int) -> tuple[Numbers, Numbers]:
    """Two half circles hooked into each other."""
    lower = _in_turn(points, 2)
    arc = _polar(1.0, random.uniform(0, np.pi, points)) - [0.5, 0.25]
    return RADIUS / 1.5 * arc * (1 - 2 * lower[:, None]), lower


@_declare("Blobs", "classification", "Blobs")
def blobs(random: Generator, points: int, classes: int) -> tuple[Numbers, Numbers]:
    """Round clouds. Straight lines part them, so no hidden layer is needed."""
    blob = _in_turn(points, classes)
    return blob_centres(classes)[blob.astype(int)] + random.normal(
        0, _BLOB_SPREAD * RADIUS, (points, 2)
    ), blob


@_declare("Checkers", "classification")
def checkerboard(random: Generator, points: int, _: int) -> tuple[Numbers, Numbers]:
    """Sixteen squares in two colours. It takes many neurons, or the right features."""
    x = _square(random, points)
    return x, np.floor(2 * x / RADIUS).sum(axis=1) % 2


@_declare("Wave", "regression")
def wave(random: Generator, points: int, _: int) -> tuple[Numbers, Numbers]:
    """Fit a curve: a sine wave on a gentle slope."""
    x = _square(random, points, 1)
    return x, 0.7 * np.sin(1.3 * x[:, 0]) + 0.08 * x[:, 0]


@_declare("Steps", "regression")
def steps(random: Generator, points: int, _: int) -> tuple[Numbers, Numbers]:
    """Fit a curve with jumps, which smooth activations can only come close to."""
    x = _square(random, points, 1)
    return x, np.array([-0.8, 0.3, -0.3, 0.9])[np.digitize(x[:, 0], [-2.5, 0, 2.5])]


@_declare("Hills", "regression")
def hills(random: Generator, points: int, _: int) -> tuple[Numbers, Numbers]:
    """Fit a surface: hills and hollows over two inputs."""
    x = _square(random, points)
    return x, np.sin(0.8 * x[:, 0]) * np.cos(0.6 * x[:, 1])


@_declare("Slope", "regression")
def slope(random: Generator, points: int, _: int) -> tuple[Numbers, Numbers]:
    """Fit a tilted plane. Linear regression does it, with no hidden layer."""
    x = _square(random, points)
    return x, (0.6 * x[:, 0] + 0.4 * x[:, 1]) / RADIUS


@dataclass(frozen=True)
class Bishop(Builtin):
    """x = t + 0.3 sin 2πt + noise within ±0.1, as in section 5.6 of Bishop's book of 2006."""

    is_inverse: bool

    @property
    def generator_settings(self) -> dict[str, str]:
        return {"points": "Points"}

    def table(self, generator_settings: GeneratorSettings) -> Table:
        random = np.random.default_rng(generator_settings.seed)
        t = random.random(generator_settings.points)
        x = t + 0.3 * np.sin(2 * np.pi * t) + random.uniform(-0.1, 0.1, generator_settings.points)
        return _table(x[:, None], t) if self.is_inverse else _table(t[:, None], x)


BISHOP = {
    name: Bishop(name, title, help, "regression", name == "inverse")
    for name, title, help in (
        ("forward", "Forward problem", "Bishop's noisy curve: each input has one answer."),
        ("inverse", "Inverse problem", "The same, turned over: some inputs have three answers."),
    )
}


@dataclass(frozen=True)
class Gaussians(Builtin):
    """Equal clusters with no classes, as papers on generating use. Noise is their spread."""

    centres: tuple[tuple[float, ...], ...]

    @property
    def generator_settings(self) -> dict[str, str]:
        return {"points": "Points", "noise": "Noise"}

    def table(self, generator_settings: GeneratorSettings) -> Table:
        random = np.random.default_rng(generator_settings.seed)
        x = np.resize(self.centres, (generator_settings.points, 2))
        return Table(_inputs(random.normal(x, generator_settings.noise)))


SHAPES = {
    name: Gaussians(name, title, help, "generation", tuple(map(tuple, centres)))
    for name, title, help, centres in (
        (
            "ring",
            "Ring of 8",
            "Eight small clusters to generate. A GAN easily misses some.",
            _polar(2.0, np.arange(8) * np.pi / 4).tolist(),
        ),
        (
            "grid",
            "Grid of 25",
            "Twenty-five small clusters to generate, with nothing in between.",
            itertools.product((-4.0, -2.0, 0.0, 2.0, 4.0), repeat=2),
        ),
    )
}

GATES = {
    name: Gate(name, title, help, "classification", outputs)
    for name, title, help, outputs in (
        ("and", "AND gate", "Four points: on only when both inputs are.", (0, 0, 0, 1)),
        ("or", "OR gate", "Four points: on when either input is.", (0, 1, 1, 1)),
        ("not", "NOT gate", "Two points: on when the input is off.", (1, 0)),
        (
            "xor4",
            "XOR gate",
            "Four points that no line parts: on when the inputs differ.",
            (0, 1, 1, 0),
        ),
    )
}
