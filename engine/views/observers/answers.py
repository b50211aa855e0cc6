"""Snapshots of a model that answers for rows."""

import functools
from dataclasses import replace

import numpy as np

from engine.analysis.judging import baseline, baselines
from engine.analysis.plane import Plane
from engine.analysis.slices import Slicer, Surface, model_surface
from engine.analysis.surprises import bigram_scores
from engine.data.dataset import Dataset
from engine.data.split import PART_NAMES, TRAIN
from engine.heads.scores import Scorer, Scores
from engine.kernels.compiler import Kernel
from engine.models.fit import Fit
from engine.models.scores import scores_of
from engine.training.run import Run
from engine.views.held_out import HeldOut, is_judged_live
from engine.views.landmarks import landmarks
from engine.views.observers.base import Observer
from engine.views.showcase import ShowcaseBuilder, TextShowcaseBuilder
from engine.views.snapshot import Snapshot

_SCORING_MULTIPLICATIONS, _FEWEST_SCORED, _MOST_SHOWCASED = 4e8, 64, 1000


class AnswerObserver(Observer):
    def kernels(self) -> set[Kernel]:
        return self._painter.kernels()

    def _count_units(self) -> list[int]:
        first, *sizes = (shape[0] for shape in self.setup.architecture.shapes)
        return [len(self.setup.dataset.inputs.by_column) or first, *sizes]

    def _plan(self) -> None:
        setup, dataset, network = self.setup, self.setup.dataset, self._network
        rows = {PART_NAMES[part]: dataset.rows(part) for part in self._parts}
        work = setup.architecture.work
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
        self._score_training = scorer.prepare(dataset.rows(TRAIN) if is_quick else setup.curve_rows)
        self._scored: tuple[bytes, dict[str, Scores | None]] = (b"", {})
        self._baselines = {name: _baseline(dataset, PART_NAMES.index(name)) for name in rows}
        self._held_out = (
            HeldOut(dataset, show_test=self.viewpoint.show_test)
            if is_judged_live(setup.experiment, dataset)
            else None
        )
        showcased = samples[PART_NAMES[dataset.judged_part]][:_MOST_SHOWCASED]
        self._painter: ShowcaseBuilder | Slicer
        if dataset.problem.text:
            self._painter = TextShowcaseBuilder(setup, network, showcased)
        elif dataset.is_shaped:
            self._painter = ShowcaseBuilder(setup.objective, network, showcased)
        else:
            self._painter = Slicer(setup, network, self.plane, self._units)

    def _filled(self, bare: Snapshot, *, in_haste: bool) -> Snapshot:
        run, dataset, viewpoint, painter = bare.run, bare.run.dataset, self.viewpoint, self._painter
        if isinstance(painter, Slicer):
            bare = replace(bare, surface=self._surface(run, painter), neurons=painter.neurons())
        else:
            example, series, show_test = viewpoint.example, viewpoint.series, viewpoint.show_test
            showcase = painter.build(run, example, series, show_test=show_test, in_haste=in_haste)
            bare = replace(bare, showcase=showcase)
        is_estimate = in_haste and self._is_slow and not run.fit
        estimates = {name: each() for name, each in self._estimators.items() if is_estimate}
        held_out = self._held_out
        return replace(
            bare,
            landmarks=bare.landmarks if run.fit else landmarks(run.setup, bare.weights, self.plane),
            scores=estimates or self._scores(run),
            training_scores=None if in_haste or run.fit else self._score_training(),
            is_estimate=is_estimate,
            baselines=self._baselines,
            forecast_baselines=_forecast_baselines(dataset),
            bigram_scores=bigram_scores(dataset, dataset.judged_part)
            if dataset.problem.text
            else {},
            judgements=held_out.judge(run.model(), in_haste=in_haste) if held_out else {},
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
