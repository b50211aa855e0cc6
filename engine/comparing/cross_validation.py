"""Every model judged on each fold in turn, after learning from the others. Test rows stay out."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.analysis.judging import Judgement, baseline, judge
from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.comparing.trials import Trial
from engine.data.dataset import Dataset
from engine.data.folds import Folding, deal_folds
from engine.data.split import TEST, TRAIN, VALIDATION
from engine.experiments.experiment import Experiment
from engine.heads.r2 import row_r2, target_variances
from engine.kernels.rows import Rows
from engine.models.algorithm import Algorithm
from engine.models.network import NetworkModel
from engine.training.setup import Setup

NETWORK, BASELINE = "network", "baseline"
SIGNIFICANCE = 0.05

Contender = Experiment | Algorithm
FoldScores = dict[str, Numbers | str]  # by contender: each row's score, or why it has none


@dataclass(frozen=True, eq=False)
class Fold:
    """One fold's training and scoring, as a task for a worker."""

    trial: Trial
    folding: Folding
    number: int
    contenders: Mapping[str, Contender]
    variances: Numbers  # of the targets, over all folds: one fold may be too small to have any

    def __call__(self) -> FoldScores:
        trial = replace(self.trial, parts=self.folding.parts(self.number))
        dataset, rows = trial.setup().dataset, self.folding.held_out(self.number)
        scores: FoldScores = {BASELINE: self._score(baseline(dataset, rows))}
        for name, contender in self.contenders.items():
            try:
                if isinstance(contender, Algorithm):
                    scores[name] = self._score(judge(contender.fit(dataset), dataset, rows))
                else:
                    scores[name] = self._score_network(replace(trial, experiment=contender), rows)
            except InputError as error:
                scores[name] = str(error)
        return scores

    def _score_network(self, trial: Trial, rows: Rows) -> Numbers | str:
        """A part of the other folds chooses the epoch. Then it learns from them all, as the other
        models do, for that many epochs."""
        training, parts = trial.experiment.training, self.trial.parts
        assert parts is not None
        share = np.sum(parts == VALIDATION) / np.sum(parts != TEST)
        if share and (training.keep == "best" or training.patience):
            run, stopped = replace(trial, parts=self.folding.parts(self.number, share)).train()
            if stopped == "diverged":
                return "Training diverged."
            best = run.state.best if training.keep == "best" else None
            trial = trial.with_training(epochs=best.epoch if best else run.state.counters.epoch)
        run, stopped = trial.train()
        if stopped == "diverged":
            return "Training diverged."
        return self._score(judge(NetworkModel.of(run), run.dataset, rows))

    def _score(self, judgement: Judgement) -> Numbers:
        """A score for each row, whose mean is the accuracy or R²."""
        if judgement.dataset.has_classes:
            return np.asarray(judgement.hits.mean(axis=1))
        variances = self.variances[judgement.rows] if self.variances.ndim > 1 else self.variances
        return row_r2(judgement.answers, judgement.actual, variances)


@dataclass(frozen=True, eq=False)
class Standing:
    name: str
    scores: Numbers  # of each finished fold
    row_scores: Numbers
    mean: float | None = None
    std: float | None = None
    failure: str = ""
    is_best: bool = False
    is_close: bool = False  # to the best: chance alone could make the difference


