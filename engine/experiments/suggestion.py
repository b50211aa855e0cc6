"""A sensible first experiment for data that comes with none."""

from pathlib import Path
from typing import Any

from engine.common.shapes import IMAGE, Shape
from engine.data.dataset import Dataset
from engine.data.settings import Coding, Data
from engine.data.split import TRAIN
from engine.experiments.experiment import Experiment, Output, Training
from engine.networks.layers import Conv, Dense, Gru, Layer, Pool

SUGGESTED_CODING: Coding = "rich"

_STEPS = 6000  # about as many updates as small tables need; the best epoch is kept anyway

_FOR_BUILTIN: dict[str | None, tuple[Layer, ...]] = {
    "road": (Dense(units=4),),
    "waves": (Gru(),),
    "remember": (Gru(),),
}


def suggest(data: Data, dataset: Dataset) -> Experiment:
    name = Path(data.file or "").name.partition(".")[0]
    return suited(
        Experiment(title=name.encode(errors="replace").decode() or "Untitled", data=data), dataset
    )


def suited(experiment: Experiment, dataset: Dataset) -> Experiment:
    """The experiment with layers and training settings that suit the data."""
    data, rows = experiment.data, len(dataset.rows(TRAIN))
    batch_size = 32 if rows < 20_000 else 128
    epochs = min(max(round(_STEPS * batch_size / rows, -1), 10), 500)
    training: dict[str, Any] = {"batch_size": batch_size, "epochs": int(epochs)}
    width = 32 if len(dataset.inputs.labels) < 50 else 64
    output, wide = Output(), Dense(units=width, activation="relu")
    if code_width := dataset.task.code_width:
        layers: tuple[Layer, ...] = (wide, Dense(units=code_width, activation="linear"), wide)
        training["learning_rate"] = 0.003
    elif data.builtin in _FOR_BUILTIN:
        layers = _FOR_BUILTIN[data.builtin]
        if dataset.targets.are_alike:
            output, training["learning_rate"] = Output(activation="sigmoid"), 0.001
    elif dataset.problem.series:  # A linear forecast can follow a trend out of the known range.
        layers = ()
    elif dataset.is_shaped:
        layers = (*_convolutions(dataset.shape), wide)
        training |= {"learning_rate": 0.003, "weight_decay": 0.1}
        if len(dataset.shape) == IMAGE and dataset.has_classes and rows < 20_000:
            training |= {"shift": round(max(dataset.shape[1:]) / 14, 1), "rotation": 10.0}
    elif data.builtin:
        layers, training = Experiment().layers, {}
    else:
        layers, training["weight_decay"] = (wide,), 0.1
    return experiment.changed(layers=layers, output=output, training=Training(**training))


def _convolutions(shape: Shape) -> list[Layer]:
    side, size = min(shape[1:]), 3 if len(shape) == IMAGE else 5
    if side < 16:
        return [Conv(size=size), Pool()] if side >= 8 else [Conv(size=size)]
    return [Conv(filters=16, size=size), Pool(), Conv(filters=32, size=size), Pool()]
