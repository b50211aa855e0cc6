"""Deciding what each column holds, and reading its cells accordingly."""

import functools
import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, replace
from itertools import count, islice

import numpy as np

from engine.data.reading import cells
from engine.data.reading.cells import DecimalMark
from engine.data.reading.settings import Reading
from engine.data.reading.sheet import TYPED, Sheet
from engine.data.reading.store import CellStore
from engine.data.table import LARGEST_NUMBER, Column, Kind, Table, label_key, number_label
from engine.words import listed

_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|key)|id[\W_].*|#|index|idx|row(.?(names?|no|num|number))?|nr\.?|no\.?"
    r"|unnamed: \d+)|.*[a-z](Id|ID)|X"
)
_NUMBER_NAME = re.compile(r"(?i).+[\W_](no|nr|number)\.?")
# Counting 1, 2, 3 is what these really do.
_AXIS_NAME = re.compile(r"x\d*|t|(?i:time|hour|day|week|month|year|age|step|dose)s?")
_SHORT_CODE = re.compile(r"[A-Z]{2,5}")
_SAMPLE, _FEW = 300, 10


def type_columns(sheet: Sheet, reading: Reading, like: Table | None = None) -> Table:
    marks = Counter(cells.evident_mark(islice(c.spellings, _SAMPLE)) for c in sheet.columns)
    file_mark: DecimalMark | None = (
        None if marks["."] == marks[","] else max(_MARKS, key=marks.__getitem__)
    )
    file_mark = reading.decimal or file_mark or (like.format.decimal if like else None)
    reader = _ColumnReader(reading, file_mark, sheet.format.separator, list(sheet.notices))
    known = {column.name: column for column in like.columns} if like else {}
    columns: list[Column] = []
    for name, heading, store in zip(*named_columns(sheet, like), strict=True):
        column = reader.read(name, store, known.get(name))
        is_unnamed_first = bool(sheet.format.header) and not heading and not columns
        is_guessed = like is None and name not in reading.categories
        if is_guessed and _is_id(column, is_unnamed_first, has_company=len(sheet.columns) > 2):
            column = replace(column, kind="id", problem="")
        columns.append(column)
    if not reading.encoding and not (sheet.format.encoding or "utf").startswith("utf"):
        reader.notices.append(
            f"Guessed the encoding {sheet.format.encoding}. If accents look wrong, choose another "
            "(data.encoding)."
        )
    format = replace(sheet.format, decimal=file_mark or ".", width=len(columns))
    table = Table(tuple(columns), notices=tuple(reader.notices), format=format)
    table.check_usable(() if like else reading.categories)  # It names one that is not there.
    return table


def named_columns(
    sheet: Sheet, like: Table | None = None
) -> tuple[list[str], list[str], list[CellStore]]:
    """Each column's own name, its heading and its cells.

    A blank column with no heading is no column at all, unless `like` has one in its place.
    """
    keeps_blank = like is not None and like.format.width == len(sheet.columns)
    kept = [
        (" ".join(heading.split()), store)
        for heading, store in zip(sheet.names, sheet.columns, strict=True)
        if heading or keeps_blank or store.has_numbers or any(store.spellings)
    ]
    names: dict[str, None] = {}
    for place, (heading, _) in enumerate(kept, 1):
        names[distinct_name(heading or f"column{place}", names)] = None
    return list(names), [heading for heading, _ in kept], [store for _, store in kept]


def distinct_name(name: str, taken: Container[str]) -> str:
    copies = (f"{name} ({copy})" if copy > 1 else name for copy in count(1))
    return next(each for each in copies if each not in taken)


_MARKS: tuple[DecimalMark, ...] = (".", ",")


