"""Predicting for a file of rows, or for one typed row."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from engine.common.errors import InputError, naming
from engine.common.numerics import Numbers
from engine.common.progress import Progress, no_progress
from engine.common.words import listed
from engine.data.labels import label_key
from engine.data.reading.columns import (
    evident_file_mark,
    named_columns,
    type_columns,
)
from engine.data.reading.formats import FileReader
from engine.data.reading.settings import Reading
from engine.data.reading.sheet import Sheet, frame_of
from engine.data.reading.suffixes import FILE_NAMES
from engine.data.signature import Signature
from engine.data.table import Column, Table
from engine.experiments.decision import Decision
from engine.files.spreadsheet import csv_rows, csv_text
from engine.models.predictor import Predictor
from engine.predicting.outlook import Outlook
from engine.predicting.rows import Prediction, predict
from engine.predicting.saved_columns import Results, column_names, result_headings
from engine.predicting.scoring import score_sentence, true_answers
from engine.predicting.series import predict_series
from engine.uncertainty.intervals import Interval

_PIECE_CELLS = 8_000_000


@dataclass(frozen=True, eq=False)
class PredictedFile:
    names: list[str]  # of the file's own columns
    cells: pl.DataFrame  # as they were written
    prediction: Prediction
    separator: str = ","
    decimal: str = "."
    truth: Numbers | None = None  # the file's own answers, if it has any
    pictures: Table | None = None  # the inputs, if they were read from image files
    chosen_results: Results | None = None  # if not all, under their usual headings

    @property
    def results(self) -> Results:
        return self.chosen_results or {each: each for each in result_headings(self.prediction)}

    @property
    def id_name(self) -> str:
        """The first column that is no input and has no value twice, or else the very first."""
        signature, cells = self.prediction.signature, self.cells
        used = {*signature.inputs.names, *signature.problem.targets}
        spare = (n for n, name in enumerate(self.names) if name not in used)
        return self.names[next((n for n in spare if cells[:, n].n_unique() == cells.height), 0)]

    @property
    def is_ascii(self) -> bool:
        """Whether all its text is ASCII, which every program reads alike."""
        classes = chain.from_iterable(self.prediction.signature.targets.class_lists)
        words = chain(self.names, self.results.values(), classes, self.prediction.doubts.values())
        texts = self.cells.select(pl.col(pl.String)).get_columns()
        return all(map(str.isascii, words)) and not any(
            each.str.contains(r"[^\x00-\x7f]").any() for each in texts
        )

    @cached_property
    def scores(self) -> str:
        """A sentence on how well the predictions match the file's own answers, or nothing."""
        return "" if self.truth is None else score_sentence(self.prediction, self.truth)

    def decided(self, decision: Decision) -> Self:
        return replace(self, prediction=replace(self.prediction, decision=decision))

    def keeping(self, names: Sequence[str]) -> Self:
        """With only these of its own columns, in this order, and no column of doubts."""
        places = {label_key(name): n for n, name in enumerate(self.names)}
        if absent := [f"“{name}”" for name in names if label_key(name) not in places]:
            raise InputError(
                f"it has no {listed(absent)} to keep. Its columns are {listed(self.names)}."
            )
        found = (self.names.index(n) if n in self.names else places[label_key(n)] for n in names)
        kept = list(dict.fromkeys(found))
        return replace(
            self,
            names=[self.names[n] for n in kept],
            cells=self.cells[:, kept],
            prediction=replace(self.prediction, doubts={}),
        )

    def with_results(self, results: Results) -> Self:
        """With only these results, in this order and under these names, and no column of doubts."""
        return replace(self, chosen_results=results, prediction=replace(self.prediction, doubts={}))

    def csv(self, threshold: float = 0.0) -> Iterator[bytes]:
        """The rows and predictions as standard CSV for other programs, some rows at a time."""
        return self._pieces(threshold, ",", ".", {})

    def csv_in_own_marks(self, threshold: float = 0.0) -> Iterator[bytes]:
        """CSV with the file's own separator and decimal mark, and any doubts about its rows."""
        return self._pieces(threshold, self.separator, self.decimal, self.prediction.doubts)

    def _pieces(
        self, threshold: float, separator: str, decimal: str, doubts: Mapping[int, str]
    ) -> Iterator[bytes]:
        prediction, figures = self.prediction, self.prediction.figures()
        headings, chosen = prediction.label_headings, self.results
        names = column_names(self.names, [*chosen.values(), *(["check"] if doubts else [])])
        yield csv_text([names], separator).encode()
        step = _PIECE_CELLS // len(names) + 1
        for first in range(0, self.cells.height, step):
            rows, cells = slice(first, first + step), self.cells.slice(first, step)
            results = [
                pl.Series(
                    figures[each][rows].clip(-3e38, 3e38).astype(np.float32), nan_to_null=True
                )
                if each in figures
                else pl.Series(prediction.labels(threshold, rows, headings.index(each))).replace(
                    "", None
                )
                for each in chosen
            ]
            if doubts:
                checks = map(doubts.get, range(first, first + cells.height))
                results.append(pl.Series(list(checks), dtype=pl.String))
            named = [column.rename(f"result {n}") for n, column in enumerate(results)]
            yield csv_rows(cells.hstack(named), separator, decimal)


