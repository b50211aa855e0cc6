"""Jobs that run a pretrained network for a page."""

from PySide6.QtCore import QObject, Signal

from engine.common.downloads import NotDownloaded
from engine.common.jobs import Each, Job, Updates
from widgets.toolkit.download_offer import DownloadOffer
from widgets.toolkit.job_slot import JobSlot


class BackboneJobs(QObject):
    """One job at a time, and then the latest that was asked for. The page lays out `offer`."""

    updated = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.offer, self.is_busy = DownloadOffer(), False
        self._slot = JobSlot(self)
        self._latest: Job | None = None
        self._started: Job | None = None
        self._slot.updated.connect(self._take_update)
        self._slot.ended.connect(self._end)
        self.offer.arrived.connect(self._start)

    def ask(self, job: Job) -> None:
        self._latest = job
        if not self.is_busy:
            self._start()

    def _start(self) -> None:
        if (job := self._latest) is None:
            return

        def guarded(each: Each) -> Updates:
            try:
                yield from job(each)
            except NotDownloaded as absent:
                yield 1, absent

        self._started, self.is_busy = job, True
        self._slot.start(guarded)

    def _take_update(self, _: float, result: object) -> None:
        if isinstance(result, NotDownloaded):
            self.offer.offer(result.download)
        else:
            self.offer.hide()
            self.updated.emit(result)

    def _end(self) -> None:
        self.is_busy = False
        if self._latest is not self._started:
            self._start()
