"""Scores the suggested network beside scikit-learn's default gradient boosting, on the same rows.

    python benchmarks/tables.py LIST.tsv [--seeds 3] [--set data.split_by=rows]

The list has the columns `file` (relative to it), `target` and `task`. Both models learn from the
training rows of the default split, on one core. An error is the test 1 − R² or 1 − accuracy.
"""

import argparse
import csv
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from engine.analysis.judging import judge
from engine.common.progress import no_progress
from engine.data.dataset import Dataset
from engine.data.split import TEST, TRAIN
from engine.experiments.keys import Changes
from engine.models.network import NetworkModel
from engine.training.run import Run
from engine.training.trainer import Trainer
from playground.cli.options import parse_assignments
from playground.cli.overrides import build_request

LEAST_ERROR = 0.002  # so that two perfect scores have the ratio 1
GAPS = {"AirQualityUCI.csv": ["-200"]}  # as its makers describe it


def tables(listing: Path) -> Iterator[tuple[str, Changes]]:
    with listing.open(encoding="utf-8") as lines:
        for row in csv.DictReader(lines, delimiter="\t"):
            if row["task"] in ("classification", "regression"):
                keys = {"file": str(listing.parent / row["file"]), "task": row["task"]}
                keys |= {} if row["target"] == "target" else {"target": row["target"]}
                changes = {f"data.{key}": value for key, value in keys.items()}
                yield row["file"], changes | {"data.missing": GAPS.get(row["file"], [])}


def network_error(run: Run) -> tuple[float, float]:
    """The error, and the seconds that training took."""
    Trainer(run).advance(1)  # compiles the kernels
    trainer = Trainer(run)
    started = time.process_time()
    for _ in trainer.slices(run.experiment.training.epochs):
        pass
    seconds, dataset = time.process_time() - started, run.dataset
    model = NetworkModel.of(trainer.run().showing("best"))
    return 1 - (judge(model, dataset, dataset.rows(TEST)).score or 0), seconds


def boosting_error(dataset: Dataset) -> float:
    """It gets each column as one number, with its gaps, and is told which are categories."""
    x, y = dataset.inputs.cells(dataset.table), dataset.targets.raw(dataset.table)[:, 0]
    are_categories = [0 < len(each.choices or ()) < 255 for each in dataset.inputs.inputs]
    kind = HistGradientBoostingClassifier if dataset.has_classes else HistGradientBoostingRegressor
    train, test = dataset.rows(TRAIN), dataset.rows(TEST)
    x[:, np.isnan(x[train]).all(axis=0)] = 0
    model = kind(categorical_features=are_categories, random_state=0).fit(x[train], y[train])
    return float(1 - model.score(x[test], y[test]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("listing", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--set", action="append", default=[])
    arguments, ratios = parser.parse_args(), []
    print(f"{'table':32}{'network':>9}{'boosting':>9}{'ratio':>7}{'seconds':>9}")
    for name, keys in tables(arguments.listing):
        found = []
        for seed in range(arguments.seeds):
            changes = keys | {"seed": seed, "data.seed": seed} | parse_assignments(arguments.set)
            run = build_request(None, changes, no_progress).work.run
            found.append((*network_error(run), boosting_error(run.dataset)))
        ours, seconds, theirs = np.mean(found, axis=0)
        ratios.append(max(ours, LEAST_ERROR) / max(theirs, LEAST_ERROR))
        print(f"{name:32}{ours:9.4f}{theirs:9.4f}{ratios[-1]:7.2f}{seconds:9.1f}", flush=True)
    print(f"{'geometric mean':50}{np.exp(np.mean(np.log(ratios))):7.2f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
