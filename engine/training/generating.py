"""A generative method on its data: the rows that it learns from, its losses and its scores."""

import functools
import math
from collections.abc import Callable

import numpy as np

from engine.common.numerics import Numbers
from engine.common.shapes import Indices
from engine.data.dataset import Dataset
from engine.data.split import TRAIN
from engine.generative.fidelity import SCORES, Yardstick, nearest_distances
from engine.generative.method import Batch, GenerativeMethod
from engine.heads.scores import Scores
from engine.kernels.compiler import Step
from engine.kernels.memory import Array, allocate, scalars
from engine.kernels.noise import Noise, add_scaled
from engine.kernels.program import Program
from engine.kernels.rows import Feed, Rows
from engine.models.generator import Drawing, Generator
from engine.networks.network import Network
from engine.training.setup import Setup

BASELINE_TITLE = "One Gaussian"

_SCORED, _SCORED_IF_WIDE, _WIDE = 1024, 512, 32
_COMPARED_VALUES = 3_000_000  # of the training rows that are searched for a sample's original


def generator_of(setup: Setup, network: Network) -> Generator:
    method = setup.experiment.method
    assert isinstance(method, GenerativeMethod)
    return Generator(method, setup.dataset.targets, network)


def plan_batch(
    generator: Generator, dataset: Dataset, feed: Feed, updates: Indices, *, is_learning: bool
) -> tuple[list[Step], Batch]:
    """The steps that fetch a chunk's real rows, and the batch that holds them."""
    x, noise = allocate(dataset.x.shape[1], feed.lanes), Noise(feed)
    classes, steps = allocate(len(generator.space.classes), feed.lanes), [feed.gather(x, dataset.x)]
    if len(classes):
        steps.append(feed.gather(classes, generator.one_hot(dataset.sample_classes)))
    if is_learning and (smoothing := generator.method.smoothing):
        jog, spread = allocate(*x.shape), smoothing * _spacing(dataset) / math.sqrt(len(x))
        steps += [noise.normal(jog), add_scaled(x, x, jog, scalars(1, spread))]
    return steps, Batch(feed, noise, x, classes, updates, is_learning)


@functools.lru_cache(maxsize=2)
def _spacing(dataset: Dataset) -> float:
    """The usual distance from a training row to its nearest neighbour."""
    x = dataset.x[np.random.default_rng(0).permutation(compared_rows(dataset))]
    asked = min(max(len(x) // 5, 1), 256)
    return float(np.median(nearest_distances(x[:asked], x[asked:]))) if len(x) > 1 else 0.0


def scored_rows(dataset: Dataset, part: int) -> Rows:
    rows = dataset.whole_rows(part)
    return np.sort(np.random.default_rng(0).permutation(rows)[: sample_count(dataset)])


def compared_rows(dataset: Dataset) -> Rows:
    """The training rows among which a sample's original is looked for."""
    rows = dataset.whole_rows(TRAIN)
    most = min(max(_COMPARED_VALUES // dataset.x.shape[1], 1000), 20_000)
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])


@functools.lru_cache(maxsize=4)
def yardstick(dataset: Dataset, part: int) -> Yardstick:
    training = None if part == TRAIN else dataset.x[compared_rows(dataset)]
    return Yardstick(dataset.x[scored_rows(dataset, part)], training)


def sample_count(dataset: Dataset) -> int:
    return _SCORED_IF_WIDE if dataset.x.shape[1] > _WIDE else _SCORED


@functools.lru_cache(maxsize=4)
def gaussian_scores(dataset: Dataset, part: int) -> dict[str, float]:
    """The scores of one Gaussian with the training rows' mean and covariance: the baseline."""
    x, targets = dataset.x[scored_rows(dataset, TRAIN)].astype(float), dataset.targets
    assert targets.scaler
    assert targets.samples
    mixes = np.random.default_rng(0).normal(size=(sample_count(dataset), len(x)))
    drawn = x.mean(axis=0) + mixes @ (x - x.mean(axis=0)) / np.sqrt(len(x))
    finished = targets.samples.finished(targets.scaler.unscale(drawn))
    return yardstick(dataset, part).scores(targets.encode(finished))


class SampleScorer:
    """Scores a network's present weights, always on the same rows and the same noise."""

    def __init__(self, setup: Setup, network: Network, updates: Indices) -> None:
        self._dataset, self._updates = setup.dataset, updates
        self.generator = generator_of(setup, network)
        self.drawing = Drawing(self.generator, self.generator.seeds(sample_count(setup.dataset)))
        self._losses: Callable[[int], tuple[Program, Numbers, int]] = functools.cache(self._plan)

    def losses(self, part: int) -> dict[str, float]:
        program, tally, rows = self._losses(part)
        tally[:] = 0
        program.run()
        losses = dict(zip(self.generator.method.losses, (tally / rows).tolist(), strict=True))
        return {"loss": sum(losses.values())} | losses

    def scores(self, part: int, samples: Array) -> Scores | None:
        """The loss, and the scores of these samples. None if the part has no rows."""
        if not len(self._dataset.rows(part)):
            return None
        loss = self.losses(part)["loss"]
        scores = {"copying": None} | yardstick(self._dataset, part).scores(samples)
        ordered = {name: scores[name] for name in SCORES}
        return {"loss": loss if np.isfinite(loss) else None, **ordered}

    def programs(self) -> list[Program]:
        return [self.drawing.program, self._losses(TRAIN)[0]]

    def _plan(self, part: int) -> tuple[Program, Numbers, int]:
        generator, network = self.generator, self.generator.network
        feed, tally = network.architecture.feed(), np.zeros(len(generator.method.losses))
        fetch, batch = plan_batch(generator, self._dataset, feed, self._updates, is_learning=False)
        phases = generator.method.plan_learning(
            network, batch, allocate(len(network.memory)), tally
        )
        steps = [*fetch, *(step for phase in phases for step in phase.forward)]
        rows = np.resize(scored_rows(self._dataset, part), sample_count(self._dataset))
        return Program([feed.over(rows, steps)]), tally, len(rows)
