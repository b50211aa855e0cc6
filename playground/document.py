"""The open work: a run, the edits that led to it, and whether it has been saved."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine.editing import Edit
from engine.errors import InputError
from engine.experiment import Experiment
from engine.progress import Cancelled
from engine.training.carry import apply_edit, keeps_weights
from engine.training.run import Run
from playground.tasks import RunTask, run_here

_GESTURE_SECONDS = 0.8
_MOST_UNDO_STEPS, _MOST_UNDO_PARAMETERS = 200, 10_000_000


@dataclass(frozen=True)
class _File:
    """Where the work is saved, and what was last opened or saved."""

    path: Path | None
    settings: Experiment
    progress: object


@dataclass(frozen=True)
class _Moment:
    """Something to go back, or forward, to."""

    text: str
    run: Run
    restores_weights: bool  # otherwise only its settings come back, and training goes on
    file: _File | None = None  # set if another file was opened


class Document(QObject):
    changed = Signal()  # by an edit, an undo or an opening, but not by training
    refused = Signal(str)

    def __init__(self, run: Run, run_task: RunTask = run_here) -> None:
        super().__init__()
        self.run, self._run_task = run, run_task
        self._past: list[_Moment] = []
        self._future: list[_Moment] = []
        self._gesture, self._gesture_time = "", 0.0
        self._file = _File(None, run.experiment, _progress(run))

    @property
    def path(self) -> Path | None:
        """Of its saved run. Work on other data is other work, and must not replace that file."""
        now, saved = self.run.experiment.data, self._file.settings.data
        return self._file.path if (now.builtin, now.file) == (saved.builtin, saved.file) else None

    @property
    def has_unsaved_edits(self) -> bool:
        return self.run.experiment != self._file.settings

    @property
    def has_unsaved_training(self) -> bool:
        return self.run.has_trained and _progress(self.run) != self._file.progress

    @property
    def is_worth_keeping(self) -> bool:
        """Not if it is only a built-in example, trained as it came: that can be done again."""
        is_own = self._file.path is not None or self.run.experiment.data.builtin is None
        return self.has_unsaved_edits or (
            self.has_unsaved_training and (is_own or bool(self.run.state.marks))
        )

    @property
    def undo_text(self) -> str:
        return self._past[-1].text if self._past else ""

    @property
    def redo_text(self) -> str:
        return self._future[-1].text if self._future else ""

    def edit(self, make_edit: Callable[[Experiment], Edit]) -> None:
        before = self.run
        try:
            edit = make_edit(before.experiment)
            run = self._applied(before, edit)
        except (InputError, Cancelled) as error:
            self.changed.emit()  # Controls go back to what is really set.
            if isinstance(error, InputError):
                self.refused.emit(str(error))
            return
        if run is not before:
            continues = (
                edit.gesture == self._gesture != "" and time.monotonic() < self._gesture_time
            )
            moment = _Moment(edit.text, before, not keeps_weights(before, edit))
            if continues:
                first = self._past.pop()
                restores = first.restores_weights or moment.restores_weights
                moment = replace(first, text=edit.text, restores_weights=restores)
                run = _with_one_mark(run, first.run)
            self._remember(moment)
            self._gesture, self._gesture_time = edit.gesture, time.monotonic() + _GESTURE_SECONDS
        self._show(run)

    def open(self, run: Run, path: Path | None = None, as_saved: Experiment | None = None) -> None:
        """Like any edit, opening can be undone. `as_saved` is for a mended preset."""
        self._remember(_Moment(f"Open {run.experiment.title}", self.run, True, self._file))
        self._file = _File(path, as_saved or run.experiment, _progress(run))
        self._show(run)

    def undo(self) -> None:
        self._travel(self._past, self._future, "Undo")

    def redo(self) -> None:
        self._travel(self._future, self._past, "Redo")

    def mark_saved(self, run: Run, path: Path | None) -> None:
        """With no path only the settings were saved, as a preset."""
        self._file = replace(self._file, settings=run.experiment)
        if path:
            self._file = _File(path, run.experiment, _progress(run))

    def _applied(self, run: Run, edit: Edit) -> Run:
        if edit.changes_nothing(run.experiment):
            return run
        if edit.experiment.data == run.experiment.data:
            return apply_edit(run, edit)
        return self._run_task(
            "Preparing the data", lambda progress: apply_edit(run, edit, progress)
        )

    def _remember(self, moment: _Moment) -> None:
        self._past = [*self._past[1 - _MOST_UNDO_STEPS :], moment]
        sizes = np.cumsum([each.run.setup.architecture.size for each in reversed(self._past)])
        self._past = self._past[-max(int(np.sum(sizes <= _MOST_UNDO_PARAMETERS)), 3) :]
        self._future, self._gesture = [], ""

    def _travel(self, source: list[_Moment], other: list[_Moment], verb: str) -> None:
        if not source:
            return
        moment, self._gesture = source.pop(), ""
        other.append(replace(moment, run=self.run, file=moment.file and self._file))
        run, self._file = moment.run, moment.file or self._file
        if not moment.restores_weights:
            run = apply_edit(self.run, Edit(run.experiment, f"{verb}: {moment.text}"))
        self._show(run)

    def _show(self, run: Run) -> None:
        self.run = run
        self.changed.emit()


def _progress(run: Run) -> object:
    """Equal for two runs that have been trained alike."""
    return run.experiment, run.state.counters, run.state.marks


def _with_one_mark(run: Run, before_gesture: Run) -> Run:
    marks, earlier = run.state.marks, len(before_gesture.state.marks)
    return replace(run, state=replace(run.state, marks=marks[:earlier] + marks[earlier:][-1:]))
