"""Connects the pins, and the views that run jobs, to the document."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.comparing.search import with_winner
from engine.experiments.editing import change
from engine.models.fit import Fit
from engine.teaching.views import View
from playground.common.messages import ask_for_text
from playground.document.document import Document
from playground.document.jobs import Jobs
from widgets.pages.chooser import Chooser
from widgets.pages.compare.pins import PinsView, pin_name
from widgets.pages.compare.search import SearchBar
from widgets.pages.job_view import JobView
from widgets.pages.model import FINAL_FIT
from widgets.pages.stage import Stage


class Comparing(QObject):
    said = Signal(str)

    def __init__(self, window: QWidget, document: Document, stage: Stage) -> None:
        super().__init__(window)
        self._stage = stage
        self._window, self._document, self.jobs = window, document, Jobs(self)

    def serve(self, page: QWidget) -> None:
        document = self._document
        self.jobs.serve(page)
        for view in (page, *page.findChildren(JobView)):
            if isinstance(view, JobView):
                view.adopted.connect(document.adopt)
        for search in page.findChildren(SearchBar):
            search.found.connect(self._keep)
        data = document.run.experiment.data
        is_own_table = data.file and data.has_columns and not document.pins
        if isinstance(page, Chooser) and View.CLASSICAL in page.buttons and is_own_table:
            page.view = View.CLASSICAL
        if isinstance(page, PinsView):
            page.show_pins(document.pins)
            document.pins_changed.connect(page.show_pins)
            page.pin_requested.connect(self.pin)
            page.unpin_requested.connect(document.unpin)
            page.restore_requested.connect(self._restore)

    def pin(self) -> None:
        if self._document.pin():
            advice = (
                "Change something, Reset and train again: its curve stays, and"
                if self._document.run.setup.is_live
                else "Change something or use another model, and"
            )
            name = pin_name(len(self._document.pins) - 1)
            self.said.emit(f"{name} is kept. {advice} Compare shows both.")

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

    def find_best(self) -> None:
        self._stage.turn_to(View.CLASSICAL)
        for search in self._stage.findChildren(SearchBar):
            search.start_soon()
        self._stage.query_changed.emit()

    def _keep(self, winner: Fit) -> None:
        document = self._document
        document.adopt(lambda _: with_winner(document.latest, winner), winner.origin)
        if (fit := document.run.fit) and fit.members is winner.members:
            self.said.emit(f"Kept {winner.experiment.method.described}.")
            self._stage.banner.say(
                f"Now using {winner.origin}. Undo brings back what you had.",
                FINAL_FIT,
                lambda: document.edit(lambda e: change(e, "method", all_rows=True)),
                is_good_news=True,
            )

    def _restore(self, index: int) -> None:
        pin = self._document.pins[index]
        self._document.adopt(lambda _: pin, pin_name(index))
