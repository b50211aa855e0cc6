"""Snapshots of a generative run, and the queries that its views can have answered."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.generating.codes import Codes, codes
from engine.analysis.generating.denoising import Denoising, denoising
from engine.analysis.generating.duel import DiscriminatorMap, Duel, duel
from engine.analysis.generating.halves import grid_points, lifted, with_class
from engine.analysis.generating.verdict import Verdict, verdict
from engine.analysis.plane import Plane
from engine.common.numerics import Numbers
from engine.common.shapes import Indices
from engine.generative.diffusion import Diffusion
from engine.generative.gan import Gan
from engine.generative.method import GenerativeMethod, halves
from engine.generative.vae import Vae
from engine.heads.generating import GeneratorEnds
from engine.kernels.compiler import Kernel
from engine.kernels.memory import Array
from engine.models.generator import Drawing, Generator, Seeds
from engine.networks.probe import Probe
from engine.training.generating import generator_of
from engine.training.setup import Setup
from engine.views.queries import QueryContext

SHEET_ROWS, MOST_SHEET_CLASSES = 8, 12

_POINTS, _RESOLUTION = 768, 28


@dataclass(frozen=True, eq=False)
class SampleScene:
    x: Array  # samples, scaled as the data is
    classes: Indices | None  # if they were asked for by class
    columns: int  # of a sheet of pictures
    opinion: Numbers | None  # a discriminator's, over the plane
    examples: dict[int, Array]  # by depth: the picture that one row leaves there


class ScenePainter:
    """Draws samples and the neurons' pictures: planned once, and run as the weights change."""

    def __init__(
        self, setup: Setup, generator: Generator, plane: Plane, units: list[range]
    ) -> None:
        space, method, ends = generator.space, generator.method, setup.ends
        assert isinstance(ends, GeneratorEnds)
        is_by_column = 0 < len(space.classes) <= MOST_SHEET_CLASSES
        each = max(SHEET_ROWS // max(len(space.classes), 1), 1)
        self._columns = each * len(space.classes) if is_by_column else SHEET_ROWS
        seeds = generator.seeds(SHEET_ROWS * self._columns if space.is_picture else _POINTS)
        if space.is_picture and is_by_column:
            seeds = Seeds(seeds.noise, np.arange(len(seeds.noise)) % self._columns // each)
        self._drawing, self._has_classes = Drawing(generator, seeds), bool(space.classes)
        has_opinion = isinstance(method, Gan) and space.width == 2
        self._opinion = DiscriminatorMap(generator, plane) if has_opinion else None
        self._plan_neurons(setup, generator, plane, units)
        self._whole = ends.picture_depths(setup.architecture)

    def _plan_neurons(
        self, setup: Setup, generator: Generator, plane: Plane, units: list[range]
    ) -> None:
        """Each network is pictured over its own plane, of data or of codes. A real row follows."""
        grid = plane.grid(_RESOLUTION)
        rows = np.vstack([np.resize(grid, (_RESOLUTION**2, grid.shape[1])), setup.dataset.x[:1]])
        points = np.vstack([grid_points(_RESOLUTION)[::-1].reshape(-1, 2), [0, 0]])
        inputs = generator.method.network_inputs(
            rows, lambda width: lifted(points, width), setup.architecture
        )
        networks = halves(generator.network) if len(inputs) > 1 else [generator.network]
        ends, self._probes, first = setup.ends, [], 0
        assert isinstance(ends, GeneratorEnds)
        whole, self._units = ends.picture_depths(setup.architecture), units
        for network, x in zip(networks, inputs, strict=True):
            depths = range(bool(first), len(network.architecture.layers) + 1)
            taps = {
                depth: slice(None)
                if first + depth in (0, *whole)
                else slice(units[first + depth].start, units[first + depth].stop)
                for depth in depths
            }
            self._probes.append(Probe(network, with_class(generator, x, 0), taps))
            first += len(network.architecture.layers)

    def kernels(self) -> set[Kernel]:
        probes = [*self._probes, *([self._opinion.probe] if self._opinion else [])]
        return self._drawing.program.kernels().union(*(each.program.kernels() for each in probes))

    def paint(self) -> tuple[SampleScene, list[Array]]:
        """The scene, and pictures of the input and of each layer, as [unit, up, across]."""
        values = [each for probe in self._probes for each in probe.run().values()]
        x, classes = self._drawing.encoded(), self._drawing.seeds.classes
        examples = {depth: values[depth][: x.shape[1], -1] for depth in self._whole}
        for depth in {0, *self._whole}:  # Where a picture is one unit, the last values follow it.
            own, units = values[depth], self._units[depth]
            own = own[x.shape[1] - 1 :] if depth in self._whole else own
            values[depth] = own[units.start : units.stop]
        neurons = [each[:, :-1].reshape(len(each), _RESOLUTION, _RESOLUTION) for each in values]
        opinion = self._opinion() if self._opinion else None
        scene = SampleScene(
            x, classes if self._has_classes else None, self._columns, opinion, examples
        )
        return scene, neurons


def _generator(context: QueryContext, kind: type) -> Generator | None:
    """None while the page of another method is still open."""
    is_own = isinstance(context.run.experiment.method, kind)
    return generator_of(context.run.setup, context.network) if is_own else None


@dataclass(frozen=True)
class DenoisingQuery:
    chosen: int

    def take(self, context: QueryContext) -> Denoising | None:
        generator = _generator(context, Diffusion)
        return denoising(generator, context.plane, self.chosen) if generator else None


@dataclass(frozen=True)
class CodesQuery:
    chosen: int
    ends: tuple[int, int]

    def take(self, context: QueryContext) -> Codes | None:
        generator = _generator(context, Vae)
        return codes(generator, context.run.dataset, self.chosen, self.ends) if generator else None


@dataclass(frozen=True)
class DuelQuery:
    chosen: int

    def take(self, context: QueryContext) -> Duel | None:
        generator = _generator(context, Gan)
        return duel(generator, context.plane, self.chosen) if generator else None


@dataclass(frozen=True)
class VerdictQuery:
    def take(self, context: QueryContext) -> Verdict | None:
        generator = _generator(context, GenerativeMethod)
        return verdict(generator, context.run.dataset) if generator else None
