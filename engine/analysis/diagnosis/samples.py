"""What goes wrong in generating, told from the scores of the samples."""

from collections.abc import Mapping

import numpy as np

from engine.analysis.diagnosis.checks import Averted, Diagnosis
from engine.analysis.diagnosis.remedies import afresh, setting
from engine.data.split import PART_NAMES
from engine.experiments.completing import completed, left_open
from engine.experiments.editing import use_method
from engine.generative.diffusion import Diffusion
from engine.generative.gan import USUAL_BLUR, Gan
from engine.generative.method import EPOCH_BATCHES, GenerativeMethod
from engine.generative.vae import Vae
from engine.training.run import Run

RECENT_EPOCHS = 5

_Recent = Mapping[str, float]  # each curve's median over them


def diagnose_samples(run: Run) -> Diagnosis | None:
    part = f"{PART_NAMES[run.dataset.judged_part]}_"
    recent = {
        name.removeprefix(part): float(np.median(curve[-RECENT_EPOCHS:]))
        for name, curve in run.state.history.curves.items()
    }
    checks = _mode_collapse, _unused_code, _copying
    return next(filter(None, (check(run, recent) for check in checks)), None)


def _mode_collapse(run: Run, recent: _Recent) -> Diagnosis | None:
    """Samples that are as yet unlike any row cover little too, but that is no collapse.

    Nor is it while the usual blur lasts, which hides how wide each cluster is.
    """
    method, realism, coverage = run.experiment.method, recent["realism"], recent["coverage"]
    if not isinstance(method, Gan) or coverage > 0.7 or realism < max(coverage + 0.2, 0.6):
        return None
    is_fading = run.state.counters.updates <= (method.blur_epochs + RECENT_EPOCHS) * EPOCH_BATCHES
    if method.blur >= USUAL_BLUR and is_fading:
        return None
    text = (
        f"Mode collapse: {realism:.0%} of the samples look real, but they cover only "
        f"{coverage:.0%} of the data. The generator repeats what fools the discriminator."
    )
    usual = completed(left_open(run.experiment, Gan(by_class=method.by_class)), run.dataset)
    if method.blur < USUAL_BLUR:
        remedy = afresh(setting("method", blur=USUAL_BLUR))
        return Diagnosis("mode collapse", text, "Blur its view", remedy)
    is_usual = usual == run.experiment
    other = (Diffusion if is_usual else Gan)(by_class=method.by_class)
    title = "Use diffusion" if is_usual else "Use the usual GAN"
    return Diagnosis("mode collapse", text, title, afresh(lambda e: use_method(e, other)))


def _unused_code(run: Run, recent: _Recent) -> Diagnosis | None:
    method = run.experiment.method
    divergence = recent.get("train_divergence", recent.get("divergence", np.inf))
    if not isinstance(method, Vae) or divergence > 0.3 or recent["quality"] > 0.8:
        return None
    text = (
        f"Posterior collapse: the code carries only {divergence:.1g} nats, so the decoder gives "
        "much the same for every row."
    )
    changes = {"balance": min(method.balance / 2, 1.0), "warm_up": max(method.warm_up, 10)}
    remedy = afresh(setting("method", **changes))
    return Diagnosis("posterior collapse", text, "Lower the balance", remedy)


def _copying(run: Run, recent: _Recent) -> Diagnosis | None:
    method, copying = run.experiment.method, recent.get("copying", 0.0)
    assert isinstance(method, GenerativeMethod)
    if copying < 0.4:
        return None
    text = f"Memorising: about {copying:.0%} of the samples only repeat training rows."
    remedy = afresh(setting("method", smoothing=max(2 * method.smoothing, 0.5)))
    if (kept := run.best_in_use) and kept.epoch <= run.state.counters.epoch - RECENT_EPOCHS:
        text = f"The best weights (epoch {kept.epoch:,}) are in use. Later ones copy training rows."
        return Averted("memorising", text, "Smooth the rows", remedy)
    return Diagnosis("memorising", text, "Smooth the rows", remedy)
