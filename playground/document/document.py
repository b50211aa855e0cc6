"""The open work: a run, the edits that led to it, and whether it has been saved."""

import contextlib
import functools
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine.common.atomic import stamp_of
from engine.common.errors import InputError
from engine.common.progress import Cancelled, Progress
from engine.experiments.editing import Edit
from engine.experiments.experiment import Experiment
from engine.files.saved_run import Work
from engine.teaching.bookmark import Bookmark
from engine.teaching.locks import check_locks
from engine.training.edits import apply_edit, keeps_weights
from engine.training.fitting import fitted, needs_fitting
from engine.training.planned import train_as_planned
from engine.training.run import MAX_PINS, Run, Which
from engine.training.setup import Setup
from engine.training.timeline import Timeline
from playground.common.tasks import RunTask, run_here
from playground.document.saved_state import SavedState, progress_of, source_of
from playground.document.undo import UndoEntry, UndoHistory, inverse

_GESTURE_SECONDS, _NOTE_SECONDS = 0.8, 0.1


class Document(QObject):
    changed = Signal()  # by an edit, an undo or an opening, but not by training
    history_changed = Signal()
    travelled = Signal()  # by Undo or Redo
    pins_changed = Signal(object)
    replaced = Signal()  # A run that was trained elsewhere is about to take this one's place.
    refused = Signal(str)
    remarked = Signal(str)  # on an edit that did more than was asked

    def __init__(self, run: Run, run_task: RunTask = run_here) -> None:
        super().__init__()
        self.run, self._run_task = run, run_task
        self.pins: tuple[Run, ...] = ()
        self.bookmark = Bookmark.at_start(run.setup)
        self._timeline, self._next_note = Timeline.of(run), 0.0
        self._head: Run | None = None  # where training had got to, while an earlier moment is shown
        self._history = UndoHistory()
        self._attempt = object()  # a new one whenever training starts again
        # Unsaved work that going back or forward has left, and whether it is of another file.
        self._set_aside: dict[Work, bool] = {}
        self._gesture, self._gesture_time = "", 0.0
        self._saved = SavedState(run.experiment, progress_of(run))

    @property
    def path(self) -> Path | None:
        """The saved run's file, unless the work has moved to other data and must not replace it."""
        return self._saved.path if source_of(self.run) == self._saved.source else None

    @property
    def has_changed_on_disk(self) -> bool:
        return self.path is not None and stamp_of(self.path) not in (None, self._saved.stamp)

    @property
    def would_lose_saved_training(self) -> bool:
        """Whether training has started again since the run at `path` was opened or saved."""
        saved, step = self._saved, self.latest.state.counters.step
        return saved.step > 0 and (step < saved.step or self._attempt is not saved.attempt)

    @property
    def set_aside(self) -> list[Work]:
        """Unsaved work that Undo, Redo or a change of data has taken off the screen."""
        return list(self._set_aside)

    @property
    def has_unsaved_edits(self) -> bool:
        return self.latest.experiment != self._saved.settings or self._has_amended_lesson

    @property
    def has_unsaved_pins(self) -> bool:
        return self.pins != self._saved.pins

    @property
    def is_unsaved(self) -> bool:
        return self.has_unsaved_edits or self.has_unsaved_training or self.has_unsaved_pins

    @property
    def has_unsaved_training(self) -> bool:
        return self.latest.has_trained and progress_of(self.latest) != self._saved.progress

    @property
    def is_worth_keeping(self) -> bool:
        """Whether to offer to save. A built-in example, trained as it came, can just be redone."""
        data, given = self.run.experiment.data, self._saved.settings
        if (
            self._saved.path is None
            and given.steps
            and not self._has_amended_lesson
            and (data.builtin or data.source == given.data.source)
        ):
            return False  # A lesson's exercises are meant to be left behind, and Undo has them.
        is_own = self._saved.path is not None or self.run.experiment.data.builtin is None
        return self.has_unsaved_edits or (
            self.has_unsaved_training and (is_own or bool(self.run.state.marks))
        )

    @property
    def undo_text(self) -> str:
        past = self._history.past
        return "Rewind" if self._head else past[-1].text if past else ""

    @property
    def redo_text(self) -> str:
        """Nothing while an earlier moment is shown, as going on from it forgets what was undone."""
        future = self._history.future
        return future[-1].text if future and not self._head else ""

    @property
    def latest(self) -> Run:
        return self._head or self.run

    @property
    def work(self) -> Work:
        """All that a saved run holds."""
        bookmark = self.bookmark
        return Work(self.latest, self.pins, bookmark if bookmark and bookmark.step else None)

    @property
    def preset(self) -> Setup:
        """The setup that saving or copying the settings gives."""
        return self.bookmark.settings_shown(self.run) if self.bookmark else self.run.setup

    @property
    def _has_amended_lesson(self) -> bool:
        return bool(self.bookmark and self.bookmark.is_amended)

    def follow(self, run: Run) -> None:
        """Take the latest run from training, and note it on the timeline now and then."""
        if run.state.counters != self.run.state.counters:
            self._commit_rewind()
        self.run = run
        if self._head is None and time.monotonic() > self._next_note:
            self._timeline = self._timeline.noting(run)
            self._next_note = time.monotonic() + _NOTE_SECONDS

    @property
    def earliest_epoch(self) -> float:
        """How far back the run can be rewound."""
        return self._timeline.moments[0].run.epochs_done

    def rewind(self, epoch: float) -> None:
        """Show an earlier epoch. Training or editing from there drops later ones, until Undo."""
        head = self.latest
        self._timeline = self._timeline.noting(head)
        self._head = head if epoch < head.epochs_done else None
        self.run = head
        if self._head:
            self.run = self._timeline.at(max(round(epoch), 0), head).showing("last")
        self.changed.emit()

    def use_weights(self, which: Which) -> None:
        self.run = self.run.showing(which)
        self.changed.emit()

    def edit(
        self, make_edit: Callable[[Experiment], Edit], turning_to: Bookmark | None = None
    ) -> None:
        before = self.run
        try:
            edit = make_edit(before.experiment)
            run = self._applied(before, edit)
            # An edit that discards the best weights is applied to them, if they are on screen.
            best = before.best_in_use if run.has_trained and not run.state.best else None
            if best:
                on_screen = replace(before, state=replace(before.state, weights=best.weights))
                run = self._applied(on_screen, edit)
            if turning_to is None:
                check_locks(before.experiment, run.experiment, sets_weight=bool(edit.weight))
        except (InputError, Cancelled) as error:
            self.changed.emit()  # Controls go back to what is really set.
            if isinstance(error, InputError):
                self.refused.emit(str(error))
            return
        if run is not before:
            self._commit_rewind()
            continues = (
                edit.gesture == self._gesture != "" and time.monotonic() < self._gesture_time
            )
            entry = UndoEntry(
                edit.text,
                before,
                best is not None or not keeps_weights(before, edit),
                origins=inverse(edit.origins, before),
                step_after=run.state.counters.step,
            )
            if continues:
                first = self._history.past.pop()
                restores = first.restores_weights or entry.restores_weights
                entry = replace(first, text=edit.text, restores_weights=restores)
                run = _with_one_mark(run, first.run)
            is_own = self._saved.path or before.experiment.data.file
            if source_of(run) != source_of(before) and is_own and self.has_unsaved_training:
                self._set_aside[self.work] = True
            self._remember(entry)
            if not run.state.counters.step:
                self._attempt = object()
            if self.bookmark and not run.experiment.steps and not self.is_worth_keeping:
                self._take_as_given(run)  # What is built after a lesson is the user's own.
            self.bookmark = turning_to or (
                self.bookmark and self.bookmark.after_edit(before.experiment, run.experiment)
            )
            self._gesture, self._gesture_time = edit.gesture, time.monotonic() + _GESTURE_SECONDS
        self._show(run, is_other_run=run.setup.is_live != before.setup.is_live)
        if (
            edit.experiment.method.refusal(run.dataset)
            and not edit.experiment.method.brings_network
        ):
            self.remarked.emit(f"{before.experiment.method.title} does not suit this data.")
        elif edit.adapts and run.experiment != edit.experiment:
            self.remarked.emit(
                "The network and its training now suit this. Undo brings yours back."
            )

    def set_up(self, edit: Edit, bookmark: Bookmark, *, trains: bool = False) -> None:
        """Apply a lesson's own edit, which does not count as the user's unsaved work."""
        self.edit(lambda _: edit, bookmark)
        if self.bookmark is not bookmark:  # It was refused or cancelled.
            return
        if trains and self.run.setup.is_live:
            with contextlib.suppress(Cancelled):
                train = functools.partial(train_as_planned, self.run)
                self._show(self._run_task("Doing the earlier steps", train)[0], is_other_run=True)
        self._take_as_given(self.run)

    def open(
        self, work: Work, path: Path | None = None, as_saved: Experiment | None = None
    ) -> None:
        """Open other work, as an edit that can be undone. `as_saved` is for a mended preset."""
        run, text = self._fitted(work.run), f"Open {work.run.experiment.title}"
        self._run_task("Describing the columns", lambda _: run.dataset.signature)  # It is kept.
        self._remember(UndoEntry(text, self.latest, True, self._saved, pins=self.pins))
        self._attempt = object()
        saved = SavedState.of(replace(work, run=run), path, self._attempt)
        self._saved = replace(saved, settings=as_saved or run.experiment)
        self.bookmark = work.bookmark or Bookmark.at_start(run.setup)
        # A preset can be compared with the pins, but those of a lesson are left behind with it.
        own_pins = tuple(pin for pin in self.pins if not pin.experiment.steps)
        self._show_pins(work.pins if path else own_pins)
        self._show(run, is_other_run=True)

    def recover(self, work: Work) -> None:
        """Open autosaved work, none of which counts as saved."""
        self.open(work)
        self._saved = SavedState(Experiment(title=""))
        self._show_pins(work.pins)

    def adopt(self, make_run: Callable[[Progress], Run], name: str) -> None:
        """Carry on with a pinned run or a trial."""
        try:
            run = _in_lesson_of(self.run, self._run_task("Training it again", make_run))
            check_locks(self.run.experiment, run.experiment)
        except InputError as error:
            self.refused.emit(str(error))
        except Cancelled:
            pass
        else:
            self.replaced.emit()
            self._remember(
                UndoEntry(f"Take {name}", self.latest, True, step_after=run.state.counters.step)
            )
            self._attempt = object()
            self._show(run, is_other_run=True)
            self.remarked.emit(f"Took {name}, with its weights. Undo brings yours back.")

    def pin(self) -> bool:
        if len(self.pins) == MAX_PINS:
            self.refused.emit(f"There is room for {MAX_PINS} pinned runs. Unpin one under Compare.")
            return False
        self._change_pins((*self.pins, self.run), "Pin run")
        return True

    def unpin(self, index: int) -> None:
        self._change_pins(self.pins[:index] + self.pins[index + 1 :], "Unpin run")

    def undo(self) -> None:
        self._commit_rewind()
        self._travel(self._history.past, self._history.future, "Undo")

    def redo(self) -> None:
        if self.redo_text:
            self._travel(self._history.future, self._history.past, "Redo")

    def mark_saved(self, run: Run, path: Path | None, pins: tuple[Run, ...] = ()) -> None:
        """Record that the run was saved. With no path, only its settings were, as a preset."""
        self._saved = replace(self._saved, settings=run.experiment)
        if self.bookmark and (path or not self.bookmark.step):  # The lesson was saved with it.
            self.mark_lesson_saved(run)
        if path:
            work = Work(run, pins, stamp=stamp_of(path))
            self._saved = SavedState.of(work, path, self._attempt)
            self._let_undone_training_go()

    def mark_lesson_saved(self, run: Run) -> None:
        if bookmark := self.bookmark:
            self.bookmark = replace(bookmark, start=bookmark.start_to_save(run), is_amended=False)
            self._saved = replace(self._saved, settings=run.experiment)

    def forget_set_aside(self, work: Work) -> None:
        del self._set_aside[work]

    def _let_undone_training_go(self) -> None:
        """Forget undone training, as the user has gone on without it. Keep other files' work."""
        self._set_aside = {work: True for work, is_other in self._set_aside.items() if is_other}

    def _take_as_given(self, run: Run) -> None:
        if self._saved.path is None:
            self._saved = replace(self._saved, settings=run.experiment, progress=progress_of(run))

    def _change_pins(self, pins: tuple[Run, ...], text: str) -> None:
        self._remember(UndoEntry(text, self.latest, restores_weights=False, pins=self.pins))
        self._show_pins(pins)
        self.history_changed.emit()

    def _show_pins(self, pins: tuple[Run, ...]) -> None:
        self.pins = pins
        self.pins_changed.emit(pins)

    def _applied(self, run: Run, edit: Edit) -> Run:
        if edit.changes_nothing(run.experiment):
            return run

        def prepare(progress: Progress) -> Run:
            edited = apply_edit(run, edit, progress)
            edited.dataset.signature  # noqa: B018  (Or the window's thread would work it out.)
            return edited

        if edit.experiment.data != run.experiment.data or edit.table:
            return self._fitted(self._run_task("Preparing the data", prepare))
        if edit.origins and run.has_trained:  # A new layer is fitted to the training rows.
            return self._fitted(self._run_task("Changing the layers", prepare))
        return self._fitted(apply_edit(run, edit))

    def _fitted(self, run: Run) -> Run:
        if not needs_fitting(run):
            return run
        title = f"Fitting {run.experiment.method.in_a_sentence}"
        return self._run_task(title, functools.partial(fitted, run))

    def _remember(self, entry: UndoEntry) -> None:
        attempt = entry.attempt or self._attempt  # A gesture keeps that of its first edit.
        self._history.add(replace(entry, bookmark=self.bookmark, attempt=attempt))
        self._gesture = ""
        if not entry.saved:
            self._let_undone_training_go()

    def _travel(self, source: list[UndoEntry], other: list[UndoEntry], verb: str) -> None:
        if not source:
            return
        entry, self._gesture = source.pop(), ""
        if self._would_lose_work(entry):
            self._set_aside[self.work] = entry.saved is not None
        other.append(
            replace(
                entry,
                run=self.run,
                saved=entry.saved and self._saved,
                origins=inverse(entry.origins, self.run),
                pins=None if entry.pins is None else self.pins,
                bookmark=self.bookmark,
                attempt=self._attempt,
                step_after=entry.run.state.counters.step,
            )
        )
        now, then = self.bookmark, entry.bookmark
        # Steps that carry on with one run all suit it, so the page need not turn.
        if now and then and not entry.saved and now.set_up_for == then.set_up_for:
            then = replace(then, step=now.step)
        self.bookmark = then
        if entry.pins is not None:
            self._show_pins(entry.pins)
        run, self._saved = entry.run, entry.saved or self._saved
        if entry.restores_weights:
            self._attempt = entry.attempt
        else:
            run = apply_edit(self.run, Edit(run.experiment, f"{verb}: {entry.text}", entry.origins))
        self._set_aside = {w: other for w, other in self._set_aside.items() if w.run is not run}
        self._show(run, is_other_run=entry.restores_weights)
        self.travelled.emit()
        epoch = f" Now at epoch {int(run.epochs_done):,}." if entry.restores_weights else ""
        self.remarked.emit(f"{verb}: {entry.text}.{epoch}")

    def _would_lose_work(self, entry: UndoEntry) -> bool:
        if entry.saved:
            return self.is_worth_keeping or self.has_unsaved_pins
        has_trained_since = self.run.state.counters.step > entry.step_after
        return entry.restores_weights and has_trained_since and self.has_unsaved_training

    def _commit_rewind(self) -> None:
        if head := self._head:
            self._head, self._timeline = None, self._timeline.noting(self.run)
            self._remember(UndoEntry("Rewind", head, True, step_after=self.run.state.counters.step))
            self.history_changed.emit()

    def _show(self, run: Run, *, is_other_run: bool = False) -> None:
        if is_other_run or not run.has_trained:
            self._head, self._timeline = None, Timeline.of(run)
        elif self._head is None:
            self._timeline = self._timeline.noting(self.run).noting(run)
        self.run = run
        self.changed.emit()


def _in_lesson_of(current: Run, run: Run) -> Run:
    """`run` with the steps and controls of `current`, so taking it leaves or enters no lesson."""
    ours, theirs = current.experiment, run.experiment
    experiment = theirs.changed(steps=ours.steps, controls=ours.controls)
    return run if experiment == theirs else replace(run, setup=Setup(experiment, run.dataset))


def _with_one_mark(run: Run, before_gesture: Run) -> Run:
    marks, earlier = run.state.marks, len(before_gesture.state.marks)
    return replace(run, state=replace(run.state, marks=marks[:earlier] + marks[earlier:][-1:]))
