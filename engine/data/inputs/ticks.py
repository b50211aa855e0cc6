"""A list of ticked items in each cell, such as "car, bike", as a flag for each item.

Its cell is a whole number with one bit for each item.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, Self, get_args

import numpy as np
from pydantic import Field

from engine.common.numerics import Numbers
from engine.common.onnx_builder import FLOAT, OnnxGraph
from engine.data.inputs.base import Input
from engine.data.labels import label_key
from engine.data.table import Column

Separator = Literal[";", "|", ",", "+", "/"]

_MOST_ITEMS = 52  # the bits that a float holds exactly
_SAMPLE = 2000


class Ticks(Input):
    port = "categories"

    kind: Literal["ticks"] = "ticks"
    separator: Separator
    items: tuple[str, ...] = Field(max_length=_MOST_ITEMS)

    @classmethod
    def fit(cls, column: Column) -> Self | None:
        """None unless the labels are mixtures of fewer items, unlike "Paris, France"."""
        if column.labels is None or column.kind == "date":
            return None
        codes = np.unique(column.present).astype(int)
        labels = [column.labels[code] for code in codes[:: len(codes) // _SAMPLE + 1]]
        for separator in get_args(Separator):
            if sum(len(_items(label, separator)) > 1 for label in labels) > 0.2 * len(labels):
                counts = Counter(item for each in labels for item in _items(each, separator))
                common = dict(counts.most_common(_MOST_ITEMS))
                if len(common) < 0.8 * len(labels) and sum(common.values()) > 0.8 * counts.total():
                    items = tuple(sorted(common))
                    return cls(name=column.name, typical=0.0, separator=separator, items=items)
        return None

    @property
    def is_plottable(self) -> bool:
        return False

    @property
    def marks_gaps(self) -> bool:
        return True  # A gap is a list with nothing ticked.

    @property
    def extra_labels(self) -> list[str]:
        return [f"{self.name}: {item}" for item in self.items]

    def cells(self, column: Column) -> Numbers:
        bits = {item: 2.0**place for place, item in enumerate(self.items)}
        distinct, rows = np.unique(column.values, return_inverse=True)
        lists = (_items(column.text(value), self.separator) for value in distinct)
        return np.array([sum(bits.get(item, 0) for item in each) for each in lists], float)[rows]

    def spell(self, cell: float) -> str:
        ticked = (item for place, item in enumerate(self.items) if int(cell) >> place & 1)
        return f"{self.separator} ".join(ticked)

    def describe(self) -> str:
        return f"a flag for each of {len(self.items)} items"

    def extras(self, cells: Numbers) -> Iterator[Numbers]:
        yield np.nan_to_num(cells)[:, None] // 2.0 ** np.arange(len(self.items)) % 2

    def extras_in_onnx(self, graph: OnnxGraph, x: str, gaps: tuple[str, ...]) -> Iterator[str]:
        mark = f"[{self.separator}]"
        for item in self.items:
            words = r"\s+".join(map(re.escape, item.split()))
            pattern = rf"(?is)(.*{mark})?\s*{words}\s*({mark}.*)?"
            yield graph.add("Cast", graph.add("RegexFullMatch", x, pattern=pattern), to=FLOAT)


def _items(label: str, separator: str) -> dict[str, None]:
    return dict.fromkeys(filter(None, map(label_key, label.split(separator))))
