"""A sensible first experiment for data that comes with none."""

from pathlib import Path

from engine.data.dataset import Dataset
from engine.data.settings import Data
from engine.data.split import TRAIN
from engine.experiment import Experiment, Training
from engine.layers import Dense

_STEPS = 6000  # about as many updates as small tables need; the best epoch is kept anyway


def suggest(data: Data, dataset: Dataset) -> Experiment:
    rows, inputs = len(dataset.rows(TRAIN)), len(dataset.inputs.labels)
    batch_size = 32 if rows < 20_000 else 128
    epochs = min(max(round(_STEPS * batch_size / rows, -1), 10), 500)
    width = 32 if inputs < 50 else 64
    name = Path(data.file or "").name.partition(".")[0]
    return Experiment(
        title=name.encode(errors="replace").decode() or "Untitled",
        data=data,
        layers=(Dense(units=width, activation="relu"),),
        training=Training(batch_size=batch_size, epochs=int(epochs), weight_decay=0.1),
    )
