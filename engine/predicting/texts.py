"""Predicting for a file of texts: each row's translation, or each line's next token and loss."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from engine.analysis.writing import GREEDY, Tokens, Writer
from engine.common.errors import InputError, naming
from engine.common.progress import Progress, no_progress
from engine.common.words import counted, listed
from engine.data.labels import label_key
from engine.data.reading.columns import distinct_name
from engine.data.reading.settings import Reading
from engine.data.reading.suffixes import suffix_of
from engine.data.reading.verbatim import read_cells, read_lines
from engine.data.text.examples import cells_of
from engine.data.text.form import TextForm
from engine.files.spreadsheet import csv_text
from engine.models.predictor import Predictor

Cells = dict[str, list[str]]  # by column

_PIECE = 512  # rows between reports of progress


@dataclass(frozen=True, eq=False)
class PredictedTexts:
    own: Cells  # the file's
    results: Cells  # empty for a row that could not be read
    notices: tuple[str, ...]

    @property
    def columns(self) -> Cells:
        columns = dict(self.results)
        return {distinct_name(name, columns): cells for name, cells in self.own.items()} | columns

    def keeping(self, names: Sequence[str]) -> Self:
        if unknown := [name for name in names if name not in self.own]:
            raise InputError(f"it has no column “{unknown[0]}”. It has {listed([*self.own])}.")
        return replace(self, own={name: self.own[name] for name in names})

    def csv(self) -> Iterator[bytes]:
        columns = self.columns
        yield csv_text([list(columns), *zip(*columns.values(), strict=True)]).encode()


def predict_texts(
    model: Predictor, path: Path, reading: Reading, progress: Progress = no_progress
) -> PredictedTexts:
    writer = Writer(model)
    form, own = writer.form, _read(path, writer.form, reading)
    with naming(path):
        texts = own[_column(own, form.source or form.column)]
    results: Cells = {"prediction": [""] * len(texts)}
    results |= {} if form.has_source else {"loss": [""] * len(texts)}
    contexts, refusals = _contexts(writer, texts)
    rows, sums = list(contexts), np.zeros(2)
    for first in range(0, len(rows), _PIECE):
        progress(first / len(rows))
        piece = rows[first : first + _PIECE]
        written = writer.write(
            [contexts[n] for n in piece], GREEDY, form.steps if form.source else 1
        )
        for row, tokens in zip(piece, written, strict=True):
            results["prediction"][row] = form.decode(tokens)
        lines = [] if form.has_source else piece
        found = writer.surprises([texts[n] for n in lines], [""] * len(lines))
        for row, (_, nats) in zip(lines, found, strict=True):
            results["loss"][row], sums = (
                f"{nats.mean():.6g}",
                sums + np.array([nats.sum(), len(nats)]),
            )
    notices = [f"The loss is {sums[0] / sums[1]:.4f} nats a token."] if sums[1] else []
    if refusals:
        row, reason = next(iter(refusals.items()))
        notices.append(f"Left {counted(len(refusals), 'row')} empty. In row {row + 1:,}: {reason}")
    return PredictedTexts(own, results, (*notices, *_accuracy(form, own, results["prediction"])))


def _read(path: Path, form: TextForm, reading: Reading) -> Cells:
    """A plain text has a row on each line, unless it starts as a table to translate does."""
    name = form.source or form.column
    if suffix_of(path.name) in (".txt", ".md", ".text"):
        lines = cells_of(read_lines(path, reading).columns[0])
        if not (form.has_source and ("\t" in lines[0] or label_key(lines[0]) == label_key(name))):
            return {name: lines}
    return {column.name: cells_of(column) for column in read_cells(path, reading).columns}


def _column(own: Cells, wanted: str) -> str:
    if len(own) == 1:
        return next(iter(own))
    if found := [name for name in own if label_key(name) == label_key(wanted)]:
        return found[0]
    raise InputError(f"the model needs “{wanted}”, but the columns here are {listed([*own])}.")


def _contexts(writer: Writer, texts: Sequence[str]) -> tuple[dict[int, Tokens], dict[int, str]]:
    """By row: the context of each text that the model can read, and why it cannot read the rest."""
    contexts, refusals = {}, {}
    for row, text in enumerate(texts):
        try:
            if writer.form.encode(text):
                contexts[row] = writer.context(text)
        except InputError as error:
            refusals[row] = str(error)
    return contexts, refusals


def _accuracy(form: TextForm, own: Cells, predictions: Sequence[str]) -> Iterator[str]:
    truth = own.get(form.column, ()) if form.has_source else ()
    hits = [
        form.is_same(true, said) for true, said in zip(truth, predictions, strict=False) if true
    ]
    if hits:
        rows = counted(len(hits), "row")
        yield f"Against the file's own “{form.column}” in {rows}: {np.mean(hits):.1%} wholly right."
