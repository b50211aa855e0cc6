"""Rules that end training early. They are checked at the end of each epoch."""

import numpy as np

from engine.experiments.training import Training
from engine.kernels.compiler import Kernel
from engine.kernels.vector import Doubles, Ints, offset
from engine.training.history import History
from engine.training.loop import BEST_EPOCH, EPOCH, LOG_WIDTH, LOGGED, STOPPED
from engine.training.setup import Setup

# What clock[STOPPED] means. The rules' thresholds are kept at the same places.
REASONS = ("", "diverged", "converged", "target", "gradient", "plateau", "patience")
_, DIVERGED, CONVERGED, TARGET, GRADIENT, PLATEAU, PATIENCE = range(len(REASONS))
OFF = -np.inf

# What the rules remember and measure.
LAST_LOSS, CALM_EPOCHS, GRADIENT_NORM = range(3)
CALM_EPOCHS_NEEDED = 3  # One alone can be luck, when batches make the loss jump about.


def thresholds(training: Training, *, is_perceptron: bool, has_validation: bool) -> np.ndarray:
    patience = training.patience if has_validation else 0
    chosen = (training.target_loss, training.min_gradient, training.min_change, patience)
    return np.array(
        [OFF, OFF, 1 if is_perceptron else OFF, *(each or OFF for each in chosen)], float
    )


@Kernel
def check_rules(clock: Ints, log: Doubles, limits: Doubles, watch: Doubles) -> None:
    if clock[STOPPED]:
        return
    line = offset(log, (clock[LOGGED] - 1) * LOG_WIDTH)
    loss, accuracy = line[1], line[2]
    is_calm = abs(loss - watch[LAST_LOSS]) <= limits[PLATEAU] * abs(watch[LAST_LOSS])
    watch[LAST_LOSS], watch[CALM_EPOCHS] = loss, watch[CALM_EPOCHS] + 1 if is_calm else 0
    if clock[EPOCH] == 0:
        return
    if limits[CONVERGED] > 0 and accuracy == 1 and watch[GRADIENT_NORM] == 0:
        clock[STOPPED] = CONVERGED
    elif loss <= limits[TARGET]:
        clock[STOPPED] = TARGET
    elif watch[GRADIENT_NORM] <= limits[GRADIENT]:
        clock[STOPPED] = GRADIENT
    elif limits[PLATEAU] > 0 and watch[CALM_EPOCHS] >= CALM_EPOCHS_NEEDED:
        clock[STOPPED] = PLATEAU
    elif 0 < limits[PATIENCE] <= clock[EPOCH] - clock[BEST_EPOCH]:
        clock[STOPPED] = PATIENCE


def recall(history: History, training: Training) -> np.ndarray:
    """What the rules would remember had training never paused."""
    losses = history.curves.get("train_loss", np.array([-1.0]))[-CALM_EPOCHS_NEEDED:]
    calm = np.abs(np.diff(losses)) <= training.min_change * np.abs(losses[:-1])
    return np.array([losses[-1], np.cumprod(calm[::-1]).sum(), np.inf])


def explain_stop(setup: Setup, epoch: int, reason: str) -> str:
    training, watched = setup.experiment.training, "loss" if setup.predicts else setup.metric
    converged = "no step lowers the loss any further"
    if setup.predicts and setup.head.stops_without_mistakes:
        converged = (
            "every training point is on its own side, so the perceptron has nothing to correct"
        )
    why = {
        "converged": converged,
        "target": f"the training loss has reached the target of {training.target_loss:g}",
        "gradient": f"the gradient's norm has fallen below {training.min_gradient:g}",
        "plateau": f"the loss now changes by less than {training.min_change:g} of itself an epoch",
        "patience": f"the validation {watched} has not improved for {training.patience:,} epochs",
    }[reason]
    return f"{'Converged' if reason == 'converged' else 'Stopped'} at epoch {epoch:,}: {why}."
