"""Naming the setting that most likely made training blow up."""

import numpy as np

from engine.optimizers import OPTIMIZERS
from engine.training.run import Run


def explain_divergence(run: Run) -> str:
    return (
        f"Training diverged after epoch {run.state.counters.epoch:,}, and the last finite weights "
        f"were kept. {_likely_cause(run)}"
    )


def _likely_cause(run: Run) -> str:
    training, dataset = run.experiment.training, run.dataset
    optimizer, rate = OPTIMIZERS[training.optimizer], training.rate
    is_usual_rate = rate <= 3 * optimizer.usual_rate
    largest = max(float(np.abs(dataset.x).max()), float(np.abs(dataset.y).max()))
    for name, strength in (("weight decay", training.weight_decay), ("L2 penalty", training.l2)):
        if rate * strength > 2 and is_usual_rate:
            return f"The {name} of {strength:g} is too strong for this learning rate: lower it."
    if run.experiment.data.scaling == "none" and largest > 30:
        return (
            f"The data is unscaled and reaches {largest:.3g}: set scaling to standard, or lower "
            "the learning rate."
        )
    if optimizer.uses_momentum and training.momentum > 0.97 and is_usual_rate:
        return f"A momentum of {training.momentum:g} is probably too high: try 0.9."
    if largest > 1e9:
        return f"A held-out row has an extreme value ({largest:.3g} once scaled): check the data."
    suggestion = min(rate / 10, optimizer.usual_rate)
    return f"The learning rate of {rate:g} is probably too high: try {suggestion:.2g}."
