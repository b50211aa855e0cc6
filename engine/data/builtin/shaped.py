"""Images and sequences that are ready offline."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from engine.common.errors import InputError
from engine.data.builtin import outlines, road
from engine.data.builtin.base import Builtin, GeneratorSettings, Group
from engine.data.builtin.real import FOLDER
from engine.data.reading.arrays import read_arrays, table_of_arrays
from engine.data.table import Column, Table, TaskName

Make = Callable[[Generator, GeneratorSettings], Table]

_MOST_VALUES = 20_000_000

_FONT = """
.###. ..#.. .###. .###. ...#. ##### ..##. ##### .###. .###.
#...# .##.. #...# #...# ..##. #.... .#... ....# #...# #...#
#...# #.#.. ....# ....# .#.#. #.... #.... ....# #...# #...#
#...# ..#.. ....# ....# #..#. ####. #.... ...#. #...# #...#
#...# ..#.. ...#. ..##. #..#. ....# ####. ...#. .###. .####
#...# ..#.. ..#.. ....# ##### ....# #...# ..#.. #...# ....#
#...# ..#.. .#... ....# ...#. ....# #...# ..#.. #...# ....#
#...# ..#.. #.... #...# ...#. #...# #...# .#... #...# ...#.
.###. ##### ##### .###. ...#. .###. .###. .#... .###. .##..
"""


@dataclass(frozen=True)
class ShapedSet(Builtin):
    make: Make
    titles: tuple[tuple[str, str], ...]
    kind: Group

    @property
    def group(self) -> Group:
        return self.kind

    @property
    def generator_settings(self) -> dict[str, str]:
        return dict(self.titles)

    def table(self, generator_settings: GeneratorSettings) -> Table:
        return self.make(np.random.default_rng(generator_settings.seed), generator_settings)


SHAPED: dict[str, ShapedSet] = {}


def _declare(
    name: str, title: str, task: TaskName, group: Group, **generator_settings: str
) -> Callable[[Make], None]:
    def declare(make: Make) -> None:
        SHAPED[name] = ShapedSet(
            name, title, make.__doc__ or "", task, make, tuple(generator_settings.items()), group
        )

    return declare


def _check_size(rows: int, values: int) -> None:
    if rows * values > _MOST_VALUES:
        raise InputError(f"data.points can be {_MOST_VALUES // values:,} at most for this set.")


@_declare(
    "printed_digits", "Printed digits", "classification", "images", points="Images", noise="Noise"
)
def _printed_digits(random: Generator, generator_settings: GeneratorSettings) -> Table:
    """The ten digits on a grid of 5 by 9 pixels, of which noise flips some."""
    _check_size(generator_settings.points, 45)
    glyphs = np.array([list(map(list, line.split())) for line in _FONT.strip().splitlines()]) == "#"
    digit = np.arange(generator_settings.points) % 10
    clean = glyphs.swapaxes(0, 1)[digit, ..., None]
    return table_of_arrays(
        (clean ^ (random.random(clean.shape) < generator_settings.noise)).astype(np.uint8), digit
    )


@_declare("digits", "Written digits", "classification", "images")
def _digits(random: Generator, generator_settings: GeneratorSettings) -> Table:
    """Real data: 1,797 handwritten digits of 8 by 8 pixels."""
    return replace(read_arrays((FOLDER / "digits.npz").read_bytes()), notices=())


@_declare("outlines", "Outlines", "classification", "images", points="Images", noise="Noise")
def _outlines(random: Generator, generator_settings: GeneratorSettings) -> Table:
    """Five shapes, each anywhere in a picture of 20 by 20 pixels. They call for convolution."""
    count, names = generator_settings.points, np.array(list(outlines.SHAPES))
    _check_size(count, outlines.SIDE**2)
    images = np.empty((count, outlines.SIDE, outlines.SIDE))
    for first, name in enumerate(names):
        own = images[first :: len(names)]
        own[...] = outlines.draw(name, len(own), random)
    images += random.normal(0, generator_settings.noise, images.shape)
    return table_of_arrays(images.clip(0, 1)[..., None].astype(np.float32), np.resize(names, count))


@_declare("road", "Road", "regression", "images", points="Images", noise="Noise")
def _road(random: Generator, generator_settings: GeneratorSettings) -> Table:
    """A simulated road through a camera of 30 by 32 pixels. Learn to steer from it, then drive."""
    _check_size(generator_settings.points, road.HEIGHT * road.WIDTH)
    views = road.random_views(random, generator_settings.points)
    images = road.photograph(views, random, generator_settings.noise)
    table = table_of_arrays(images[..., None], road.hump(road.good_steering(views)))
    return replace(table, has_alike_targets=True)


@_declare("waves", "Waves", "forecast", "series", points="Steps", noise="Noise")
def _waves(random: Generator, generator_settings: GeneratorSettings) -> Table:
    """Forecast a series: a slow wave with a fast one on top."""
    turns = np.arange(generator_settings.points)[:, None] / (41.3, 11.7) + random.random(2)
    values = np.sin(2 * np.pi * turns) @ (0.7, 0.35) + random.normal(
        0, generator_settings.noise, generator_settings.points
    )
    return Table((Column("wave", "number", values),), targets=("wave",))


@_declare(
    "remember",
    "Remember",
    "classification",
    "series",
    points="Rows",
    length="Length",
    classes="Kinds",
)
def _remember(random: Generator, generator_settings: GeneratorSettings) -> Table:
    """After a string of random symbols, say which one came first. Each has a channel of its own."""
    _check_size(generator_settings.points, generator_settings.length * generator_settings.classes)
    symbols = random.integers(
        generator_settings.classes, size=(generator_settings.points, generator_settings.length)
    )
    symbols[:, 0] = np.arange(generator_settings.points) % generator_settings.classes
    return table_of_arrays(
        np.eye(generator_settings.classes)[symbols], np.array(list("ABCDE"))[symbols[:, 0]]
    )
