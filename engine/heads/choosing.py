"""Which head a task and a loss call for."""

from engine.agents.method import AgentMethod
from engine.classical.hidden_markov import HiddenMarkov
from engine.common.errors import InputError
from engine.data.problem import Problem
from engine.data.target_encoding import TargetEncoding
from engine.data.task import Task
from engine.data.tasks import task_of
from engine.experiments.experiment import Experiment
from engine.generative.method import GenerativeMethod
from engine.grouping.method import GroupingMethod
from engine.heads.acting import AgentEnds
from engine.heads.classes import IndicatorHead, LogitHead, MarginHead, SignHead
from engine.heads.departures import DepartureHead
from engine.heads.ends import Ends
from engine.heads.generating import GeneratorEnds
from engine.heads.grouping import GroupEnds
from engine.heads.head import Head
from engine.heads.labels import MultiLabelHead
from engine.heads.mixture import MixtureHead
from engine.heads.numbers import NumberHead
from engine.heads.reconstruction import ReconstructionHead
from engine.heads.tokens import MarkovHead, TokenHead
from engine.networks.losses import LOSSES, Loss

# By what the task predicts, and then by what the loss takes the outputs to be.
_HEADS: dict[str, dict[str, type[Head]]] = {
    "classes": {
        "logits": LogitHead,
        "margins": MarginHead,
        "signs": SignHead,
        "values": IndicatorHead,
    },
    "labels": {"logits": MultiLabelHead},
    "numbers": {"values": NumberHead, "mixture": MixtureHead},
    "departures": {"values": DepartureHead, "mixture": MixtureHead},
    "inputs": {"values": ReconstructionHead, "mixture": MixtureHead},
    "tokens": {"logits": TokenHead},
}


def loss_refusal(loss: Loss, task: Task, encoding: TargetEncoding) -> str:
    """Why the loss cannot be used on this data, or nothing if it can."""
    if kind := _HEADS[task.head_family].get(loss.outputs):
        reason = kind.refusal(task, encoding)
    elif encoding.text:
        reason = "is not for text"
    elif encoding.pairs:
        reason = "is not for several yes/no targets"
        if loss.outputs in _HEADS["numbers"]:
            reason += ", unless their task is regression"
    elif encoding.classes:
        reason = "is for numbers, and this data has classes"
    else:
        reason = "compares classes, and this data has numbers to predict"
    return reason and f"{loss.title} {reason}."


def choose_ends(experiment: Experiment, problem: Problem, encoding: TargetEncoding) -> Ends:
    if isinstance(method := experiment.method, GenerativeMethod):
        return GeneratorEnds.build(method, experiment, encoding)
    if isinstance(method, GroupingMethod):
        return GroupEnds(method)
    if isinstance(method, AgentMethod) and (world := problem.world):
        return AgentEnds.build(method, experiment, world)
    head = choose_head(experiment, task_of(problem), encoding)
    if isinstance(method, HiddenMarkov):
        return MarkovHead(encoding, head.loss, head.output_layer, method.states)
    return head


def as_head(ends: Ends) -> Head:
    """Whatever needs answers for rows comes through here, and so refuses a model that has none."""
    if not isinstance(ends, Head):
        raise InputError(ends.lack_of_answers)
    return ends


def choose_head(experiment: Experiment, task: Task, encoding: TargetEncoding) -> Head:
    loss = LOSSES[experiment.training.loss or task.default_loss]
    reason, kind = loss_refusal(loss, task, encoding), _HEADS[task.head_family].get(loss.outputs)
    if reason or not kind:
        allowed = (name for name, each in LOSSES.items() if not loss_refusal(each, task, encoding))
        raise InputError(f"training.loss: {reason} It must be one of {', '.join(allowed)}.")
    return kind.build(encoding, loss, experiment.output)
