"""A page that shows one of several views at a time, and offers only those that apply."""

import functools
from collections.abc import Callable, Mapping

from PySide6.QtCore import Signal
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
    """Each view's page is made when it is first wanted, as making them all would take a while."""

    page_built = Signal(object)

    def __init__(
        self, kinds: Mapping[View, type[Page]], make: Callable[[View, "Chooser"], Page], run: Run
    ) -> None:
        super().__init__()
        self.view, self.run, self._make = next(iter(kinds)), run, make
        self._pages: dict[View, Page] = {}
        self._stack, group, self.buttons = QStackedWidget(), QButtonGroup(self), {}
        for view, kind in kinds.items():
            title = view.title or "Overview"
            self.buttons[view] = chip = button(
                title,
                tip(title, kind.__doc__ or ""),
                functools.partial(self._turn_to, view),
                "small",
            )
            chip.setCheckable(True)
            group.addButton(chip)
        self._lines = row(*self.buttons.values(), None, spacing=_GAP), row(None, spacing=_GAP)
        self.setLayout(column(column(*self._lines, spacing=_GAP), self._stack))

    def page(self, view: View) -> Page:
        if view not in self._pages:
            page = self._pages[view] = self._make(view, self)
            page.pass_signals_to(self)
            if view.applies_to(self.run.setup):
                page.show_run(self.run)
            self._stack.addWidget(page)
            self.page_built.emit(page)
        return self._pages[view]

    @property
    def current(self) -> Page:
        return self.page(self.view)

    @property
    def query(self) -> Query | None:
        return self.current.query

    def show_run(self, run: Run) -> None:
        self.run, offered = run, [view for view in self.buttons if view.applies_to(run.setup)]
        for view, chip in self.buttons.items():
            chip.setVisible(view in offered and any(each.title for each in offered))
            if view in offered and view in self._pages:
                self._pages[view].show_run(run)
        if offered and not (self.view in offered and self.buttons[self.view].isChecked()):
            self.buttons[self.view if self.view in offered else offered[0]].click()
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

    def _turn_to(self, view: View) -> None:
        if isinstance(typing := self._stack.focusWidget(), QLineEdit):
            typing.clearFocus()  # Or a box on the next page would get it, and take Space.
        self.view = view
        self._stack.setCurrentWidget(self.current)
        self.query_changed.emit()
