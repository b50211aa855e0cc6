"""A table's columns in the data panel: finding one, and choosing its role from a menu."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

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
_OTHER_TARGET = "Make another column the target first."
_SPLITS: dict[SplitBy, tuple[str, str]] = {
    "group": ("Group", "Rows with the same value stay in one part, or are one series."),
    "time": ("Time", "It puts the rows in order. The earliest train, and the latest are held out."),
}


class _Option(NamedTuple):
    title: str
    help: str
    is_on: bool
    edit: Callable[[Experiment], Edit] | None  # None if choosing it would change nothing
    refusal: str = ""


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
            self._add(menu, _uses(use, dataset))
            menu.addSeparator()
            self._add(menu, _splits(use, dataset))
        else:
            menu.addAction("Read It from the File…", self.reread_requested.emit)
        menu.popup(position)

    def _add(self, menu: QMenu, options: Iterable[_Option]) -> None:
        for option in options:
            action = menu.addAction(option.title)
            action.setCheckable(True)
            action.setChecked(option.is_on)
            action.setEnabled(not option.refusal)
            action.setToolTip(tip(option.title, option.refusal or option.help))
            if option.edit:
                action.triggered.connect(lambda _=False, edit=option.edit: self.edited.emit(edit))


def _uses(use: ColumnUse, dataset: Dataset) -> Iterator[_Option]:
    """A column is an input, a target or neither."""
    is_input, is_target = "input" in use.roles, "target" in use.roles
    splits = not _SPLITS.keys().isdisjoint(use.roles)
    stuck = _OTHER_TARGET if is_target and len(dataset.problem.targets) == 1 else ""
    if splits and dataset.problem.series:
        stuck = "The forecast needs it to tell where each row belongs."
    unused = "Not an Input" if splits else "Left Out"
    for title, help, is_on, make in (
        ("Input", "Predict from it.", is_input, role_edits.use_as_input),
        ("Target", "Predict it. Training starts again.", is_target, role_edits.use_as_target),
        (unused, "Do not predict from it.", not (is_input or is_target), role_edits.leave_out),
    ):
        edit = functools.partial(make, dataset=dataset, name=use.name)
        yield _Option(title, help, is_on, None if is_on else edit, "" if is_on else stuck)


def _splits(use: ColumnUse, dataset: Dataset) -> Iterator[_Option]:
    """Besides, the rows may be split by it."""
    for by, (title, help) in _SPLITS.items():
        if by in use.roles:
            undo = None if dataset.problem.series else role_edits.split_by_rows
            yield _Option(title, help, True, undo)
        else:
            edit = functools.partial(
                role_edits.split_by_column, dataset=dataset, name=use.name, by=by
            )
            refusal = _OTHER_TARGET if "target" in use.roles else ""
            yield _Option(title, f"{help} Training starts again.", False, edit, refusal)
