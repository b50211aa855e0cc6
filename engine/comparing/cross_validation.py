"""Every model judged on each fold in turn, after learning from the others. Test rows stay out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.classical.algorithm import Algorithm
from engine.classical.method import MethodSettings
from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.words import joined
from engine.comparing.folds import BASELINE, NETWORK, Attempt, Attempts, Fold
from engine.comparing.trials import Trial
from engine.data.dataset import Dataset
from engine.data.folds import Folding, deal_folds
from engine.data.split import TRAIN
from engine.experiments.experiment import Experiment
from engine.experiments.methods import Backpropagation
from engine.heads.r2 import target_variances
from engine.kernels.rows import Rows
from engine.training.setup import Setup

SIGNIFICANCE = 0.05

_MOST_NAMED = 4
_FEW_FOLDS = 10  # Then networks and other models are separate tasks, to keep all cores busy.


@dataclass(frozen=True, eq=False)
class Standing:
    name: str
    scores: Numbers  # of each finished fold
    row_scores: Numbers
    mean: float | None = None
    std: float | None = None
    failure: str = ""
    caveats: tuple[str, ...] = ()
    is_best: bool = False
    is_close: bool = False  # to the best: chance alone could make the difference


@dataclass(frozen=True, eq=False)
class CrossValidation:
    setup: Setup
    folding: Folding
    tasks: list[Fold]
    is_sampled: bool

    @classmethod
    def plan(
        cls,
        setup: Setup,
        others: Mapping[str, Experiment | MethodSettings],
        folds: int | None,
        most_rows: int | None = None,
    ) -> Self:
        """The network, the setup's own method, and the others, on all the rows or on so many."""
        own, dataset = setup.experiment, setup.dataset
        if dataset.problem.text:
            raise InputError(
                "Text is not cross-validated. A race or a sweep compares models of it."
            )
        whole = deal_folds(dataset, folds, own.data.seed)
        folding = whole.thinned(most_rows)
        trial = Trial.of(setup, {})
        variances = _target_variances(dataset, np.flatnonzero(folding.folds >= 0))
        others = {**others, **({} if setup.is_live else {own.method.kind: own})}
        contenders = {
            name: each if isinstance(each, Experiment) else own.changed(method=each)
            for name, each in (others | {NETWORK: Backpropagation()}).items()
        }
        groups: dict[bool, dict[str, Experiment]] = {False: {}, True: {}}
        for name, each in contenders.items():
            is_apart = isinstance(each.method, Algorithm) and len(folding.sizes) <= _FEW_FOLDS
            groups[is_apart][name] = each
        tasks = [
            Fold(trial, folding, number, group, variances)
            for number in range(len(folding.sizes))
            for group in filter(None, groups.values())
        ]
        return cls(setup, folding, tasks, folding.rows < whole.rows)

    @property
    def caveat(self) -> str:
        text = " A mixture is scored here by its most probable value, which does not aim at R²."
        text = text if self.setup.head.gives_distribution else ""
        if self.is_sampled:
            text += f" They were compared on a sample of {self.folding.rows:,} rows."
        return text

    def standings(self, finished: Mapping[int, Attempts]) -> list[Standing]:
        """From the tasks' results by index, each model's standing on the folds that are whole."""
        return self.standings_of(by_contender(self.tasks, finished))

    def verdict(self, standings: list[Standing], titles: Mapping[str, str]) -> str:
        return verdict(standings, titles) + self.caveat

    def standings_of(self, attempts: Mapping[str, Sequence[Attempt | str]]) -> list[Standing]:
        """The network comes first, and the baseline last."""
        names = sorted(attempts, key=lambda name: (name == BASELINE) - (name == NETWORK))
        standings = [_standing(name, attempts[name]) for name in names]
        scored = (each for each in standings if each.mean is not None)
        if (best := max(scored, key=lambda each: each.mean or 0.0, default=None)) is None:
            return standings
        held = float(self.folding.sizes.mean())
        learnt = np.sum(self.folding.parts(len(self.folding.sizes) // 2) == TRAIN)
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


def by_contender(
    tasks: Sequence[Fold], finished: Mapping[int, Attempts]
) -> dict[str, list[Attempt | str]]:
    """Each one's attempts at the folds whose tasks have all finished."""
    waiting = {task.number for index, task in enumerate(tasks) if index not in finished}
    folds: dict[int, Attempts] = {}
    for index, task in enumerate(tasks):
        if task.number not in waiting:
            folds.setdefault(task.number, {}).update(finished[index])
    names = [name for task in tasks if task.number == 0 for name in task.contenders]
    return {name: [fold[name] for fold in folds.values()] for name in (*names, BASELINE)}


def ranked(standings: Sequence[Standing]) -> list[Standing]:
    return sorted(standings, key=lambda each: math.inf if each.mean is None else -each.mean)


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
    rivals = joined(names) if len(names) <= _MOST_NAMED else f"{len(names)} others"
    return f"{titles[best.name]} is ahead, but its lead over {rivals} is too small to trust."


def _standing(name: str, results: Sequence[Attempt | str]) -> Standing:
    attempts = [each for each in results if isinstance(each, Attempt)]
    folds = [each.scores for each in attempts]
    if not folds or len(folds) < len(results):
        failure = next((each for each in results if isinstance(each, str)), "")
        return Standing(name, np.zeros(0), np.zeros(0), failure=failure)
    scores, rows = np.array([each.mean() for each in folds]), np.concatenate(folds)
    std = float(scores.std(ddof=1)) if len(scores) > 1 else None
    caveats = max((each.caveats for each in attempts), key=len)
    return Standing(name, scores, rows, float(rows.mean()), std, caveats=caveats)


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
