"""One function for each thing that goes wrong."""

import math
from dataclasses import dataclass, replace

import numpy as np

from engine.analysis.diagnosis.evidence import SETTLING_EPOCHS, Case, is_separable
from engine.analysis.diagnosis.remedies import Remedy, activation, afresh, more_capacity, setting
from engine.common.words import counted
from engine.networks.activations import ACTIVATIONS

_STRONG = {"l1": 0.001, "l2": 0.003, "weight_decay": 1.0}  # enough to hold a small network back


@dataclass(frozen=True)
class Diagnosis:
    name: str
    text: str
    remedy_title: str
    remedy: Remedy


class Averted(Diagnosis):
    """Something that went wrong in training, and does not touch the weights in use."""


def _not_separable(case: Case) -> Diagnosis | None:
    if (
        not case.run.setup.head.stops_without_mistakes
        or case.hidden
        or is_separable(case.run.dataset)
    ):
        return None
    text = (
        "The perceptron will never converge: no straight line parts these classes, so putting one "
        "point right always puts another wrong."
    )
    return Diagnosis("not separable", text, "Add a hidden layer", more_capacity)


def _identical_units(case: Case) -> Diagnosis | None:
    for each in case.vitals[:-1] if case.training.init == "zeros" else ():
        if (
            each.layer.is_affine
            and len(each.weights) > 1
            and np.ptp(each.weights, axis=0).max() < 1e-6
        ):
            text = (
                f"Identical neurons: all {len(each.weights)} in layer {each.index + 1} began at "
                "zero, get the same gradient, and still have the same weights."
            )
            return Diagnosis(
                "identical units", text, "Start from random weights", afresh(setting(init="auto"))
            )
    return None


def _linear_stack(case: Case) -> Diagnosis | None:
    bends = (not layer.is_linear for layer in case.run.experiment.unrolled.layers)
    if not case.hidden or any(bends) or not case.shortfall:
        return None
    text = f"Every layer is linear, so together they can only do what one can: {case.shortfall}."
    return Diagnosis("linear stack", text, "Use tanh", afresh(activation("tanh")))


def _unscaled(case: Case) -> Diagnosis | None:
    if case.run.experiment.data.scaling != "none":
        return None
    sizes = np.abs(case.run.dataset.x[case.run.setup.training_sample]).mean(axis=0)
    if sizes.max() < 20 or not case.shortfall:
        return None
    name = case.run.dataset.inputs.labels[int(sizes.argmax())]
    text = (
        f"Unscaled inputs: “{name}” is about {sizes.max():,.0f}, and the starting weights expect "
        "about 1."
    )
    return Diagnosis(
        "unscaled inputs", text, "Scale them", afresh(setting("data", scaling="standard"))
    )


def _crushed(case: Case) -> Diagnosis | None:
    strengths = {
        key: value for key in ("weight_decay", "l1", "l2") if (value := getattr(case.training, key))
    }
    if not strengths or not case.shortfall:
        return None
    size = float(np.mean(np.abs(np.concatenate([each.weights.ravel() for each in case.vitals]))))
    inputs = max(each.weights[0].size for each in case.vitals)  # Many inputs need small weights.
    if size > min(0.05, 0.3 / math.sqrt(inputs)):
        return None
    text = (
        f"The penalty has crushed the weights: their mean size is {size:.1g}, and {case.shortfall}."
    )
    weaker = {key: float(f"{value / 1000:.1g}") for key, value in strengths.items()}
    return Diagnosis("crushed weights", text, "Weaken it", afresh(setting("training", **weaker)))


def _dead_relus(case: Case) -> Diagnosis | None:
    for each in case.vitals[:-1] if case.shortfall else ():
        if each.activation == "relu" and each.stuck >= 0.6:
            text = (
                f"Dead ReLUs: {each.stuck:.0%} of layer {each.index + 1} is off for every row, so "
                "no gradient reaches those neurons."
            )
            remedy = afresh(
                activation("leaky_relu"),
                setting(learning_rate=min(case.training.rate, case.usual_rate)),
            )
            return Diagnosis("dead ReLUs", text, "Use leaky ReLU at a safe rate", remedy)
    return None


def _vanishing(case: Case) -> Diagnosis | None:
    if case.run.setup.architecture.shortest_path < 4 or not case.shortfall:
        return None
    first, last = case.vitals[0].gradient, case.vitals[-1].gradient
    bend = next(each.activation for each in case.vitals if each.layer.edges) or "relu"
    if not 0 < first < 0.01 * last or ACTIVATIONS[bend].init == "he":
        return None
    times = f"{last / first:,.0f}" if last < 1e9 * first else "over a billion"
    text = (
        f"Vanishing gradients: the first layer's is {times} times smaller than the "
        "last's, so it hardly learns."
    )
    return Diagnosis("vanishing gradients", text, "Use ReLU", afresh(activation("relu")))


