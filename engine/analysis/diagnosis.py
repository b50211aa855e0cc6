"""Naming what is going wrong in a run, with the evidence and a remedy.

Most checks speak only when the network fits its training rows clearly worse than nearest
neighbours do. Otherwise noisy data, which nothing fits well, would look like a fault.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine import editing
from engine.activations import ACTIVATIONS
from engine.analysis.clustering import squared_distances
from engine.analysis.vitals import LayerVitals, Monitor
from engine.data.dataset import Dataset
from engine.data.split import TRAIN
from engine.data.table import counted
from engine.editing import Edit
from engine.experiment import Experiment
from engine.layers import Dense
from engine.optimizers import OPTIMIZERS
from engine.training.run import Run

Remedy = Callable[[Experiment], Edit]

_SETTLING_EPOCHS = 20  # after the start or an edit
_NEIGHBOURS, _NEIGHBOUR_ROWS = 5, 600


@dataclass(frozen=True)
class Diagnosis:
    name: str
    text: str
    remedy_title: str
    remedy: Remedy


def diagnose(run: Run) -> Diagnosis | None:
    marks = run.state.marks
    if (
        not run.state.history
        or run.epochs_done - (marks[-1].epoch if marks else 0) < _SETTLING_EPOCHS
    ):
        return None
    case = _Case(run)
    return next(filter(None, (check(case) for check in _CHECKS)), None)


class _Case:
    def __init__(self, run: Run) -> None:
        self.run, self.training, history = run, run.experiment.training, run.state.history
        since = history.epochs > (run.state.marks[-1].epoch if run.state.marks else -1)
        self.epochs = history.epochs[since]
        self.curves = {name: curve[since] for name, curve in history.curves.items()}
        self.losses = self.curves["train_loss"]
        self.hidden = [layer for layer in run.experiment.layers if layer.edges]
        self.usual_rate = OPTIMIZERS[self.training.optimizer].usual_rate
        self.has_rate = OPTIMIZERS[self.training.optimizer].update is not None

    @functools.cached_property
    def vitals(self) -> list[LayerVitals]:
        return Monitor(self.run.setup).measure(self.run.state.weights)

    @functools.cached_property
    def shortfall(self) -> str:
        """The evidence that it fits poorly, if it does."""
        dataset = self.run.dataset
        if (scores := self.curves.get(f"train_{dataset.metric}")) is None:
            return ""
        ours, theirs = float(np.median(scores[-9:])), _neighbours_score(dataset)
        if ours > theirs - 0.1:
            return ""
        if dataset.task == "regression":
            return f"R² is {max(ours, -99):.2f} where nearest neighbours reach {theirs:.2f}"
        return f"it gets {ours:.0%} right where nearest neighbours get {theirs:.0%}"

    @property
    def progress(self) -> float:
        """The share by which the loss fell over the second half of the time since the last edit."""
        middle = int(np.searchsorted(self.epochs, (self.epochs[0] + self.epochs[-1]) / 2))
        before = float(np.median(self.losses[max(middle - 4, 0) : middle + 5]))
        return 1 - float(np.median(self.losses[-9:])) / max(before, 1e-30)


@functools.lru_cache(maxsize=1)
def _neighbours_score(dataset: Dataset) -> float:
    """Each of some training rows, predicted from its nearest others."""
    rows = np.random.default_rng(0).permutation(dataset.rows(TRAIN))[:_NEIGHBOUR_ROWS]
    if len(rows) < 4 * _NEIGHBOURS:
        return 1.0 if dataset.task == "classification" else 0.0
    x, y = dataset.x[rows].astype(float), dataset.y[rows].astype(float)
    x = (x - x.mean(axis=0)) / (x.std(axis=0) + 1e-12)
    distances = squared_distances(x, x) + np.diag(np.full(len(x), np.inf))
    near = y[np.argpartition(distances, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]]
    if dataset.task == "regression":
        return float(
            1 - np.mean(np.square(near.mean(axis=1) - y).mean(axis=0) / (y.var(axis=0) + 1e-30))
        )
    votes = (near == np.arange(len(dataset.targets.classes))).sum(axis=1)
    return float(np.mean(votes.argmax(axis=1) == y[:, 0]))


def _afresh(*edits: Remedy) -> Remedy:
    """Several edits as one, from new weights."""

    def remedy(experiment: Experiment) -> Edit:
        texts: list[str] = []
        for make in edits:
            edit = make(experiment)
            experiment, texts = edit.experiment, [*texts, edit.text]
        return Edit(experiment, ", ".join(texts), restart=True)

    return remedy


def _setting(section: str = "training", **changes: object) -> Remedy:
    return lambda experiment: editing.change(experiment, section, **changes)


def _activation(name: str) -> Remedy:
    return lambda experiment: editing.set_activations(experiment, name)


def _more_capacity(experiment: Experiment) -> Edit:
    """Twice the width, or a first hidden layer."""
    layers = [
        layer.changed(**{layer.main_setting: max(2 * getattr(layer, layer.main_setting), 16)})
        if layer.edges
        else layer
        for layer in experiment.layers
    ]
    if not any(layer.edges for layer in layers):
        layers.append(Dense(units=16))
    if experiment.training.loss == "perceptron":  # Rosenblatt's rule is for a single layer.
        experiment = experiment.changed(
            training=experiment.training.changed(loss=None, init="auto", learning_rate=None)
        )
    return Edit(experiment.changed(layers=layers), "More neurons", restart=True)


def _not_separable(case: _Case) -> Diagnosis | None:
    if (
        case.run.setup.objective.loss.name != "perceptron"
        or case.hidden
        or _is_separable(case.run.dataset)
    ):
        return None
    text = (
        "The perceptron will never converge: no straight line parts these classes, so putting one "
        "point right always puts another wrong."
    )
    return Diagnosis("not separable", text, "Add a hidden layer", _more_capacity)


@functools.lru_cache(maxsize=1)
def _is_separable(dataset: Dataset) -> bool:
    """Whether some w and b give t (w·x + b) ≥ 1 for a sample of the rows: a linear program."""
    from scipy.optimize import linprog

    rows = dataset.rows(TRAIN)[:: len(dataset.parts) // 1000 + 1]
    signed = np.column_stack([dataset.x[rows], np.ones(len(rows))]) * (2 * dataset.y[rows] - 1)
    infeasible = 2
    return bool(
        linprog(np.zeros(signed.shape[1]), -signed, -np.ones(len(rows)), bounds=(None, None)).status
        != infeasible
    )


def _identical_units(case: _Case) -> Diagnosis | None:
    for each in case.vitals[:-1] if case.training.init == "zeros" else ():
        if (
            isinstance(each.layer, Dense)
            and len(each.weights) > 1
            and np.ptp(each.weights, axis=0).max() < 1e-6
        ):
            text = (
                f"Identical neurons: all {len(each.weights)} in layer {each.place + 1} began at "
                "zero, get the same gradient, and still have the same weights."
            )
            return Diagnosis(
                "identical units", text, "Start from random weights", _afresh(_setting(init="auto"))
            )
    return None


def _linear_stack(case: _Case) -> Diagnosis | None:
    layers = case.run.experiment.layers
    bends = (
        getattr(layer, "activation", "" if layer.edges else "linear") != "linear"
        for layer in layers
    )
    if not case.hidden or any(bends) or not case.shortfall:
        return None
    text = f"Every layer is linear, so together they can only do what one can: {case.shortfall}."
    return Diagnosis("linear stack", text, "Use tanh", _afresh(_activation("tanh")))


def _unscaled(case: _Case) -> Diagnosis | None:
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
        "unscaled inputs", text, "Scale them", _afresh(_setting("data", scaling="standard"))
    )


def _crushed(case: _Case) -> Diagnosis | None:
    strengths = {
        key: value for key in ("weight_decay", "l1", "l2") if (value := getattr(case.training, key))
    }
    if not strengths or not case.shortfall:
        return None
    size = float(np.mean(np.abs(np.concatenate([each.weights.ravel() for each in case.vitals]))))
    if size > 0.05:
        return None
    text = (
        f"The penalty has crushed the weights: their mean size is {size:.1g}, and {case.shortfall}."
    )
    weaker = {key: float(f"{value / 1000:.1g}") for key, value in strengths.items()}
    return Diagnosis("crushed weights", text, "Weaken it", _afresh(_setting("training", **weaker)))


def _dead_relus(case: _Case) -> Diagnosis | None:
    for each in case.vitals[:-1] if case.shortfall else ():
        if getattr(each.layer, "activation", "") == "relu" and each.stuck >= 0.6:
            text = (
                f"Dead ReLUs: {each.stuck:.0%} of layer {each.place + 1} is off for every row, so "
                "no gradient reaches those neurons."
            )
            remedy = _afresh(
                _activation("leaky_relu"),
                _setting(learning_rate=min(case.training.rate, case.usual_rate)),
            )
            return Diagnosis("dead ReLUs", text, "Use leaky ReLU at a safe rate", remedy)
    return None


def _vanishing(case: _Case) -> Diagnosis | None:
    if len(case.hidden) < 3 or not case.shortfall:
        return None
    first, last = case.vitals[0].gradient, case.vitals[-1].gradient
    if (
        not 0 < first < 0.01 * last
        or ACTIVATIONS[getattr(case.hidden[0], "activation", "relu")].init == "he"
    ):
        return None
    text = (
        f"Vanishing gradients: the first layer's is {last / first:,.0f} times smaller than the "
        "last's, so it hardly learns."
    )
    return Diagnosis("vanishing gradients", text, "Use ReLU", _afresh(_activation("relu")))


def _rate_too_high(case: _Case) -> Diagnosis | None:
    recent = case.losses[-_SETTLING_EPOCHS:]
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
        _afresh(_setting(learning_rate=case.usual_rate)),
    )


def _rate_too_low(case: _Case) -> Diagnosis | None:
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
    change = _setting(learning_rate=case.usual_rate)
    return Diagnosis(
        "rate too low", text, f"Use {case.usual_rate:g}", lambda e: replace(change(e), gesture="")
    )


def _overfitting(case: _Case) -> Diagnosis | None:
    if (held_out := case.curves.get("validation_loss")) is None:
        return None
    now, best, train = (
        float(np.median(held_out[-9:])),
        float(held_out.min()),
        float(np.median(case.losses[-9:])),
    )
    if now < 1.3 * best + 0.2 or train > 0.7 * min(case.losses[held_out.argmin()], now):
        return None
    setup = case.run.setup
    text = (
        f"Overfitting: the validation loss has risen from {best:.2g} to {now:.2g} while the "
        f"training loss fell, with {counted(setup.architecture.parameters, 'weight')} for "
        f"{counted(setup.training_rows, 'row')}."
    )
    strength = max(3 * case.training.l2, 0.01)
    return Diagnosis("overfitting", text, "Add an L2 penalty", _afresh(_setting(l2=strength)))


def _too_little_capacity(case: _Case) -> Diagnosis | None:
    is_held = any(not layer.pace for layer in case.run.setup.architecture.layers)
    if np.ptp(case.epochs) < 100 or is_held or case.progress > 0.02 or not case.shortfall:
        return None
    text = f"Too little capacity: the loss has levelled off, yet {case.shortfall}."
    return Diagnosis("too little capacity", text, "Add neurons", _more_capacity)


# A cause comes before the symptoms that it brings about.
_CHECKS = (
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
