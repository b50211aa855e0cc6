"""Everything that the window draws of one moment in a run."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from engine.analysis.diagnosis import Diagnosis, diagnose
from engine.analysis.judging import Judgement, baseline, baselines
from engine.analysis.plane import Axes, Plane, make_plane
from engine.analysis.slices import Slicer, Surface, model_surface
from engine.analysis.surprises import bigram_scores
from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.data.split import PART_NAMES, TEST, TRAIN
from engine.heads.scores import Scorer, Scores
from engine.kernels.compiler import Kernel
from engine.kernels.memory import Array
from engine.models.fit import Fit
from engine.models.scores import scores_of
from engine.networks.network import Network, Weights
from engine.teaching.lesson import Challenge, Finding
from engine.training.run import Run
from engine.training.setup import Setup
from engine.views.held_out import HeldOut, is_judged_live
from engine.views.landmarks import landmarks
from engine.views.queries import Query, QueryContext
from engine.views.showcase import Example, Showcase, ShowcaseBuilder, TextShowcaseBuilder

PICTURED_UNITS = 16  # of each layer

_SCORING_MULTIPLICATIONS, _FEWEST_SCORED, _MOST_SHOWCASED = 4e8, 64, 1000


@dataclass(frozen=True)
class Viewpoint:
    """What the user has chosen to look at."""

    axes: Axes | None = None
    show_test: bool = False
    query: Query | None = None  # what the open page asks for
    first_units: tuple[int, ...] = ()  # the first pictured unit of the input and of each layer
    example: Example = None
    series: int = 0  # which of a forecast's is drawn
    challenge: Challenge | None = None  # a lesson's goal


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One moment of a run, with a surface for a table or a showcase for images and sequences."""

    run: Run
    viewpoint: Viewpoint
    plane: Plane
    weights: Weights
    surface: Surface | None
    showcase: Showcase | None
    units: list[range]  # which units are pictured, for the input and for each layer
    neurons: list[Array]  # the pictured units' values over the plane
    landmarks: Numbers
    scores: dict[str, Scores | None]
    training_scores: Scores | None  # None in a snapshot taken in haste
    is_estimate: bool  # whether the scores are of a sample of the rows
    baselines: dict[str, tuple[str, float | None]]  # each part's baseline: its title and score
    forecast_baselines: dict[str, float | None]  # all of the judged part's, if it has a horizon
    bigram_scores: Scores  # of the judged part, if it is text
    is_thorough: bool
    finding: object  # the answer to the viewpoint's query
    diagnosis: Diagnosis | None
    goal: list[Finding] | None  # how the viewpoint's challenge stands
    judgements: dict[int, Judgement]  # of a table's scored parts


