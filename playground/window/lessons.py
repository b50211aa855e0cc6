"""Leading through the open preset's steps, if it has any."""

from dataclasses import replace

from PySide6.QtCore import QObject, QRect, QTimer, Signal
from PySide6.QtWidgets import QWidget

from engine.experiments.controls import Controls
from engine.experiments.editing import Edit
from engine.experiments.experiment import Experiment
from engine.experiments.keys import Changes, with_changes
from engine.experiments.lesson_steps import LessonStep
from engine.experiments.tabs import TAB_CONTROLS
from engine.teaching.bookmark import Bookmark
from engine.teaching.lesson import Challenge, carried_on, last_set_up, set_up
from engine.teaching.views import VIEWS, View
from engine.training.run import Run
from engine.views.snapshot import Snapshot
from playground.common.preferences import Preferences
from playground.document.document import Document
from playground.document.live import LiveTraining
from playground.window.layout import Layout
from playground.window.panels import Panels
from playground.window.restrictions import Restrictions
from widgets.panels.pointer import Pointer
from widgets.panels.transport import USUAL_SPEED


class Lessons(QObject):
    finished = Signal(object)  # the lesson

    def __init__(
        self,
        window: QWidget,
        panels: Panels,
        layout: Layout,
        restrictions: Restrictions,
        document: Document,
        live: LiveTraining,
        preferences: Preferences,
    ) -> None:
        super().__init__(window)
        self._panels, self._layout, self._restrictions = panels, layout, restrictions
        self._document, self._live, self._preferences = document, live, preferences
        self.panel, self.pointer = panels.lesson, Pointer(window)
        self._shown: tuple[Experiment, int] | None = None  # the lesson and the step
        self._challenge: Challenge | None = None
        self.panel.turned.connect(self._turn)
        self.panel.restarted.connect(self._restart)
        self.panel.solution_requested.connect(self._solve)
        self.panel.closed.connect(self._leave)
        self._document.travelled.connect(self._keep_progress)
        self.panel.hide()

    def begin(self, run: Run) -> None:
        """Enter the lesson at the step last reached, or at the step that a saved run holds."""
        if not (bookmark := self._document.bookmark):
            return
        lesson = bookmark.lesson
        if run.has_trained or bookmark.step or self._document.path:
            bookmark = replace(bookmark, set_up_for=last_set_up(lesson, bookmark.step))
        elif 0 < (reached := self._preferences.lesson_progress(lesson)) < len(lesson.steps):
            bookmark = replace(bookmark, step=reached, set_up_for=None)
        self._enter(bookmark)

    def show_bookmark(self) -> None:
        """Show the bookmarked step. The document holds it, so Undo turns the text back too."""
        bookmark = self._document.bookmark
        if (bookmark and (bookmark.lesson, bookmark.step)) != self._shown:
            self._show_step()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if snapshot.goal is not None and snapshot.viewpoint.challenge == self._challenge:
            self.panel.show_findings(snapshot.goal)

    def point_soon(self) -> None:
        self.pointer.point_at(())
        QTimer.singleShot(0, self, self._point)  # once the layout has settled

    @property
    def _bookmark(self) -> Bookmark:
        assert self._document.bookmark is not None
        return self._document.bookmark

    @property
    def _step(self) -> LessonStep | None:
        bookmark = self._document.bookmark
        return bookmark.lesson.steps[bookmark.step] if bookmark else None

    def _turn(self, by: int) -> None:
        lesson, index = self._bookmark.lesson, self._bookmark.step + by
        if index < len(lesson.steps):
            self._enter(replace(self._bookmark, step=index))
        else:
            self._preferences.keep_lesson_progress(lesson, index)
            self.finished.emit(lesson)

    def _enter(self, bookmark: Bookmark) -> None:
        if bookmark.set_up_for == last_set_up(bookmark.lesson, bookmark.step):
            self._document.bookmark = bookmark
        else:
            self._set_up(bookmark)
        self._show_step()
        self._keep_progress()
        self.panel.next_button.setFocus()
        if self._step and self._step.goal and self._step.point == "layers.structure":
            self._panels.stage.canvas.setFocus()  # Delete and the arrows work only there.

    def _keep_progress(self) -> None:
        if bookmark := self._document.bookmark:
            self._preferences.keep_lesson_progress(bookmark.lesson, bookmark.step)

    def _set_up(self, bookmark: Bookmark, solution: Changes | None = None) -> None:
        lesson, index = bookmark.lesson, bookmark.step
        if solution:
            experiment, trains = with_changes(set_up(lesson, index), solution), False
        else:
            experiment, trains = carried_on(lesson, index)
        # The preset's own file was read when it was opened, and is never read again unasked.
        table = bookmark.start.dataset.source if experiment.data.file else None
        self._live.set_playing(False)
        self._live.set_speed(experiment.speed or USUAL_SPEED)
        self._document.set_up(
            Edit(experiment, f"Step {index + 1}", restart=True, table=table),
            replace(bookmark, set_up_for=last_set_up(lesson, index)),
            trains=trains,
        )

    def _restart(self) -> None:
        self._set_up(self._bookmark)
        self._show_step()

    def _solve(self) -> None:
        if self._step and self._step.goal:
            self._set_up(self._bookmark, self._step.goal.solution)
            self._panels.status.say("This is one way. See what has changed, and press Play.")

    def _leave(self) -> None:
        def leave(experiment: Experiment) -> Edit:
            return Edit(experiment.changed(steps=(), controls=Controls()), "Leave the lesson")

        self._document.edit(leave)

    def _show_step(self) -> None:
        step, panels, bookmark = self._step, self._panels, self._document.bookmark
        self._challenge = None
        self._shown = (bookmark.lesson, bookmark.step) if bookmark else None
        self.panel.setVisible(step is not None)
        self._layout.fit()
        if step and bookmark:
            lesson, index = bookmark.lesson, bookmark.step
            self._challenge = Challenge(step.goal, set_up(lesson, index)) if step.goal else None
            self.panel.show_step(step, index, len(lesson.steps))
            view = next((each.view for each in lesson.steps[index::-1] if each.view), None)
            panels.stage.turn_to(VIEWS[view] if view else View.NETWORK)
            panels.training.tabs.setCurrentIndex(0)
        self._live.set_viewpoint({"challenge": self._challenge})
        self.point_soon()

    def _point(self) -> None:
        panels, name = self._panels, self._step.point if self._step else None
        targets: list[tuple[QWidget, QRect | None]] = []
        if name in TAB_CONTROLS:
            targets = [(panels.stage.tabs, panels.stage.tab_area(TAB_CONTROLS[name]))]
        elif name == "layers.width":
            canvas = panels.stage.canvas  # The ring must pass between these and the text nearby.
            targets = [(canvas, area.adjusted(0, 5, 0, -5)) for area in canvas.resizers()]
        elif name:
            stand_in = panels.stage.tabs if name == "tabs" else panels.stage.canvas
            targets = [(each, None) for each in self._restrictions.widgets(name) or [stand_in]]
        for widget, _ in reversed(targets):
            panels.training.reveal(widget)
            if self._layout.side_scroll.isAncestorOf(widget) and widget.isVisible():
                self._layout.side_scroll.ensureWidgetVisible(widget, 0, 12)
        self.pointer.point_at(targets)
