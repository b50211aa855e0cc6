"""Test scores of the network that is chosen for a file, as means of ten seeds, beside references.

The folder holds the tables and a SOURCES.tsv with the columns file, rows, target, task and
reference. Every table is read with no correction, but for the two that are listed here.
"""

import argparse
import csv
from pathlib import Path

import numpy as np

from engine.common.progress import no_progress
from engine.training.trainer import Trainer
from playground.cli.overrides import build_request

CORRECTIONS = {
    "AirQualityUCI.csv": {"data.missing": ["-200"]},
    "winequality-red.csv": {"data.task": "regression"},
}


def test_scores(changes: dict[str, object]) -> list[float]:
    scores = []
    for seed in range(10):
        run = build_request(None, changes | {"seed": seed, "data.seed": seed}, no_progress).work.run
        trainer = Trainer(run)
        trainer.advance(last_epoch=run.experiment.training.epochs)
        scores.append(trainer.run().final_scores()["test"][run.dataset.metric])
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    print("| table | rows | accuracy or R² | reference | difference |\n" + "|---" * 5 + "|")
    for entry in csv.DictReader((folder / "SOURCES.tsv").read_text().splitlines(), delimiter="\t"):
        if entry["reference"] and entry["task"] != "forecast":
            changes = {"data.file": str(folder / entry["file"]), "data.target": entry["target"]}
            ours = np.mean(test_scores(changes | CORRECTIONS.get(entry["file"], {})))
            theirs = float(entry["reference"])
            figures = f"{ours:.3f} | {theirs:.3f} | {ours - theirs:+.3f}"
            print(f"| {entry['file']} | {entry['rows']} | {figures} |")
    ripley = {"data.file": str(folder / "synth.tr"), "data.test_file": str(folder / "synth.te")}
    print(f"\nMedian error on synth.te: {1 - np.median(test_scores(ripley)):.1%}")


if __name__ == "__main__":
    main()
