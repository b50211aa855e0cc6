"""Deciding what each column of a sheet holds, and reading its cells accordingly."""

from collections import Counter
from collections.abc import Container
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count

import numpy as np
import polars as pl

from engine.data.labels import label_key
from engine.data.reading import cells, kinds
from engine.data.reading.cells import DecimalMark
from engine.data.reading.label_columns import LabelReader
from engine.data.reading.notation import Notation
from engine.data.reading.number_columns import NumberReader
from engine.data.reading.settings import Reading
from engine.data.reading.sheet import Sheet
from engine.data.reading.spellings import MANY, Spellings, plain_numbers
from engine.data.schema import ColumnSchema, Schema
from engine.data.table import Column, Table
from engine.data.times import SECONDS, read_durations

_SAMPLE, _FIRST_CELLS, _MOST_POLLED = 300, 20, 100
_LONG = 20_000  # rows


def type_columns(sheet: Sheet, reading: Reading, like: Schema | None = None) -> Table:
    """The sheet as typed columns. One named in `like`, in any case, gets the kind it has there."""
    reader, declared = _ColumnReader(sheet, reading, like), sheet.declared
    indices = named_columns(sheet, like)
    known = like.by_name if like else {}
    spelled = {label_key(name): name for name in known if name not in indices}
    columns: list[Column] = []
    for own_name, index in indices.items():
        name = own_name if own_name in known else spelled.pop(label_key(own_name), own_name)
        heading, is_new = sheet.names[index], name not in known
        is_coded = name in reading.categories or (is_new and heading in declared.categories)
        column = reader.read(name, index, known.get(name), is_coded=is_coded)
        if not (like or is_coded or heading in declared.targets) and kinds.is_id(
            column,
            is_unnamed_first=bool(sheet.format.header) and not heading and not columns,
            has_company=len(sheet.names) > 2,
        ):
            column = replace(column, kind="id", refusal="")
        columns.append(replace(column, is_meta=True) if heading in declared.meta else column)
    table = Table(
        tuple(columns),
        targets=tuple(n for n, i in indices.items() if sheet.names[i] in declared.targets),
        notices=tuple(reader.notices),
        format=replace(sheet.format, decimal=reader.file_mark or ".", width=len(columns)),
    )
    table.check_usable(() if like else reading.categories)  # Refuses an unknown column.
    return table


def named_columns(sheet: Sheet, like: Schema | None = None) -> dict[str, int]:
    """Each column's own name, and its index in the sheet.

    A blank column with no heading is no column at all, unless `like` has one at its index.
    """
    keeps_blank = like is not None and like.width == len(sheet.names)
    indices: dict[str, int] = {}
    for index, (heading, texts) in enumerate(zip(sheet.names, sheet.cells, strict=True)):
        if heading or keeps_blank or texts[0] or (texts != "").any():
            name = " ".join(heading.split()) or f"column{len(indices) + 1}"
            indices[distinct_name(name, indices)] = index
    return indices


def distinct_name(name: str, taken: Container[str]) -> str:
    copies = (f"{name} ({copy})" if copy > 1 else name for copy in count(1))
    return next(each for each in copies if each not in taken)


