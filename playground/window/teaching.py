"""The Lesson menu: handing in, writing a lesson, and marking a class."""

import functools
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject
from PySide6.QtGui import QImageReader
from PySide6.QtWidgets import QDialog, QMenu, QWidget

from engine.common.errors import InputError
from engine.data.split import TRAIN
from engine.experiments.controls import Controls
from engine.experiments.editing import Edit
from engine.experiments.experiment import Experiment
from engine.experiments.keys import Changes
from engine.experiments.lesson_steps import LessonStep
from engine.files.hand_in import save_hand_in
from engine.files.preset import save_preset
from engine.files.saved_run import Work
from engine.files.suffixes import PRESET_SUFFIX, RUN_SUFFIX
from engine.teaching import authoring
from engine.teaching.bookmark import Bookmark
from engine.teaching.checking import check_lesson
from engine.teaching.lesson import for_students
from engine.training.run import Run
from engine.training.setup import Setup
from playground.common.messages import ask, ask_for_text, reporting
from playground.common.preferences import Preferences
from playground.common.tasks import run_task
from playground.document.document import Document
from playground.files.dialogs import choose_folder
from playground.files.downloading import run_with_downloads
from playground.files.opening import Opener
from playground.files.saving import Saver
from playground.window.lessons import Lessons
from playground.window.menus import add_action
from playground.window.panels import Panels

_PICTURES = "Pictures (*.png *.jpg *.jpeg *.gif *.bmp *.webp)"


