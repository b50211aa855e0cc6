"""The button that finds the best model, with its progress and its verdict."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from PySide6.QtCore import Signal

from engine.classical.algorithm import Algorithm
from engine.classical.method import FittedMethod
from engine.common.jobs import Each, Job, Updates, gather
from engine.comparing.cross_validation import Standing
from engine.comparing.folds import Attempts
from engine.comparing.search import USUAL_FOLDS, Search, fit_winner
from engine.comparing.trials import Trial
from engine.data.dataset import Dataset
from engine.models.fit import Fit
from engine.training.run import Run
from engine.views.snapshot import Snapshot
from widgets.pages.job_view import JobView
from widgets.toolkit.layout import column, grow, row
from widgets.toolkit.text import tip

_FOLDS_SHARE = 0.85  # of the time. The rest goes to fitting the winner.


@dataclass(frozen=True, eq=False)
class Findings:
    search: Search
    standings: list[Standing]
    methods: dict[str, FittedMethod] = field(default_factory=dict)  # once all folds are done
    winner: Fit | None = None


class SearchBar(JobView):
    changed = Signal()
    started = Signal()
    found = Signal(object)  # the winner's fit

    start_title = "Find the best"

    def __init__(self, models: Callable[[], Mapping[str, Algorithm]]) -> None:
        super().__init__("One split can be lucky. Find the best tries them all on several.")
        self._models = models
        self.findings: Findings | None = None
        self._dataset: Dataset | None = None
        self._is_due = False
        self.start_button.setFixedWidth(108)
        self.start_button.setToolTip(
            tip(
                self.start_title,
                "Tries your network, ensembles of networks and the other models by "
                "cross-validation, and keeps the winner or a blend. The test rows play no part.",
            )
        )
        top = row(self.start_button, grow(self.message), spacing=10)
        self.setLayout(column(top, self.progress, spacing=2))

    def show_run(self, run: Run) -> None:
        was_searching = self.is_busy and self.is_wanted
        super().show_run(run)
        if run.dataset is not self._dataset:
            self._dataset, self.snapshot = run.dataset, None
            self.discard()
            if was_searching:
                self.message.setText("The data has changed, so the search has stopped.")

    def start_soon(self) -> None:
        """Start with the next snapshot, which follows when the page is opened."""
        self._is_due = self.isVisible() and not self.is_busy

    def show_snapshot(self, snapshot: Snapshot) -> None:
        super().show_snapshot(snapshot)
        if self._is_due:
            self._is_due = False
            self.start()

    def plan(self, snapshot: Snapshot) -> Job:
        setup = snapshot.run.setup
        search, trial = Search.plan(setup, self._models(), USUAL_FOLDS), Trial.of(setup, {})
        self.clear()
        self.started.emit()
        self.message.setText(f"Trying {len(search.methods)} models on {USUAL_FOLDS} folds…")

        def job(each: Each) -> Updates:
            finished: dict[int, Attempts] = {}
            for done, finished in gather(search.validation.tasks)(each):
                yield (
                    _FOLDS_SHARE * done,
                    (findings := Findings(search, search.standings(finished))),
                )
            if len(finished) == len(search.validation.tasks):
                findings = replace(findings, methods=search.methods_of(finished))
                yield _FOLDS_SHARE, findings
                method = findings.methods[search.winner(finished)]
                for _, winner in each([functools.partial(fit_winner, trial, method)]):
                    yield 1, replace(findings, winner=winner)

        return job

    def clear(self) -> None:
        self.findings = None
        self.changed.emit()

    def show_result(self, result: Findings) -> None:
        is_new, self.findings = result is not self.findings, result
        self.changed.emit()
        if result.methods:
            search = result.search
            self.message.setText(search.verdict(result.standings, search.titles))
        if is_new and result.winner:
            self.found.emit(result.winner)

    def end(self, error: str) -> None:
        super().end(error)
        if not error and self.is_wanted and not (self.findings and self.findings.winner):
            self.message.setText("Cancelled, so your model stays as it was.")