def predict_file(
    model: Predictor,
    path: Path,
    reading: Reading | None = None,
    interval: Interval | None = None,
    progress: Progress = no_progress,
) -> PredictedFile:
    """Predict for each row of a file in any layout, reading gaps and codes as in training."""
    if model.signature.problem.series:
        return forecast_file(Outlook(model), path, reading, 0, progress)
    return answer_file(model, path, reading, lambda t, p: predict(model, t, interval, p), progress)


def predict_own_rows(model: Predictor, table: Table) -> PredictedFile:
    """For a table that has been read already. Pixels are not written out again."""
    pixels = set(model.signature.inputs.names if model.signature.inputs.shape else ())
    numbers = Column("row", "id", np.arange(len(table)) + 1.0)
    shown = [numbers] * ("row" not in table) + [c for c in table.columns if c.name not in pixels]
    cells = frame_of(map(column.text, column.values) for column in shown)
    return PredictedFile([column.name for column in shown], cells, predict(model, table))


def forecast_file(
    outlook: Outlook,
    path: Path,
    reading: Reading | None = None,
    share: float = 0,
    progress: Progress = no_progress,
) -> PredictedFile:
    """The same for a forecast, with bounds that should hold this share of the values."""
    return answer_file(
        outlook.model, path, reading, lambda t, p: predict_series(outlook, t, share, p), progress
    )


def answer_file(
    model: Predictor,
    path: Path,
    reading: Reading | None,
    answer: Callable[[Table, Progress], Prediction],
    progress: Progress,
) -> PredictedFile:
    """Read a file as the model's training data was read, and hand its table to `answer`."""
    signature = model.signature
    reading = _as_in_training(model, reading or Reading()).changed(
        shape=signature.inputs.shape, pretrained=signature.inputs.pretrained
    )
    share = 1.0 if reading.pretrained else 0.5  # of the time, for reading
    with naming(path):
        found = FileReader(reading, lambda done: progress(share * done), signature.table).read(path)
        if isinstance(found, Table):
            (shown, table), marks = _as_inputs(signature, found), (",", ".")
            names, cells = [c.name for c in shown], frame_of(map(c.text, c.values) for c in shown)
        else:
            indices = named_columns(found, signature.table)
            if found.format.header is False:
                _check_order(signature, len(indices))
            table = type_columns(found, reading, signature.table)
            names, cells = list(indices), found.cells[:, list(indices.values())]
            marks = _marks(found, table)
        prediction = answer(table, lambda done: progress(share + (1 - share) * done))
    truth = true_answers(model, found if isinstance(found, Table) else table)
    has_pictures = isinstance(found, Table) and found.has_whole_rows and FILE_NAMES in found
    pictures = table if has_pictures and signature.inputs.takes_pictures else None
    return PredictedFile(names, cells, prediction, *marks, truth, pictures)


def predict_row(
    model: Predictor, typed: Mapping[str, str], interval: Interval | None = None
) -> Prediction:
    signature, reading = model.signature, _as_in_training(model, Reading())
    known = {name: signature.column_behind(name) for name in typed}
    like = signature.table.changed(columns=[c.changed(name=name) for name, c in known.items()])
    return predict(model, type_columns(Sheet.of_row(typed), reading, like), interval)


def _as_in_training(model: Predictor, reading: Reading) -> Reading:
    data = model.experiment.data
    return reading.changed(
        missing=(*data.missing, *reading.missing),
        categories=(*data.categories, *reading.categories),
    )


def _as_inputs(signature: Signature, table: Table) -> tuple[tuple[Column, ...], Table]:
    """The columns to write out again, and the inputs. Pixels are matched by index."""
    if table.photos:
        return (table[FILE_NAMES],), table
    if not table.shape:
        return table.columns, table
    pixels = (each for each in table.columns if each.name not in (FILE_NAMES, *table.targets))
    named = (replace(c, name=name) for c, name in zip(pixels, signature.inputs.names, strict=False))
    inputs = replace(table, columns=tuple(named))
    if FILE_NAMES not in table:
        return (Column("row", "id", np.arange(len(table)) + 1.0),), inputs
    if signature.tones and table.shape == signature.inputs.shape:
        inputs = signature.tones.applied_to(inputs, is_own_scale=bool(signature.table.levels))
    return (table[FILE_NAMES],), inputs


def _marks(sheet: Sheet, table: Table) -> tuple[str, str]:
    """The separator and the decimal mark that go with the file's own cells."""
    if (separator := sheet.format.separator) is None:  # Its numbers are written out with points.
        return ",", "."
    if separator == ",":  # Here the training file's mark is no guide.
        return ",", evident_file_mark(sheet) or "."
    if table.format.decimal == ",":
        return ";", ","
    return ";" if separator == ";" and len(table.columns) > 1 else ",", "."


def _check_order(signature: Signature, width: int) -> None:
    """Check that a headerless file's columns match by index: a missing target shifts the rest."""
    known, targets = signature.table, signature.problem.targets
    ends_with_targets = set(list(known.by_name)[-len(targets) :]) == set(targets)
    if width != known.width and not (ends_with_targets and width == known.width - len(targets)):
        raise InputError(
            f"it has no header and {width} columns, and the training data had {known.width}, so "
            f"its columns cannot be matched. Add a header that names "
            f"{listed(signature.inputs.names)}."
        )
