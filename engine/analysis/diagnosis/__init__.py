"""Naming what is going wrong in a run, with the evidence and a remedy."""

from engine.analysis.diagnosis.checks import CHECKS, Averted, Diagnosis
from engine.analysis.diagnosis.evidence import SETTLING_EPOCHS, Case
from engine.analysis.diagnosis.samples import RECENT_EPOCHS, diagnose_samples
from engine.training.run import Run

__all__ = ["Averted", "Diagnosis", "diagnose"]


def diagnose(run: Run) -> Diagnosis | None:
    marks, settling = run.state.marks, SETTLING_EPOCHS if run.setup.predicts else RECENT_EPOCHS
    since = marks[-1].epoch if marks else 0
    if run.fit or not run.state.history or run.epochs_done - since < settling:
        return None
    if not run.setup.predicts:
        return diagnose_samples(run)
    case = Case(run)
    return next(filter(None, (check(case) for check in CHECKS)), None)
