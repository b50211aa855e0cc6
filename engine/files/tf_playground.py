"""Turning a TensorFlow Playground link into an ordinary preset, with its points and weights.

The order of the random draws is that of the original at its commit 02469bd.
"""

import math
import re
from itertools import pairwise
from typing import Any
from urllib.parse import unquote

from engine.common.errors import InputError
from engine.experiments.experiment import Experiment
from engine.files.tf_points import CLASSES, SURFACES, Stream, on_surface

MAX_WEIGHTS = 20_000

_HOST = re.compile(r"(?i)(https?://)?playground\.tensorflow\.org\b|https?://\S*#\S*networkShape=")
_FEATURES = {
    "x": "x1",
    "y": "x2",
    "xSquared": "x1^2",
    "ySquared": "x2^2",
    "xTimesY": "x1*x2",
    "sinX": "sin(x1)",
    "sinY": "sin(x2)",
}
_CONTROLS = {
    "playButton": ("play",),
    "stepButton": ("step",),
    "resetButton": ("reset", "new_seed"),
    "learningRate": ("training.learning_rate",),
    "batchSize": ("training.batch_size",),
    "activation": ("layers.activation",),
    "regularization": ("training.l1",),
    "regularizationRate": ("training.weight_decay", "training.l1"),
    "numHiddenLayers": ("layers.structure",),
    "problem": ("training.loss",),
    "dataset": ("data.source",),
    "noise": ("data.noise",),
    "percTrainData": ("data.split",),
    "showTestData": ("result.test",),
}


class _Link:
    """Missing, empty and unknown values keep their defaults."""

    def __init__(self, link: str) -> None:
        fragment = link.strip().partition("#")[2].replace("\\", "").replace("&amp;", "&")
        pairs = (pair.partition("=") for pair in unquote(fragment).split("&"))
        self.values = {key: value for key, _, value in pairs}

    def choice(self, key: str, *options: str) -> str:
        return value if (value := self.values.get(key, "")) in options else options[0]

    def flag(self, key: str, *, default: bool = False) -> bool:
        return self.values[key] != "false" if self.values.get(key) else default

    def number(self, key: str, default: float) -> float:
        try:
            return value if math.isfinite(value := float(self.values.get(key, ""))) else default
        except ValueError:
            return default

    def widths(self) -> list[int]:
        text = self.values.get("networkShape", "4,2")
        if not re.fullmatch(r"([1-9][0-9]{0,5}(,[1-9][0-9]{0,5})*)?", text):
            raise InputError(f"networkShape must be widths with commas, not “{text[:40]}”.")
        return [int(each) for each in text.split(",") if each]


def is_link(text: str) -> bool:
    return _HOST.match(text.strip()) is not None


def experiment_of_link(text: str) -> Experiment:
    try:
        return Experiment.parse(_preset(_Link(text)))
    except InputError as error:
        raise InputError(f"This TensorFlow Playground link cannot be opened: {error}") from None


def _preset(link: _Link) -> dict[str, Any]:
    seed = link.values.get("seed") or "0.00000"
    stream, task = Stream(seed), link.choice("problem", "classification", "regression")
    name, data = _data(link, stream, task)
    *hidden, output = _layers(link, stream, len(data["features"]))
    activation = link.choice("activation", "tanh", "relu", "sigmoid", "linear")
    penalty = link.choice("regularization", "", "L1", "L2").lower()
    hidden_controls = (
        c for key, names in _CONTROLS.items() if link.flag(f"{key}_hide") for c in names
    )
    return {
        "title": f"TensorFlow Playground: {name}",
        "description": f"Its points and starting weights for seed {seed[:20]}. What it calls the "
        "test set is the validation set here.",
        "data": data,
        "layers": [
            {"kind": "dense", "units": len(each["biases"]), "activation": activation, **each}
            for each in hidden
        ],
        "output": {"activation": "tanh" if task == "classification" else "linear", **output},
        "training": {
            "loss": "half_squared",
            "optimizer": "sgd",
            "learning_rate": link.number("learningRate", 0.03),
            "batch_size": int(link.number("batchSize", 10)),
            "init": "zeros" if link.flag("initZero") else "uniform",
            "shuffle": False,
            "epochs": 1000,
            "keep": "last",
        }
        | ({penalty: link.number("regularizationRate", 0)} if penalty else {}),
        "controls": {"hide": list(dict.fromkeys(hidden_controls))},
    }


def _data(link: _Link, stream: Stream, task: str) -> tuple[str, dict[str, Any]]:
    percent = max(link.number("noise", 0), 0)
    noise = (50 if percent > 80 else percent) / 100
    if task == "classification":
        points = list(CLASSES[name := link.choice("dataset", *CLASSES)](stream, noise))
    else:
        points = list(
            on_surface(stream, noise, SURFACES[name := link.choice("regDataset", *SURFACES)])
        )
    stream.shuffle(points)
    percent = min(link.number("percTrainData", 50), 100)
    if (trained := math.floor(len(points) * max(percent, 0) / 100)) < 1:
        raise InputError("percTrainData leaves no point to train on.")
    features = [f for key, f in _FEATURES.items() if link.flag(key, default=key in ("x", "y"))]
    if not features:
        raise InputError("all of its inputs are switched off.")
    return name, {
        "x": [point[:2] for point in points],
        "y": [point[2] for point in points],
        "parts": [0] * trained + [1] * (len(points) - trained),
        "split": [percent / 100, (100 - percent) / 100, 0],
        "task": task,
        "features": features,
        "scaling": "none",
        "extent": [-6, 6, -6, 6],
    }


def _layers(link: _Link, stream: Stream, inputs: int) -> list[dict[str, Any]]:
    sizes = list(pairwise([inputs, *link.widths(), 1]))
    if sum(map(math.prod, sizes)) > MAX_WEIGHTS:
        raise InputError(f"its network has more than {MAX_WEIGHTS:,} weights, which is the limit.")
    scale = 0.0 if link.flag("initZero") else 1.0
    return [
        {
            "weights": [
                [scale * (stream.random() - 0.5) + 0.0 for _ in range(count)] for _ in range(units)
            ],
            "biases": [scale * 0.1] * units,
        }
        for count, units in sizes
    ]