def _rate_too_high(case: Case) -> Diagnosis | None:
    recent = case.losses[-SETTLING_EPOCHS:]
    rises = int(np.sum(np.diff(recent) > 0.03 * recent[:-1]))
    if (
        not case.has_rate
        or case.training.rate < 3 * case.usual_rate
        or rises < 4
        or not case.shortfall
    ):
        return None
    text = (
        f"The learning rate of {case.training.rate:g} is too high: the loss rose in {rises} of "
        f"the last {len(recent)} epochs."
    )
    return Diagnosis(
        "rate too high",
        text,
        f"Use {case.usual_rate:g}",
        afresh(setting(learning_rate=case.usual_rate)),
    )


def _rate_too_low(case: Case) -> Diagnosis | None:
    if (
        not case.has_rate
        or case.training.rate > case.usual_rate / 20
        or not case.shortfall
        or case.progress > 0.1
    ):
        return None
    text = (
        f"The learning rate of {case.training.rate:g} is too low: the loss fell by only "
        f"{max(case.progress, 0):.1%} in the last {np.ptp(case.epochs) // 2:,} epochs."
    )
    change = setting(learning_rate=case.usual_rate)
    return Diagnosis(
        "rate too low", text, f"Use {case.usual_rate:g}", lambda e: replace(change(e), gesture="")
    )


def _overfitting(case: Case) -> Diagnosis | None:
    if (held_out := case.curves.get("validation_loss")) is None:
        return None
    now = float(np.median(held_out[-9:]))
    best = float(held_out.min())
    train = float(np.median(case.losses[-9:]))
    earlier = min(case.losses[held_out.argmin()], now)
    if now < best + 0.3 * abs(best) + 0.2 or train > earlier - 0.3 * abs(earlier):
        return None
    if now < 0.85 * np.median(held_out[len(held_out) // 2 :]) and not case.run.best_in_use:
        return None  # It is on its way back down.
    setup = case.run.setup
    text = (
        f"Overfitting: the validation loss has risen from {best:.2g} to {now:.2g} while the "
        f"training loss fell, with {counted(setup.architecture.parameters, 'weight')} for "
        f"{counted(setup.training_rows, 'row')}."
    )
    # A fixed prior on the weights counts for less, the more rows there are.
    strength = float(f"{max(3 * case.training.l2, 0.5 / setup.training_rows):.1g}")
    title = "Strengthen the L2 penalty" if case.training.l2 else "Add an L2 penalty"
    remedy = afresh(setting(l2=strength))
    if kept := case.run.best_in_use:
        text = (
            f"The best weights (epoch {kept.epoch:,}) are in use. Later epochs were overfitting, "
            f"and are left aside: their validation loss rose from {best:.2g} to {now:.2g}."
        )
        return Averted("overfitting", text, title, remedy)
    if case.training.keep == "best" and (kept := case.run.state.best):
        text += f" The best weights (epoch {kept.epoch:,}) are kept."
    return Diagnosis("overfitting", text, title, remedy)


def _too_little_capacity(case: Case) -> Diagnosis | None:
    is_held = any(not layer.pace for layer in case.run.setup.architecture.layers)
    if np.ptp(case.epochs) < 100 or is_held or case.progress > 0.02 or not case.shortfall:
        return None
    penalties = {key: getattr(case.training, key) for key in _STRONG}
    if strong := {key: value for key, value in penalties.items() if value >= _STRONG[key]}:
        text = f"The penalty may be too strong: the loss has levelled off, yet {case.shortfall}."
        weaker = {key: float(f"{value / 10:.1g}") for key, value in strong.items()}
        return Diagnosis(
            "crushed weights", text, "Weaken it", afresh(setting("training", **weaker))
        )
    text = f"Too little capacity: the loss has levelled off, yet {case.shortfall}."
    return Diagnosis("too little capacity", text, "Add neurons", more_capacity)


# A cause comes before the symptoms that it brings about.
CHECKS = (
    _not_separable,
    _identical_units,
    _linear_stack,
    _unscaled,
    _crushed,
    _dead_relus,
    _vanishing,
    _rate_too_high,
    _rate_too_low,
    _overfitting,
    _too_little_capacity,
)
