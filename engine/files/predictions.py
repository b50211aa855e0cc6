"""Predicting for a file of rows, or for one typed row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from engine.analysis.prediction import Prediction, predict, predict_series
from engine.analysis.tones import in_training_tones
from engine.data.dataset import Dataset
from engine.data.reading import has_cells, read_sheet, read_table
from engine.data.reading.cells import evident_mark
from engine.data.reading.columns import distinct_name, named_columns, type_columns
from engine.data.reading.images import FILE_NAMES
from engine.data.reading.settings import Reading
from engine.data.reading.sheet import Sheet
from engine.data.table import Column, Format, Table, label_key
from engine.errors import InputError, naming
from engine.files.spreadsheet import csv_text
from engine.progress import Progress, no_progress
from engine.training.run import Run
from engine.uncertainty.intervals import Interval
from engine.words import listed

_SAMPLE = 300  # cells


@dataclass(frozen=True)
class PredictedFile:
    cells: dict[str, list[str]]  # the file's own columns, as they were written
    prediction: Prediction
    separator: str = ","
    decimal: str = "."

    def columns(self, threshold: float = 0.0, decimal: str = ".") -> dict[str, list[str]]:
        columns = dict(self.cells)
        for name, texts in self.prediction.columns(threshold, decimal).items():
            columns[distinct_name(name, columns)] = texts
        return columns

    def csv(self, threshold: float = 0.0) -> str:
        """For other programs to read."""
        return _csv(self.columns(threshold), ",")

    def csv_in_own_marks(self, threshold: float = 0.0) -> str:
        """For the spreadsheet program that the file came from, with any doubts about its rows."""
        columns = self.columns(threshold, self.decimal)
        if doubts := self.prediction.doubts:
            rows = range(len(self.prediction.answers))
            columns[distinct_name("check", columns)] = [doubts.get(row, "") for row in rows]
        return _csv(columns, self.separator)


def _csv(columns: dict[str, list[str]], separator: str) -> str:
    return csv_text([list(columns), *zip(*columns.values(), strict=True)], separator)


def predict_file(
    run: Run,
    path: Path,
    reading: Reading | None = None,
    interval: Interval | None = None,
    progress: Progress = no_progress,
) -> PredictedFile:
    """The file may be laid out in any way, but gaps and codes are as they were in training."""
    reading = _as_in_training(run, reading or Reading())
    if has_cells(path):
        return _predict_cells(run, path, reading, interval, progress)
    shaped = reading.changed(shape=run.dataset.inputs.shape)
    shown, table = _as_inputs(run.dataset, read_table(path, shaped, progress, _known(run.dataset)))
    cells = {column.name: list(map(column.text, column.values)) for column in shown}
    with naming(path):
        return PredictedFile(cells, _answer(run, table, interval))


def _as_in_training(run: Run, reading: Reading) -> Reading:
    data = run.experiment.data
    return reading.changed(
        missing=(*data.missing, *reading.missing),
        categories=(*data.categories, *reading.categories),
    )


def _known(dataset: Dataset) -> Table:
    return dataset.source if dataset.goal.series else dataset.table


def _answer(run: Run, table: Table, interval: Interval | None) -> Prediction:
    return (predict_series if run.dataset.goal.series else predict)(run, table, interval)


def _as_inputs(dataset: Dataset, table: Table) -> tuple[Sequence[Column], Table]:
    """The columns to write out again, and the inputs. Pixels are matched by place."""
    if not table.shape:
        return table.columns, table
    pixels = (each for each in table.columns if each.name not in (FILE_NAMES, *table.targets))
    named = (replace(c, name=name) for c, name in zip(pixels, dataset.input_names, strict=False))
    inputs = replace(table, columns=tuple(named))
    if FILE_NAMES not in table:
        return [Column("row", "id", np.arange(len(table)) + 1.0)], inputs
    fits = table.shape == dataset.inputs.shape
    return [table[FILE_NAMES]], in_training_tones(dataset, inputs) if fits else inputs


def _predict_cells(
    run: Run, path: Path, reading: Reading, interval: Interval | None, progress: Progress
) -> PredictedFile:
    dataset, known = run.dataset, _known(run.dataset)
    with naming(path):
        sheet = read_sheet(path, reading, progress, as_text=True)
        names, _, stores = named_columns(sheet, known)
        if not sheet.format.header:
            _check_order(run, len(names))
        wanted = dataset.goal.series or dataset.input_names
        spelled = {label_key(name): name for name in wanted if name not in names}
        renamed = replace(sheet, names=[spelled.get(label_key(name), name) for name in sheet.names])
        table = type_columns(renamed, reading, known)
        prediction = _answer(run, table, interval)
    cells = {name: store.texts() for name, store in zip(names, stores, strict=True)}
    return PredictedFile(cells, prediction, *_marks(sheet.format.separator, cells, table))


def _marks(separator: str | None, cells: dict[str, list[str]], table: Table) -> tuple[str, str]:
    """The separator and the decimal mark that go with the file's own cells."""
    if separator is None:  # A workbook's numbers are written out with points.
        return ",", "."
    if separator == ",":  # Here the training file's mark is no guide.
        marks = {evident_mark(column[:_SAMPLE]) for column in cells.values()}
        return ",", "," if marks - {None} == {","} else "."
    if table.format.decimal == ",":
        return ";", ","
    return ";" if separator == ";" and len(cells) > 1 else ",", "."


def predict_row(run: Run, typed: Mapping[str, str], interval: Interval | None = None) -> Prediction:
    sheet = Sheet.of_row(typed, Format(header=True, separator="\t"))
    reading = _as_in_training(run, Reading())
    return predict(run, type_columns(sheet, reading, run.dataset.table), interval)


def _check_order(run: Run, width: int) -> None:
    """With no header, a column is known only by its place, and a missing target shifts the rest."""
    dataset, targets = run.dataset, run.dataset.goal.targets
    ends_with_targets = set(dataset.used_source.names[-len(targets) :]) == set(targets)
    trained_width = dataset.table.format.width
    if width != trained_width and not (ends_with_targets and width == trained_width - len(targets)):
        raise InputError(
            f"it has no header and {width} columns, and the training data had {trained_width}, so "
            f"its columns cannot be matched. Add a header that names {listed(dataset.input_names)}."
        )
