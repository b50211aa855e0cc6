"""One fold of a cross-validation: models learn from the other folds, and answer for this one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from engine.analysis.judging import Judgement, baseline, judge
from engine.classical.algorithm import Algorithm
from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.comparing.trials import Trial
from engine.data.dataset import Dataset
from engine.data.folds import Folding
from engine.data.settings import Data
from engine.data.split import TEST, VALIDATION
from engine.data.target_encoding import TargetEncoding
from engine.experiments.experiment import Experiment
from engine.experiments.methods import Backpropagation, Ensemble
from engine.heads.r2 import row_r2
from engine.models.predictor import Predictor
from engine.training.fitting import fit
from engine.training.setup import Setup

NETWORK, ENSEMBLE, BASELINE = "network", "ensemble", "baseline"


@dataclass(frozen=True, eq=False)
class Truth:
    """What a fold's rows really are."""

    targets: TargetEncoding
    actual: Numbers
    variances: Numbers  # of the targets, over all folds: one fold may be too small to have any

    def scores(self, answers: Numbers) -> Numbers:
        """A score for each row, whose mean is the accuracy or R²."""
        if self.targets.class_lists:
            return np.asarray(np.mean(self.targets.likeliest(answers) == self.actual, axis=1))
        return row_r2(answers, self.actual, self.variances)

    def misses(self, answers: Numbers) -> Numbers:
        """Errors whose mean square is the Brier score or 1 − R², give or take a factor."""
        if classes := self.targets.classes:
            return np.asarray(answers - (self.actual == np.arange(len(classes))))
        return np.asarray((answers - self.actual) / np.sqrt(self.variances))


@dataclass(frozen=True, eq=False)
class Attempt:
    """A model's answers for a fold."""

    truth: Truth
    answers: Numbers
    scores: Numbers
    caveats: tuple[str, ...] = ()
    can_blend: bool = False  # It gives numbers or probabilities, and holds no rows.


Attempts = dict[str, Attempt | str]  # by contender, or else why it has none


@dataclass(frozen=True, eq=False)
class Fold:
    """A task for a worker."""

    trial: Trial
    folding: Folding
    number: int
    contenders: Mapping[str, Experiment]
    variances: Numbers

    def __call__(self) -> Attempts:
        dataset = cache(self._dataset)
        rows, parts = self.folding.held_out(self.number), self.trial.parts
        assert parts is not None
        # A part of the other folds chooses a network's epoch. Then it learns from them all.
        share = np.sum(parts == VALIDATION) / np.sum(parts != TEST)
        found: Attempts = {
            BASELINE: self._attempt(baseline(dataset(self.trial.experiment.data, 0), rows))
        }

        def add(name: str, model: Predictor) -> None:
            attempt = self._attempt(judge(model, dataset(model.experiment.data, 0), rows))
            is_score = attempt.truth.targets.class_lists and not model.gives_probabilities
            can_blend = not (is_score or model.holds_rows)
            found[name] = replace(attempt, caveats=model.caveats, can_blend=can_blend)

        network = self.contenders.get(NETWORK)
        for name, experiment in self.contenders.items():
            if name in found:
                continue
            try:
                setup = Setup(experiment, dataset(experiment.data, 0))
                if setup.is_live:
                    setup = Setup(experiment.changed(method=Ensemble(networks=1)), setup.dataset)
                has_networks = not isinstance(experiment.method, Algorithm)
                add(name, model := fit(setup, dataset(experiment.data, share * has_networks)))
            except InputError as error:
                found[name] = str(error)
            else:
                is_network = experiment.changed(method=Backpropagation()) == network
                if is_network and experiment.method == Ensemble(networks=len(model.members)):
                    add(NETWORK, model.members[0])  # It need not be trained twice.
        return found

    def _dataset(self, data: Data, validation_share: float) -> Dataset:
        experiment = self.trial.experiment.changed(data=data)
        parts = self.folding.parts(self.number, validation_share)
        return replace(self.trial, experiment=experiment, parts=parts).setup().dataset

    def _attempt(self, judgement: Judgement) -> Attempt:
        variances = self.variances[judgement.rows] if self.variances.ndim > 1 else self.variances
        truth = Truth(judgement.dataset.targets, judgement.actual, variances)
        return Attempt(truth, judgement.answers, truth.scores(judgement.answers))
