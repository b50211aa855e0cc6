"""A page whose result takes a while, and fills in as it is worked out."""

from typing import Any

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QProgressBar, QSizePolicy

from engine.common.errors import InputError
from engine.common.jobs import Job
from engine.experiments.decision import Decision
from engine.experiments.experiment import Experiment
from engine.experiments.methods import Backpropagation
from engine.training.run import Run
from engine.views.snapshot import Snapshot
from widgets.pages.page import Page
from widgets.toolkit.controls import button
from widgets.toolkit.job_slot import JobSlot
from widgets.toolkit.layout import keep_room
from widgets.toolkit.text import label


class JobView(Page):
    """A page that runs one job. A subclass lays out `start_button`, `progress` and `message`."""

    adopted = Signal(object, str)  # a function of a Progress that gives a run, and its name

    follows_run = False  # whether the page recomputes its result by itself after an edit
    start_title = "Start"

    def __init__(self, invitation: str) -> None:
        super().__init__()
        self.snapshot: Snapshot | None = None
        self.is_busy, self.is_wanted, self._invitation = False, False, invitation
        self._subject: object = None
        self._result: Any = None
        self._made_with: Experiment | None = None
        self._slot = JobSlot(self)
        self._slot.updated.connect(self._take_update)
        self._slot.ended.connect(self.end)
        self.start_button = button(
            self.start_title, "Cancelling keeps what has finished.", self._toggle, "go"
        )
        self.start_button.setFixedWidth(68)
        self.start_button.setEnabled(False)
        self.progress = QProgressBar(self, textVisible=False)  # Without a parent it is a window.
        self.progress.setAccessibleName("Progress")
        keep_room(self.progress)
        self.progress.hide()
        self._delay = QTimer(self, interval=250, singleShot=True)  # so the bar does not flash
        self._delay.timeout.connect(self.progress.show)
        self.message = label(invitation, "muted", wrap=True)
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)

    def plan(self, snapshot: Snapshot) -> Job:
        """The job to run for this snapshot. An InputError raised here is shown as the message."""
        raise NotImplementedError

    def show_result(self, result: Any) -> None:
        raise NotImplementedError

    def clear(self) -> None:
        raise NotImplementedError

    def show_run(self, run: Run) -> None:
        """Discard the result if the data has changed. After other edits, mark it as out of date."""
        if (subject := (run.experiment.data.subject, run.dataset.problem.targets)) != self._subject:
            self._subject = subject
            self.discard()
        elif not self.follows_run and self._made_with not in (None, _learning(run.experiment)):
            self._made_with = None
            self.message.setText(f"From before your last change. {self.message.text()}")

    def discard(self) -> None:
        self.is_wanted, self._result, self._made_with = False, None, None
        self._slot.cancel()
        self.clear()
        self.message.setText(self._invitation)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.start_button.setEnabled(True)

    def start(self) -> None:
        if self.snapshot is None:
            return
        try:
            job = self.plan(self.snapshot)
        except InputError as error:
            self.message.setText(str(error))
            return
        self.is_wanted, self._result, self._made_with = (
            True,
            None,
            _learning(self.snapshot.run.experiment),
        )
        self._show_busy(is_busy=True)
        self._slot.start(job)

    def _take_update(self, done: float, result: Any) -> None:
        self.progress.setRange(0, 1000)
        self.progress.setValue(round(1000 * done))
        if self.is_wanted:
            self._result = result
            self.show_result(result)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.__dict__.get("_result") is not None:
            text = self.message.text()
            self.show_result(self._result)
            self.message.setText(text)
        super().changeEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.is_busy and not event.spontaneous():  # A minimised window goes on working.
            self.leave_off()

    def leave_off(self) -> None:
        """Called if the page goes out of sight during a job. By default the job goes on."""

    def end(self, error: str) -> None:
        self._show_busy(is_busy=False)
        if error and self.is_wanted:
            self.message.setText(error)

    def _toggle(self) -> None:
        if self.is_busy:
            self._slot.cancel()
        else:
            self.start()

    def _show_busy(self, *, is_busy: bool) -> None:
        self.is_busy = is_busy
        self.start_button.setText("Cancel" if is_busy else self.start_title)
        self.progress.setRange(0, 0)
        if is_busy:
            self._delay.start()
        else:
            self._delay.stop()
            self.progress.hide()


class SelfStartingView(JobView):
    """A page that starts its job when it is first seen, so that it never opens empty."""

    def __init__(self, invitation: str) -> None:
        super().__init__(invitation)
        self._is_due, self._is_unasked = True, False

    def show_snapshot(self, snapshot: Snapshot) -> None:
        super().show_snapshot(snapshot)
        if self._is_due:
            self.start()
            self._is_unasked = True

    def start(self) -> None:
        self._is_due = self._is_unasked = False
        super().start()

    def discard(self) -> None:
        super().discard()
        self._is_due = True

    def leave_off(self) -> None:
        """A job that nobody asked for does not go on taking the processor out of sight."""
        if self._is_unasked:
            self.discard()


def _learning(experiment: Experiment) -> Experiment:
    """The experiment less what no job depends on: cut-off, model in use, how blocks are shown."""
    return experiment.changed(
        decision=Decision(), method=Backpropagation(), layers=experiment.unrolled.layers
    )
