"""Finding the best model by cross-validation: one method, or a blend. Test rows stay out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.classical.algorithm import Algorithm
from engine.classical.algorithms import GradientBoosting, LinearSvm
from engine.classical.method import FittedMethod
from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.comparing.cross_validation import (
    CrossValidation,
    Standing,
    by_contender,
    ranked,
    verdict,
)
from engine.comparing.folds import BASELINE, ENSEMBLE, NETWORK, Attempt, Attempts
from engine.comparing.trials import Trial
from engine.experiments.editing import use_method
from engine.experiments.methods import TRAINED_NETWORK, Backpropagation, Blend, Ensemble
from engine.experiments.suggestion import suited
from engine.models.fit import Fit
from engine.training.edits import apply_edit, keeps_fit
from engine.training.fitting import fit
from engine.training.run import Run
from engine.training.setup import Setup

BLEND, USUAL_FOLDS, MOST_ROWS = "blend", 4, 50_000

_SUGGESTED, _SLOW_BOOSTING = "suggested_ensemble", "slow_boosting"
_TITLES = {
    NETWORK: "Your network",
    ENSEMBLE: "Ensemble of yours",
    _SUGGESTED: "Suggested ensemble",
    _SLOW_BOOSTING: "Slow boosting",
    BLEND: "Blend",
    BASELINE: "Baseline",
}
_BLEND_STEPS = 8
_NETWORK_WORK = 7e11  # multiplications on the way forward, for all folds: 20 s on two cores
_MOST_SLOWLY_BOOSTED = 2e6  # values in all the encoded rows, times the trees in a stage


@dataclass(frozen=True, eq=False)
class Search:
    validation: CrossValidation
    methods: Mapping[str, FittedMethod]  # what each contender is kept as

    @classmethod
    def plan(cls, setup: Setup, models: Mapping[str, Algorithm], folds: int | None) -> Self:
        dataset, own = setup.dataset, setup.experiment.changed(method=Backpropagation())
        if reason := Ensemble().refusal(dataset):
            raise InputError(f"Every other model {reason}.")
        designs, suggested = {ENSEMBLE: Ensemble()}, suited(own, dataset)
        training = suggested.training.changed(class_weights=own.training.class_weights)
        if (suggested.layers, training) != (own.layers, own.training):
            designs[_SUGGESTED] = Ensemble(layers=suggested.layers, training=suggested.training)
        methods: dict[str, FittedMethod] = {}
        for (name, design), experiment in zip(designs.items(), (own, suggested), strict=False):
            count = _affordable(Setup(experiment, dataset), _NETWORK_WORK / len(designs))
            methods[name] = design.changed(networks=count)
        # A linear SVM is slow, and much like logistic or ridge regression.
        methods |= {
            name: each
            for name, each in models.items()
            if each.applies_to(dataset) and not isinstance(each, LinearSvm)
        }
        stage = max(len(dataset.targets.classes) - 1, len(dataset.targets.names))
        if "gradient_boosting" in methods and stage**2 * dataset.x.size < _MOST_SLOWLY_BOOSTED:
            methods[_SLOW_BOOSTING] = GradientBoosting(trees=200, leaves=6, rate=0.05, choice=0.3)
        others = {name: own.changed(method=each) for name, each in methods.items()}
        validation = CrossValidation.plan(Setup(own, dataset), others, folds, MOST_ROWS)
        return cls(validation, {NETWORK: TRAINED_NETWORK, **methods})

    @property
    def titles(self) -> dict[str, str]:
        return {name: each.title for name, each in self.methods.items()} | _TITLES

    def standings(self, finished: Mapping[int, Attempts]) -> list[Standing]:
        """With the blend's among them, if one can be made."""
        attempts = by_contender(self.validation.tasks, finished)
        parts, folds = _parts(attempts), len(attempts[BASELINE])
        if folds > 1 and len(_final_shares(attempts)) > 1:
            # Each fold is scored with shares that were chosen without it.
            grams = [_gram(parts, fold) for fold in range(folds)]
            whole = np.sum(grams, axis=0)
            attempts[BLEND] = [
                _blended([each[fold] for each in parts.values()], _shares(whole - gram))
                for fold, gram in enumerate(grams)
            ]
        return self.validation.standings_of(attempts)

    def methods_of(self, finished: Mapping[int, Attempts]) -> dict[str, FittedMethod]:
        """With the blend among them, if it has more than one part."""
        shares = _final_shares(by_contender(self.validation.tasks, finished))
        if len(shares) < 2:
            return dict(self.methods)
        parts = [self.methods[name] for name in shares]
        return {**self.methods, BLEND: Blend().changed(parts=parts, shares=list(shares.values()))}

    def winner(self, finished: Mapping[int, Attempts]) -> str:
        """The blend, which is the steadier choice, unless one model is clearly better."""
        standings = {each.name: each for each in self.standings(finished)}
        if _kept_blend(list(standings.values())):
            return BLEND
        scored = (name for name in self.methods if standings[name].mean is not None)
        if not (name := max(scored, key=lambda n: standings[n].mean or 0, default="")):
            raise InputError(f"No model could be fitted. {standings[NETWORK].failure}")
        return name

    def verdict(self, standings: list[Standing], titles: Mapping[str, str]) -> str:
        is_behind = (blend := _kept_blend(standings)) and not blend.is_best
        reason = " The blend is kept, as the steadier choice." if is_behind else ""
        return verdict(standings, titles) + reason + self.validation.caveat


