"""The table in which models are ranked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import QTableView

from engine.common.words import metric_name
from widgets.toolkit.text_table import TextTable
from widgets.toolkit.wording import score_text


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    score: float | None = None  # on the judged part
    cross_validated: float | None = None
    note: str = ""
    is_pending: bool = False


class Ranking(TextTable):
    """Best first: by cross-validation once there is any, and until then by the score."""

    picked = Signal(str)

    def __init__(self) -> None:
        super().__init__("Models, best first")
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.entries: list[Entry] = []
        self._is_showing = False
        self.selectionModel().currentRowChanged.connect(self._pick)

    def show_entries(self, entries: Sequence[Entry], part: str, metric: str, chosen: str) -> None:
        has_folds = any(each.cross_validated is not None for each in entries)

        def rank(entry: Entry) -> float:
            score = entry.cross_validated if has_folds else entry.score
            return math.inf if score is None else score if metric == "loss" else -score

        self.entries = sorted(entries, key=rank)
        columns = {f"Model, by {metric_name(metric)}": [each.title for each in self.entries]}
        if has_folds:
            columns["Folds"] = [score_text(metric, e.cross_validated) for e in self.entries]
        columns[part] = ["…" if e.is_pending else score_text(metric, e.score) for e in self.entries]
        columns[""] = [each.note for each in self.entries]
        cells, self._is_showing = list(columns.values()), True
        self.show_rows(list(columns), len(entries), lambda row, column: cells[column][row])
        self.setColumnWidth(0, self.sizeHintForColumn(0) + 14)
        if chosen in (names := [each.name for each in self.entries]):
            self.setAutoScroll(False)  # The network's row moves as it trains.
            self.selectRow(names.index(chosen))
            self.setAutoScroll(True)
        self._is_showing = False

    def _pick(self, index: QModelIndex) -> None:
        if index.isValid() and not self._is_showing:
            self.picked.emit(self.entries[index.row()].name)
