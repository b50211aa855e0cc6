"""Naming what is going wrong in a run, with the evidence and a remedy."""

from engine.analysis.diagnosis import returns, samples
from engine.analysis.diagnosis.checks import CHECKS, Averted, Diagnosis
from engine.analysis.diagnosis.evidence import SETTLING_EPOCHS, Case
from engine.training.run import Run

__all__ = ["Averted", "Diagnosis", "diagnose"]

# By what the task predicts: what looks at it, and how many epochs that needs after an edit.
_OWN = {
    "samples": (samples.diagnose_samples, samples.RECENT_EPOCHS),
    "actions": (returns.diagnose_returns, returns.RECENT_EPOCHS),
}


def diagnose(run: Run) -> Diagnosis | None:
    look, settling = _OWN.get(run.dataset.task.predicts, (_diagnose_answers, SETTLING_EPOCHS))
    since = run.state.marks[-1].epoch if run.state.marks else 0
    is_due = (
        run.experiment.method.is_network
        and run.state.history
        and run.epochs_done - since >= settling
    )
    return look(run) if is_due else None


def _diagnose_answers(run: Run) -> Diagnosis | None:
    case = Case(run)
    return next(filter(None, (check(case) for check in CHECKS)), None)