def fit_winner(trial: Trial, method: FittedMethod) -> Fit:
    """A task for a worker."""
    dataset = trial.setup().dataset
    return fit(Setup(trial.experiment.changed(method=method), dataset), dataset)


def with_winner(run: Run, winner: Fit) -> Run:
    edit = use_method(run.experiment, winner.experiment.method)
    if not keeps_fit(winner.experiment, edit):
        raise InputError("The settings changed during the search, so its winner was not kept.")
    edited = apply_edit(run, edit)
    return replace(edited, fit=replace(winner, signature=run.dataset.signature))


def _kept_blend(standings: Sequence[Standing]) -> Standing | None:
    """With few rows every model is close to the best, so the blend must also beat most of them."""
    order = ranked([each for each in standings if each.mean is not None])
    leaders = order[: (len(order) + 1) // 2]
    return next((e for e in leaders if e.name == BLEND and (e.is_best or e.is_close)), None)


def _affordable(setup: Setup, work: float) -> int:
    """How many networks an ensemble may have. Each fold trains one more, to choose the epoch."""
    visits = setup.experiment.training.epochs * min(setup.training_rows, MOST_ROWS)
    trainings = work / max(visits * (setup.architecture.work + 2000), 1) / (USUAL_FOLDS + 1)
    return int(np.clip(trainings - 1, 1, Ensemble().networks))


def _parts(attempts: Mapping[str, Sequence[Attempt | str]]) -> dict[str, list[Attempt]]:
    """The contenders that a blend may have. The network is in its ensemble already."""
    usable = {
        name: [each for each in folds if isinstance(each, Attempt) and each.can_blend]
        for name, folds in attempts.items()
        if name != NETWORK
    }
    return {name: folds for name, folds in usable.items() if 0 < len(folds) == len(attempts[name])}


def _final_shares(attempts: Mapping[str, Sequence[Attempt | str]]) -> dict[str, float]:
    """The shares that all the folds choose, largest first, leaving out those of zero."""
    if not (parts := _parts(attempts)):
        return {}
    gram = np.sum([_gram(parts, fold) for fold in range(len(attempts[BASELINE]))], axis=0)
    shares = dict(zip(parts, _shares(gram).round(3).tolist(), strict=True))
    return {n: shares[n] for n in sorted(shares, key=lambda n: -shares[n]) if shares[n]}


def _gram(parts: Mapping[str, Sequence[Attempt]], fold: int) -> Numbers:
    """G, for which a blend with the shares s has the squared error sᵀ G s on the fold."""
    misses = np.array([e[fold].truth.misses(e[fold].answers).ravel() for e in parts.values()])
    return np.asarray(misses @ misses.T)


def _shares(gram: Numbers) -> Numbers:
    """Caruana's ensemble selection: add, again and again, the model that helps the mean most."""
    counts, means = np.zeros(len(gram)), []
    for step in range(1, _BLEND_STEPS + 1):
        counts[np.argmin(2 * gram @ counts + gram.diagonal())] += 1
        means.append(counts / step)
    return min(means, key=lambda shares: float(shares @ gram @ shares))


def _blended(attempts: Sequence[Attempt], shares: Numbers) -> Attempt:
    truth, answers = attempts[0].truth, np.tensordot(shares, [e.answers for e in attempts], 1)
    used = (each for each, share in zip(attempts, shares, strict=True) if share)
    caveats = dict.fromkeys(caveat for each in used for caveat in each.caveats)
    return Attempt(truth, answers, truth.scores(answers), tuple(caveats))
