"""Scores the suggested network beside scikit-learn's default gradient boosting, on the same rows.

    python benchmarks/tables.py LIST.tsv [--seeds 3] [--set KEY=VALUE] [--best] [--shuffled]

The list has the columns `file` (relative to it), `target` and `task`. Both models learn from the
training rows of the default split, on one core. An error is the test 1 − R² or 1 − accuracy.

--best scores what `playground compare -o` keeps instead, and times that command on all the cores.
--shuffled deals the targets out at random, and then sets the baseline in boosting's place.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from engine.analysis.judging import baseline, judge
from engine.common.progress import no_progress
from engine.data.dataset import Dataset
from engine.data.split import TEST, TRAIN
from engine.experiments.keys import Changes
from engine.files.saved_run import save_run
from engine.training.run import Run
from engine.training.setup import Setup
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
    model = trainer.run().showing("best").model()
    return 1 - (judge(model, dataset, dataset.rows(TEST)).score or 0), seconds


def best_error(run: Run) -> tuple[float, float]:
    """The error, and the seconds that the command took."""
    with tempfile.TemporaryDirectory() as folder:
        source, best = Path(folder, "source.nnp"), Path(folder, "best.nnp")
        save_run(run, source)
        command = [sys.executable, "-m", "playground", "compare", source, "-o", best, "--json"]
        started = time.perf_counter()
        report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return 1 - report["best"]["test"][report["metric"]], time.perf_counter() - started


def shuffled(run: Run) -> Run:
    known, random = run.dataset, np.random.default_rng(0)
    order = np.arange(len(known.source))
    order[known.source_rows] = random.permutation(known.source_rows)
    columns = (c.take(order) if c.name in known.targets.names else c for c in known.source.columns)
    source = replace(known.source, columns=tuple(columns))
    dataset = Dataset.prepare(source, run.setup.spelled_out().data, known.parts, known.split)
    return Run.start(Setup(run.experiment, dataset))


def baseline_error(dataset: Dataset) -> float:
    return 1 - (baseline(dataset, dataset.rows(TEST)).score or 0)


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
    parser.add_argument("--best", action="store_true")
    parser.add_argument("--shuffled", action="store_true")
    arguments, ratios = parser.parse_args(), []
    our_error = best_error if arguments.best else network_error
    their_error = baseline_error if arguments.shuffled else boosting_error
    print(f"{'table':32}{'ours':>9}{'theirs':>9}{'ratio':>7}{'seconds':>9}")
    for name, keys in tables(arguments.listing):
        found = []
        for seed in range(arguments.seeds):
            changes = keys | {"seed": seed, "data.seed": seed} | parse_assignments(arguments.set)
            run = build_request(None, changes, no_progress).work.run
            run = shuffled(run) if arguments.shuffled else run
            found.append((*our_error(run), their_error(run.dataset)))
        ours, seconds, theirs = np.mean(found, axis=0)
        ratios.append(max(ours, LEAST_ERROR) / max(theirs, LEAST_ERROR))
        print(f"{name:32}{ours:9.4f}{theirs:9.4f}{ratios[-1]:7.2f}{seconds:9.1f}", flush=True)
    print(f"{'geometric mean':50}{np.exp(np.mean(np.log(ratios))):7.2f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
