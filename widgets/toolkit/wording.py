"""Numbers and scores, in words."""

import math
import re

from engine.common.words import metric_name
from engine.data.dataset import Dataset
from engine.data.signature import Signature
from engine.data.split import TRAIN
from engine.data.target_encoding import TargetEncoding
from engine.generative.fidelity import SCORES
from engine.views.snapshot import Snapshot


def number(value: float | None, digits: int = 3) -> str:
    """A number to about `digits` significant digits, in plain notation where that stays short."""
    if value is None:
        return "–"
    if 10**digits <= abs(value) < 1e7:
        return f"{value:,.0f}".replace("-", "−")
    if 1e-5 <= abs(value) < 1e-4:
        return f"{value:.{digits + 4}f}".rstrip("0").replace("-", "−")
    return re.sub(r"e\+?(-?)0?", r"e\1", f"{value + 0.0:.{digits}g}").replace("-", "−")


def score_text(metric: str, value: float | None) -> str:
    if metric == "return" and value is not None:
        return number(round(value, 2 if abs(value) < 10 else 1), 4)
    if value is None or abs(value) > 999 or (metric == "loss" and abs(value) < 0.001):
        return number(value, 2)
    return f"{value:.1%}" if metric in SHARES else f"{value:z.3f}".replace("-", "−")


METRIC_TITLES = {
    "loss": "Loss",
    "accuracy": "Accuracy",
    "r2": "R²",
    "quality": "Quality",
    "return": "Return",
    "silhouette": "Silhouette",
}
SHARES = {"accuracy", *SCORES}  # the metrics that are shown as percentages


def class_name(name: str) -> str:
    """A class's name for display, with "class" before a bare number, which would be unclear."""
    return f"class {name}" if name.isdecimal() else name


def class_names(targets: TargetEncoding, target: int) -> list[str]:
    """A target's classes for display. Among several targets, each also names its own."""
    if len(targets.names) == 1:
        return [class_name(name) for name in targets.classes]
    return [f"{targets.names[target]} = {name}" for name in targets.classes_of(target)]


def judged_title(dataset: Dataset, metric: str = "") -> str:
    """The title of the score that a run is judged by, such as "Validation accuracy"."""
    metric = metric or dataset.metric
    if dataset.task.predicts == "groups":  # It holds no rows out.
        return metric_name(metric).capitalize()
    part = "Training" if dataset.judged_part == TRAIN else "Validation"
    return f"{part} {metric_name(metric)}"


def main_score(snapshot: Snapshot) -> tuple[str, str]:
    """The main score's title and figure, such as "Validation accuracy" and "97.5%"."""
    scores = next(iter(snapshot.scores.values()))
    metric = snapshot.run.setup.metric
    if scores and scores[metric] is None:  # R² needs targets that vary.
        metric = "loss"
    name = snapshot.run.setup.ends.loss_name if metric == "loss" else metric
    title = judged_title(snapshot.run.dataset, name)
    about = "≈ " if snapshot.is_estimate else ""
    return title, about + score_text(metric, scores[metric] if scores else None)


def in_units(value: float, spread: float) -> str:
    """A value with as many decimals as suit a column of this spread, so its values line up."""
    decimals = 3 - math.floor(math.log10(spread))
    if decimals > 8 or abs(value) >= 1e12:
        return number(value, 5)
    return f"{value:z,.{max(decimals - 1, 0)}f}".replace("-", "−")


def target_spreads(signature: Signature) -> list[float]:
    if signature.task.predicts == "groups":
        return [1.0]
    return [signature.table.by_name[name].spread or 1.0 for name in signature.targets.names]
