"""A table's columns in the data panel: finding one, and choosing its role from a menu."""

import functools
from collections.abc import Callable, Mapping

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from engine.common.jobs import Each, Updates
from engine.data.column_uses import ColumnUse, column_notes, column_uses
from engine.data.dataset import Dataset
from engine.data.settings import SplitBy
from engine.experiments import role_edits
from engine.experiments.editing import Edit
from engine.experiments.experiment import Experiment
from engine.training.setup import Setup
from widgets.panels.column_list import ColumnList, role_text
from widgets.toolkit.job_slot import JobSlot
from widgets.toolkit.layout import column, grow
from widgets.toolkit.text import tip

_MANY = 15  # With more columns than this, there is a box to find one.
_SPLITS: dict[SplitBy, tuple[str, str]] = {
    "group": ("Group", "Rows with the same value stay in one part, or are one series."),
    "time": ("Time", "It puts the rows in order. The earliest train, and the latest are held out."),
}


class ColumnRoles(QWidget):
    edited = Signal(object)
    reread_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._dataset: Dataset | None = None
        self._uses: list[ColumnUse] = []
        self._notes: Mapping[str, str] = {}
        self.search = QLineEdit(placeholderText="Find a column or a role", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a column")
        self.search.setToolTip(tip("Find a column", "Type part of a name, a kind or a role."))
        self.search.textChanged.connect(self._list)
        self.list = ColumnList()
        self.list.picked.connect(self._offer_roles)
        self._slot = JobSlot(self)
        self._slot.updated.connect(self._take_notes)
        self.setLayout(column(self.search, grow(self.list), spacing=4))

    def show_setup(self, setup: Setup) -> None:
        dataset, data, old = setup.dataset, setup.experiment.data, self._dataset
        if dataset is old:
            return
        self._dataset, before, self._uses = dataset, set(self._uses), column_uses(dataset)
        if old is None or old.source is not dataset.source:
            self._notes = {}
            self.search.clear()
        # The old notes stand in until the new ones come, so that the list does not jump.
        unchanged = {use.name for use in self._uses if use in before}
        self._notes = {name: note for name, note in self._notes.items() if name in unchanged}
        self.search.setVisible(len(self._uses) > _MANY)
        self._list()

        def job(_: Each) -> Updates:
            yield 1, column_notes(dataset, data)

        self._slot.start(job)

    def _take_notes(self, _: float, notes: Mapping[str, str]) -> None:
        self._notes = notes
        self._list()

    def _list(self) -> None:
        text = self.search.text().strip().casefold()
        found = [
            use
            for use in self._uses
            if text in use.name.casefold() or text in (use.kind, role_text(use), *use.roles)
        ]
        self.list.show_columns(found, self._notes)

    def _offer_roles(self, use: ColumnUse, position: QPoint) -> None:
        if (dataset := self._dataset) is None:
            return
        menu = QMenu(self, toolTipsVisible=True)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.setAccessibleName(f"Role of {use.name}")
        if use.kind:
            self._add_roles(menu, use, dataset)
        else:
            menu.addAction("Read It from the File…", self.reread_requested.emit)
        menu.popup(position)

    def _add_roles(self, menu: QMenu, use: ColumnUse, dataset: Dataset) -> None:
        def add(
            title: str, help: str, edit: Callable[[Experiment], Edit] | None, *, is_on: bool
        ) -> None:
            action = menu.addAction(title)
            action.setCheckable(True)
            action.setChecked(is_on)
            action.setEnabled(edit is not None or is_on)
            action.setToolTip(tip(title, help))
            if edit:
                action.triggered.connect(lambda: self.edited.emit(edit))

        is_target = "target" in use.roles
        is_only_target = is_target and len(dataset.problem.targets) == 1
        stuck = "Make another column the target first."
        unused = "Not an Input" if {"group", "time"} & {*use.roles} else "Left Out"
        for title, help, make, is_on in (
            ("Input", "Predict from it.", role_edits.use_as_input, "input" in use.roles),
            ("Target", "Predict it. Training starts again.", role_edits.use_as_target, is_target),
            (
                unused,
                "Do not predict from it.",
                role_edits.leave_out,
                not {"input", "target"} & {*use.roles},
            ),
        ):
            edit = functools.partial(make, dataset=dataset, name=use.name)
            is_stuck = is_only_target and not is_on
            add(
                title, stuck if is_stuck else help, None if is_on or is_stuck else edit, is_on=is_on
            )
        menu.addSeparator()
        for by, (title, help) in _SPLITS.items():
            if is_target:
                add(title, stuck, None, is_on=False)
            elif by in use.roles:
                undo = None if dataset.problem.series else role_edits.split_by_rows
                add(title, help, undo, is_on=True)
            else:
                split = functools.partial(
                    role_edits.split_by_column, dataset=dataset, name=use.name, by=by
                )
                add(title, f"{help} Training starts again.", split, is_on=False)
