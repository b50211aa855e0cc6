"""A slot through which a widget asks for one job at a time. The window's owner runs it."""

from PySide6.QtCore import QObject, Signal

from engine.common.jobs import Job


class JobSlot(QObject):
    requested = Signal(object, object)  # this slot, and the job
    cancel_requested = Signal(object)
    updated = Signal(float, object)  # the share that is done, and the result so far
    ended = Signal(str)  # what went wrong, if anything

    def start(self, job: Job) -> None:
        """Ask for a job to be run, cancelling the previous one."""
        self.requested.emit(self, job)

    def cancel(self) -> None:
        self.cancel_requested.emit(self)
