"""Drawing samples from a generative method's trained networks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import Indices
from engine.common.words import listed
from engine.data.labels import match_labels
from engine.data.sample_form import SampleForm
from engine.data.target_encoding import TargetEncoding
from engine.generative.method import GenerativeMethod, Source, Space, one_hot
from engine.kernels.compiler import Step
from engine.kernels.memory import Array, allocate
from engine.kernels.program import Program
from engine.kernels.rows import KEY, MAX_LANES, Feed
from engine.models.network import NetworkModel
from engine.models.predictor import Predictor
from engine.networks.network import Network

MAX_SAMPLES, MAX_SAMPLE_VALUES = 1_000_000, 50_000_000

_PIECE = 64 * MAX_LANES  # samples


class Samples(NamedTuple):
    values: Numbers  # [sample, value], in the data's own units
    classes: Indices  # all 0 if there are none


@dataclass(frozen=True, eq=False)
class Seeds:
    """What some samples start from."""

    noise: Array  # [sample, number]
    classes: Indices
    key: int = 0  # for the noise that is added on the way
    temperature: float = 1.0


@dataclass(frozen=True, eq=False)
class Generator:
    """It follows the network's weights as they change."""

    method: GenerativeMethod
    targets: TargetEncoding
    network: Network

    @classmethod
    def of(cls, model: Predictor) -> "Generator":
        method = model.experiment.method
        assert isinstance(method, GenerativeMethod)
        assert isinstance(model, NetworkModel)
        return cls(method, model.signature.targets, model.network)

    @property
    def space(self) -> Space:
        return self.method.space(self.targets)

    @property
    def form(self) -> SampleForm:
        assert self.targets.samples
        return self.targets.samples

    @property
    def noise_width(self) -> int:
        return self.method.noise_width(self.network.architecture, self.space)

    def class_named(self, name: str) -> int:
        if not (classes := self.space.classes):
            raise InputError("This model has learnt no classes, so none can be asked for.")
        if (index := match_labels([name.strip()], classes)[0]) < 0:
            raise InputError(f"“{name}” is not one of its classes, which are {listed(classes)}.")
        return int(index)

    def seeds(
        self, count: int, seed: int = 0, chosen: int | None = None, temperature: float = 1.0
    ) -> Seeds:
        """Unless one is chosen, the classes have the shares that they have in training."""
        noises, picks = np.random.default_rng([seed, 3]).spawn(2)
        noise = temperature * noises.standard_normal((count, self.noise_width), np.float32)
        classes = np.full(count, chosen or 0)
        if self.space.classes and chosen is None:  # Golden steps are fair however few are taken.
            places = (picks.random() + np.arange(count) * (5**0.5 - 1) / 2) % 1
            classes = np.searchsorted(np.cumsum(self.form.counts) / sum(self.form.counts), places)
        return Seeds(noise, classes, seed, temperature)

    def one_hot(self, classes: Indices) -> Array:
        return one_hot(classes, len(self.space.classes))

    def plan_source(self, seeds: Seeds, feed: Feed) -> tuple[list[Step], Source]:
        """The steps that fetch a chunk's noise and classes, and where they put them."""
        feed.cursor[KEY], tables = seeds.key, (seeds.noise, self.one_hot(seeds.classes))
        noise, classes = buffers = [allocate(table.shape[1], feed.lanes) for table in tables]
        steps = [feed.gather(*pair) for pair in zip(buffers, tables, strict=True) if pair[1].size]
        return steps, Source(feed, noise, classes, seeds.temperature)

    def finished(self, x: Array | Numbers) -> Numbers:
        """Scaled samples in their own units, within the data's limits."""
        assert self.targets.scaler
        return self.form.finished(self.targets.scaler.unscale(np.nan_to_num(x).astype(float)))

    def pieces(
        self, count: int, seed: int = 0, chosen: int | None = None, temperature: float = 1.0
    ) -> Iterator[Samples]:
        """So many samples, some at a time."""
        if count > (most := min(MAX_SAMPLES, MAX_SAMPLE_VALUES // self.space.width)):
            raise InputError(f"The limit for this data is {most:,} samples at a time.")
        return self._pieces(self.seeds(count, seed, chosen, temperature))

    def _pieces(self, seeds: Seeds) -> Iterator[Samples]:
        for first in range(0, len(seeds.noise), _PIECE):
            rows = slice(first, first + _PIECE)
            piece = replace(
                seeds,
                noise=seeds.noise[rows],
                classes=seeds.classes[rows],
                key=(seeds.key << 24) + first,
            )
            yield Samples(self.finished(Drawing(self, piece).run()), piece.classes)

    def to_onnx(self, graph: OnnxGraph, noise: str, classes: str) -> str:
        """The finished samples. `classes` is read only if the method has learnt any."""
        assert self.targets.scaler
        rows = np.eye(len(self.space.classes))
        one_hot = [graph.add("Gather", rows, classes)] if len(rows) else []
        x = self.method.sampling_in_onnx(graph, self.network, noise, one_hot)
        x, form = self.targets.scaler.unscale_in_onnx(graph, x), self.form
        x = graph.add("Min", graph.add("Max", x, form.lowest), form.highest)
        return graph.add("Where", graph.constant(form.are_whole, bool), graph.add("Round", x), x)


class Drawing:
    """The samples of some seeds: planned once, and drawn again as the weights change."""

    def __init__(self, generator: Generator, seeds: Seeds) -> None:
        self._generator, self.seeds, count = generator, seeds, len(seeds.noise)
        feed = Feed(MAX_LANES)
        fetch, source = generator.plan_source(seeds, feed)
        steps, x = generator.method.plan_sampling(generator.network, source)
        self._kept = allocate(len(x), -(-count // feed.lanes) * feed.lanes)
        collect = feed.collect(self._kept, x)
        self.program = Program([feed.over(np.arange(count), [*fetch, *steps, collect])])

    def run(self) -> Array:
        """The samples as the network gives them, a row for each."""
        self.program.run()
        return self._kept[:, : len(self.seeds.noise)].T

    def encoded(self) -> Array:
        """The finished samples, scaled as the data is."""
        return self._generator.targets.encode(self._generator.finished(self.run()))