class Observer:
    """Takes snapshots of runs that share a setup, on a network of its own."""

    def __init__(
        self, setup: Setup, viewpoint: Viewpoint, previous: "Observer | None" = None
    ) -> None:
        self.setup, self.viewpoint = setup, viewpoint
        dataset, architecture = setup.dataset, setup.architecture
        if (
            previous
            and previous.setup.dataset is dataset
            and previous.viewpoint.axes == viewpoint.axes
        ):
            self.plane: Plane = previous.plane
        else:
            self.plane = make_plane(dataset, viewpoint.axes, setup.experiment.data.extent)
        self._network = network = Network(architecture)
        firsts = [*viewpoint.first_units, *[0] * len(architecture.shapes)]
        sizes = [shape[0] for shape in architecture.shapes]
        sizes[0] = len(dataset.inputs.by_column) or sizes[0]
        self._units = [
            range(size)[first if first < size else 0 :][:PICTURED_UNITS]
            for size, first in zip(sizes, firsts, strict=False)
        ]
        parts = [dataset.judged_part, *([TEST] if viewpoint.show_test else [])]
        rows = {PART_NAMES[part]: dataset.rows(part) for part in parts if len(dataset.rows(part))}
        work = architecture.work
        if horizon := dataset.problem.horizon:
            work += horizon * (work + dataset.backtest.work)
        most = max(int(_SCORING_MULTIPLICATIONS / work), _FEWEST_SCORED)
        samples = {
            name: np.random.default_rng(0).permutation(each)[:most] for name, each in rows.items()
        }
        self._is_slow = any(len(each) > most for each in rows.values())
        scorer = Scorer(network, setup.objective)
        self._scorers = {name: scorer.prepare(each) for name, each in rows.items()}
        self._estimators = {
            name: scorer.prepare(each) for name, each in samples.items() if self._is_slow
        }
        is_quick = setup.training_rows <= most
        self._score_training = scorer.prepare(
            dataset.rows(TRAIN) if is_quick else setup.training_sample
        )
        self._scored: tuple[bytes, dict[str, Scores | None]] = (b"", {})
        self._baselines = {name: _baseline(dataset, PART_NAMES.index(name)) for name in rows}
        self._held_out = (
            HeldOut(dataset, show_test=viewpoint.show_test)
            if is_judged_live(setup.experiment, dataset)
            else None
        )
        showcased = samples[PART_NAMES[parts[0]]][:_MOST_SHOWCASED]
        self._painter: ShowcaseBuilder | Slicer
        if dataset.problem.text:
            self._painter = TextShowcaseBuilder(setup, network, showcased)
        elif dataset.is_shaped:
            self._painter = ShowcaseBuilder(setup.objective, network, showcased)
        else:
            self._painter = Slicer(setup, network, self.plane, self._units)

    def turned_to(self, viewpoint: Viewpoint) -> "Observer":
        """An observer for the viewpoint: this one, if only the query, example or goal differs."""
        if (
            replace(
                self.viewpoint,
                query=viewpoint.query,
                example=viewpoint.example,
                series=viewpoint.series,
                challenge=viewpoint.challenge,
            )
            != viewpoint
        ):
            return Observer(self.setup, viewpoint, self)
        self.viewpoint = viewpoint
        return self

    def kernels(self) -> set[Kernel]:
        return self._painter.kernels()

    def observe(self, run: Run, *, thorough: bool = False, in_haste: bool = False) -> Snapshot:
        """Take a snapshot. Only a thorough one has the slow parts: the finding and diagnosis."""
        viewpoint, painter = self.viewpoint, self._painter
        weights, surface, showcase, neurons = run.weights(), None, None, []
        self._network.load(weights)
        if isinstance(painter, Slicer):
            surface, neurons = self._surface(run, painter), painter.neurons()
        else:
            showcase = painter.build(
                run,
                viewpoint.example,
                viewpoint.series,
                show_test=viewpoint.show_test,
                in_haste=in_haste,
            )
        is_estimate, query = (
            in_haste and self._is_slow and not run.fit,
            viewpoint.query if thorough else None,
        )
        challenge = viewpoint.challenge if thorough and not is_estimate else None
        return Snapshot(
            run,
            viewpoint,
            self.plane,
            weights,
            surface,
            showcase,
            self._units,
            neurons,
            np.zeros((0, 2)) if run.fit else landmarks(run.setup, weights, self.plane),
            {name: each() for name, each in self._estimators.items()}
            if is_estimate
            else self._scores(run),
            None if in_haste or run.fit else self._score_training(),
            is_estimate,
            self._baselines,
            _forecast_baselines(run.dataset),
            bigram_scores(run.dataset, run.dataset.judged_part) if run.dataset.problem.text else {},
            thorough,
            query.take(QueryContext(run, self._network, self.plane, showcase)) if query else None,
            diagnose(run) if thorough else None,
            challenge.findings(run) if challenge else None,
            self._held_out.judge(run.model(), in_haste=in_haste) if self._held_out else {},
        )

    def _surface(self, run: Run, slicer: Slicer) -> Surface:
        return _surface_of_fit(run.fit, self.plane) if run.fit else slicer.surface()

    def _scores(self, run: Run) -> dict[str, Scores | None]:
        """The scores of each judged part. Slow ones are cached until the weights change."""
        if fit := run.fit:
            return {name: _scores_of_fit(fit, run.dataset, name) for name in self._scorers}
        key = self._network.memory.tobytes() if self._is_slow else b""
        if not key or key != self._scored[0]:
            self._scored = key, {name: score() for name, score in self._scorers.items()}
        return self._scored[1]


@functools.lru_cache(maxsize=1)
def _surface_of_fit(fit: Fit, plane: Plane) -> Surface:
    return model_surface(fit, plane, 144)


@functools.lru_cache(maxsize=2)
def _scores_of_fit(fit: Fit, dataset: Dataset, part: str) -> Scores | None:
    return scores_of(fit, dataset, dataset.rows(PART_NAMES.index(part)))


@functools.lru_cache(maxsize=1)
def _forecast_baselines(dataset: Dataset) -> dict[str, float | None]:
    found = baselines(dataset, dataset.rows(dataset.judged_part)) if dataset.problem.horizon else []
    return {each.baseline_title: each.score for each in found}


@functools.lru_cache(maxsize=2)
def _baseline(dataset: Dataset, part: int) -> tuple[str, float | None]:
    trivial = baseline(dataset, dataset.rows(part))
    return trivial.baseline_title, trivial.score
