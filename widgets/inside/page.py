"""The Inside page, which shows one of its views at a time."""

import functools

from PySide6.QtWidgets import QButtonGroup, QStackedWidget

from engine.analysis.looks import Look
from engine.analysis.snapshot import Snapshot
from engine.training.run import Run
from widgets.controls import button, column, row
from widgets.inside.backprop import BackpropView
from widgets.inside.over_time import OverTimeView
from widgets.inside.scenes import HiddenSpaceView, WhiteningView
from widgets.inside.weight_space import WeightSpaceView
from widgets.page import Page
from widgets.text import tip


class InsidePage(Page):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self.backprop = BackpropView(run)
        self.views: dict[str, Page] = {
            "Backpropagation": self.backprop,
            "Hidden space": HiddenSpaceView(),
            "Weight space": WeightSpaceView(),
            "Layers": OverTimeView(),
            "Whitening": WhiteningView(),
        }
        self._stack, group, self.buttons = QStackedWidget(), QButtonGroup(self), {}
        for title, view in self.views.items():
            self._stack.addWidget(view)
            view.edited.connect(self.edited)
            view.look_changed.connect(self.look_changed)
            tooltip = tip(title, view.__doc__ or "")
            self.buttons[title] = chip = button(
                title, tooltip, functools.partial(self._turn_to, view), "small"
            )
            chip.setCheckable(True)
            chip.setChecked(view is self.backprop)
            group.addButton(chip)
        self._view: Page = self.backprop
        self.setLayout(column(row(*self.buttons.values(), None, spacing=4), self._stack))

    @property
    def look(self) -> Look | None:
        return self._view.look

    def show_run(self, run: Run) -> None:
        for view in self.views.values():
            view.show_run(run)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._view.show_snapshot(snapshot)

    def _turn_to(self, view: Page) -> None:
        self._view = view
        self._stack.setCurrentWidget(view)
        self.look_changed.emit()
