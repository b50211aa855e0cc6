"""Explaining the prediction for each row of a file."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from engine.analysis.explaining.outcome import Outcome, refusal
from engine.analysis.explaining.shapley import Contributions, Shapley
from engine.common.errors import InputError
from engine.common.progress import Progress, no_progress
from engine.common.words import listed
from engine.data.reading.settings import Reading
from engine.data.table import Table
from engine.files.spreadsheet import csv_rows, csv_text
from engine.predicting.files import answer_file
from engine.predicting.rows import Prediction, predict
from engine.training.run import Run


@dataclass(frozen=True, eq=False)
class ExplainedFile:
    names: tuple[str, ...]  # of the input columns
    rows: list[Contributions]
    classes: list[str]  # each row's predicted class, or nothing for numbers
    notices: tuple[str, ...]

    def csv(self) -> Iterator[bytes]:
        headings = ["baseline", *(f"effect({name})" for name in self.names), "explained"]
        figures = [[row.baseline, *row.effects, row.prediction] for row in self.rows]
        frame = pl.DataFrame(np.reshape(figures, (-1, len(headings))), orient="row")
        if self.classes:
            headings.append("class")
            frame = frame.with_columns(pl.Series("class", self.classes).replace("", None))
        yield csv_text([headings]).encode()
        yield csv_rows(frame)


def explain_file(
    run: Run,
    path: Path,
    target: str | None = None,
    reading: Reading | None = None,
    progress: Progress = no_progress,
) -> ExplainedFile:
    """Read the file as predicting does, and explain one target: by default, the first."""
    model, targets = run.final_model(), run.dataset.targets
    if reason := refusal(model.signature):
        raise InputError(reason)
    if target is not None and target not in targets.names:
        raise InputError(f"this run predicts {listed(targets.names)}, and not “{target}”.")
    index, tables = 0 if target is None else targets.names.index(target), []

    def answer(table: Table, _: Progress) -> Prediction:
        tables.append(table)
        return predict(model, table)

    prediction = answer_file(model, path, reading, answer, no_progress).prediction
    shapley, cells = Shapley.of(model, run.dataset), run.dataset.inputs.cells(tables[0])
    classes = prediction.labels(target=index) if targets.class_lists else []
    indices = prediction.classes(target=index).tolist() if classes else [None] * len(cells)
    outcomes = [Outcome(index, each) for each in indices]
    rows = []
    for row in shapley.explain_rows(cells, outcomes):
        rows.append(row)
        progress(len(rows) / len(cells))
    notices = tuple(filter(None, (*prediction.notices, prediction.cut_off_notice)))
    if target is None and len(targets.names) > 1:
        notices += (f"Explained “{targets.names[0]}”, the first target. --target picks another.",)
    return ExplainedFile(run.dataset.input_names, rows, classes, notices)
