"""Leading through the open preset's steps, if it has any."""

from dataclasses import replace

from PySide6.QtCore import QObject, QRect, QTimer, Signal
from PySide6.QtWidgets import QWidget

from engine.common.errors import InputError
from engine.common.words import counted
from engine.experiments.controls import Controls
from engine.experiments.editing import Edit
from engine.experiments.experiment import Experiment
from engine.experiments.keys import Changes, with_changes
from engine.experiments.lesson_steps import LessonStep
from engine.experiments.tabs import TAB_CONTROLS
from engine.teaching.bookmark import Bookmark
from engine.teaching.homework import Homework
from engine.teaching.lesson import Challenge, carried_on, last_set_up, set_up
from engine.teaching.views import VIEWS, View
from engine.training.run import Run
from engine.views.snapshot import Snapshot
from playground.common.preferences import Preferences
from playground.document.document import Document
from playground.document.live import LiveTraining
from playground.window.homework import Notebook
from playground.window.layout import Layout
from playground.window.panels import Panels
from playground.window.restrictions import Restrictions
from widgets.pages.chooser import Chooser
from widgets.pages.inside.backprop import BackpropView
from widgets.panels.pointer import Pointer
from widgets.panels.transport import USUAL_SPEED
from widgets.panels.world_tools import WorldTools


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
        self._notebook = Notebook(preferences)
        self._is_due = False  # whether the run has gone far enough to judge a prediction
        self.panel.answered.connect(self._answer)
        live.may_play = self._may_play
        live.stopped.connect(self._reveal_prediction)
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
        self._panels.curves.log_button.setChecked(False)
        self.enter(bookmark)

    @property
    def homework(self) -> Homework:
        return self._notebook.of(self._bookmark.start)

    def standing(self) -> str:
        """What has been done, in a sentence."""
        steps, homework = self._bookmark.lesson.steps, self.homework
        parts = (
            f"{verb} {len(done)} of {counted(count, noun)}"
            for verb, done, noun, count in (
                ("earned", homework.earned, "goal", sum(bool(each.goal) for each in steps)),
                ("answered", homework.answers, "question", sum(bool(e.question) for e in steps)),
            )
            if count
        )
        return f"You have {' and '.join(parts) or 'no goal or question here'}."

    def start_afresh(self) -> None:
        self._keep(Homework())
        self._preferences.forget_lesson(self._bookmark.lesson)
        self.enter(replace(self._bookmark, step=0, set_up_for=None))

    def show_bookmark(self) -> None:
        """Show the bookmarked step. The document holds it, so Undo turns the text back too."""
        bookmark = self._document.bookmark
        if (bookmark and (bookmark.lesson, bookmark.step)) != self._shown:
            self._show_step()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if (bookmark := self._document.bookmark) is None:
            return
        run = snapshot.run
        if run.state.counters.epoch >= max(run.experiment.training.epochs, 1):
            self._reveal_prediction()
        is_current = self._challenge and snapshot.viewpoint.challenge == self._challenge
        if snapshot.goal is not None and is_current:
            is_own = bookmark.step not in bookmark.solved | self.homework.shown
            self.panel.show_findings(snapshot.goal, is_own=is_own)
            if is_own and all(each.holds for each in snapshot.goal):
                self._keep(self.homework.earning(bookmark.step, run))

    def _keep(self, homework: Homework) -> None:
        try:
            self._notebook.keep(self._bookmark.start, homework)
        except InputError as error:
            self._panels.status.say(f"Hand your work in before you quit: {error}")

    def _answer(self, answer: str) -> None:
        self._keep(self.homework.answering(self._bookmark.step, answer))
        self._show_question()

    def _show_question(self) -> None:
        if step := self._step:
            answer = self.homework.answers.get(self._bookmark.step)
            self.panel.show_question(step.question, answer, is_due=self._is_due)

    def _may_play(self) -> bool:
        """Not while the step waits for a prediction, which is then asked for."""
        question = self._step.question if self._step else None
        is_held = bool(
            question
            and question.kind == "prediction"
            and self._bookmark.step not in self.homework.answers
        )
        if is_held:
            QTimer.singleShot(0, self, self._ask_to_predict)  # after the usual status
        return not is_held

    def _ask_to_predict(self) -> None:
        self._panels.status.say("First make your prediction, on the left. Then press Play.")

    def _reveal_prediction(self) -> None:
        if not self._is_due:
            self._is_due = True
            self._show_question()

    @property
    def _walk(self) -> BackpropView | None:
        """The walk through backpropagation, if it is open."""
        page = self._panels.stage.page
        return (
            page.current
            if isinstance(page, Chooser) and isinstance(page.current, BackpropView)
            else None
        )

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
        if self._walk and self._walk.move_within_phase(by):
            return
        lesson, index = self._bookmark.lesson, self._bookmark.step + by
        if index < 0:
            return
        if index < len(lesson.steps):
            self.enter(replace(self._bookmark, step=index))
        else:
            self._preferences.keep_lesson_progress(lesson, index)
            self.finished.emit(lesson)

    def enter(self, bookmark: Bookmark, text: str = "") -> None:
        """`text` is what Undo calls it, if the step has to be set up."""
        if bookmark.set_up_for == last_set_up(bookmark.lesson, bookmark.step):
            self._document.bookmark = bookmark
        else:
            self._set_up(bookmark, text=text)
        self._show_step()
        self._keep_progress()
        self.panel.next_button.setFocus()
        if self._step and self._step.goal and self._step.point == "layers.structure":
            self._panels.stage.canvas.setFocus()  # Delete and the arrows work only there.

    def _keep_progress(self) -> None:
        if bookmark := self._document.bookmark:
            self._preferences.keep_lesson_progress(bookmark.lesson, bookmark.step)

    def _set_up(self, bookmark: Bookmark, solution: Changes | None = None, text: str = "") -> None:
        lesson, index = bookmark.lesson, bookmark.step
        if solution:
            experiment, trains = with_changes(set_up(lesson, index), solution), False
        else:
            experiment, trains = carried_on(lesson, index)
        solved = frozenset(range(last_set_up(lesson, index), index))
        # The preset's own file is read again only if a step reads it in another way.
        is_read = experiment.data.file and experiment.data.source == lesson.data.source
        table = bookmark.start.dataset.source if is_read else None
        self._live.set_playing(False)
        self._live.set_speed(experiment.speed or USUAL_SPEED)
        self._document.set_up(
            Edit(experiment, text or f"Step {index + 1}", restart=True, table=table),
            replace(bookmark, set_up_for=last_set_up(lesson, index), solved=solved),
            trains=trains,
        )

    def _restart(self) -> None:
        self._set_up(self._bookmark)
        self._show_step()

    def _solve(self) -> None:
        if self._step and self._step.goal:
            self._keep(self.homework.showing(self._bookmark.step))
            self._set_up(self._bookmark, self._step.goal.solution)
            self._panels.status.say("This is one way. See what has changed, and press Play.")

    def _leave(self) -> None:
        def leave(experiment: Experiment) -> Edit:
            return Edit(experiment.changed(steps=(), controls=Controls()), "Leave the lesson")

        self._document.edit(leave)

    def _show_step(self) -> None:
        step, panels, bookmark = self._step, self._panels, self._document.bookmark
        self._challenge, self._is_due = None, False
        for walk in panels.stage.findChildren(BackpropView):
            walk.lead(None)
        for tools in panels.result.findChildren(WorldTools):
            tools.give_back()
        self._shown = (bookmark.lesson, bookmark.step) if bookmark else None
        self.panel.setVisible(step is not None)
        self._layout.fit()
        if step and bookmark:
            lesson, index = bookmark.lesson, bookmark.step
            self._challenge = Challenge(step.goal, set_up(lesson, index)) if step.goal else None
            self.panel.show_step(step, index, len(lesson.steps), self.homework)
            view = next((each.view for each in lesson.steps[index::-1] if each.view), None)
            panels.stage.turn_to(VIEWS[view] if view else View.NETWORK)
            panels.training.show_first_tab()
            chart = next((each.chart for each in lesson.steps[index::-1] if each.chart), None)
            panels.curves.turn_to(chart)
            if self._walk:
                self._walk.lead(step.walk)
                self.panel.back_button.setEnabled(index > 0 or step.walk is not None)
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
