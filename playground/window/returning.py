"""Coming back to earlier work: saying that its data has changed, or that its setup was kept."""

import threading
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine.experiments.editing import Edit
from engine.experiments.suggestion import suited
from engine.files.changed_data import changed_files, describe_change
from engine.training.run import Run
from playground.document.document import Document
from playground.document.live import LiveTraining
from playground.files.opening import Opener
from widgets.toolkit.banner import Banner


class Returning(QObject):
    _checked = Signal(object, object)  # a run, and its data files that have changed

    def __init__(
        self, banner: Banner, document: Document, opener: Opener, live: LiveTraining
    ) -> None:
        super().__init__(banner)
        self._banner, self._document, self._opener, self._live = banner, document, opener, live
        opener.opened.connect(self._check)
        opener.kept_setup.connect(self._offer_suggestion)
        self._checked.connect(self._offer_new_data)

    def _check(self, run: Run) -> None:
        """In a thread, as the file may be large or on a slow drive."""
        if (path := self._document.path) is None:
            return
        provenance, chosen = run.dataset.source.provenance, self._opener.recent_files

        def check() -> None:
            if files := changed_files(run.experiment, provenance, [path.parent], chosen):
                with suppress(RuntimeError):  # The window has closed meanwhile.
                    self._checked.emit(run, files)

        threading.Thread(target=check, name="data check", daemon=True).start()

    def _offer_new_data(self, run: Run, files: list[Path]) -> None:
        if self._document.run.dataset.source is run.dataset.source:
            self._banner.say(
                describe_change(files), "Train on the new data", self._train, is_good_news=True
            )

    def _train(self) -> None:
        old = self._document.run
        self._opener.open(old.experiment.data.file or "")
        if self._document.run.dataset is not old.dataset:
            self._live.set_playing(True)

    def _offer_suggestion(self) -> None:
        dataset = self._document.run.dataset
        kept = "network, training" if self._document.run.setup.is_live else "kind of model"
        self._banner.say(
            f"The columns are the same, so your {kept}, roles and split are kept.",
            "Suggest a network",
            lambda: self._document.edit(
                lambda old: Edit(suited(old, dataset), "Suggested network", restart=True)
            ),
            is_good_news=True,
        )