@dataclass
class _ColumnReader:
    reading: Reading
    file_mark: DecimalMark | None
    separator: str | None
    notices: list[str]

    def read(self, name: str, store: CellStore, like: Column | None) -> Column:
        missing = set(map(label_key, self.reading.missing))
        if name in self.reading.categories:
            return self._codes(name, store, missing, like)
        if store.has_numbers and (like.labels is not None if like else _may_be_labels(store)):
            store.spell_out_numbers()
        counts = dict(zip(store.spellings, store.counts().tolist(), strict=True))
        found = [
            c for c in counts if not cells.is_gap_among_numbers(c) and label_key(c) not in missing
        ]
        may_be_measures = not store.has_numbers and (like is None or like.labels is None)
        if may_be_measures and _share_a_unit(found, is_expected=like is not None):
            unit = cells.split_unit(found[0])[1]
            store = store.respelled(lambda cell: cells.split_unit(cell)[0])
            found = [cells.split_unit(cell)[0] for cell in found]
            column = replace(self._numbers(name, store, found), unit=unit)
            if like and unit != like.unit:
                known = f"in {like.unit}" if like.unit else "plain numbers"
                return replace(
                    column, problem=f"“{name}” is in {unit} here, but was {known} in training."
                )
            return column
        if like is not None:
            is_numeric = like.labels is None
        else:
            is_numeric = store.has_numbers or (
                _is_mostly_numbers(found, counts) and not _are_codes(name, found)
            )
        if is_numeric:
            column = self._numbers(name, store, found)
            return replace(column, kind="date") if _counts_days(column) else column
        return self._labels(name, store, counts, missing, like)

    def _codes(self, name: str, store: CellStore, missing: set[str], like: Column | None) -> Column:
        """2, 2.0 and 2,0 are one code."""
        mark = self.reading.decimal or cells.evident_mark(store.spellings) or self.file_mark or "."

        def plain(cell: str) -> str:
            number = None if cell.isdecimal() else cells.parse_number(cell, mark)
            return cell if number is None else number_label(number)

        store.spell_out_numbers()
        store = store.respelled(functools.cache(plain))
        counts = dict(zip(store.spellings, store.counts().tolist(), strict=True))
        gaps = {label_key(plain(cell)) for cell in missing}
        return replace(self._labels(name, store, counts, gaps, like), kind="category")

    def _numbers(self, name: str, store: CellStore, found: list[str]) -> Column:
        mark, problem = self._decimal_mark(name, store, found)
        numbers = {cell: cells.parse_number(cell, mark) for cell in found}
        strays = [cell for cell, number in numbers.items() if number is None]
        if unclear := [cell for cell in strays if re.search(r"\d", cell)]:
            problem = _not_a_number(name, unclear[0], store.line_of(unclear[0]))
        elif strays:
            quoted = listed([f"“{cell}”" for cell in strays], 4)
            self.notices.append(f"Took {quoted} among the numbers of “{name}” as missing.")
        values = store.values(np.array([numbers.get(cell) for cell in store.spellings], float))
        values[np.isinf(values) | np.isin(values, cells.numeric_markers(self.reading.missing))] = (
            np.nan
        )
        if np.any(too_large := (values > LARGEST_NUMBER) | (values < -LARGEST_NUMBER)):
            problem = (
                f"“{name}” holds {values[too_large][0]:g}, and the limit is ±{LARGEST_NUMBER:g}. "
                "Name it as a missing value, or use a larger unit."
            )
        return Column(name, "number", values, problem=problem)

    def _decimal_mark(
        self, name: str, store: CellStore, found: list[str]
    ) -> tuple[DecimalMark, str]:
        """The mark and, if it is only a guess between two readings, the problem to report."""
        if mark := self.reading.decimal or cells.evident_mark(found):
            return mark, ""
        if self.file_mark:
            return self.file_mark, _typed_doubt(store, found, self.file_mark)
        # Points mean decimals, and quoted commas thousands, unless the file may be a European one.
        doubtful = {";": ".,", ",": ""}.get(self.separator or "", ",")
        for cell in found:
            if any(sign in cell for sign in doubtful):
                as_point, as_comma = (cells.parse_number(cell, mark) for mark in _MARKS)
                if as_point is None or as_comma is None:
                    continue
                line = store.line_of(cell)
                return ".", (
                    f"“{cell}” in “{name}” (line {line:,}) could mean "
                    f"{as_point:g} or {as_comma:g}. Say whether the decimal mark is a point or a "
                    "comma (data.decimal)."
                )
        return ".", ""

    def _labels(
        self,
        name: str,
        store: CellStore,
        counts: dict[str, int],
        missing: set[str],
        like: Column | None,
    ) -> Column:
        gaps = cells.GAPS - {"na"} if _na_is_a_label(counts, like) else cells.GAPS
        if "+" in counts or (like and "-" in (like.labels or ())):
            gaps = gaps - {"-"}
        spelled: dict[str, str] = {}
        for cell in sorted(counts, key=counts.__getitem__, reverse=True):
            if (key := label_key(cell)) not in gaps and key not in missing:
                spelled.setdefault(key, " ".join(cell.split()))
        keys = sorted(spelled, key=spelled.__getitem__)
        places = {key: place for place, key in enumerate(keys)}
        values = store.values(np.array([places.get(label_key(cell)) for cell in counts], float))
        labels = tuple(spelled[key] for key in keys)
        kind = _kind_of_labels(labels, int(np.count_nonzero(~np.isnan(values))))
        merged = [
            c for c in counts if spelled.get(label_key(c), c) != c and c == " ".join(c.split())
        ]
        if merged and kind == "category":
            self.notices.append(
                f"Took spellings such as “{merged[0]}” and “{spelled[label_key(merged[0])]}” in "
                f"“{name}” as the same."
            )
        return Column(name, kind, values, labels)


def _not_a_number(name: str, cell: str, line: int) -> str:
    if line == TYPED:
        return f"“{name}” holds numbers, and “{cell}” is not one."
    return (
        f"“{name}” holds numbers, but line {line:,} has “{cell}”. Correct that cell, or name it as "
        "a missing value."
    )


