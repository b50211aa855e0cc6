"""Choosing the row to explain: from a list of held-out rows, or by its number."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.data.dataset import Dataset
from widgets.pages.explaining.scenario import Scenario
from widgets.toolkit.controls import Choice
from widgets.toolkit.layout import grow, row
from widgets.toolkit.text import tip
from widgets.toolkit.theme import enlarged

_MOST_LISTED, _EDITED = 300, "edited"


class RowPicker(QWidget):
    picked = Signal()
    refused = Signal(str)

    def __init__(self, scenario: Scenario) -> None:
        super().__init__()
        self._scenario = scenario
        self._shown: tuple[int | None, bool] = None, False
        self._options: dict[object, str] = {}
        self._dataset: Dataset | None = None
        self.choice = Choice(
            "Row", "Typical values, or a held-out row. The profiler and Why show the same one."
        )
        self.choice.setSizeAdjustPolicy(
            Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.number = QLineEdit(placeholderText="Row no.")
        self.number.setAccessibleName("Row number")
        self.number.setToolTip(tip("Row number", "Any row of the data, as Overview numbers them."))
        self.number.setFixedWidth(enlarged(72))
        self.choice.chosen.connect(self._pick)
        self.number.returnPressed.connect(self._pick_number)
        self.setLayout(row(grow(self.choice), self.number, spacing=4))

    def show_scenario(self) -> None:
        scenario, dataset = self._scenario, self._scenario.dataset
        assert dataset
        if dataset is not self._dataset:
            rows = dataset.sample(dataset.judged_part, _MOST_LISTED).tolist()
            self._options = {None: "Typical values"} | {n: _describe(dataset, n) for n in rows}
        elif self._shown == (scenario.row, scenario.is_edited):
            return
        self._dataset, self._shown = dataset, (scenario.row, scenario.is_edited)
        options: dict[object, str] = {}
        if scenario.is_edited:
            options[_EDITED] = "Your values"
        elif scenario.row is not None and scenario.row not in self._options:
            options[scenario.row] = _describe(dataset, scenario.row)
        self.choice.set_options(options | self._options)
        self.choice.show_value(_EDITED if scenario.is_edited else scenario.row)

    def _pick(self, row: int | str | None) -> None:
        if not isinstance(row, str):
            self._scenario.pick(row)
            self.picked.emit()

    def _pick_number(self) -> None:
        if (dataset := self._dataset) is None:
            return
        text = self.number.text().strip()
        digits = text.replace(",", "")
        number = int(digits) if digits.isdecimal() and len(digits) < 12 else 0
        if (rows := np.flatnonzero(dataset.source_rows == number - 1)).size:
            self.number.clear()
            self._pick(int(rows[0]))
        else:
            self.refused.emit(f"The rows in use have no number “{text}”.")


def _describe(dataset: Dataset, row: int) -> str:
    """The row's number, its true answer, and a name if the table has one."""
    table, target = dataset.table, dataset.table[dataset.targets.names[0]]
    parts = [f"Row {dataset.row_number(row)}: {target.name} {target.text(target.values[row])}"]
    names = [each for each in table.columns if each.kind in ("id", "text") and each.labels]
    parts += [each.text(each.values[row])[:40] for each in names[:1]]
    return " · ".join(filter(None, parts))