@dataclass(frozen=True, eq=False)
class CrossValidation:
    setup: Setup
    folding: Folding
    tasks: list[Fold]

    @classmethod
    def plan(cls, setup: Setup, others: Mapping[str, Contender], folds: int | None) -> Self:
        folding = deal_folds(setup.dataset, folds, setup.experiment.data.seed)
        trial = Trial.of(setup, {})
        variances = _target_variances(setup.dataset, np.flatnonzero(folding.folds >= 0))
        contenders = {NETWORK: setup.experiment, **others}
        tasks = [Fold(trial, folding, n, contenders, variances) for n in range(len(folding.sizes))]
        return cls(setup, folding, tasks)

    @property
    def caveat(self) -> str:
        text = " A mixture is scored here by its most probable value, which does not aim at R²."
        return text if self.setup.head.gives_distribution else ""

    def standings(self, finished: Mapping[int, FoldScores]) -> list[Standing]:
        """Each model's standing, with the network first and the baseline last."""
        done = sorted(finished)
        standings = [
            _standing(name, [finished[fold][name] for fold in done])
            for name in (*self.tasks[0].contenders, BASELINE)
        ]
        scored = (each for each in standings if each.mean is not None)
        if (best := max(scored, key=lambda each: each.mean or 0.0, default=None)) is None:
            return standings
        held = float(self.folding.sizes.mean())
        learnt = np.sum(self.folding.parts(len(self.tasks) // 2) == TRAIN)
        # The best was picked after the fact, from several: Bonferroni's correction allows for it.
        least_chance = SIGNIFICANCE / (len(standings) - 1)
        return [
            replace(
                each,
                is_best=each is best,
                is_close=each is not best
                and each.mean is not None
                and chance_of_gap(
                    _even_gaps(best.scores, each.scores),
                    best.row_scores - each.row_scores,
                    held / learnt,
                )
                > least_chance,
            )
            for each in standings
        ]


def _even_gaps(ours: Numbers, theirs: Numbers) -> Numbers:
    """Each fold's gap as if all were equally hard, or one busy season would hide a clear lead."""
    errors = (2 - ours - theirs).clip(min=1e-9)
    return np.asarray((ours - theirs) / errors * errors.mean())


def chance_of_gap(by_fold: Numbers, by_row: Numbers, held_to_learnt: float) -> float:
    """How likely two equally good models are to differ by this much.

    The gap's variance is what the rows or the folds suggest, whichever is greater. Nadeau and
    Bengio's factor widens it, as the folds share their training rows.
    """
    if len(by_fold) < 2 or not by_row.any():
        return 1.0
    variance = max(gaps.var(ddof=1) / len(gaps) for gaps in (by_fold, by_row))
    error = math.sqrt(variance * (1 + len(by_fold) * held_to_learnt))
    return math.erfc(abs(by_row.mean()) / error / math.sqrt(2)) if error else 0.0


def verdict(standings: list[Standing], titles: Mapping[str, str]) -> str:
    best = next((each for each in standings if each.is_best), None)
    if best is None:
        return ""
    close = [each.name for each in standings if each.is_close]
    if best.name == BASELINE or BASELINE in close:
        return "No model is clearly better than the baseline, which learns nothing."
    if not close:
        return f"{titles[best.name]} is best, by more than chance would explain."
    names = [titles[name] for name in close]
    rivals = " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
    return f"{titles[best.name]} is ahead, but its lead over {rivals} is too small to trust."


def _standing(name: str, results: list[Numbers | str]) -> Standing:
    folds = [each for each in results if not isinstance(each, str)]
    if not folds or len(folds) < len(results):
        failure = next((each for each in results if isinstance(each, str)), "")
        return Standing(name, np.zeros(0), np.zeros(0), failure=failure)
    scores, rows = np.array([each.mean() for each in folds]), np.concatenate(folds)
    std = float(scores.std(ddof=1)) if len(scores) > 1 else None
    return Standing(name, scores, rows, float(rows.mean()), std)


def _target_variances(dataset: Dataset, rows: Rows) -> Numbers:
    if dataset.has_classes:
        return np.ones(1)
    if not dataset.problem.horizon:
        variances = target_variances(dataset.raw_targets(rows), pooled=dataset.targets.are_alike)
    elif (variances := dataset.backtest.variances(rows)) is not None:  # Each row has its own.
        variances = variances[np.searchsorted(rows, np.arange(len(dataset.parts))) % len(rows)]
    if variances is None:
        raise InputError("A target has the same value in every row, so R² cannot compare models.")
    return variances
