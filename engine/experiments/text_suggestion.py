"""A first transformer for a text, and its training."""

from typing import Any

import numpy as np

from engine.data.dataset import Dataset
from engine.data.split import TRAIN
from engine.experiments.training import Training

_WIDTH, _HEADS, _BLOCKS, _BATCH = 48, 4, 2, 32
_MOST_UPDATES, _WARM_UP, _MANY_EPOCHS = 5000, 50, 10
_WORK = 1.5e11  # multiplications on the way forward: about a quarter of a minute on one core


def for_text(dataset: Dataset) -> dict[str, Any]:
    """The experiment's `layers` and `training`."""
    form, rows = dataset.problem.text, len(dataset.rows(TRAIN))
    assert form
    work = form.steps * _WIDTH * (_BLOCKS * (12 * _WIDTH + form.steps) + len(form.symbols))
    epochs = int(np.clip(min(_WORK / work, _MOST_UPDATES * _BATCH) / rows, 2, 200))
    is_overlearnt = epochs >= _MANY_EPOCHS and not form.has_source
    blocks: list[dict[str, Any]] = [{"repeat": _BLOCKS}]
    if form.has_source:  # an encoder and a decoder
        blocks = [{"side": "source"}, {"side": "target"}]
    layers = [
        {"kind": "embedding", "units": _WIDTH},
        *([{"kind": "dropout", "rate": 0.1}] if is_overlearnt else []),
        *({"kind": "transformer", "heads": _HEADS} | each for each in blocks),
        {"kind": "layer_norm"},
    ]
    training = Training(
        batch_size=_BATCH,
        epochs=epochs,
        learning_rate=0.008,
        weight_decay=0.2,
        rate_warm_up=_WARM_UP,
        schedule="cosine",
        schedule_by="batch",
        schedule_epochs=epochs,
        schedule_factor=0.01,
    )
    return {"layers": layers, "training": training}
