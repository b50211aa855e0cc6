"""A sensible first experiment for data that comes with none."""

from pathlib import Path
from typing import Any

from engine.common.shapes import IMAGE, Shape
from engine.data.dataset import Dataset
from engine.data.settings import Coding, Data
from engine.data.split import TRAIN
from engine.experiments.completing import has_own_methods, left_open
from engine.experiments.experiment import Experiment, Output
from engine.experiments.methods import Backpropagation
from engine.experiments.ridge import likeliest_penalty
from engine.experiments.text_suggestion import for_text
from engine.experiments.training import Training
from engine.networks.layers import Conv, Dense, Dropout, Gru, Layer, Pool
from engine.pretrained.backbones import BACKBONES, Backbone

SUGGESTED_CODING: Coding = "rich"

_STEPS = 6000  # about as many updates as small tables need; the best epoch is kept anyway
_LONG, _BRISK_SPEED = 200, 100.0  # epochs, and epochs a second
_TABLE_WIDTHS, _TABLE_STEPS = (96, 64), 16_000
_TABLE_WORK = 2e10  # multiplications on the way forward: a second or two on one core

_SETTLING: dict[str, Any] = {"schedule": "cosine", "schedule_factor": 0.01, "keep": "last"}
_MOST_HIDDEN_L2 = 0.001
_FEATURE_PENALTY = 30.0  # on the sum of the rows' losses

_FOR_BUILTIN: dict[str | None, tuple[Layer, ...]] = {
    "road": (Dense(units=4),),
    "waves": (Gru(),),
    "remember": (Gru(),),
}


def backbone_for(data: Data) -> Backbone | None:
    """The pretrained network to suggest, if the file holds photos and no setting rules it out."""
    from engine.data.reading.formats import holds_photos  # It loads Polars.

    is_open = data.task in (None, "classification")
    is_open &= not (data.shape or data.pretrained or data.inputs)
    return (
        BACKBONES["resnet18"] if is_open and data.file and holds_photos(Path(data.file)) else None
    )


def as_text_if_it_is(data: Data) -> Data:
    """The settings with the text task, if they leave the task open and the file is plain text."""
    from engine.data.reading.verbatim import text_kind

    is_open = data.file and not (data.task or data.target or data.separator or data.inputs)
    if not (kind := is_open and text_kind(Path(data.file or ""))):
        return data
    return data.changed(task="text", lines=kind == "lines" if data.lines is None else data.lines)


def suggest(data: Data, dataset: Dataset) -> Experiment:
    name = Path(data.file or "").name.partition(".")[0]
    title = name.encode(errors="replace").decode() or "Untitled"
    title = world.title if (world := dataset.problem.world) else title
    experiment = suited(Experiment(title=title, data=data), dataset)
    # At the usual pace, a small table would overfit on screen for a quarter of a minute.
    is_long = data.file and experiment.has("layers") and experiment.training.epochs >= _LONG
    return experiment.changed(speed=_BRISK_SPEED) if is_long else experiment


