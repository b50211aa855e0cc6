"""A page that shows one of several views at a time, and offers only those that apply."""

import functools

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QButtonGroup, QLineEdit, QStackedWidget

from engine.teaching.views import View
from engine.training.run import Run
from engine.views.queries import Query
from engine.views.snapshot import Snapshot
from widgets.pages.page import Page
from widgets.toolkit.controls import button
from widgets.toolkit.layout import column, row
from widgets.toolkit.text import tip

_GAP = 4


class Chooser(Page):
    def __init__(self, pages: dict[View, Page]) -> None:
        super().__init__()
        self.pages, self.current = pages, next(iter(pages.values()))
        self._stack, group, self.buttons = QStackedWidget(), QButtonGroup(self), {}
        for view, page in pages.items():
            self._stack.addWidget(page)
            page.edited.connect(self.edited)
            page.query_changed.connect(self.query_changed)
            page.step_requested.connect(self.step_requested)
            page.table_saved.connect(self.table_saved)
            page.viewpoint_changed.connect(self.viewpoint_changed)
            title = view.title or "Overview"
            tooltip = tip(title, page.__doc__ or "")
            self.buttons[view] = chip = button(
                title, tooltip, functools.partial(self._turn_to, page), "small"
            )
            chip.setCheckable(True)
            chip.setChecked(page is self.current)
            group.addButton(chip)
        self._lines = row(*self.buttons.values(), None, spacing=_GAP), row(None, spacing=_GAP)
        self.setLayout(column(column(*self._lines, spacing=_GAP), self._stack))

    @property
    def query(self) -> Query | None:
        return self.current.query

    def show_run(self, run: Run) -> None:
        offered = [view for view in self.pages if view.applies_to(run.setup)]
        for view, page in self.pages.items():
            self.buttons[view].setVisible(view in offered and any(e.title for e in offered))
            if view in offered:
                page.show_run(run)
        if offered and self.current not in map(self.pages.get, offered):
            self.buttons[offered[0]].click()
        self._wrap()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.current.show_snapshot(snapshot)

    def turn_to(self, view: View) -> None:
        """Open the view, if it is on offer here."""
        if view in self.buttons and not self.buttons[view].isHidden():
            self.buttons[view].click()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._wrap()

    def _wrap(self) -> None:
        """Move the buttons that do not fit to a second line."""
        end = -_GAP
        for chip in self.buttons.values():
            end += 0 if chip.isHidden() else _GAP + chip.sizeHint().width()
            for line in self._lines:
                line.removeWidget(chip)
            line = self._lines[end > self.width()]
            line.insertWidget(line.count() - 1, chip)

    def _turn_to(self, page: Page) -> None:
        if isinstance(typing := self.current.focusWidget(), QLineEdit):
            typing.clearFocus()  # Or a box on the next page would get it, and take Space.
        self.current = page
        self._stack.setCurrentWidget(page)
        self.query_changed.emit()
