"""Times `playground inspect` and `playground predict` beside pandas and scikit-learn scripts.

Each is a whole process, imports included. They take turns, and each is judged by its best turn.
"""

import csv
import pickle
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

PLAYGROUND, PYTHON = [sys.executable, "-m", "playground"], [sys.executable, "-c"]
ROUNDS = 5
PEER_PREDICTS = """
import pickle, pandas as pd
model, rows = pickle.load(open("model.pickle", "rb")), pd.read_csv("new.csv")
chances = pd.DataFrame(model.predict_proba(rows), columns=model.classes_)
pd.concat([rows, chances.idxmax(axis=1), chances], axis=1).to_csv("theirs.csv", index=False)
"""
WORDS = ["the", "quick", "brown", "fox", "dog,", "said", '"hello"', "Anna", "very", "good", "bad"]

Race = tuple[str, list[str], list[str]]
random = np.random.default_rng(0)


def numbers(rows: int, columns: int) -> pd.DataFrame:
    return pd.DataFrame(random.normal(size=(rows, columns)).round(4)).add_prefix("c")


def reviews(rows: int) -> pd.DataFrame:
    return numbers(rows, 2).assign(
        name=[f"Person {n}, Jr" for n in random.integers(10**6, size=rows)],
        review=[" ".join(words) for words in random.choice(WORDS, (rows, 16))],
        city=random.choice(["New York, NY", "Paris", "Rome"], rows),
    )


def predicting(folder: Path, rows: int, columns: int) -> Race:
    x = numbers(rows, columns)
    x.to_csv(folder / "new.csv", index=False)
    y = np.where(x.c0 + x.c1 > 0, "yes", "no")
    x.assign(label=y).to_csv(folder / "train.csv", index=False)
    train = ["train", "--data", "train.csv", "--epochs", "1", "-o", "model.nnp"]
    subprocess.run([*PLAYGROUND, *train], cwd=folder, check=True, capture_output=True)
    model = make_pipeline(StandardScaler(), MLPClassifier((32,), max_iter=1))
    with warnings.catch_warnings(action="ignore"):
        (folder / "model.pickle").write_bytes(pickle.dumps(model.fit(x[:5000], y[:5000])))
    ours = ["predict", "model.nnp", "new.csv", "-o", "ours.csv"]
    return f"predict, {rows:,} × {columns:,}", ours, [PEER_PREDICTS]


def inspecting(folder: Path, title: str, table: pd.DataFrame, **style: object) -> Race:
    table.to_csv(path := folder / "table.csv", index=False, **style)
    marks = {key: value for key, value in style.items() if key != "quoting"}
    theirs = f"import pandas; pandas.read_csv('table.csv', **{marks})"
    return (
        f"inspect, {path.stat().st_size / 1e6:.0f} MB of {title}",
        ["inspect", path.name],
        [theirs],
    )


def races(folder: Path) -> Iterator[Race]:
    yield predicting(folder, 500_000, 10)
    yield predicting(folder, 1000, 5000)
    for rows in (300_000, 1_000_000):
        yield inspecting(folder, "quoted text", reviews(rows), quoting=csv.QUOTE_NONNUMERIC)
    yield inspecting(folder, "numbers", numbers(650_000, 21))
    yield inspecting(folder, "decimal commas", numbers(650_000, 21), sep=";", decimal=",")


def seconds(command: list[str], folder: Path) -> float:
    began = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - began


def main() -> None:
    print("| | playground (s) | script (s) | Times as long |\n" + "|---" * 4 + "|")
    with tempfile.TemporaryDirectory() as name:
        for title, ours, theirs in races(folder := Path(name)):
            commands = [*PLAYGROUND, *ours], [*PYTHON, *theirs]
            turns = [[seconds(each, folder) for each in commands] for _ in range(ROUNDS)]
            own, peer = np.min(turns, axis=0)
            print(f"| {title} | {own:.2f} | {peer:.2f} | {own / peer:.2f} |", flush=True)


if __name__ == "__main__":
    main()
