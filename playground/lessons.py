"""Leading through the open preset's steps, if it has any."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QRect, QTimer
from PySide6.QtWidgets import QWidget

from engine.analysis.snapshot import Snapshot
from engine.editing import Edit
from engine.experiment import Experiment
from engine.keys import Changes, with_changes
from engine.teaching.bookmark import Bookmark
from engine.teaching.controls import Controls
from engine.teaching.lesson import Challenge, carried_on, last_set_up, set_up
from engine.teaching.steps import Step
from engine.training.run import Run
from widgets.teaching.lesson_panel import LessonPanel
from widgets.teaching.pointer import Pointer
from widgets.transport import USUAL_SPEED

if TYPE_CHECKING:
    from playground.main_window import MainWindow


class Lessons(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._document = window, window.document
        self.panel, self.pointer = LessonPanel(), Pointer(window)
        self._shown: tuple[Experiment, int] | None = None  # the lesson and the step
        self._challenge: Challenge | None = None
        self.panel.turned.connect(self._turn)
        self.panel.restarted.connect(self._restart)
        self.panel.solution_requested.connect(self._solve)
        self.panel.closed.connect(self._leave)
        self._document.travelled.connect(self._keep_place)
        self.panel.hide()

    def begin(self, run: Run) -> None:
        """At the step that was last reached. A saved run is at the step that it was saved at."""
        if not (bookmark := self._document.bookmark):
            return
        lesson = bookmark.lesson
        if run.has_trained or bookmark.step or self._document.path:
            bookmark = replace(bookmark, set_up_for=last_set_up(lesson, bookmark.step))
        elif 0 < (reached := self._window.preferences.lesson_progress(lesson)) < len(lesson.steps):
            bookmark = replace(bookmark, step=reached, set_up_for=None)
        self._enter(bookmark)

    def show_bookmark(self) -> None:
        """The document keeps the place, so that Undo turns the text back with the experiment."""
        bookmark = self._document.bookmark
        if (bookmark and (bookmark.lesson, bookmark.step)) != self._shown:
            self._show_step()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if snapshot.goal is not None and snapshot.viewpoint.challenge == self._challenge:
            self.panel.show_findings(snapshot.goal)

    def point_soon(self) -> None:
        self.pointer.point_at(())
        QTimer.singleShot(0, self, self._point)  # once everything has found its place

    @property
    def needs_side_panels(self) -> bool:
        """Whether the step points at the data or the palette, or its goal is reached there."""
        if (step := self._step) is None:
            return False
        names = [step.point or "", *(step.goal.solution if step.goal else ())]
        return any(name.partition(".")[0] in ("data", "layers") for name in names)

    @property
    def _bookmark(self) -> Bookmark:
        assert self._document.bookmark is not None
        return self._document.bookmark

    @property
    def _step(self) -> Step | None:
        bookmark = self._document.bookmark
        return bookmark.lesson.steps[bookmark.step] if bookmark else None

    def _turn(self, by: int) -> None:
        lesson, place = self._bookmark.lesson, self._bookmark.step + by
        if place < len(lesson.steps):
            self._enter(replace(self._bookmark, step=place))
        else:
            self._window.preferences.keep_lesson_progress(lesson, place)
            self._window.library.offer_next(lesson)

    def _enter(self, bookmark: Bookmark) -> None:
        if bookmark.set_up_for == last_set_up(bookmark.lesson, bookmark.step):
            self._document.bookmark = bookmark
        else:
            self._set_up(bookmark)
        self._show_step()
        self._keep_place()
        self.panel.next_button.setFocus()
        if self._step and self._step.goal and self._step.point == "layers.structure":
            self._window.stage.canvas.setFocus()  # Delete and the arrows work only there.

    def _keep_place(self) -> None:
        if bookmark := self._document.bookmark:
            self._window.preferences.keep_lesson_progress(bookmark.lesson, bookmark.step)

    def _set_up(self, bookmark: Bookmark, solution: Changes | None = None) -> None:
        window, lesson, place = self._window, bookmark.lesson, bookmark.step
        if solution:
            experiment, trains = with_changes(set_up(lesson, place), solution), False
        else:
            experiment, trains = carried_on(lesson, place)
        # The preset's own file was read when it was opened, and is never read again unasked.
        table = bookmark.start.dataset.source if experiment.data.file else None
        window.live.set_playing(False)
        window.set_speed(experiment.speed or USUAL_SPEED)
        self._document.set_up(
            Edit(experiment, f"Step {place + 1}", restart=True, table=table),
            replace(bookmark, set_up_for=last_set_up(lesson, place)),
            trains=trains,
        )

    def _restart(self) -> None:
        self._set_up(self._bookmark)
        self._show_step()

    def _solve(self) -> None:
        if self._step and self._step.goal:
            self._set_up(self._bookmark, self._step.goal.solution)
            self._window.status.say("This is one way. See what has changed, and press Play.")

    def _leave(self) -> None:
        def leave(experiment: Experiment) -> Edit:
            return Edit(experiment.changed(steps=(), controls=Controls()), "Leave the lesson")

        self._document.edit(leave)

    def _show_step(self) -> None:
        step, window, bookmark = self._step, self._window, self._document.bookmark
        self._challenge = None
        self._shown = (bookmark.lesson, bookmark.step) if bookmark else None
        self.panel.setVisible(step is not None)
        window.panels.fit()
        if step and bookmark:
            lesson, place = bookmark.lesson, bookmark.step
            self._challenge = Challenge(step.goal, set_up(lesson, place)) if step.goal else None
            self.panel.show_step(step, place, len(lesson.steps))
            view = next((each.view for each in lesson.steps[place::-1] if each.view), "Network")
            window.stage.turn_to(*view.split("/"))
            window.training.tabs.setCurrentIndex(0)
        window.live.look({"challenge": self._challenge})
        self.point_soon()

    def _point(self) -> None:
        window, name = self._window, self._step.point if self._step else None
        targets: list[tuple[QWidget, QRect | None]] = []
        if name and name.startswith("tabs."):
            targets = [(window.stage.tabs, window.stage.tab_area(name[5:].capitalize()))]
        elif name == "layers.width":
            canvas = window.stage.canvas  # The ring must pass between these and the text nearby.
            targets = [(canvas, area.adjusted(0, 5, 0, -5)) for area in canvas.resizers()]
        elif name:
            stand_in = window.stage.tabs if name == "tabs" else window.stage.canvas
            targets = [(each, None) for each in window.restrictions.widgets(name) or [stand_in]]
        for widget, _ in reversed(targets):
            window.training.reveal(widget)
            if window.panels.side_scroll.isAncestorOf(widget) and widget.isVisible():
                window.panels.side_scroll.ensureWidgetVisible(widget, 0, 12)
        self.pointer.point_at(targets)
