"""Choosing the columns of saved predictions: which of the file's own, and which results."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QHeaderView,
    QListWidget,
    QListWidgetItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from engine.common.words import listed
from engine.predicting.files import PredictedFile
from engine.predicting.saved_columns import (
    Results,
    column_names,
    named_after_targets,
    result_headings,
)
from widgets.toolkit.controls import button
from widgets.toolkit.layout import column, dialog_column, grow, row
from widgets.toolkit.text import ElidedLabel, label, tip
from widgets.toolkit.text_table import make_plain

_ON, _OFF = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class KeptColumnsDialog(QDialog):
    def __init__(
        self, parent: QWidget, whole: PredictedFile, kept: Sequence[str], results: Results | None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Columns to keep")
        self._whole, names = whole, whole.names
        self.columns = QListWidget()
        self.columns.setAccessibleName("The file's columns")
        self.columns.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self._items = [QListWidgetItem(name, self.columns) for name in names]
        headings = result_headings(whole.prediction)
        self._results = [(QTableWidgetItem(each), QTableWidgetItem(each)) for each in headings]
        self.result_list = self._result_table()
        self.header = ElidedLabel()
        self._apply = button("Apply", "", self.accept)
        self._apply.setDefault(True)
        self.all_button = button("All", "Tick every column.", lambda: self._tick(names))
        self.none_button = button("None", "Clear every tick.", lambda: self._tick(()))
        help = "Keep only the id and the prediction, and name that after the target."
        self.submission_button = button(
            "For a submission", tip("A competition's submission", help), self._choose_submission
        )
        self._tick_results(results or {each: each for each in headings})
        self._tick(kept)
        self.columns.itemChanged.connect(self._show_header)
        self.result_list.itemChanged.connect(self._show_header)
        own = column(
            label("The file's columns", "muted"),
            self.columns,
            row(self.all_button, self.none_button, None),
        )
        added = column(
            label("Then the results. Click a name to change it.", "muted"), self.result_list
        )
        buttons = row(self.submission_button, None, button("Cancel", "", self.reject), self._apply)
        self.setLayout(
            dialog_column(
                grow(row(grow(own, 2), grow(added, 3), spacing=14)),
                row(label("The first line will be", "muted"), grow(self.header)),
                buttons,
            )
        )
        self.resize(620, 440)

    @property
    def kept(self) -> list[str]:
        return [item.text() for item in self._items if item.checkState() == _ON]

    @property
    def results(self) -> Results:
        return {
            heading.text(): name.text().strip() or heading.text()
            for heading, name in self._results
            if heading.checkState() == _ON
        }

    def _result_table(self) -> QTableWidget:
        table = QTableWidget(len(self._results), 2)
        make_plain(table, "Results", 24)
        table.setHorizontalHeaderLabels(["Result", "Saved as"])
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        table.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        for line, (heading, name) in enumerate(self._results):
            heading.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable)
            table.setItem(line, 0, heading)
            table.setItem(line, 1, name)
        return table

    def _choose_submission(self) -> None:
        self._tick_results(named_after_targets(self._whole.prediction))
        self._tick([self._whole.id_name])

    def _tick(self, names: Collection[str]) -> None:
        wanted = set(names)
        self.columns.blockSignals(True)  # A table may have thousands of columns.
        for item in self._items:
            item.setCheckState(_ON if item.text() in wanted else _OFF)
        self.columns.blockSignals(False)
        self._show_header()

    def _tick_results(self, results: Results) -> None:
        self.result_list.blockSignals(True)
        for heading, name in self._results:
            heading.setCheckState(_ON if heading.text() in results else _OFF)
            name.setText(results.get(heading.text(), heading.text()))
        self.result_list.blockSignals(False)

    def _show_header(self) -> None:
        kept, results = self.kept, self.results
        self._apply.setEnabled(bool(kept and results))
        if not (kept and results):
            self.header.setText("–  Tick at least one in each list.")
            return
        added = column_names(kept, results.values())[len(kept) :]
        self.header.setText(f"{listed(kept, 3)}, {listed(added, 6)}")
