"""Each method as a job, whose result is a `UncertaintyReport`."""

from dataclasses import dataclass, replace

from engine.analysis.plane import Plane
from engine.common.errors import InputError
from engine.common.jobs import Each, Updates
from engine.common.progress import no_progress
from engine.comparing.sweeps import Sweep
from engine.training.run import Run
from engine.training.warmup import compile_elsewhere
from engine.uncertainty.laplace import Laplace
from engine.uncertainty.predictive import (
    EnsemblePredictive,
    LaplacePredictive,
    MixturePredictive,
    Predictive,
)
from engine.uncertainty.report import UncertaintyReport, make_report

SEEDS = 8


@dataclass(frozen=True, eq=False)
class Question:
    run: Run
    plane: Plane
    target: int
    ties_prior: bool = True

    def mixture(self, _: Each) -> Updates:
        yield 1, self._report(MixturePredictive(self.run.setup.objective, self.run.network()))

    def draws(self, _: Each) -> Updates:
        """A job that draws networks by dropout or from variational weights."""
        yield 1, self._report(EnsemblePredictive(self.run.setup, [self.run.weights()]))

    def seeds(self, each: Each) -> Updates:
        trials, found = Sweep.plan(self.run.setup, {}, SEEDS).trials, {}
        for index, weights in each([trial.weights for trial in trials]):
            found[index] = weights
            members = [weights for _, weights in sorted(found.items()) if weights]
            if len(members) > 1:
                yield len(found) / SEEDS, self._report(EnsemblePredictive(self.run.setup, members))
            elif len(found) == SEEDS:
                raise InputError("Training diverged. Try a lower learning rate.")

    def laplace(self, _: Each) -> Updates:
        """A job that fits Laplace's method, and reports each time its work has quadrupled."""
        laplace = Laplace(self.run, ties_prior=self.ties_prior)
        compile_elsewhere(laplace.program.kernels(), no_progress)
        for count, (done, posterior) in enumerate(laplace.rounds(), 1):
            if count in (1, 4, 16) or done == 1:
                found = replace(self._report(LaplacePredictive(posterior)), posterior=posterior)
            yield done, found

    def _report(self, predictive: Predictive) -> UncertaintyReport:
        return make_report(self.run.setup, predictive, self.plane, self.target)
