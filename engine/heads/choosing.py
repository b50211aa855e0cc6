"""Which head a loss and the data's targets call for."""

from engine.common.errors import InputError
from engine.data.encoding import TargetEncoding
from engine.data.table import Task
from engine.experiments.experiment import Experiment
from engine.heads.classes import IndicatorHead, LogitHead, MarginHead, SignHead
from engine.heads.head import Head
from engine.heads.mixture import MixtureHead
from engine.heads.numbers import NumberHead
from engine.networks.losses import LOSSES, Loss

# By what the loss takes the outputs to be.
_FOR_CLASSES: dict[str, type[Head]] = {
    "logits": LogitHead,
    "margins": MarginHead,
    "signs": SignHead,
    "values": IndicatorHead,
}
_FOR_NUMBERS: dict[str, type[Head]] = {"values": NumberHead, "mixture": MixtureHead}


def loss_refusal(loss: Loss, task: Task, encoding: TargetEncoding) -> str:
    """Why the loss cannot be used on this data, or nothing if it can."""
    if kind := _kind(loss, encoding):
        reason = kind.refusal(task, encoding)
    elif encoding.classes:
        reason = "is for numbers, and this data has classes"
    else:
        reason = "compares classes, and this data has numbers to predict"
    return reason and f"{loss.title} {reason}."


def choose_head(experiment: Experiment, task: Task, encoding: TargetEncoding) -> Head:
    loss = LOSSES[experiment.training.loss or ("cross_entropy" if encoding.classes else "mse")]
    reason, kind = loss_refusal(loss, task, encoding), _kind(loss, encoding)
    if reason or not kind:
        allowed = (name for name, each in LOSSES.items() if not loss_refusal(each, task, encoding))
        raise InputError(f"training.loss: {reason} It must be one of {', '.join(allowed)}.")
    return kind.build(encoding, loss, experiment.output)


def _kind(loss: Loss, encoding: TargetEncoding) -> type[Head] | None:
    return (_FOR_CLASSES if encoding.classes else _FOR_NUMBERS).get(loss.outputs)