class Teaching(QObject):
    def __init__(
        self,
        window: QWidget,
        menu: QMenu,
        panels: Panels,
        document: Document,
        lessons: Lessons,
        opener: Opener,
        saver: Saver,
        preferences: Preferences,
    ) -> None:
        super().__init__(window)
        self._window, self._panels = window, panels
        self._document, self._lessons = document, lessons
        self._opener, self._saver, self._preferences = opener, saver, preferences
        self.actions = {}
        self._marks: QDialog | None = None
        for group in (
            (
                ("&Hand In…", "One file with your name, answers and networks.", self.hand_in),
                ("Start the Lesson &Afresh…", "Forget your answers and goals.", self.start_afresh),
            ),
            (
                (
                    "Add This as a &Step…",
                    "With the settings and the view on screen.",
                    self.add_step,
                ),
                ("&Edit This Step…", "Its text, picture, question and goal.", self.edit_step),
                ("&Delete This Step", "Undo brings it back.", self.delete_step),
                ("Save &Lesson…", "All its steps, from the start.", saver.save_lesson),
                (
                    "Save a Student's &Copy…",
                    "With no answers or solutions.",
                    self.save_for_students,
                ),
                ("&Mark Homework…", "A folder of hand-ins for the open lesson.", self.mark),
                ("Show the Marks A&gain", "The table that was last made.", self.show_marks),
            ),
        ):
            menu.addSeparator()
            for title, help, act in group:
                self.actions[act.__name__] = add_action(menu, title, "", help, act)
        menu.aboutToShow.connect(self._offer)

    @property
    def _bookmark(self) -> Bookmark:
        assert self._document.bookmark is not None
        return self._document.bookmark

    def _offer(self) -> None:
        for name, action in self.actions.items():
            action.setEnabled(self._document.bookmark is not None or name == "add_step")
        self.actions["show_marks"].setEnabled(self._marks is not None)

    def hand_in(self) -> None:
        lesson, homework = self._bookmark.lesson, self._lessons.homework
        text = f"{self._lessons.standing()}\n\nYour name, as your lecturer knows it:"
        name = (
            ask_for_text(self._window, "Hand in", text, self._preferences.student) or ""
        ).strip()
        path = name and self._saver.choose_destination(
            "Hand in", RUN_SUFFIX, f"{name} {lesson.title}"
        )
        if path and self._saver.write(path, lambda: save_hand_in(name, lesson, homework, path)):
            self._preferences.student = name
            self._saver.done.emit(f"Saved {path.name}. Send that one file to your lecturer.")

    def start_afresh(self) -> None:
        text = f"{self._lessons.standing()} Forget all that?"
        if ask(self._window, "Start afresh", text, "Forget it", "Cancel", default=-1) != "Cancel":
            self._lessons.start_afresh()

    def add_step(self) -> None:
        bookmark, setup = self._document.bookmark, self._document.run.setup
        with reporting(self._window, "Cannot add this step"):
            changes = authoring.changes_on_screen(bookmark, setup)
            view, chart = self._panels.stage.view.id, self._panels.curves.chart
            step = LessonStep.parse({"set": changes or None, "view": view, "chart": chart})
            self._write(
                step, changes, functools.partial(authoring.with_step_added, bookmark, setup), True
            )

    def edit_step(self) -> None:
        bookmark = self._bookmark
        with reporting(self._window, "Cannot change this step"):
            changes = authoring.changes_on_screen(bookmark, self._document.run.setup)
            place = functools.partial(authoring.with_step_replaced, bookmark)
            self._write(bookmark.lesson.steps[bookmark.step], changes, place, False)

    def _write(
        self,
        step: LessonStep,
        changes: Changes,
        place: Callable[[LessonStep], Bookmark],
        is_new: bool,
    ) -> None:
        from widgets.panels.step_editor import StepEditor

        scores = self._document.run.final_scores([TRAIN]).values()
        names = {name for each in scores for name in each or ()}
        editor = StepEditor(self._window, step, changes, names, is_new=is_new)

        def choose_picture() -> None:
            if path := self._opener.choose_file("Add a picture", _PICTURES):
                reader = QImageReader(str(path))
                reader.setAutoTransform(True)
                if (image := reader.read()).isNull():
                    editor.say(f"{path.name} cannot be read as a picture.", is_fault=True)
                else:
                    editor.use_picture(image)

        def check() -> None:
            assert editor.step
            with reporting(editor, "Cannot check this lesson"):
                lesson = place(editor.step).lesson
                faults = run_with_downloads(
                    editor, "Checking", lambda p: list(check_lesson(lesson, p))
                )
                editor.say("\n".join(faults) or "The check found no fault.", is_fault=bool(faults))

        editor.picture_requested.connect(choose_picture)
        editor.check_requested.connect(check)
        while (is_accepted := editor.exec()) or not self._may_discard(editor.is_changed):
            if not (is_accepted and editor.step):
                continue
            try:
                bookmark = place(editor.step)
            except InputError as error:  # The text must not be lost.
                editor.say(str(error), is_fault=True)
                continue
            # With a solution on it, the screen is no longer the step's start.
            is_solved = editor.takes_solution.isChecked()
            self._amend(
                replace(bookmark, set_up_for=None) if is_solved else bookmark, editor.windowTitle()
            )
            break
        editor.deleteLater()

    def _may_discard(self, is_changed: bool) -> bool:
        text, answers = "Discard what you have written?", ("Discard", "Keep writing")
        return (
            not is_changed
            or ask(self._window, "This step", text, *answers, default=-1) == answers[0]
        )

    def delete_step(self) -> None:
        with reporting(self._window, "Cannot delete this step"):
            self._amend(authoring.with_step_removed(self._bookmark), "Delete this step")

    def _amend(self, bookmark: Bookmark, text: str) -> None:
        def edit(experiment: Experiment) -> Edit:
            training = experiment.training
            if not experiment.steps:
                training = training.changed(keep=bookmark.lesson.training.keep)
            return Edit(experiment.changed(steps=bookmark.lesson.steps, training=training), text)

        if bookmark.set_up_for is not None:  # Otherwise setting it up is the one edit.
            self._document.edit(edit, bookmark)
        self._lessons.enter(bookmark, text)

    def save_for_students(self) -> None:
        if not self._saver.has_named_lesson():
            return
        start = self._bookmark.start
        copy = replace(start, experiment=for_students(start.experiment))
        name = f"{start.experiment.title} for students"
        path = self._saver.choose_destination("Save a student's copy", PRESET_SUFFIX, name)
        if path and self._saver.write(path, lambda: save_preset(copy, path)):
            data = " Send its data file with it." if start.experiment.data.file else ""
            self._saver.done.emit(f"Saved {path.name}, with no answers or solutions.{data}")

    def mark(self) -> None:
        from engine.files.marks import mark_folder  # It loads Polars.
        from widgets.dialogs.marks import MarksDialog

        start, window = self._bookmark.start, self._window
        if (
            folder := choose_folder(window, "The folder of hand-ins", self._preferences.folder)
        ) is None:
            return
        with reporting(window, "Cannot mark this"):
            marks = run_task(window, "Marking", functools.partial(mark_folder, start, folder))
            if self._marks:
                self._marks.deleteLater()
            self._marks = dialog = MarksDialog(window, start.experiment.title, marks)
            dialog.save_requested.connect(lambda: self._saver.save_table("marks", marks.csv()))
            dialog.run_picked.connect(self._open_network)
            dialog.show()

    def show_marks(self) -> None:
        if self._marks:
            self._marks.show()
            self._marks.raise_()

    def _open_network(self, run: Run, title: str) -> None:
        experiment = run.experiment.changed(title=title, description="", controls=Controls())
        with reporting(self._window, "Cannot open this"):
            self._opener.take(Work(replace(run, setup=Setup(experiment, run.dataset))), title)
            if self._marks:
                self._marks.hide()
            self._opener.done.emit(
                "As it was when it met the goal. Lesson › Show the Marks Again leads back."
            )
