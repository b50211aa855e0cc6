"""Saying what training is doing, and why it has stopped, in the status line and the banner."""

from PySide6.QtCore import QObject

from engine.common.words import counted
from engine.teaching.locks import is_allowed
from engine.training.divergence import explain_divergence
from engine.training.stopping import explain_stop
from engine.views.snapshot import Snapshot
from playground.document.document import Document
from playground.document.live import LiveTraining
from playground.window.layout import Layout
from playground.window.panels import Panels


class Narration(QObject):
    def __init__(
        self, panels: Panels, layout: Layout, document: Document, live: LiveTraining
    ) -> None:
        super().__init__(panels.status)  # So signals from other threads arrive in the window's.
        self._panels, self._layout, self._document, self._live = panels, layout, document, live
        self._status, self._banner = panels.status, panels.stage.banner

    def reveal_stage(self) -> None:
        if not self._panels.stage.isVisible():
            self._layout.filling.end()

    def warn(self, text: str) -> None:
        self._banner.say(text)
        self.reveal_stage()

    def show_diagnosis(self, snapshot: Snapshot) -> None:
        if snapshot.is_thorough and not self._banner.isVisible():
            diagnosis, experiment = snapshot.diagnosis, snapshot.run.experiment
            may_mend = diagnosis is not None and is_allowed(experiment, diagnosis.remedy)
            self._status.show_diagnosis(diagnosis, may_mend=may_mend)

    def show_status(self) -> None:
        palette = self._panels.palette
        if self._layout.filling.panel:
            self._status.say("Press Esc or F4 to bring the other panels back.")
        elif fit := self._document.run.fit:
            self._status.say(f"Using {fit.origin}. The Model tab leads back to your network.")
        elif self._live.orders.playing:
            self._status.say("Training. Change anything: it takes effect at once.")
        elif palette.layer_box.isVisibleTo(palette.window()):
            self._status.say(
                "Press Play to train. Drag a layer from the palette into a gap in the network."
            )
        else:
            self._status.say("Press Play to train.")

    def show_stop(self, reason: str) -> None:
        run = self._document.run
        if reason != "epochs":
            self.reveal_stage()
        if reason == "diverged":
            divergence = explain_divergence(run)
            self._status.say("Stopped: training diverged.")
            self._banner.say(
                divergence.message, "Try that", lambda: self._document.edit(divergence.remedy)
            )
        elif reason != "epochs":
            text = explain_stop(run.setup, run.state.counters.epoch, reason)
            self._banner.say(text, is_good_news=True)
        elif self._status.diagnosis is None:
            epochs = counted(run.state.counters.epoch, "epoch")
            using = f", and using {run.describe_weights()}" if run.best_in_use else ""
            self._status.say(f"Paused after the planned {epochs}{using}. Play trains for longer.")

    def show_failure(self) -> None:
        self.reveal_stage()
        self._banner.say("Training has stopped after an error.", "Undo", self._document.undo)
