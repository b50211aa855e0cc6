"""Reading a column's cells as labels."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np

from engine.data.labels import are_yes_and_no, label_key, truth, value_key
from engine.data.reading import cells
from engine.data.reading.cells import DecimalMark
from engine.data.reading.kinds import kind_of_labels
from engine.data.reading.settings import Reading
from engine.data.reading.spellings import MANY, ManyLabels, Spellings
from engine.data.schema import ColumnSchema
from engine.data.table import Column, number_label

_SHORT_CODE = re.compile(r"[A-Z]{2,5}")


@dataclass
class LabelReader:
    reading: Reading
    file_mark: DecimalMark | None
    notices: list[str]

    def read(self, name: str, spellings: Spellings, like: ColumnSchema | None) -> Column:
        gaps = self._gaps(spellings, like, _tidy)
        if len(spellings) > MANY and not (like and like.labels):
            return _unmerged(name, spellings, gaps)
        return self._merged(name, spellings, gaps, _tidy, like)

    def read_codes(self, name: str, spellings: Spellings, like: ColumnSchema | None) -> Column:
        """Read numbers that only stand for categories. 2.50 and 2,5 are one code."""
        mark = self.reading.decimal or cells.evident_mark(spellings.counts) or self.file_mark or "."

        is_verbatim = name not in self.reading.categories  # Its file has declared the labels.

        def plain(cell: str) -> str:
            number = None if cell.isdecimal() or is_verbatim else cells.parse_number(cell, mark)
            return _tidy(cell) if number is None else number_label(number)

        column = self._merged(name, spellings, self._gaps(spellings, like, plain), plain, like)
        return replace(column, kind="category")

    def _gaps(
        self, spellings: Spellings, like: ColumnSchema | None, respell: Callable[[str], str]
    ) -> set[str]:
        gaps = set(cells.GAPS)
        if _na_is_a_label(spellings.counts, like):
            gaps.remove("na")
        if "+" in spellings.counts or (like and "-" in (like.labels or ())):
            gaps.remove("-")
        return gaps | {label_key(respell(cell)) for cell in self.reading.missing}

    def _merged(
        self,
        name: str,
        spellings: Spellings,
        gaps: set[str],
        respell: Callable[[str], str],
        like: ColumnSchema | None,
    ) -> Column:
        """A column of labels in which each value gets its commonest spelling."""
        texts = list(map(respell, spellings.texts.to_list()))
        commonest_first = np.argsort(-np.bincount(spellings.codes), kind="stable").tolist()
        found = [texts[n] for n in commonest_first if label_key(texts[n]) not in gaps]
        # Beside a training file, it is that file's labels that decide which spellings are alike.
        key: Callable[[str], object] = (
            label_key if like else truth if are_yes_and_no(found) else _merging_key
        )
        usual: dict[object, str] = {}
        label_of = {text: usual.setdefault(key(text), text) for text in found}
        labels = tuple(sorted(usual.values()))
        codes = {label: code for code, label in enumerate(labels)}
        values = spellings.column([codes.get(label_of.get(text, "")) for text in texts])
        kind = kind_of_labels(labels, int(np.count_nonzero(~np.isnan(values))))
        if kind == "category" and (other := next((t for t in found if label_of[t] != t), "")):
            self.notices.append(
                f"Took spellings such as “{other}” and “{label_of[other]}” in “{name}” as the same."
            )
        return Column(name, kind, values, labels)


def _merging_key(label: str) -> str:
    """Like `value_key`, but short codes such as 0 and 00 stay apart, as postcodes do not."""
    return (
        label if label.isdecimal() and label[0] == "0" and 1 < len(label) < 4 else value_key(label)
    )


def _tidy(cell: str) -> str:
    return " ".join(cell.split())


def _unmerged(name: str, spellings: Spellings, gaps: set[str]) -> Column:
    """A column of ids, dates or prose, where no two spellings need to be compared."""
    texts, is_label = spellings.texts, np.ones(len(spellings), bool)
    short = np.flatnonzero(texts.str.len_bytes().to_numpy() <= max(len(g.encode()) for g in gaps))
    is_label[short] = ~texts.gather(short).str.to_lowercase().is_in(list(gaps)).to_numpy()
    values = spellings.column(np.where(is_label, np.cumsum(is_label) - 1, np.nan))
    labels = ManyLabels(texts if is_label.all() else texts.filter(is_label))
    kind = kind_of_labels(labels, int(np.count_nonzero(~np.isnan(values))))
    return Column(name, kind, values, labels)


def _na_is_a_label(found: Collection[str], like: ColumnSchema | None) -> bool:
    """Whether NA is a label (North America, beside EU and AS) or a gap (beside YES and NO)."""
    if like is not None:
        return "NA" in (like.labels or ())
    others = {cell for cell in found if label_key(cell) not in cells.GAPS}
    is_codes = all(map(_SHORT_CODE.fullmatch, others)) and any(
        len(cell) == 2 for cell in others - {"NO"}
    )
    is_regions = bool(others & {"EMEA", "APAC", "LATAM", "EU"})
    return is_codes or is_regions
