"""A page that shows one of several views at a time, and offers only those that apply."""

import functools

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QButtonGroup, QStackedWidget

from engine.teaching.applicable import has_view
from engine.training.run import Run
from engine.views.queries import Query
from engine.views.snapshot import Snapshot
from widgets.pages.page import Page
from widgets.toolkit.controls import button
from widgets.toolkit.layout import column, row
from widgets.toolkit.text import tip

_GAP = 4


class Chooser(Page):
    def __init__(self, tab: str, views: dict[str, Page]) -> None:
        super().__init__()
        self._tab = tab
        self.views, self.view = views, next(iter(views.values()))
        self._stack, group, self.buttons = QStackedWidget(), QButtonGroup(self), {}
        for title, view in views.items():
            self._stack.addWidget(view)
            view.edited.connect(self.edited)
            view.query_changed.connect(self.query_changed)
            view.viewpoint_changed.connect(self.viewpoint_changed)
            tooltip = tip(title, view.__doc__ or "")
            self.buttons[title] = chip = button(
                title, tooltip, functools.partial(self._turn_to, view), "small"
            )
            chip.setCheckable(True)
            chip.setChecked(view is self.view)
            group.addButton(chip)
        self._lines = row(*self.buttons.values(), None, spacing=_GAP), row(None, spacing=_GAP)
        self.setLayout(column(column(*self._lines, spacing=_GAP), self._stack))

    @property
    def query(self) -> Query | None:
        return self.view.query

    def show_run(self, run: Run) -> None:
        offered = [title for title in self.views if has_view(run.setup, f"{self._tab}/{title}")]
        for title, view in self.views.items():
            self.buttons[title].setVisible(title in offered)
            if title in offered:
                view.show_run(run)
        if offered and self.view not in map(self.views.get, offered):
            self.buttons[offered[0]].click()
        self._wrap()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.view.show_snapshot(snapshot)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._wrap()

    def _wrap(self) -> None:
        """Buttons that do not fit go to a second line."""
        end = -_GAP
        for chip in self.buttons.values():
            end += 0 if chip.isHidden() else _GAP + chip.sizeHint().width()
            for line in self._lines:
                line.removeWidget(chip)
            line = self._lines[end > self.width()]
            line.insertWidget(line.count() - 1, chip)

    def _turn_to(self, view: Page) -> None:
        self.view = view
        self._stack.setCurrentWidget(view)
        self.query_changed.emit()
