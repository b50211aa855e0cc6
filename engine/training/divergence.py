"""Naming the setting that most likely made training blow up."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.agents.q_learning import Dqn
from engine.experiments import editing
from engine.experiments.editing import Edit
from engine.experiments.experiment import Experiment
from engine.networks.optimizers import OPTIMIZERS
from engine.training.run import Run


@dataclass(frozen=True)
class Divergence:
    message: str
    remedy: Callable[[Experiment], Edit]  # mends the likely cause and starts again


def explain_divergence(run: Run) -> Divergence:
    cause, section, changes = _likely_cause(run)

    def remedy(experiment: Experiment) -> Edit:
        return replace(editing.change(experiment, section, **changes), restart=True, gesture="")

    epoch = run.state.counters.epoch
    return Divergence(
        f"Training diverged after epoch {epoch:,}, and the last finite weights were kept. {cause}",
        remedy,
    )


def _likely_cause(run: Run) -> tuple[str, str, dict[str, object]]:
    """The likely cause of a divergence, in words and as the settings to change."""
    training, dataset = run.experiment.training, run.dataset
    optimizer, rate = OPTIMIZERS[training.optimizer], training.rate
    is_usual_rate = rate <= 3 * optimizer.usual_rate
    if isinstance(method := run.experiment.method, Dqn) and not method.target_period:
        cause = "With no target network, each update moves its own targets: switch it on."
        return cause, "method", {"target_period": Dqn().target_period}
    largest = max(float(np.abs(dataset.x).max()), float(np.abs(dataset.y).max()))
    for key, name in (("weight_decay", "weight decay"), ("l2", "L2 penalty")):
        if rate * (strength := getattr(training, key)) > 2 and is_usual_rate:
            return f"The {name} of {strength:g} is too strong: try 0.01.", "training", {key: 0.01}
    if run.experiment.data.scaling == "none" and largest > 30:
        cause = f"The data is unscaled and reaches {largest:.3g}: try standard scaling."
        return cause, "data", {"scaling": "standard"}
    if optimizer.uses_momentum and training.momentum > 0.97 and is_usual_rate:
        cause = f"A momentum of {training.momentum:g} is probably too high: try 0.9."
        return cause, "training", {"momentum": 0.9}
    lower = float(f"{min(rate / 10, optimizer.usual_rate):.2g}")
    cause = f"The learning rate of {rate:g} is probably too high: try {lower:g}."
    if largest > 1e9:
        cause = f"A held-out row has an extreme value ({largest:.3g} once scaled): check the data."
    return cause, "training", {"learning_rate": lower}
