"""Comparing widths by their evidence, which needs no validation rows."""

from dataclasses import replace

from engine.common.errors import InputError
from engine.comparing.studies import WIDTH, need_width
from engine.comparing.sweeps import Sweep
from engine.comparing.trials import Trial
from engine.training.setup import Setup
from engine.uncertainty.laplace import Laplace, is_approximated_in_full, laplace_refusal

_WIDTHS, _SEEDS = (1, 2, 3, 4, 6, 8, 12, 16), 3


def evidence_study(setup: Setup) -> Sweep:
    """Of the widths whose every weight is covered: a last layer's evidence is not comparable."""
    need_width(setup)
    if reason := laplace_refusal(setup):
        raise InputError(reason)
    experiments = {width: Trial.of(setup, {WIDTH: width}).experiment for width in _WIDTHS}
    widths = [
        w for w, e in experiments.items() if is_approximated_in_full(replace(setup, experiment=e))
    ]
    if len(widths) < 2:
        raise InputError("This network has too many weights, or too many rows, for the evidence.")
    return Sweep.plan(setup, {WIDTH: widths}, _SEEDS)


def log_evidence(trial: Trial) -> float | None:
    """Train and give the log evidence, or None on divergence. A task for a worker."""
    run, stopped = trial.train()
    return (
        None
        if stopped == "diverged"
        else Laplace(run.showing("last"), ties_prior=False).fit().log_evidence
    )