def evident_file_mark(sheet: Sheet) -> DecimalMark | None:
    """The decimal mark that more of its columns can only be read with."""
    columns = sheet.cells.get_columns()
    polled = columns[:: len(columns) // _MOST_POLLED + 1]
    samples = (each.gather_every(len(each) // _SAMPLE + 1).to_list() for each in polled)
    votes = Counter(cells.evident_mark(dict.fromkeys(filter(None, each))) for each in samples)
    return None if votes["."] == votes[","] else "." if votes["."] > votes[","] else ","


class _ColumnReader:
    def __init__(self, sheet: Sheet, reading: Reading, like: Schema | None) -> None:
        self.notices, self._lines = list(sheet.notices), sheet.lines
        mark = reading.decimal or sheet.format.decimal or evident_file_mark(sheet)
        self.file_mark = mark = mark or (like.decimal if like else None)
        self._numbers = NumberReader(reading, mark, sheet.format.separator, self.notices)
        self._labels = LabelReader(reading, mark, self.notices)
        self._cells = sheet.cells.get_columns()
        usual: DecimalMark | None = None if sheet.format.separator == ";" else "."
        self._plain = plain_numbers(sheet.cells, mark or usual).get_columns()
        # Long columns of words are sorted out on all the cores.
        is_long = len(sheet.lines) > _LONG
        worded = [n for n, c in enumerate(self._plain) if is_long and c.null_count() == len(c)]
        with ThreadPoolExecutor() as pool:
            self._spelled = dict(zip(worded, pool.map(self._spell, worded), strict=True))

    def _spell(self, index: int) -> Spellings:
        return Spellings.of(self._cells[index], self._lines)

    def read(self, name: str, index: int, like: ColumnSchema | None, *, is_coded: bool) -> Column:
        texts, plain = self._cells[index], self._plain[index]
        if not is_coded and self._is_plain(name, texts, plain, like):
            return self._numbers.column(name, plain.to_numpy())
        spellings = self._spelled.pop(index, None) or self._spell(index)
        if is_coded:
            return self._labels.read_codes(name, spellings, like)
        if like and like.labels is not None:
            return self._labels.read(name, spellings, like)
        found = {cell: n for cell, n in spellings.counts.items() if not self._numbers.is_gap(cell)}
        if like.unit == SECONDS if like else kinds.are_durations(name, found):
            return self._durations(name, spellings, like)
        notation = Notation.of([*found, *self._rare_notations(spellings, plain)], like)
        bare: Counter[str] = Counter()
        for cell, times in found.items():
            bare[notation.split(cell)[0]] += times
        is_empty = all(label_key(cell) in cells.GAPS for cell in spellings.counts)
        is_numeric = bare and kinds.is_mostly_numbers(bare) and not kinds.are_codes(name, found)
        if like or is_empty or is_numeric:
            return self._numbers.read(name, spellings, notation, like)
        return self._labels.read(name, spellings, like)

    def _durations(self, name: str, spellings: Spellings, like: ColumnSchema | None) -> Column:
        plain = spellings.texts.cast(pl.Float64, strict=False).to_numpy()
        seconds = read_durations(spellings.texts)
        seconds = np.where(np.isfinite(plain), plain, seconds)
        odd = (
            cell
            for cell in spellings.texts.filter(np.isnan(seconds))
            if not self._numbers.is_gap(cell)
        )
        refusal = next((f"“{name}” holds durations, but also “{cell[:40]}”." for cell in odd), "")
        if not like:
            self.notices.append(f"Read “{name}” as durations in seconds: 2:30 is 150.")
        return Column(name, "number", spellings.column(seconds), unit=SECONDS, refusal=refusal)

    def _is_plain(
        self, name: str, texts: pl.Series, plain: pl.Series, like: ColumnSchema | None
    ) -> bool:
        """Whether the column is only bare numbers and gaps, which need no closer look."""
        if like and (like.labels is not None or like.unit):
            return False
        if plain.null_count() == len(plain):
            return False
        if not like and kinds.may_be_codes(
            name, [*filter(None, texts.head(_FIRST_CELLS).to_list())]
        ):
            return False
        if plain.null_count() == texts.null_count():
            return True
        others = texts.filter(plain.is_null()).drop_nulls().unique()
        return len(others) < _SAMPLE and all(map(self._numbers.is_gap, others.to_list()))

    def _rare_notations(self, spellings: Spellings, plain: pl.Series) -> list[str]:
        """Cells that are not plain numbers: a sample of very many may miss the few ending in M."""
        if len(spellings) <= MANY or plain.null_count() == len(plain):
            return []
        odd = np.unique(spellings.codes[plain.is_null().to_numpy()])[:_SAMPLE]
        return [cell for cell in spellings.texts.gather(odd) if not self._numbers.is_gap(cell)]