def _may_be_labels(store: CellStore) -> bool:
    """A long column began with numbers, but has words too, and only a few different numbers."""
    plain = (cells.is_number(c) or cells.is_gap_among_numbers(c) for c in store.spellings)
    return len(store.spellings) < _SAMPLE and not all(plain) and store.few_numbers(_FEW)


def _share_a_unit(found: list[str], *, is_expected: bool) -> bool:
    """Measures such as 12.5 kg. A few whole numbers with a letter, like 1A and 2A, are labels."""
    if not found or not (unit := cells.split_unit(found[0])[1]):
        return False
    is_measure = is_expected or len(found) > 10 or any(set(cell) & set("., ") for cell in found)
    return is_measure and all(cells.split_unit(cell)[1] == unit for cell in found)


def _are_codes(name: str, found: list[str]) -> bool:
    """01 and 02134 are labels, which must keep their zeros."""
    if not all(map(str.isdecimal, found)) or not any(
        len(cell) > 1 and cell[0] == "0" for cell in found
    ):
        return False
    return (len(found) <= _FEW and len(set(map(len, found))) == 1) or re.search(
        r"(?i)zip|post|plz|code", name
    ) is not None


def _counts_days(column: Column) -> bool:
    """A date that has lost its format: a spreadsheet's days since 1900, or 20240131."""
    if not re.search(r"(?i)(\b|_)(date|datum|fecha)(\b|_)", column.name) or not column.present.size:
        return False
    low, high = column.present.min(), column.present.max()
    return bool(10_000 < low <= high < 80_000 or 19e6 < low <= high < 22e6)


def _is_mostly_numbers(found: list[str], counts: dict[str, int]) -> bool:
    sample = found[:: len(found) // (10 * _SAMPLE) + 1]
    numbers = [cell for cell in sample if cells.is_number(cell)]
    if len(numbers) == len(sample):
        return bool(found) or all(label_key(cell) in cells.GAPS for cell in counts)
    # A few numbers beside a word, such as 1, 2, 3 and "more", are labels.
    share = sum(counts[cell] for cell in numbers) / sum(counts[cell] for cell in sample)
    words = len(sample) - len(numbers)
    has_fractions = any("." in cell or "," in cell for cell in numbers)
    is_varied = len(numbers) > _FEW or (has_fractions and len(numbers) > 2)
    return is_varied and (share >= 0.9 or (words <= 2 and share >= 0.5))


def _na_is_a_label(counts: dict[str, int], like: Column | None) -> bool:
    """Among codes such as EU and AS, NA is North America. Beside YES and NO it is a gap."""
    if like is not None:
        return "NA" in (like.labels or ())
    others = {cell for cell in counts if label_key(cell) not in cells.GAPS}
    is_codes = all(map(_SHORT_CODE.fullmatch, others)) and any(
        len(cell) == 2 for cell in others - {"NO"}
    )
    is_regions = bool(others & {"EMEA", "APAC", "LATAM", "EU"})
    return is_codes or is_regions


def _kind_of_labels(labels: tuple[str, ...], rows: int) -> Kind:
    sample = labels[:: len(labels) // _SAMPLE + 1]
    if sample and sum(map(cells.is_date, sample)) >= 0.9 * len(sample):
        return "date"
    if len(labels) == rows >= 8:
        return "text" if any(" " in label for label in sample) else "id"
    return "text" if len(labels) > min(max(20, rows / 3), 1000) else "category"


def _is_id(column: Column, is_unnamed_first: bool, has_company: bool) -> bool:
    if column.kind not in ("number", "category") or np.any(column.values[:1000] % 1 > 0):
        return False
    if len(values := column.present) < 3:
        return False
    distinct = len(np.unique(values))
    if is_unnamed_first or _ID_NAME.fullmatch(column.name):
        is_counter = distinct == len(values) == np.ptp(values) + 1
        if column.name == "X":  # R's name for row numbers, and everyone else's for an input.
            return has_company and is_counter
        return distinct == len(values) or (distinct > 20 and not is_unnamed_first)
    if _NUMBER_NAME.fullmatch(column.name) and distinct == len(values) >= 8:
        return True
    if column.labels is not None or _AXIS_NAME.fullmatch(column.name):
        return False
    counts_up = distinct == len(values) >= 8 and np.all(np.diff(values) == 1)
    return bool(has_company and counts_up and not 1500 < values[0] < 2200)


def _typed_doubt(store: CellStore, found: list[str], mark: DecimalMark) -> str:
    """People type the decimal mark that they are used to, which need not be the file's."""
    other = "." if mark == "," else ","
    if len(found) != 1 or other not in found[0] or not cells.is_number(cell := found[0]):
        return ""
    if store.line_of(cell) != TYPED:
        return ""
    return f"“{cell}” is unclear. Type {cell.replace(other, mark)} or {cell.replace(other, '')}."
