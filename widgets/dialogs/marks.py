"""A class's marks, in a table that can be sorted and saved."""

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QDialog, QWidget

from engine.common.words import counted
from engine.files.marks import Marks
from widgets.toolkit.controls import button
from widgets.toolkit.layout import dialog_column, grow, row
from widgets.toolkit.text import label, tip
from widgets.toolkit.text_table import TextTable

_FIRST_TASK, _MOST_FAILURES = 2, 4


class MarksDialog(QDialog):
    run_picked = Signal(object, str)
    save_requested = Signal()

    def __init__(self, parent: QWidget, title: str, marks: Marks) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Marks for {title}")
        self.marks, self.students = marks, marks.students
        self.table, self.failures = TextTable("Marks"), label(style="warning", wrap=True)
        self.table.let_sort()
        self.table.sort_changed.connect(self._list)
        self.table.clicked.connect(self._pick)
        lines = [f"Not marked: {each}" for each in marks.failures]
        more = (
            [f"And {len(lines) - _MOST_FAILURES} more: point here."]
            if lines[_MOST_FAILURES:]
            else []
        )
        self.failures.setText("\n".join(lines[:_MOST_FAILURES] + more))
        self.failures.setToolTip(tip("Not marked", *marks.failures[:60]))
        self.failures.setVisible(bool(lines))
        count = (
            f"{counted(len(marks.students), 'hand-in')}. Click a goal's mark to open that network."
        )
        self.save_button = button("Save as CSV…", "", self.save_requested.emit)
        foot = row(grow(label(count, "muted")), self.save_button, button("Close", "", self.reject))
        self.setLayout(dialog_column(grow(self.table), self.failures, foot))
        self.resize(parent.window().size() * 0.75)
        self._list()

    def _list(self) -> None:
        marks, (index, is_falling) = self.marks, self.table.sorting
        if index >= 0:
            self.students = sorted(
                marks.students,
                key=lambda each: marks.cells(each)[index].casefold().rjust(3),
                reverse=is_falling,
            )
        rows = list(map(marks.cells, self.students))
        headings = [each.capitalize() for each in marks.headings]
        self.table.show_rows(headings, len(rows), lambda row, at: rows[row][at])
        self.table.resizeColumnToContents(len(headings) - 1)

    def _pick(self, cell: QModelIndex) -> None:
        """Any other cell of the row opens the student's last network."""
        marked, tasks = self.students[cell.row()], dict(enumerate(self.marks.tasks, _FIRST_TASK))
        task = tasks.get(cell.column())
        step = task.step if task and not task.question else max(marked.runs, default=-1)
        if run := marked.runs.get(step):
            self.run_picked.emit(run, f"{marked.student}, goal {step + 1}")
