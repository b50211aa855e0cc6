"""Connects the pins, and the views that run jobs, to the document."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from playground.common.messages import ask_for_text
from playground.document.document import Document
from playground.document.jobs import Jobs
from widgets.pages.compare.pins import PinsView, pin_name
from widgets.pages.job_view import JobView


class Comparing(QObject):
    said = Signal(str)

    def __init__(self, window: QWidget, document: Document) -> None:
        super().__init__(window)
        self._window, self._document, self.jobs = window, document, Jobs(self)

    def serve(self, page: QWidget) -> None:
        document = self._document
        self.jobs.serve(page)
        for view in page.findChildren(JobView):
            view.adopted.connect(document.adopt)
        for pins in page.findChildren(PinsView):
            pins.show_pins(document.pins)
            document.pins_changed.connect(pins.show_pins)
            pins.pin_requested.connect(self.pin)
            pins.unpin_requested.connect(document.unpin)
            pins.restore_requested.connect(self._restore)

    def pin(self) -> None:
        if self._document.pin():
            self.said.emit(
                f"{pin_name(len(self._document.pins) - 1)} is kept. Change something, Reset and "
                "train again: its curve stays, and Compare shows both."
            )

    def choose_cluster(self) -> None:
        address = ask_for_text(
            self._window,
            "Use a cluster",
            "The address of a Dask scheduler that you trust. Your data is sent to it.\n"
            "Leave it empty to use this computer's cores.",
            self.jobs.depot.scheduler,
        )
        if address is not None:
            self.jobs.depot.scheduler = address
            self.said.emit(f"Trials now run on {address or 'this computer'}.")

    def _restore(self, index: int) -> None:
        pin = self._document.pins[index]
        self._document.adopt(lambda _: pin, pin_name(index))