def suited(experiment: Experiment, dataset: Dataset) -> Experiment:
    """The experiment with layers and training settings that suit the data."""
    method = experiment.method
    if has_own_methods(dataset) or (method.brings_network and method.applies_to(dataset)):
        return left_open(experiment, type(method)() if method.brings_network else Backpropagation())
    data, rows = experiment.data, len(dataset.rows(TRAIN))
    batch_size = 32 if rows < 20_000 else 128
    epochs = min(max(round(_STEPS * batch_size / rows, -1), 10), 500)
    training: dict[str, Any] = {"batch_size": batch_size, "epochs": int(epochs)}
    width = 32 if len(dataset.inputs.labels) < 50 else 64
    output, wide = Output(), Dense(units=width, activation="relu")
    if code_width := dataset.task.code_width:
        layers: tuple[Layer, ...] = (wide, Dense(units=code_width, activation="linear"), wide)
        training["learning_rate"] = 0.003
    elif dataset.problem.text:
        return experiment.changed(output=output, **for_text(dataset))
    elif data.builtin in _FOR_BUILTIN:
        layers = _FOR_BUILTIN[data.builtin]
        if dataset.targets.are_alike:
            output, training["learning_rate"] = Output(activation="sigmoid"), 0.001
    elif dataset.problem.series:  # A linear forecast can follow a trend out of the known range.
        layers = ()
        if dataset.problem.framing:  # It has one best fit, which a falling rate settles into.
            training |= _SETTLING | {"schedule_epochs": int(epochs)}
            training["l2"] = likeliest_penalty(dataset)
    elif dataset.inputs.pretrained:  # Its features are made to be told apart by a linear layer.
        layers, training = (), _for_features(rows)
    elif dataset.is_shaped:
        layers = (*_convolutions(dataset.shape), wide)
        training |= {"learning_rate": 0.003, "weight_decay": 0.1}
        if len(dataset.shape) == IMAGE and dataset.has_classes and rows < 20_000:
            training |= {"shift": round(max(dataset.shape[1:]) / 14, 1), "rotation": 10.0}
    elif data.builtin:
        layers, training = Experiment().layers, {}
    else:
        layers, training = _for_table(rows, len(dataset.inputs.labels))
    return experiment.changed(layers=layers, output=output, training=Training(**training))


def eased_for_layers(old: Experiment, new: Experiment, dataset: Dataset) -> Experiment:
    """`new`, with training that suits hidden layers if it adds the first to a suggested model.

    The linear model's penalty would hold their weights at zero, and its rate may have died away.
    """
    training, usual = new.training, Training()
    had, has = (any(layer.edges for layer in each.unrolled.layers) for each in (old, new))
    is_suggested = all(getattr(training, key) == value for key, value in _SETTLING.items())
    if had or not (has and is_suggested and (dataset.problem.framing or dataset.inputs.pretrained)):
        return new
    changes = {key: getattr(usual, key) for key in _SETTLING}
    if training.l2 == old.training.l2:
        changes["l2"] = min(training.l2, _MOST_HIDDEN_L2)
    return new.changed(training=training.changed(**changes))


def _for_table(rows: int, inputs: int) -> tuple[tuple[Layer, ...], dict[str, Any]]:
    """Tuned on forty public tables, as benchmarks/tables.py scores them."""
    first, second = _TABLE_WIDTHS
    batch_size = 32 if rows < 8000 else 128
    visits = min(_TABLE_STEPS * batch_size, _TABLE_WORK / ((inputs + second) * first))
    epochs = int(min(max(round(visits / rows, -1), 10), 500))
    dense = Dense(activation="silu")
    return (dense.changed(units=first), Dropout(rate=0.15), dense.changed(units=second)), {
        "batch_size": batch_size,
        "epochs": epochs,
        "learning_rate": 0.005,
        "weight_decay": 0.1,
        "schedule": "cosine",
        "schedule_epochs": epochs,
        "schedule_factor": 0.01,
    }


def _for_features(rows: int) -> dict[str, Any]:
    """Logistic regression: a penalty gives it one best fit, which a falling rate settles into."""
    epochs = int(min(max(round(_STEPS * 32 / rows, -1), 10), 100))
    return _SETTLING | {
        "batch_size": 32,
        "epochs": epochs,
        "schedule_epochs": epochs,
        "learning_rate": 0.01,
        "l2": float(f"{_FEATURE_PENALTY / rows:.1g}"),
    }


def _convolutions(shape: Shape) -> list[Layer]:
    side, size = min(shape[1:]), 3 if len(shape) == IMAGE else 5
    if side < 16:
        return [Conv(size=size), Pool()] if side >= 8 else [Conv(size=size)]
    return [Conv(filters=16, size=size), Pool(), Conv(filters=32, size=size), Pool()]
