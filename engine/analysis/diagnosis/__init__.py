"""Naming what is going wrong in a run, with the evidence and a remedy."""

from engine.analysis.diagnosis.checks import CHECKS, Averted, Diagnosis
from engine.analysis.diagnosis.evidence import SETTLING_EPOCHS, Case
from engine.training.run import Run

__all__ = ["Averted", "Diagnosis", "diagnose"]


def diagnose(run: Run) -> Diagnosis | None:
    marks = run.state.marks
    if (
        run.fit
        or not run.state.history
        or run.epochs_done - (marks[-1].epoch if marks else 0) < SETTLING_EPOCHS
    ):
        return None
    case = Case(run)
    return next(filter(None, (check(case) for check in CHECKS)), None)
